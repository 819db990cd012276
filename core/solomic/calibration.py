"""What one does with a project: add takes, train, and locate."""

import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from pathlib import Path
from typing import Self, cast

import numpy as np

from solomic import discovering, learning, limits
from solomic.data.batches import PAUSE
from solomic.data.place import place_name
from solomic.data.space import PositionLike
from solomic.data.take import Incoming, Recording, Take
from solomic.errors import InputError, ModelError, ProjectError
from solomic.features.training_set import TrainingSet
from solomic.io.audio import Audio, Channels, read_audio
from solomic.io.exporting import embedding_records
from solomic.io.importing import Files, labels_at, read_source
from solomic.io.joining import Marks
from solomic.io.locating import locate_recording
from solomic.io.long_recordings import LongRecordings, Sounds
from solomic.io.merging import beside
from solomic.io.source import ImportOptions
from solomic.models.diarization.discovery import Discovery
from solomic.models.diffusion import Watch
from solomic.models.estimate import Estimate
from solomic.models.model import AnyModel, PlaceModel
from solomic.models.places.memory import Memory, Offer
from solomic.models.settings import Settings
from solomic.models.training import train_any
from solomic.progress import Progress, between, silent
from solomic.project.project import Imported, Project
from solomic.project.runs import RunEmbedding, TrainingRun
from solomic.showing import Records
from solomic.validation.audit.batches import Cause, Disagreement, disagreements
from solomic.validation.audit.labels import Finding
from solomic.validation.verdict import Verdict, judge


