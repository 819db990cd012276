"""What a user does to a project: add takes, relabel, rename, exclude, undo an import, describe it, and copy it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from solomic import limits
from solomic.data.batches import EXCLUDED_WITH_BATCH, WITHDRAWN, Import, batch_of_the_day, taken_back, withdrawn
from solomic.data.geometry import Geometry
from solomic.data.place import REMOVED, place_name
from solomic.data.plan import Plan
from solomic.data.space import PositionLike
from solomic.data.take import Incoming, Labels, Recording, Take, now
from solomic.errors import InputError, ProjectError
from solomic.features.spectra import Spectra
from solomic.progress import Progress, silent
from solomic.project import intake
from solomic.project.project_file import ProjectFile
from solomic.project.state import Edit, ProjectState
from solomic.project.status import Status, training_digest
from solomic.project.system import holding_signals
from solomic.results.model import PlaceModel


@dataclass(frozen=True)
class Imported:
    added: tuple[Take, ...]
    duplicates: int

    def __repr__(self) -> str:
        return f"<Imported {len(self.added):,} new, {self.duplicates:,} known already>"


class Project(ProjectState):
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

        With the name of a `source` this is an import, which can be undone, as can adding to a `batch`. Otherwise
        they join the day's batch.
        """
        labels = {item.labels.position for item in incoming}
        limits.check_size(len(incoming), len(labels - {None}))
        limits.check_places(len({*self.status.places, *(item.labels.place for item in incoming)} - {""}))

        def prepared() -> Iterator[intake.Prepared]:
            for done, item in enumerate(intake.prepare_all(incoming), 1):
                progress("Importing", done / len(incoming))
                yield item

        return self._add(prepared(), simulation, skip_known=True, source=source, batch=batch)

    def store_spectra(self, pieces: Sequence[tuple[Spectra, Labels]], act: str) -> None:
        """Save takes without audio in the day's batch, as one act."""
        with self.one_act(act):
            added = self._add([intake.prepare_spectra(*piece) for piece in pieces], self.simulation, True).added
            self._undo.append(Edit(act, withdrawn(added)))
            self._redo.clear()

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
                write.takes(added)
                facts: dict[str, Any] = {"simulation": simulation} if simulation != self.simulation else {}
                imports = self.status.contents.imports
                shared = tuple(sorted({take.id for take in duplicates if take.id <= len(self.takes)}))
                is_repeat = not added and any(one.source == source and not one.undone for one in imports)
                if source and (added or shared) and not is_repeat:
                    facts["imports"] = (*imports, Import(source, now(), tuple(numbers.values()), shared))
                write.documents(facts)
            self.status = Status(replace(self.status.contents, takes=self.takes + tuple(added), **facts))
            if "imports" in facts or (batch and added):
                marked = {"imports": self._marked(facts["imports"][-1], True)} if "imports" in facts else {}
                self._undo.append(Edit("Import", withdrawn(added), marked))
                self._redo.clear()
        return Imported(tuple(added), len(duplicates))

    def _marked(self, chosen: Import, undone: bool) -> tuple[Import, ...]:
        return tuple(replace(one, undone=undone) if one == chosen else one for one in self.status.contents.imports)

    def relabel(self, positions: Mapping[int, PositionLike | None]) -> None:
        """Give takes, by id, new positions; None removes a label."""
        checked = {key: None if value is None else self.space.position(value) for key, value in positions.items()}
        self.edit("Relabel", [replace(self.take(key), position=value) for key, value in checked.items()])

    def rename_place(self, name: str, new_name: str) -> None:
        """If a place has the new name already, the two are merged, and only then is the model stale."""
        new_name, takes = place_name(new_name), self._takes_at(name)
        if new_name != takes[0].place:
            act = "Merge places" if new_name in self.status.places else "Rename place"
            ignored = set(self.status.contents.ignored_places)
            if act == "Rename place":  # The mark follows. A merged place has that of the name that stays.
                ignored = ignored | {new_name} if takes[0].place in ignored else ignored - {new_name}
            marks = tuple(sorted(ignored - {takes[0].place}))
            renamed = {take.id: replace(take, place=new_name) for take in takes}
            edit = Edit(act, tuple(renamed.values()), {"ignored_places": marks})
            is_trained = self.status.model == "current"
            # Of the takes alone: what was learned is kept apart, so that it can be forgotten.
            if act == "Rename place" and is_trained and isinstance(model := self.stored_model, PlaceModel):
                usable = (renamed.get(take.id, take) for take in self.status.usable)
                digest = training_digest(usable, self.settings, self.status.contents.geometry)
                edit = replace(edit, training=(model.renamed(takes[0].place, new_name), digest))
            self._do(edit)

    def ignore_place(self, name: str, ignored: bool = True) -> None:
        """Listening then still recognises it, so that it is not taken for another, but reports nobody there."""
        marked, own = set(self.status.contents.ignored_places), {self._takes_at(name)[0].place}
        if marked != (marked := marked | own if ignored else marked - own):
            self.edit("Ignore place" if ignored else "Heed place", ignored_places=tuple(sorted(marked)))

    def move_takes(self, take_ids: Iterable[int], place: str) -> None:
        """Give takes, by id, to another place or to a new one."""
        self.require_places("Moving a take", "Relabel it instead.")
        limits.check_places(len({*self.status.places, name := place_name(place)}))
        self.edit("Move takes", [replace(self.take(key), place=name) for key in take_ids])

    def remove_place(self, name: str) -> None:
        """Exclude its takes."""
        takes = [take for take in self._takes_at(name) if not take.excluded]
        self.edit("Remove place", (replace(take, excluded=True, reason=REMOVED) for take in takes))

    def restore_place(self, name: str) -> None:
        """Reverse `remove_place`. A take that was excluded for a reason of its own stays so."""
        self.include([take.id for take in self._takes_at(name) if take.reason == REMOVED])

    def _takes_at(self, name: str) -> list[Take]:
        name = place_name(name)
        if takes := [take for take in self.status.present if take.place == name]:
            return takes
        raise InputError(f"There is no place “{name}”. The project has: {', '.join(self.status.places) or 'none'}.")

    def exclude(self, take_ids: Iterable[int], reason: str = "the user left it out") -> None:
        """Leave takes out of training. They stay stored, and their stops in the plan are open again."""
        takes = (take for take in map(self.take, take_ids) if not take.withdrawn)
        self.edit("Exclude", [replace(take, excluded=True, reason=reason) for take in takes])

    def include(self, take_ids: Iterable[int]) -> None:
        takes = tuple(map(self.take, take_ids))
        for take in takes:
            if fault := intake.why_unusable(take):
                raise InputError(f"Take {take.id} cannot be used. {fault}")
        self.edit("Include", (replace(take, excluded=False, reason="") for take in self._restored(takes)))

    def exclude_batch(self, number: int) -> None:
        self.exclude((take.id for take in self.batch(number).usable), EXCLUDED_WITH_BATCH)

    def include_batch(self, number: int) -> None:
        """Reverse `exclude_batch`, or `undo_import` for all that the import brought.

        A take that was excluded for a reason of its own stays so.
        """
        batch = self.batch(number)
        takes, documents = list(batch.takes), {}
        if batch.imported and batch.withdrawn:
            takes, documents = batch.imported.takes_among(self.takes), {"imports": self._marked(batch.imported, False)}

        def included(take: Take) -> Take:
            is_back = take.reason == WITHDRAWN or (take.reason == EXCLUDED_WITH_BATCH and take.batch == number)
            return replace(take, excluded=False, reason="") if is_back else take

        self.edit("Include", map(included, self._restored(takes)), **documents)

    def undo_import(self, batch: int | None = None) -> Import:
        """Withdraw the import that brought this batch, or else the latest that still stands. Its takes stay stored."""
        imports = self.status.contents.imports
        if batch is None:
            standing = (one for one in reversed(imports) if taken_back(one, imports, self.takes))
            own = (one.imported for one in reversed(self.status.batches) if one.imported and not one.withdrawn)
            if not (chosen := next((one for one in standing if not one.undone), None) or next(own, None)):
                raise InputError(f"{self.path.name} has no import to undo. Its batches can be excluded instead.")
        elif not (chosen := self.batch(batch).imported):
            raise InputError(f"{self.batch(batch).name}, is not known to be an import. Exclude it instead.")
        takes = withdrawn(taken_back(chosen, imports, self.takes))
        self.edit("Withdraw import", takes, imports=self._marked(chosen, True))
        return chosen

    def _restored(self, takes: Sequence[Take]) -> list[Take]:
        """No longer withdrawn. Refused if the project would then hold a sound twice."""
        present = {take.digest: take for take in self.status.present if not intake.why_unusable(take)}
        for take in takes:
            if take.withdrawn and (again := present.get(take.digest)):
                raise InputError(f"Take {take.id} was imported again as take {again.id}. Undo that import first.")
        return [replace(take, withdrawn=False) for take in takes]

    def annotate(self, take_ids: Iterable[int], note: str) -> None:
        self.edit("Note", [replace(self.take(key), note=note) for key in take_ids])

    def set_plan(self, plan: Plan | None, act: str = "Change plan") -> None:
        if plan:
            self.space.position(plan.positions[0])
        if plan != self.plan:
            self.edit(act, plan=plan)

    def set_geometry(self, geometry: Geometry) -> None:
        """Enter the arm's length or the microphone's place. The model is then stale."""
        geometry.check_for(self.space)
        if geometry != self.status.contents.geometry:
            self.edit("Change geometry", geometry=geometry)

    def set_setup(self, setup: Mapping[str, str]) -> None:
        """Describe the equipment, for the report."""
        self.keep(setup=dict(setup))

    def set_listening(self, **options: Any) -> None:
        """Change members of `listening`. A running listener takes them up."""
        self.keep(listening=replace(self.listening, **options))

    def save_copy(self, path: str | Path, with_audio: bool = True, progress: Progress = silent) -> None:
        """Write the present state as a new project, even while this one is being changed.

        Without audio it is small and still localizes: it has the model, and one spectrum for each take.
        """
        contents = self.status.contents
        whole = with_audio or self.space.is_places  # A place is learned from the slices.
        copy = ProjectFile.create(Path(path), self.space, with_audio and self.has_audio)
        try:
            with closing(copy.container), holding_signals() as heed_signals:
                model = self._file.model_image(contents.model_digest)
                spectra = self.spectra(take for take in contents.takes if not intake.why_unusable(take))
                with copy.changing() as write:
                    write.takes(contents.takes)
                    write.documents(contents.documents)
                    write.model_image(model)
                    for take in contents.takes:
                        heed_signals()
                        progress("Copying", take.id / len(contents.takes))
                        if with_audio and self.has_audio and take.has_audio:
                            write.audio(take, self.audio(take))
                        if not intake.why_unusable(take):
                            cached = next(spectra)
                            write.spectra(take, cached if whole else replace(cached, slices=cached.power[None]))
        except BaseException:
            Path(path).unlink()
            raise
