"""An open project's contents in memory, and how they change: saved at once, whole, and for the most part undoably."""

import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from solomic.data.batches import Batch
from solomic.data.geometry import Geometry
from solomic.data.plan import Plan
from solomic.data.space import Space
from solomic.data.take import VIRTUAL_ROOM, Exclusion, Recording, Take
from solomic.errors import InputError, ProjectError
from solomic.features.spectra import Spectra
from solomic.features.training_set import TrainingSet
from solomic.messages.projects import upgrade_notice
from solomic.models.settings import Settings
from solomic.progress import Progress
from solomic.project import place_ids
from solomic.project.container import Container
from solomic.project.contents import Contents
from solomic.project.project_file import Copy, ProjectFile
from solomic.project.records import ListeningOptions
from solomic.project.runs import RunEmbedding, TrainingRun
from solomic.project.status import Status, training_digest
from solomic.project.system import holding_signals
from solomic.project.training_set import training_set_of
from solomic.results.model import METHOD_VERSION, AnyModel

T = TypeVar("T")


@dataclass(frozen=True)
class Edit:
    """New values for the parts of a project that an act changes."""

    name: str
    takes: tuple[Take, ...] = ()
    documents: Mapping[str, Any] = field(default_factory=dict)
    training: tuple[AnyModel | None, str | None] | None = None  # a model and its digest
    is_run: bool = False  # the model was trained just now, which undo does not take back
    attachments: Mapping[str, Any] = field(default_factory=dict)
    withdraws: frozenset[int] = frozenset()  # the ids of takes to withdraw, whatever their rows are by then

    @property
    def is_empty(self) -> bool:
        """Whether it changes nothing. It is an undo step even so, lest `undo` take back an earlier act in its place."""
        return not (self.takes or self.documents or self.training or self.attachments or self.withdraws)