class Calibration(Project):
    """A room's takes and the model trained on them, kept in one project file."""

    _compared: tuple[str, Sequence[Disagreement]] = ("", ())  # a digest, and what `disagreements` found for it
    _grown: tuple[object, object, AnyModel | None] = (None, None, None)  # a model, what was learned, and both together
    _named: tuple[object, Discovery | None] = (None, None)  # a status, and the discovery under its names
    _samples: Recording | None = None  # that were given to `discover`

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

    def import_files(self, files: Files, options: ImportOptions | None = None, progress: Progress = silent) -> Imported:
        """Add all of a manifest, a folder, a SOFA file, another project or a list of audio files, or nothing."""
        source = read_source(files, options, self.space)
        return self.store_all(beside(source.items, self.status.present), progress, source.simulation, source.name)

    def add(self, recording: Recording, position: PositionLike | str | None, *, is_response: bool = False) -> None:
        """Store a recording made at a known position or a named place, or with None an unlabelled one."""
        if not isinstance(recording, Recording):
            raise InputError("Samples need their rate. Give solomic.Recording(samples, rate).")
        labels = replace(labels_at(position, self.space), is_response=is_response)
        self.store_all([Incoming(labels, lambda: recording)])

    def records(self) -> Records:
        """A row for each take."""
        measured = ("batch", "seconds", "rate", "channels", "level_db")
        return [
            {"take": take.id, **take.record(self.space), **{name: getattr(take, name) for name in measured}}
            for take in self.takes
        ]

    def embedding_records(self) -> Records:
        """A row for each point of the embedding: its take, its label and its coordinates."""
        return embedding_records(self)

    def train(
        self, settings: Settings | None = None, progress: Progress = silent, watch: Watch | None = None
    ) -> AnyModel:
        """Train on every take that is not excluded, with the stored settings unless others are given."""
        takes = self.status.usable
        model = train_any(self.training_set(takes), settings or self.settings, progress, watch)
        self.set_model(model, takes)
        return self._with_learned(model)

    @property
    def stored_model(self) -> AnyModel | None:
        """One from another version of the method is trained again from the cached spectra, and saved if possible."""
        if self.model_is_outdated and self._read_model() is None:
            with self._changing:
                if self._read_model() is None:
                    model = train_any(self.training_set(self.status.usable), self.settings)
                    self._loaded = (self.status.digest, model)
                    with suppress(ProjectError):  # It then answers from memory.
                        self.set_model(model, self.status.usable)
        return self._with_learned(stored) if (stored := self._read_model()) else None

    def _with_learned(self, model: AnyModel) -> AnyModel:
        if not isinstance(model, PlaceModel) or not (memory := self.attachment(learning.ATTACHMENT, Memory)):
            return model
        taught, learned, grown = self._grown
        if not grown or taught is not model or learned is not memory:
            self._grown = (model, memory, grown := learning.with_learned(self, model))
        return grown

    @classmethod
    def open_to_answer(cls, path: str | Path) -> Self:
        """Open read-only. An outdated model is renewed in the file first, unless that is protected or in use."""
        calibration = cls.open(path, read_only=True)
        if calibration.model_is_outdated and Path(path).stat().st_mode & stat.S_IWUSR:
            with suppress(ProjectError), cls.open(path) as writable:
                _ = writable.stored_model
                calibration.close()
                calibration = writable  # which is read-only once it is closed
        return calibration

    def verdict(self, progress: Progress = silent) -> Verdict:
        """On the model, with its labels and batches checked."""
        return judge(self.model, self.audit(progress), self.disagreements(progress))

    @property
    def runs(self) -> tuple[TrainingRun, ...]:
        """The latest trainings, by their numbers."""
        return tuple(sorted(self.status.contents.runs, key=lambda run: run.number))

    def run(self, number: int) -> TrainingRun:
        if found := [run for run in self.runs if run.number == number]:
            return found[0]
        kept = ", ".join(str(run.number) for run in self.runs)
        raise InputError(f"There is no run {number}. " + (f"The project keeps: {kept}." if kept else "Train it first."))

    def run_embedding(self, run: TrainingRun) -> RunEmbedding:
        if embedding := self._file.run_embedding(run):
            return embedding
        raise ProjectError(f"The embedding of run {run.number} is no longer in {self.path}. Open the project again.")

    def locate(self, sound: Recording | Audio) -> Estimate:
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
            found = disagreements(self.training_set(status.usable), batches, progress) if comparable else []
            self._compared = (status.digest, found)
        return list(found)

    def correct(self, *findings: Finding) -> None:
        """As one act that can be undone."""
        changed = []
        for finding in findings:
            for take, position in zip_longest(map(self.take, finding.take_ids), finding.positions):
                if position or finding.place:
                    changed.append(replace(take, position=position, place=finding.place or ""))
                else:
                    changed.append(replace(take, excluded=True, reason="it sounds like several places"))
        self.edit("Correct labels", changed)

    @property
    def place_model(self) -> PlaceModel:
        """`model`, for what only places can do."""
        self.require_places("This")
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
        self.require_places("Discovery")
        self.check_origin(simulation)
        if places is not None and not 1 <= places <= limits.MAX_PLACES:
            raise InputError(f"The number of places is {places}. Give 1 to {limits.MAX_PLACES}, or leave it open.")
        if self.status.places and self.status.model != "current":
            self.train(progress=between(progress, 0, 0.02))
        model = self.place_model if self.status.places else None
        recordings = LongRecordings.of(sounds, channels, join, between(progress, 0.02, 0.05))
        recordings = discovering.for_model(recordings, model)
        found = discovering.find(recordings, places, between(progress, 0.05, 0.85))
        found, joined = discovering.name(self, model, found, recordings, places, between(progress, 0.85, 0.93))
        with self.one_act("Discover"):
            discovering.keep(self, found, recordings, joined, simulation)
            self.train(progress=between(progress, 0.95, 1))
        self._samples = recordings.samples
        return self._latest_discovery()

    @property
    def discovery(self) -> Discovery | None:
        """The latest one, under its places' present names. None if there is none, or its batch was undone."""
        if self._named[0] is not (status := self.status):
            self._named = (status, discovering.current(self, self._named[1]))
        return self._named[1]

    def name_points(self, points: Iterable[int], place: str | None) -> None:
        """Give rows of the discovery's `coordinates` to a place, which may be new, or with None to none."""
        found = self._latest_discovery()
        if not len(rows := np.array(list(points), int)) or rows.min() < 0 or rows.max() >= len(found.coordinates):
            raise InputError(f"Choose some of the embedding's points, from 0 to {len(found.coordinates) - 1}.")
        with self.one_act("Name points"):
            name = None if place is None else place_name(place)
            discovering.name_points(self, found, self._recordings(found), rows, name)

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

    def learn(self, sittings: Iterable[Recording], times: Iterable[datetime] | None = None) -> None:
        """From unlabelled talk of a few seconds each, as `listen --learn` does. Only spectra are kept."""
        model = self.place_model
        timed = zip(times or iter(datetime.now, None), sittings, strict=False)
        if pieces := [(time.timestamp(), piece) for time, one in timed if (piece := learning.sitting(model, one))]:
            learning.learn(self, model, pieces)

    @property
    def learned_seconds(self) -> dict[str, float]:
        """Of the talk that each place has gained by learning."""
        return learning.learned_seconds(self, model) if (model := self.stored_place_model) else {}

    def forget_learned(self) -> None:
        """With the spots that are offered or ignored. What was taught stays."""
        if self.attachment(learning.ATTACHMENT, Memory):
            self.attach(learning.ATTACHMENT, Memory, None, "Forget what was learned")

    @property
    def offers(self) -> tuple[Offer, ...]:
        return learning.offers(self, model) if (model := self.stored_place_model) else ()

    def name_offer(self, offer: Offer, place: str) -> None:
        """Make the spot a place, or part of one, and train."""
        with self.one_act("Name spot"):
            learning.settle(self, offer, place)
            self.train()

    def ignore_offer(self, offer: Offer) -> None:
        learning.settle(self, offer, None)

    def teach(self, sound: Recording, place: str) -> None:
        """Keep the spectrum of some talk, and none of its audio, as a take of a place that may be new; and train."""
        self.require_places("Teaching")
        with self.one_act("Teach"):
            learning.teach(self, self.stored_place_model, sound, place)
            self.train()

    def training_set(self, takes: tuple[Take, ...]) -> TrainingSet:
        if not takes:
            raise ModelError("The project has no usable takes. Record or import some first.")
        if len({take.channels for take in takes}) > 1:
            raise ModelError("The takes differ in their number of channels. Exclude those that do not belong.")
        self._check_apart(takes)
        return TrainingSet(
            space=self.space,
            ids=np.array([take.id for take in takes]),
            positions=np.array([take.position or (np.nan,) * len(self.space) for take in takes]),
            passes=np.array([take.pass_number for take in takes]),
            clouds=_first_rows([take.cloud for take in takes]),
            sessions=_sessions(takes),
            groups=_first_rows([take.stretch for take in takes]),
            label_spread=np.array([take.label_spread for take in takes]),
            rate=min(take.rate for take in takes),
            load=lambda rows, bins: self.spectra((takes[row] for row in rows), bins),
            geometry=self.status.contents.geometry,
            places=np.array([take.place for take in takes], object),
            learned=np.array([take.learned for take in takes]),
        )

    def _check_apart(self, takes: tuple[Take, ...]) -> None:
        labels = np.array([take.position for take in takes if take.position])
        if len(self.space) > 1 and len(labels) and self.space.named(np.abs(labels).max(0)).get("distance_m") == 0:
            raise ModelError(
                "Every take is labelled with a distance of 0 m, which is the microphone's own place. Relabel them "
                "with the true distance, or import them into a new project without that axis."
            )


def _first_rows(names: list[str]) -> np.ndarray:
    """For each name, the first row that has it. An empty name is shared with no other."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(name, row) if name else row for row, name in enumerate(names)])


def _sessions(takes: tuple[Take, ...]) -> np.ndarray:
    """A number for each take, equal within a batch and a pass until a long pause."""
    seconds = np.array([datetime.fromisoformat(take.time).timestamp() for take in takes])
    moments = np.sort(seconds)
    runs = np.searchsorted(moments[1:][np.diff(moments) > PAUSE.total_seconds()], seconds, "right")
    keys = [(run, take.batch, take.pass_number) for run, take in zip(runs, takes, strict=True)]
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()
