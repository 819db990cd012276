"""What a user does to a project: add takes, relabel, rename, exclude, undo an import, copy and erase."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from solomic import limits
from solomic.data.batches import Batch, Import, batch_of_the_day, taken_back
from solomic.data.geometry import Geometry
from solomic.data.place import place_name
from solomic.data.plan import Plan
from solomic.data.space import PositionLike
from solomic.data.take import Exclusion, Incoming, Labels, Recording, Take, now
from solomic.errors import InputError, ProjectError
from solomic.features.spectra import Spectra, analyse
from solomic.progress import Progress, silent
from solomic.project import intake, left_over, place_ids, redaction
from solomic.project.contents import Contents
from solomic.project.project_file import Copy
from solomic.project.state import Edit, ProjectState
from solomic.project.status import Status, training_digest
from solomic.project.system import holding_signals
from solomic.results.model import PlaceModel


@dataclass(frozen=True)
class Imported:
    """The outcome of an import: the new takes, and how many recordings the project had already."""

    added: tuple[Take, ...]
    duplicates: int

    def __repr__(self) -> str:
        return f"<Imported {len(self.added):,} new, {self.duplicates:,} known already>"


class Project(ProjectState):
    """An open project file, with the edits that a user can make. It stores a model, and neither trains nor asks one."""

    def store(self, recording: Recording, labels: Labels, simulation: str = "") -> Take:
        """Save one newly recorded take."""
        return self._add([intake.prepare(recording, labels)], simulation, skip_known=False).added[0]

    def store_all(
        self,
        incoming: Sequence[Incoming],
        progress: Progress = silent,
        simulation: str = "",
        source: str = "",
        batch: int = 0,
    ) -> Imported:
        """Save all of these recordings or none, leaving out any that the project has already.

        With the name of a `source` this is an import, with a batch of its own. Otherwise they join `batch`, or the
        day's. Undo withdraws them.
        """
        labels = {item.labels.position for item in incoming}
        limits.check_size(len(incoming), len(labels - {None}))
        limits.check_places(len({*self.status.places, *(item.labels.place for item in incoming)} - {""}))

        def prepared() -> Iterator[intake.Prepared]:
            for done, item in enumerate(intake.prepare_all(incoming), 1):
                progress("Importing", done / len(incoming))
                yield item

        return self._add(prepared(), simulation, skip_known=True, source=source, batch=batch)

    def store_spectra(self, labelled: Sequence[tuple[Spectra, Labels]], act: str) -> None:
        """Save takes without audio in the day's batch, as one act."""
        with self.one_act(act):
            self._add([intake.prepare_spectra(*pair) for pair in labelled], self.simulation, True)

    def start_batch(self, source: str, reason: str, simulation: str = "") -> int:
        """Give a source that brings no take a batch, by which it can be undone and erased, and return its number.

        A batch is known by its takes, so it gets one without sound, which is excluded for this `reason`.
        """
        channels = next((take.channels for take in self.status.usable), 1)
        silence = Recording(np.zeros((1, channels), np.float32), limits.MIN_RATE)
        blank = intake.prepare(silence, Labels(position=None, source=source).excluding(reason))
        blank = intake.Prepared(replace(blank.take, has_audio=False), None, None)
        return self._add([blank], simulation, skip_known=False, source=source).added[0].batch

    def _add(
        self, prepared: Iterable[intake.Prepared], simulation: str, skip_known: bool, source: str = "", batch: int = 0
    ) -> Imported:
        with self._changing, holding_signals() as heed_signals:
            self.check_origin(simulation)
            register, added, duplicates = intake.Register(self.space, self.takes), [], list[Take]()
            batches = self.status.batches
            numbers: dict[int, int] = {}  # from the source's batches to the project's
            with self._file.changing() as write:
                for item in prepared:
                    heed_signals()
                    if item.recording and not self.has_audio:
                        raise ProjectError(f"{self.path} is a copy without audio. Add takes to the full project.")
                    if skip_known and (known := register.known(item.take)):
                        duplicates.append(known)
                        continue
                    new = len(batches) + len(numbers) + 1 if source else batch_of_the_day(item.take.time, batches)
                    take = register.enter(replace(item.take, batch=batch or numbers.setdefault(item.take.batch, new)))
                    added.append(take)
                    if item.recording:
                        write.audio(take, item.recording)
                    if item.spectra:
                        write.spectra(take, item.spectra)
                takes, facts = place_ids.identify(self.status, added)
                write.takes(takes)
                facts |= {"simulation": simulation} if simulation != self.simulation else {}
                imports = self.status.contents.imports
                shared = tuple(sorted({take.id for take in duplicates if take.id <= len(self.takes)}))
                is_repeat = not added and any(one.source == source and not one.undone for one in imports)
                if source and (added or shared) and not is_repeat:
                    facts["imports"] = (*imports, Import(source, now(), tuple(numbers.values()), shared))
                write.documents(facts)
            self.status = Status(replace(self.status.contents, takes=self.takes + takes, **facts))
            # A step even if nothing was new, so that `undo` never takes back an earlier act in its place.
            marked = {"imports": self._marked(facts["imports"][-1], True)} if "imports" in facts else {}
            withdraws = frozenset(take.id for take in takes)
            self._undo.append(Edit("Import" if source else "Add take", documents=marked, withdraws=withdraws))
            self._redo.clear()
        return Imported(takes, len(duplicates))

    def renew_spectra(self, progress: Progress = silent) -> None:
        """Let the network analyse the speech whose spectra an earlier release stored, wherever the audio was kept."""
        if not (
            takes := self._file.analysed_without_network(
                [take for take in self.status.usable if take.has_audio and self.has_audio]
            )
        ):
            return
        renewed = []
        for done, take in enumerate(takes):
            progress("Analysing earlier takes again", done / len(takes))
            with suppress(ProjectError):  # A take whose audio is damaged keeps its spectra.
                renewed.append((take, analyse(self.audio(take).part(*take.steady or (0, take.frames)))))
        with self._changing, holding_signals(), self._file.changing() as write:
            for take, spectra in renewed:
                write.other_spectra(take, spectra)

    def _marked(self, chosen: Import, undone: bool) -> tuple[Import, ...]:
        """Return the imports, with this one marked as undone or not."""
        return tuple(replace(one, undone=undone) if one == chosen else one for one in self.status.contents.imports)

    def relabel(self, positions: Mapping[int, PositionLike | None]) -> None:
        """Give takes, by id, new positions; None removes a label."""
        checked = {key: None if value is None else self.space.position(value) for key, value in positions.items()}
        self.edit("Relabel", [replace(take, position=checked[take.id]) for take in self._unerased(checked)])

    def rename_place(self, name: str, new_name: str) -> None:
        """Rename a place. If one has the new name already, the two are merged, and only then is the model stale."""
        new_name, takes = place_name(new_name), self._takes_at(name)
        if new_name != takes[0].place:
            act = "Merge places" if new_name in self.status.places else "Rename place"
            ignored = set(self.status.contents.ignored_places)
            if act == "Rename place":  # The mark follows. A merged place has that of the name that stays.
                ignored = ignored | {new_name} if takes[0].place in ignored else ignored - {new_name}
            marks = tuple(sorted(ignored - {takes[0].place}))
            renamed = {take.id: replace(take, place=new_name) for take in takes}
            edit = self._identified(Edit(act, tuple(renamed.values()), {"ignored_places": marks}))
            is_trained = self.status.model == "current"
            # Of the takes alone: what was learned is kept apart, so that it can be forgotten.
            if act == "Rename place" and is_trained and isinstance(model := self.stored_model, PlaceModel):
                usable = (renamed.get(take.id, take) for take in self.status.usable)
                digest = training_digest(usable, self.settings, self.status.contents.geometry)
                edit = replace(edit, training=(model.renamed(takes[0].place, new_name), digest))
            self._do(edit)

    def ignore_place(self, name: str, ignored: bool = True) -> None:
        """Mark a place as one where listening reports nobody. It is still recognised, and so not taken for another."""
        marked, own = set(self.status.contents.ignored_places), {self._takes_at(name)[0].place}
        marked = marked | own if ignored else marked - own
        self.edit("Ignore place" if ignored else "Stop ignoring place", ignored_places=tuple(sorted(marked)))

    def move_takes(self, take_ids: Iterable[int], place: str) -> None:
        """Give takes, by id, to another place or to a new one."""
        self.require_places("Moving a take", "Relabel it instead.")
        limits.check_places(len({*self.status.places, name := place_name(place)}))
        takes = (take for take in self._unerased(take_ids) if take.place != name)
        self.edit("Move takes", [replace(take, place=name).lifted(Exclusion.PLACE) for take in takes])

    def remove_place(self, name: str) -> None:
        """Take a place out of use. Its takes and what it has learned stay stored."""
        self.edit("Remove place", [take.marked(Exclusion.PLACE) for take in self._takes_at(name)])

    def restore_place(self, name: str) -> None:
        """Reverse `remove_place`. A take that is out of use for another cause too stays so."""
        self.edit("Restore place", [take.lifted(Exclusion.PLACE) for take in self._takes_at(name)])

    def _takes_at(self, name: str) -> list[Take]:
        name = place_name(name)
        if takes := [take for take in self.takes if take.place == name]:
            return takes
        raise InputError(f"There is no place “{name}”. The project has: {', '.join(self.status.places) or 'none'}.")

    def _unerased(self, take_ids: Iterable[int]) -> list[Take]:
        takes = list(map(self.take, take_ids))
        if erased := [take.id for take in takes if take.erased]:
            raise InputError(f"Take {erased[0]} was erased. Choose among the others.")
        return takes

    def _unerased_batch(self, number: int) -> Batch:
        if (batch := self.batch(number)).erased:
            raise InputError(f"Batch {number} was erased for good. Import or record its sound again.")
        return batch

    def exclude(self, take_ids: Iterable[int], reason: str = "the user left it out") -> None:
        """Leave takes out of training. They stay stored, and their stops in the plan are open again."""
        self.edit("Exclude", [take.excluding(reason) for take in self._unerased(take_ids)])

    def include(self, take_ids: Iterable[int]) -> None:
        """Reverse `exclude`. A take that is out of use for another cause too stays so."""
        takes = self._unerased(take_ids)
        for take in takes:
            if fault := intake.why_unusable(take):
                raise InputError(f"Take {take.id} cannot be used. {fault}")
        out = [take for take in takes if take.excluded]
        if out and not any(Exclusion.TAKE in take.exclusions for take in out):
            first = out[0]
            remedy = (
                f"Restore “{first.place}”" if first.exclusions is Exclusion.PLACE else f"Include batch {first.batch}"
            )
            raise InputError(f"Take {first.id} is out of use because {first.reason}. {remedy} instead.")
        self.edit("Include", [take.lifted(Exclusion.TAKE) for take in takes])

    def exclude_batch(self, number: int) -> None:
        """Leave a day's recording or an import out of training."""
        self.edit("Exclude batch", [take.marked(Exclusion.BATCH) for take in self._unerased_batch(number).takes])

    def include_batch(self, number: int) -> None:
        """Reverse `exclude_batch`, and `undo_import` for all that the import brought.

        A take that is out of use for another cause too stays so.
        """
        batch = self._unerased_batch(number)
        takes, documents = list(batch.takes), {}
        if batch.imported and batch.withdrawn:
            takes, documents = batch.imported.takes_among(self.takes), {"imports": self._marked(batch.imported, False)}
        included = [take.lifted(Exclusion.BATCH) if take.batch == number else take for take in self._restored(takes)]
        self.edit("Include batch", included, **documents)

    def undo_import(self, batch: int | None = None) -> Import:
        """Withdraw the import that brought this batch, or else the latest that still stands. Its takes stay stored."""
        imports = self.status.contents.imports
        if batch is None:
            standing = (one for one in reversed(imports) if taken_back(one, imports, self.takes))
            own = (one.imported for one in reversed(self.status.batches) if one.imported and not one.withdrawn)
            if not (chosen := next((one for one in standing if not one.undone), None) or next(own, None)):
                raise InputError(f"{self.path.name} has no import to undo. Its batches can be excluded instead.")
        elif not (chosen := self._unerased_batch(batch).imported):
            raise InputError(f"Batch {batch} is not known to be an import. Exclude it instead.")
        takes = [take.marked(Exclusion.WITHDRAWN) for take in taken_back(chosen, imports, self.takes)]
        self.edit("Withdraw import", takes, imports=self._marked(chosen, True))
        return chosen

    def _restored(self, takes: Sequence[Take]) -> list[Take]:
        """Lift the withdrawal of these takes. Refused if the project would then hold a sound twice."""
        present = {take.digest: take for take in self.status.present if not intake.why_unusable(take)}
        for take in takes:
            if take.withdrawn and (again := present.get(take.digest)):
                raise InputError(f"Take {take.id} was imported again as take {again.id}. Undo that import first.")
        return [take.lifted(Exclusion.WITHDRAWN) for take in takes if not take.erased]

    def annotate(self, take_ids: Iterable[int], note: str) -> None:
        """Give takes, by id, a note."""
        self.edit("Note", [replace(take, note=note) for take in self._unerased(take_ids)])

    def set_plan(self, plan: Plan | None, act: str = "Change plan") -> None:
        """Store the plan, or with None drop it. `act` names the undo step."""
        if plan:
            self.space.position(plan.positions[0])
        self._set_document(act, "plan", plan)

    def set_geometry(self, geometry: Geometry) -> None:
        """Enter the arm's length or the microphone's place. The model is then stale."""
        geometry.check_for(self.space)
        self._set_document("Change geometry", "geometry", geometry)

    def _set_document(self, act: str, name: str, value: object) -> None:
        """Store a field of `Contents` as an undo step. If it has that value already, nothing is written."""
        changed = {} if value == getattr(self.status.contents, name) else {name: value}
        self._do(Edit(act, documents=changed))

    def set_setup(self, setup: Mapping[str, str]) -> None:
        """Describe the equipment, for the report."""
        with self._changing:
            news = {entry: text for entry, text in setup.items() if self.setup.get(entry) != text}
            self.keep(setup=dict(setup))
            self._rewrite_history(  # Undoing an earlier description leaves these entries alone.
                lambda edit: (
                    replace(edit, documents={**edit.documents, "setup": {**edit.documents["setup"], **news}})
                    if "setup" in edit.documents
                    else edit
                )
            )

    def set_listening(self, **options: Any) -> None:
        """Change members of `listening`. A running listener takes them up."""
        self.keep(listening=replace(self.listening, **options))

    def save_copy(self, path: str | Path, progress: Progress = silent) -> None:
        """Write the present state as a new project, even while this one is being changed."""
        self._file.save_copy(Path(path), self._copy_of(self.status.contents), progress)

    def save_small_copy(self, path: str | Path) -> None:
        """Write a project that still answers, without audio, attachments, withdrawn takes or the names of files."""
        contents = redaction.for_small_copy(self._without({take.id for take in self.takes if take.withdrawn}))
        copy, digest = self._copy_of(contents), Status(contents).digest
        if contents.model_digest == self.status.digest != digest:  # The stretches' new names do not make it stale.
            runs = tuple(replace(run, digest=digest) for run in contents.runs if run.digest == contents.model_digest)
            copy = Copy(replace(contents, model_digest=digest, runs=runs), self.stored_model)
        # A place is fitted to its takes' slices, and a position needs only one spectrum.
        self._file.save_copy(Path(path), replace(copy, with_slices=self.space.is_places), silent)

    def erase_audio(self, batch: int | None = None, progress: Progress = silent) -> None:
        """Remove the audio of one batch, or of all, from the file for good. Training needs only the spectra."""
        with self._changing:
            takes = self.takes if batch is None else self.batch(batch).takes
            self._erase(redaction.without_audio(self.status.contents, {take.id for take in takes}), {}, progress)

    def erase_takes(
        self, take_ids: Collection[int], attachments: Mapping[str, Any], progress: Progress = silent
    ) -> None:
        """Remove takes from the file for good, with any model and run that was made from them.

        In the same step each of the `attachments` is replaced, or with None erased. Talk that a listener has heard
        and not yet saved is dropped, since it may be from the same places.
        """
        with self._changing:
            self._erase(replace(self._without(take_ids), forgotten_at=time.time()), attachments, progress)
            left_over.erase(*left_over.files(self.path))

    def forget(self, names: Collection[str]) -> None:
        """Remove these attachments of learned talk for good, and the talk that is still on its way into them."""
        with self._changing:
            if names:
                self.erase_takes((), dict.fromkeys(names))
            else:
                self.keep(forgotten_at=time.time())
                left_over.erase(*left_over.files(self.path))

    def _without(self, take_ids: Collection[int]) -> Contents:
        """Return the contents without these takes, and without any model and run that they went into."""
        contents, gone = redaction.without_takes(self.status.contents, take_ids), set(take_ids)
        if not gone:
            return contents
        trained_on = model.take_ids if (model := self.stored_model) else None
        if self.status.model == "current":
            trained_on = np.array([take.id for take in self.status.usable])
        if trained_on is None or not gone.isdisjoint(trained_on):
            contents = replace(contents, model_digest=None)
        # A run does not record all of its takes, so only that of a model that stays is known to be free of them.
        return replace(contents, runs=tuple(run for run in contents.runs if run.digest == contents.model_digest))
