"""What one does with a project: add takes, train, and locate."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from pathlib import Path
from typing import Self, cast

import numpy as np

from solomic import discovering, learning, limits
from solomic.data.batches import Import
from solomic.data.geometry import Geometry
from solomic.data.place import place_name
from solomic.data.plan import Plan
from solomic.data.space import PositionLike, Space
from solomic.data.take import Incoming, Recording, Take
from solomic.errors import InputError, ModelError, SolomicError
from solomic.io.audio import Audio, Channels, read_audio
from solomic.io.embedding_tables import embedding_records
from solomic.io.importing import Files, labels_at, read_source
from solomic.io.joining import Marks
from solomic.io.long_recordings import LongRecordings, Sounds
from solomic.io.merging import beside
from solomic.io.options import ImportOptions
from solomic.models.answering import locate_recording
from solomic.models.diarization.discovery import Discovery
from solomic.models.diffusion import Watch
from solomic.models.places.memory import Memory, Offer
from solomic.models.settings import Settings
from solomic.progress import Progress, between, silent
from solomic.project.project import Imported, Project
from solomic.project.runs import TrainingRun
from solomic.project.status import Status
from solomic.results.estimate import Estimate
from solomic.results.model import AnyModel, Model, PlaceModel
from solomic.results.verdict import Verdict, judge
from solomic.showing import Records, counted
from solomic.training.batches import Cause, Disagreement, disagreements
from solomic.training.train import train_any
from solomic.validation.audit.labels import Finding


class Calibration:
    """A room's takes and the model trained on them, kept in one project file."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._compared: tuple[str, Sequence[Disagreement]] = ("", ())  # a digest, and what `disagreements` found for it
        self._grown: tuple[object, object, AnyModel | None] = (None, None, None)  # a model, what was learned, and both
        self._named: tuple[object, Discovery | None] = (None, None)  # a status, and the discovery under its names
        self._samples: Recording | None = None  # that were given to `discover`

    @classmethod
    def create(cls, path: str | Path | None, axes: str | Iterable[str] | Space = "azimuth_deg") -> Self:
        """Start an empty project. With None for a path it lives in memory."""
        return cls(Project.create(path, axes))

    @classmethod
    def open(cls, path: str | Path, read_only: bool = False) -> Self:
        """Open a project. A model from another version of the method is trained again, in memory only."""
        calibration = cls(Project.open(path, read_only))
        try:
            calibration._renew_model()
        except BaseException:
            calibration.close()
            raise
        return calibration

    def _renew_model(self) -> None:
        project = self.project
        if project.model_is_outdated and project.stored_model is None:
            status = project.status
            with suppress(SolomicError):  # The takes are worth opening even so, and `train` says what is wrong.
                project.hold_model(
                    train_any(project.training_set(status.usable), status.contents.settings), status.digest
                )

    @classmethod
    def from_files(
        cls, path: str | Path | None, files: Files, options: ImportOptions | None = None, progress: Progress = silent
    ) -> Self:
        """Import into the project at `path`, and give it open. It is created if it is missing and the import works."""
        is_new = path is None or not Path(path).exists()
        if path is None or is_new:
            files = read_source(files, options)
            calibration = cls.create(path, files.space)
        else:
            calibration = cls.open(path)
        try:
            calibration.import_files(files, options, progress)
        except BaseException:
            calibration.close()
            if path and is_new:
                Path(path).unlink(missing_ok=True)
            raise
        return calibration

    def close(self) -> None:
        """Release the project for other programs."""
        self.project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        status, model = self.status, {"none": "not trained", "current": "trained", "stale": "to be trained again"}
        takes = counted(len(status.usable), "take")
        return f"<Calibration {self.path.name}: {takes} at {status.coverage}, {model[status.model]}>"

    @property
    def path(self) -> Path:
        """The project file."""
        return self.project.path

    @property
    def space(self) -> Space:
        """The axes on which takes are labelled."""
        return self.project.space

    @property
    def status(self) -> Status:
        """Where the project stands."""
        return self.project.status

    @property
    def takes(self) -> tuple[Take, ...]:
        """All takes, excluded ones too. Take n is at index n - 1."""
        return self.project.takes

    @property
    def plan(self) -> Plan | None:
        """What is to be recorded."""
        return self.project.plan

    @property
    def simulation(self) -> str:
        """What simulated the takes, or "" if they are real."""
        return self.project.simulation

    def audio(self, take: Take) -> Recording:
        return self.project.audio(take)

    def relabel(self, positions: Mapping[int, PositionLike | None]) -> None:
        self.project.relabel(positions)

    def exclude(self, take_ids: Iterable[int], reason: str = "the user left it out") -> None:
        self.project.exclude(take_ids, reason)

    def include(self, take_ids: Iterable[int]) -> None:
        self.project.include(take_ids)

    def annotate(self, take_ids: Iterable[int], note: str) -> None:
        self.project.annotate(take_ids, note)

    def exclude_batch(self, number: int) -> None:
        self.project.exclude_batch(number)

    def include_batch(self, number: int) -> None:
        self.project.include_batch(number)

    def undo_import(self, batch: int | None = None) -> Import:
        return self.project.undo_import(batch)

    def rename_place(self, name: str, new_name: str) -> None:
        self.project.rename_place(name, new_name)

    def move_takes(self, take_ids: Iterable[int], place: str) -> None:
        self.project.move_takes(take_ids, place)

    def remove_place(self, name: str) -> None:
        self.project.remove_place(name)

    def restore_place(self, name: str) -> None:
        self.project.restore_place(name)

    def ignore_place(self, name: str, ignored: bool = True) -> None:
        self.project.ignore_place(name, ignored)

    def set_plan(self, plan: Plan | None, act: str = "Change plan") -> None:
        self.project.set_plan(plan, act)

    def set_geometry(self, geometry: Geometry) -> None:
        self.project.set_geometry(geometry)

    def undo(self) -> None:
        self.project.undo()

    def redo(self) -> None:
        self.project.redo()

    def import_files(self, files: Files, options: ImportOptions | None = None, progress: Progress = silent) -> Imported:
        """Add all of a manifest, a folder, a SOFA file, another project or a list of audio files, or nothing."""
        source = read_source(files, options, self.space)
        return self.project.store_all(
            beside(source.items, self.status.present), progress, source.simulation, source.name
        )

    def add(self, recording: Recording, position: PositionLike | str | None, *, is_response: bool = False) -> None:
        """Store a recording made at a known position or a named place, or with None an unlabelled one."""
        if not isinstance(recording, Recording):
            raise InputError("Samples need their rate. Give solomic.Recording(samples, rate).")
        labels = replace(labels_at(position, self.space), is_response=is_response)
        self.project.store_all([Incoming(labels, lambda: recording)])

    def records(self) -> Records:
        """A row for each take."""
        measured = ("batch", "seconds", "rate", "channels", "level_db")
        return [
            {"take": take.id, **take.record(self.space), **{name: getattr(take, name) for name in measured}}
            for take in self.takes
        ]

    def embedding_records(self) -> Records:
        """A row for each point of the embedding: its take, its label and its coordinates."""
        return embedding_records(self.project, self.model)

    def train(
        self, settings: Settings | None = None, progress: Progress = silent, watch: Watch | None = None
    ) -> AnyModel:
        """Train on every take that is not excluded, with the stored settings unless others are given."""
        takes = self.status.usable
        model = train_any(self.project.training_set(takes), settings or self.project.settings, progress, watch)
        self.project.set_model(model, takes)
        return self._with_learned(model)

    @property
    def model(self) -> AnyModel:
        """The model, if it was trained on exactly the present takes and settings."""
        if self.status.model == "none":
            raise ModelError(f"{self.path} has no model yet. Train it first.")
        if self.status.model == "stale":
            raise ModelError(f"The model is out of date: the takes of {self.path} have changed. Train it again.")
        if self.stored_model is None:
            raise ModelError(f"The model in {self.path} is damaged, or was replaced just now. Train it again.")
        return self.stored_model

    @property
    def coordinate_model(self) -> Model:
        """`model`, for what only positions can do."""
        if not isinstance(model := self.model, Model):
            raise ModelError(f"{self.path.name} has named places, and this needs a project of positions.")
        return model

    @property
    def stored_model(self) -> AnyModel | None:
        """The model even if it is stale: to look at, never to answer with."""
        return self._with_learned(model) if (model := self.project.stored_model) else None

    @property
    def _stored_place_model(self) -> PlaceModel | None:
        return model if isinstance(model := self.stored_model, PlaceModel) else None

    def _with_learned(self, model: AnyModel) -> AnyModel:
        if not isinstance(model, PlaceModel) or not (memory := self.project.attachment(learning.ATTACHMENT, Memory)):
            return model
        taught, learned, grown = self._grown
        if not grown or taught is not model or learned is not memory:
            self._grown = (model, memory, grown := learning.with_learned(self.project, model))
        return grown

    def verdict(self, progress: Progress = silent) -> Verdict:
        """On the model, with its labels and batches checked."""
        return judge(self.model, self.audit(progress), self.disagreements(progress))

    @property
    def runs(self) -> tuple[TrainingRun, ...]:
        """The latest trainings, by their numbers."""
        return tuple(sorted(self.status.contents.runs, key=lambda run: run.number))

    def locate(self, sound: Recording | Audio) -> Estimate:
        self._renew_model()
        return locate_recording(self.model, sound if isinstance(sound, Recording) else read_audio(sound))

    def audit(self, progress: Progress = silent) -> list[Finding]:
        """The takes whose sound contradicts their label. `correct` applies a finding."""
        findings = self.model.findings
        # A moved microphone misplaces takes whose labels are right.
        apart = self.disagreements(progress) if findings else []
        blameless = {number for one in apart if one.cause is Cause.MOVED for number in one.take_ids}
        return [finding for finding in findings if not blameless.issuperset(finding.take_ids)]

    def disagreements(self, progress: Progress = silent) -> list[Disagreement]:
        """The batches that contradict the rest. This needs no model, and is worked out once for each state."""
        status, (digest, found) = self.status, self._compared
        if digest != status.digest:
            batches = np.array([take.batch for take in status.usable])
            comparable = len(set(batches)) > 1
            found = disagreements(self.project.training_set(status.usable), batches, progress) if comparable else []
            self._compared = (status.digest, found)
        return list(found)

    def correct(self, *findings: Finding) -> None:
        """As one act that can be undone."""
        changed = []
        for finding in findings:
            for take, position in zip_longest(map(self.project.take, finding.take_ids), finding.positions):
                if position or finding.place:
                    changed.append(replace(take, position=position, place=finding.place or ""))
                else:
                    changed.append(replace(take, excluded=True, reason="it sounds like several places"))
        self.project.edit("Correct labels", changed)

    @property
    def place_model(self) -> PlaceModel:
        """`model`, for what only places can do."""
        self.project.require_places("This")
        return cast(PlaceModel, self.model)

    def discover(
        self,
        sounds: Sounds,
        places: int | None = None,
        progress: Progress = silent,
        *,
        channels: Channels = None,
        join: Marks = None,
        simulation: str = "",
    ) -> Discovery:
        """Find the places in unlabelled recordings of one room, keep some takes of each, and train, all as one act."""
        self.project.require_places("Discovery")
        self.project.check_origin(simulation)
        if places is not None and not 1 <= places <= limits.MAX_PLACES:
            raise InputError(f"The number of places is {places}. Give 1 to {limits.MAX_PLACES}, or leave it open.")
        if self.status.places and self.status.model != "current":
            self.train(progress=between(progress, 0, 0.02))
        model = self.place_model if self.status.places else None
        recordings = LongRecordings.of(sounds, channels, join, between(progress, 0.02, 0.05))
        recordings = discovering.for_model(recordings, model)
        found = discovering.find(recordings, places, between(progress, 0.05, 0.85))
        found, joined = discovering.name(self.project, model, found, recordings, places, between(progress, 0.85, 0.93))
        with self.project.one_act("Discover"):
            discovering.keep(self.project, found, recordings, joined, simulation)
            self.train(progress=between(progress, 0.95, 1))
        self._samples = recordings.samples
        return self._latest_discovery()

    @property
    def discovery(self) -> Discovery | None:
        """The latest one, under its places' present names. None if there is none, or its batch was undone."""
        if self._named[0] is not (status := self.status):
            self._named = (status, discovering.current(self.project, self._named[1]))
        return self._named[1]

    def name_points(self, points: Iterable[int], place: str | None) -> None:
        """Give rows of the discovery's `coordinates` to a place, which may be new, or with None to none."""
        found = self._latest_discovery()
        if not len(rows := np.array(list(points), int)) or rows.min() < 0 or rows.max() >= len(found.coordinates):
            raise InputError(f"Choose some of the embedding's points, from 0 to {len(found.coordinates) - 1}.")
        with self.project.one_act("Name points"):
            name = None if place is None else place_name(place)
            discovering.name_points(self.project, found, self._recordings(found), rows, name)

    def discovered_sound(self, start: float, end: float) -> Recording:
        """Some seconds of the discovery's time axis, up to the end of their file."""
        found = self._latest_discovery()
        return self._recordings(found).read(found.file_at(start), start, max(start, end))

    def _latest_discovery(self) -> Discovery:
        if not (found := self.discovery):
            raise InputError(f"{self.path.name} has no discovered recording. Discover one first.")
        return found

    def _recordings(self, found: Discovery) -> LongRecordings:
        return LongRecordings(found.files, self._samples, self.path.parent)

    def learn(self, utterances: Iterable[Recording], times: Iterable[datetime] | None = None) -> None:
        """From unlabelled talk of a few seconds each, as `listen --learn` does. Only spectra are kept."""
        model = self.place_model
        timed = zip(times or iter(datetime.now, None), utterances, strict=False)
        if pieces := [(time.timestamp(), piece) for time, one in timed if (piece := learning.utterance(model, one))]:
            learning.learn(self.project, model, pieces)

    @property
    def learned_seconds(self) -> dict[str, float]:
        """Of the talk that each place has gained by learning."""
        return learning.learned_seconds(self.project, model) if (model := self._stored_place_model) else {}

    def forget_learned(self) -> None:
        """With the spots that are offered or ignored. What was taught stays."""
        if self.project.attachment(learning.ATTACHMENT, Memory):
            self.project.attach(learning.ATTACHMENT, Memory, None, "Forget what was learned")

    @property
    def offers(self) -> tuple[Offer, ...]:
        return learning.offers(self.project, model) if (model := self._stored_place_model) else ()

    def name_offer(self, offer: Offer, place: str) -> None:
        """Make the spot a place, or part of one, and train."""
        with self.project.one_act("Name spot"):
            learning.settle(self.project, offer, place)
            self.train()

    def ignore_offer(self, offer: Offer) -> None:
        learning.settle(self.project, offer, None)

    def teach(self, sound: Recording, place: str) -> None:
        """Keep the spectrum of some talk, and none of its audio, as a take of a place that may be new; and train."""
        self.project.require_places("Teaching")
        with self.project.one_act("Teach"):
            learning.teach(self.project, self._stored_place_model, sound, place)
            self.train()