class ProjectState:
    """An open project's contents, with its undo history.

    It is safe to use from several threads: changes take turns, and readers see the state before or after each.
    """

    def __init__(self, file: ProjectFile) -> None:
        self._file = file
        self._changing = threading.RLock()
        self._undo: list[Edit] = []
        self._redo: list[Edit] = []
        self._loaded: tuple[str | None, AnyModel | None] = (None, None)
        self._is_model_unsaved = False
        self._unsaved_run = ""  # the digest of the last model that was trained only in memory
        self._attached: dict[str, tuple[str, Any]] = {}  # by name, with its mark
        try:
            self.status = Status(file.contents())
        except BaseException:
            self.close()
            raise
        self._version_at_opening = file.version

    @classmethod
    def create(cls, path: str | Path | None, axes: str | Iterable[str] | Space = "azimuth_deg") -> Self:
        """Start an empty project. With None for a path it lives in memory, until a copy gives it a file."""
        return cls(ProjectFile.create(None if path is None else Path(path), Space.of(axes)))

    @classmethod
    def open(cls, path: str | Path, read_only: bool = False) -> Self:
        """Open a project. It has one writer at a time. Read-only, it shows the state that it had when it was opened."""
        if not read_only:
            Container.release(Path(path))
        return cls(ProjectFile(Container(Path(path), read_only)))

    def close(self) -> None:
        self._file.container.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        return self._file.container.path

    @property
    def read_only(self) -> bool:
        return self._file.container.read_only

    @property
    def was_changed(self) -> bool:
        """Whether anything was written to the file since it was opened."""
        return self._file.was_changed

    @property
    def upgrade_notice(self) -> str:
        """What to tell the user once a change has upgraded an older file. It is "" until then."""
        is_upgraded = self._version_at_opening < self._file.version
        return upgrade_notice(self.path.name, self._version_at_opening, self._file.version) if is_upgraded else ""

    @property
    def space(self) -> Space:
        return self.status.contents.space

    @property
    def takes(self) -> tuple[Take, ...]:
        """All takes, excluded ones too. Take n is at index n - 1."""
        return self.status.contents.takes

    @property
    def plan(self) -> Plan | None:
        return self.status.contents.plan

    @property
    def settings(self) -> Settings:
        return self.status.contents.settings

    @property
    def setup(self) -> Mapping[str, str]:
        """How the takes were recorded, in words, for the report."""
        return self.status.contents.setup

    @property
    def listening(self) -> ListeningOptions:
        return self.status.contents.listening

    @property
    def has_audio(self) -> bool:
        """Whether the file can hold audio. A small copy cannot."""
        return self.status.contents.has_audio

    @property
    def simulation(self) -> str:
        """What simulated the takes: `VIRTUAL_ROOM` or an example's name. It is "" if they are real."""
        return self.status.contents.simulation

    def check_origin(self, simulation: str) -> None:
        """Raise unless takes of this origin may be added. A project's first takes decide its own."""
        if self.takes and simulation != self.simulation:
            named = {"": "real", VIRTUAL_ROOM: "from the virtual room"}
            old, new = (named.get(one, f"from the simulated example {one}") for one in (self.simulation, simulation))
            raise InputError(
                f"The takes of {self.path.name} are {old}, and the new ones would be {new}. "
                "Add them to a project of their own."
            )

    def require_places(self, what: str, remedy: str = "Start one.") -> None:
        """Raise `InputError` unless the project has named places. `what` is the thing that needs them."""
        if not self.space.is_places:
            raise InputError(f"{what} needs a project of named places, and {self.path.name} has positions. {remedy}")

    def take(self, take_id: int) -> Take:
        """Look a take up by its id."""
        if not 1 <= take_id <= len(self.takes):
            raise InputError(f"There is no take {take_id}. The project has {len(self.takes)}, numbered from 1.")
        return self.takes[take_id - 1]

    def batch(self, number: int) -> Batch:
        """Look a batch up by its number."""
        if not 1 <= number <= len(batches := self.status.batches):
            raise InputError(f"There is no batch {number}. The project has {len(batches)}, numbered from 1.")
        return batches[number - 1]

    def run(self, number: int) -> TrainingRun:
        """Look a kept training up by its number."""
        if found := [run for run in self.status.contents.runs if run.number == number]:
            return found[0]
        kept = ", ".join(map(str, sorted(run.number for run in self.status.contents.runs)))
        raise InputError(f"There is no run {number}. " + (f"The project keeps: {kept}." if kept else "Train it first."))

    def run_embedding(self, run: TrainingRun) -> RunEmbedding:
        """Read the embedding that was kept with a training."""
        if embedding := self._file.run_embedding(run):
            return embedding
        raise ProjectError(f"The embedding of run {run.number} is no longer in {self.path}. Open the project again.")

    def audio(self, take: Take) -> Recording:
        """Read a take's sound. Raises `ProjectError` if it has none."""
        if not self.has_audio:
            raise ProjectError(f"{self.path} is a copy without audio. Open the full project for that.")
        present = self.takes[take.id - 1] if take.id <= len(self.takes) else take
        if present.audio_erased or present.erased:
            raise ProjectError(f"The audio of take {take.id} was erased. Choose another.")
        if not present.has_audio:
            raise ProjectError(
                f"Take {take.id} was discovered or taught while listening, and kept no audio. Choose another."
            )
        return self._file.audio(take)

    def attachment(self, name: str, kind: type[T]) -> T | None:
        """Return what `attach` stored. It is read once, and is the same object until it changes."""
        if (mark := self.status.contents.attachments.get(name)) is None:
            return None
        if self._attached.get(name, ("",))[0] != mark:
            self._attached[name] = (mark, self._file.attachment(name, kind))
        return self._attached[name][1]

    def attach(self, name: str, kind: type[T], value: T | None, act: str = "") -> None:
        """Store a dataclass of arrays, or with None drop it. With the name of an `act`, that can be undone."""
        with self._changing:
            if act:  # Undo needs the old one.
                self.attachment(name, kind)
            (self._do if act else self._apply)(Edit(act, attachments={name: value}))

    def update_attachment(self, name: str, kind: type[T], update: Callable[[T | None], T]) -> None:
        """Change an attachment outside the undo history. The values that undo or redo would restore change alike."""
        with self._changing:
            self.attach(name, kind, update(self.attachment(name, kind)))
            self._rewrite_history(
                lambda edit: (
                    replace(edit, attachments={**edit.attachments, name: update(edit.attachments[name])})
                    if name in edit.attachments
                    else edit
                )
            )

    def _rewrite_history(self, rewrite: Callable[[Edit], Edit]) -> None:
        for steps in (self._undo, self._redo):
            steps[:] = map(rewrite, steps)

    def exclusively(self) -> AbstractContextManager[object]:
        """Keep other threads from changing the project meanwhile."""
        return self._changing

    @contextmanager
    def one_act(self, act: str) -> Iterator[None]:
        """Join the acts and any training within into one undo step. If the block fails, they are undone at once."""
        with self._changing:
            before, redo = len(self._undo), list(self._redo)
            training = (self.stored_model, self.status.contents.model_digest)
            try:
                yield
            except BaseException:
                while len(self._undo) > before:
                    self._apply(self._undo.pop())
                self._redo[:] = redo
                raise
            steps = self._undo[before:][::-1]
            takes = {take.id: take for step in steps for take in step.takes}
            documents = {name: value for step in steps for name, value in step.documents.items()}
            attachments = {name: value for step in steps for name, value in step.attachments.items()}
            earlier = training if training[1] != self.status.contents.model_digest else None
            withdraws = frozenset[int]().union(*(step.withdraws for step in steps))
            self._undo[before:] = [
                Edit(act, tuple(takes.values()), documents, earlier, attachments=attachments, withdraws=withdraws)
            ]

    def join_additions(self, take_ids: Iterable[int], act: str) -> None:
        """Make one undo step of those that added these takes. Unlike `one_act`, this locks nothing in between."""
        with self._changing:
            chosen = frozenset(take_ids)
            if own := [step.withdraws for step in self._undo if step.withdraws and step.withdraws <= chosen]:
                others = [step for step in self._undo if step.withdraws not in own]
                self._undo[:] = [*others, Edit(act, withdraws=frozenset[int]().union(*own))]

    def training_set(self, takes: tuple[Take, ...], geometry: Geometry | None = None) -> TrainingSet:
        """Lay takes out as a model is fitted to them: their labels, and a way to their cached spectra."""
        return training_set_of(takes, self.space, geometry or self.status.contents.geometry, self.spectra)

    def spectra(self, takes: Iterable[Take], bins: int | None = None) -> Iterator[Spectra]:
        """Read the cached spectra of takes that are fit for training."""
        return self._file.spectra(takes, bins)

    @property
    def model_is_outdated(self) -> bool:
        """Whether the model fits the takes, but another version of the method made it."""
        return self.status.model == "current" and self.status.contents.model_method != METHOD_VERSION

    def hold_model(self, model: AnyModel, digest: str) -> None:
        """Stand a model in for the stored one, in memory. The next change to the project saves it."""
        with self._changing:
            contents = self.status.contents
            if digest != contents.model_digest:  # Its run has its grade.
                contents = replace(contents, runs=TrainingRun.of(model, digest, contents.runs).after(contents.runs))
                self._unsaved_run = digest
            self._loaded, self._is_model_unsaved = (digest, model), True
            self.status = Status(replace(contents, model_digest=digest))

    @property
    def stored_model(self) -> AnyModel | None:
        """The model of the takes alone, even if it is stale. None if there is none, or it is damaged or outdated."""
        contents = self.status.contents
        if self._loaded[0] != (digest := contents.model_digest):
            try:
                self._loaded = (digest, self._file.model(digest) if contents.model_method == METHOD_VERSION else None)
            except ProjectError:  # Training replaces it, so it must not keep the takes from being used.
                self._loaded = (digest, None)
        return self._loaded[1]

    def edit(self, act: str, takes: Iterable[Take] = (), **documents: Any) -> None:
        """Save one act that can be undone: new rows for stored takes, and new values for documents of `Contents`."""
        with self._changing:
            self._do(self._identified(Edit(act, tuple(takes), documents)))

    def _identified(self, edit: Edit) -> Edit:
        takes, documents = place_ids.identify(self.status, edit.takes)
        return replace(edit, takes=takes, documents={**edit.documents, **documents})

    def keep(self, **documents: Any) -> None:
        """Store fields of `Contents` outside the undo history."""
        if any(getattr(self.status.contents, name) != value for name, value in documents.items()):
            self._apply(Edit("", documents=documents))

    def amend(self, takes: Iterable[Take]) -> None:
        """Save new rows for stored takes, as facts that have come to light since. Undo leaves them alone."""
        with self._changing:
            if changed := tuple(take for take in takes if take != self.take(take.id)):
                self._apply(self._identified(Edit("", changed)))

    def set_model(
        self, model: AnyModel, trained_on: Iterable[Take], geometry: Geometry | None = None, is_step: bool = False
    ) -> None:
        """Save a model with its settings, and any geometry that it was given.

        This is an undo step if those have changed, or with `is_step`.
        """
        contents = self.status.contents
        used = {"settings": model.settings, "geometry": geometry or contents.geometry}
        changed = {name: value for name, value in used.items() if value != getattr(contents, name)}
        digest = training_digest(trained_on, model.settings, geometry or contents.geometry)
        edit = Edit("Change settings" if changed else "Train", documents=changed, training=(model, digest), is_run=True)
        (self._do if changed or is_step else self._apply)(edit)

    @property
    def undo_name(self) -> str | None:
        """The name of the act that `undo` would take back."""
        return self._undo[-1].name if self._undo else None

    @property
    def redo_name(self) -> str | None:
        """The name of the act that `redo` would repeat."""
        return self._redo[-1].name if self._redo else None

    def undo(self) -> None:
        """Take back the last act since the project was opened or something was erased, if there is one."""
        self._step(self._undo, self._redo)

    def redo(self) -> None:
        """Repeat the act that was last undone, if there is one."""
        self._step(self._redo, self._undo)

    def _step(self, source: list[Edit], target: list[Edit]) -> None:
        with self._changing, holding_signals():
            if source:
                target.append(self._apply(source[-1]))
                source.pop()

    def _do(self, edit: Edit) -> None:
        with self._changing, holding_signals():
            self._undo.append(self._apply(edit))
            self._redo.clear()

    def _apply(self, edit: Edit) -> Edit:
        """Save an edit, and return the one that reverses it."""
        if edit.is_empty:
            return edit
        with self._changing, holding_signals():
            contents, changed = self.status.contents, {take.id: take for take in edit.takes}
            for number in edit.withdraws:
                changed[number] = changed.get(number, self.take(number)).marked(Exclusion.WITHDRAWN)
            reverse = Edit(
                edit.name,
                tuple(map(self.take, changed)),
                {name: getattr(contents, name) for name in edit.documents.keys() - {"places_made"}},
                edit.training and (self.stored_model, contents.model_digest),
                attachments={name: self._attached.get(name, ("", None))[1] for name in edit.attachments},
            )
            if not edit.training and self._is_model_unsaved:
                is_run = contents.model_digest == self._unsaved_run
                edit = replace(edit, training=(self.stored_model, contents.model_digest), is_run=is_run)
            attached = {name: (uuid.uuid4().hex, value) for name, value in edit.attachments.items()}
            if attached:
                marks = {**contents.attachments, **{name: mark for name, (mark, _) in attached.items()}}
                edit = replace(edit, documents={**edit.documents, "attachments": marks})
            takes = tuple(changed.get(take.id, take) for take in contents.takes)
            contents = replace(contents, takes=takes, **edit.documents)
            with self._file.changing() as write:
                write.takes(list(changed.values()))
                write.documents(edit.documents)
                for name, value in edit.attachments.items():
                    write.attachment(name, value)
                if edit.training:
                    model, digest = edit.training
                    write.model(model, digest)
                    contents = replace(contents, model_digest=digest if model else None, model_method=METHOD_VERSION)
                    if edit.is_run and digest and model:
                        runs = TrainingRun.of(model, digest, contents.runs).after(contents.runs)
                        write.runs(runs, RunEmbedding.of(model))
                        contents = replace(contents, runs=runs)
            if edit.training:
                self._loaded, self._is_model_unsaved = (contents.model_digest, edit.training[0]), False
            self._attached |= attached
            self.status = Status(contents)
            return reverse

    def _copy_of(self, contents: Contents) -> Copy:
        return Copy(contents, self.stored_model if self._is_model_unsaved and contents.model_digest else None)

    def _erase(self, contents: Contents, attachments: Mapping[str, Any], progress: Progress) -> None:
        """Write the file anew, with only what `contents` refer to and these attachments. Nothing can be undone then."""
        with self._changing, holding_signals() as heed_signals:

            def report(_: str, share: float) -> None:
                heed_signals()
                progress("Erasing", share)

            kept = {name: value for name, value in attachments.items() if value is not None}
            marks = {name: mark for name, mark in contents.attachments.items() if name not in attachments}
            contents = replace(contents, attachments=marks | {name: uuid.uuid4().hex for name in kept})
            copy = replace(self._copy_of(contents), attachments=kept)
            self._file.rewrite(copy, report)
            if copy.model or not contents.model_digest:
                contents = replace(contents, model_method=METHOD_VERSION)
                self._loaded, self._is_model_unsaved = (contents.model_digest, copy.model), False
            self._undo.clear()
            self._redo.clear()
            self._attached = {name: held for name, held in self._attached.items() if name in marks}
            self.status = Status(contents)
