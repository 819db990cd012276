"""The front door of the API: a project, and the model that is trained on it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Self, cast

import numpy as np

from solomic import discovering, learning
from solomic.data.batches import Import
from solomic.data.geometry import Geometry
from solomic.data.place import place_name
from solomic.data.plan import Plan
from solomic.data.space import PositionLike, Space
from solomic.data.take import Incoming, Recording, Take
from solomic.data.timeline import SeatCount, file_at
from solomic.data.turn import Turn
from solomic.discovering import Archive, Discovery, turn_edits
from solomic.errors import InputError, ModelError, SolomicError
from solomic.io.audio import Audio, ChannelNumbers, read_audio
from solomic.io.embedding_tables import embedding_records
from solomic.io.importing import Files, labels_at, read_source
from solomic.io.joining import MicrophoneTags
from solomic.io.long_recordings import LongRecordings, Sounds
from solomic.io.merging import beside
from solomic.io.options import ImportOptions
from solomic.models.diffusion import Watch
from solomic.models.places.memory import Offer
from solomic.models.settings import Settings
from solomic.progress import Progress, between, silent
from solomic.project import timelines
from solomic.project.project import Imported, Project
from solomic.project.runs import TrainingRun
from solomic.project.status import Status
from solomic.results.answering import locate_recording
from solomic.results.estimate import Estimate
from solomic.results.findings import Disagreement, Finding
from solomic.results.model import AnyModel, Model, PlaceModel
from solomic.results.verdict import Verdict, judge
from solomic.showing import Records, counted
from solomic.training.batches import disagreements
from solomic.training.train import train_any
from solomic.validation.findings import Cause


class Calibration:
    """A room's takes and the model trained on them, kept in one project file.

    Make one with `create`, `open` or `from_files`, and close it, best by `with`. Every change is saved at once, whole
    or not at all, and reading never writes. Methods that change it raise `ProjectError` if it is read-only.

    Attributes
    ----------
    project : Project
        The stored takes and their history. The edits here are its own, for convenience.

    Examples
    --------
    With `takes` as pairs of a `Recording` and its azimuth from 20° to 27°, and `query` recorded at 23.4°:

    >>> with solomic.Calibration.from_files("lab.h5", takes) as lab:
    ...     model = lab.train()
    ...     estimate = lab.locate(query)
    >>> round(estimate.position["azimuth_deg"])
    23
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self._compared: tuple[str, Sequence[Disagreement]] = ("", ())  # a digest, and what `disagreements` found for it
        self._grown: tuple[object, object, AnyModel | None] = (None, None, None)  # a model, what was learned, and both
        self._archive = Archive(project)

    @classmethod
    def create(cls, path: str | Path | None, axes: str | Iterable[str] | Space = "azimuth_deg") -> Self:
        """Start an empty project.

        Parameters
        ----------
        path : str, Path or None
            With None it lives in memory, until `export_copy` saves it.
        axes : str, sequence of str or PLACES, default "azimuth_deg"
            One to three of "azimuth_deg", "elevation_deg", "distance_m", "x_m", "y_m" and "z_m", or any other names
            for plain parameters; or `PLACES` for named places.

        Returns
        -------
        Calibration

        Raises
        ------
        ProjectError
            If the file exists, or cannot be made.

        Examples
        --------
        >>> solomic.Calibration.create(None, ["x_m", "y_m"]).takes
        ()
        """
        return cls(Project.create(path, axes))

    @classmethod
    def open(cls, path: str | Path, read_only: bool = False) -> Self:
        """Open a project, without changing its file.

        A model from another version of the method is trained again, in memory.

        Parameters
        ----------
        path : str or Path
        read_only : bool, default False
            A reader works beside a writer, and shows the state that it opened.

        Returns
        -------
        Calibration

        Raises
        ------
        ProjectError
            If the file is missing, damaged or from a newer version, or another writer has it open.
        """
        calibration = cls(Project.open(path, read_only))
        try:
            calibration._renew_model()
        except BaseException:
            calibration.close()
            raise
        return calibration

    def _renew_model(self) -> None:
        if self.project.model_is_outdated and self.project.stored_model is None:
            with suppress(SolomicError):  # The takes are worth opening even so, and `train` says what is wrong.
                self.train_in_memory()

    @classmethod
    def from_files(
        cls, path: str | Path | None, files: Files, options: ImportOptions | None = None, progress: Progress = silent
    ) -> Self:
        """Import into a project, and return it open. It is created if it is missing and the import works.

        Parameters
        ----------
        path : str, Path or None
            The project file, or None for one in memory.
        files, options, progress
            As for `import_files`.

        Returns
        -------
        Calibration

        Raises
        ------
        InputError, ProjectError
            As `import_files` and `open` do.
        """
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
        """Read a take's sound, exactly as it was stored.

        Parameters
        ----------
        take : Take

        Returns
        -------
        Recording

        Raises
        ------
        ProjectError
            If the take has no audio, or that is damaged.
        """
        return self.project.audio(take)

    def relabel(self, positions: Mapping[int, PositionLike | None]) -> None:
        """Give takes new positions. The model is then stale.

        Parameters
        ----------
        positions : mapping of int to position or None
            By take id: a number, a sequence or a mapping by axis, in the axes' units. None removes the label.

        Raises
        ------
        InputError
            If there is no such take, or a position does not fit the axes.

        Examples
        --------
        >>> room.relabel({1: 19.5})
        >>> room.takes[0].position
        (19.5,)
        """
        self.project.relabel(positions)

    def exclude(self, take_ids: Iterable[int], reason: str = "the user left it out") -> None:
        """Leave takes out of training. They stay stored, and their stops in the plan are open again.

        Parameters
        ----------
        take_ids : iterable of int
        reason : str, optional
            A take that is excluded already keeps its first reason.

        Raises
        ------
        InputError
            If there is no such take.

        Examples
        --------
        >>> room.exclude([3], "the door was open")
        >>> room.takes[2].reason, room.status.model
        ('the door was open', 'stale')
        """
        self.project.exclude(take_ids, reason)

    def include(self, take_ids: Iterable[int]) -> None:
        """Reverse `exclude`. A take whose batch is excluded, or whose place is removed, stays out of use.

        Parameters
        ----------
        take_ids : iterable of int

        Raises
        ------
        InputError
            If a take is silent or too short, or only such other causes hold these takes back.
        """
        self.project.include(take_ids)

    def annotate(self, take_ids: Iterable[int], note: str) -> None:
        """Give takes a note. The model stays up to date.

        Parameters
        ----------
        take_ids : iterable of int
            The takes' ids, from 1.
        note : str
            It replaces any earlier one.

        Raises
        ------
        InputError
            If there is no such take, or it was erased.
        """
        self.project.annotate(take_ids, note)

    def exclude_batch(self, number: int) -> None:
        """Leave a day's recording or an import out of training. Its takes stay stored.

        Parameters
        ----------
        number : int
            From 1, as in `status.batches`.

        Raises
        ------
        InputError
            If there is no such batch, or it was erased.
        """
        self.project.exclude_batch(number)

    def include_batch(self, number: int) -> None:
        """Reverse `exclude_batch` and `undo_import`. A take that is out of use for another cause too stays so.

        Parameters
        ----------
        number : int
            From 1, as in `status.batches`.

        Raises
        ------
        InputError
            If there is no such batch, it was erased, or its recordings have been imported again.
        """
        self.project.include_batch(number)

    def undo_import(self, batch: int | None = None) -> Import:
        """Withdraw an import's takes. They stay stored, and the same files can be imported again.

        Parameters
        ----------
        batch : int, optional
            A batch of that import. By default it is the latest that still stands.

        Returns
        -------
        Import

        Raises
        ------
        InputError
            If there is no such import.
        """
        return self.project.undo_import(batch)

    def rename_place(self, name: str, new_name: str) -> None:
        """Rename a place in its takes and in every timeline. What it has learned follows it.

        Parameters
        ----------
        name : str
        new_name : str
            If a place has this name already, the two are merged, and the model is stale.

        Raises
        ------
        InputError
            If there is no such place, or the new name is empty or too long.
        """
        self._archive.rename_place(place_name(name), place_name(new_name))

    def move_takes(self, take_ids: Iterable[int], place: str) -> None:
        """Give takes to another place. Learned talk follows only if all of a place's takes move.

        Parameters
        ----------
        take_ids : iterable of int
            The takes' ids, from 1.
        place : str
            The name of a place, which may be new.

        Raises
        ------
        InputError
            If there is no such take, or the project has positions.
        """
        self.project.move_takes(take_ids, place)

    def remove_place(self, name: str) -> None:
        """Take a place out of use. Its takes and what it has learned stay stored.

        Parameters
        ----------
        name : str

        Raises
        ------
        InputError
            If there is no such place.
        """
        self.project.remove_place(name)

    def restore_place(self, name: str) -> None:
        """Reverse `remove_place`. A take that is out of use for another cause too stays so.

        Parameters
        ----------
        name : str

        Raises
        ------
        InputError
            If there is no such place.
        """
        self.project.restore_place(name)

    def ignore_place(self, name: str, ignored: bool = True) -> None:
        """Have listening report nobody at a place, such as a television. It is still recognised.

        Parameters
        ----------
        name : str
        ignored : bool, default True
            False stops ignoring it.

        Raises
        ------
        InputError
            If there is no such place.
        """
        self.project.ignore_place(name, ignored)

    def set_plan(self, plan: Plan | None, act: str = "Change plan") -> None:
        """Store what is to be recorded. The takes and the model stay as they are.

        Parameters
        ----------
        plan : Plan or None
            None drops the plan.
        act : str, optional
            The name of the undo step, as the window shows it.

        Raises
        ------
        InputError
            If the plan's positions do not fit the axes.
        """
        self.project.set_plan(plan, act)

    def set_geometry(self, geometry: Geometry) -> None:
        """Enter the arm's length or the microphone's place. If that is a change, the model is then stale.

        Parameters
        ----------
        geometry : Geometry
            In metres.

        Raises
        ------
        InputError
            If it has an entry that does not apply to the project's axes.
        """
        self.project.set_geometry(geometry)

    def undo(self) -> None:
        """Take back the last edit, addition or training since the project was opened, if there is one.

        A call that changed nothing counts too. A plain `train()` that brings a stale model up to date does not: the
        edit before it is taken back. Erasing and forgetting clear the history.

        Examples
        --------
        >>> room.exclude([3])
        >>> room.undo()
        >>> room.takes[2].excluded, room.status.model
        (False, 'current')
        """
        self.project.undo()

    def redo(self) -> None:
        """Repeat the act that was last undone, if there is one."""
        self.project.redo()

    def import_files(self, files: Files, options: ImportOptions | None = None, progress: Progress = silent) -> Imported:
        """Add all the recordings of a source as one batch, or none of them. Those that it has already are skipped.

        Parameters
        ----------
        files : str, Path, or a sequence of paths or of (Recording, label) pairs
            A manifest, a folder, a SOFA file, a label file, another project, or recordings.
        options : ImportOptions, optional
        progress : callable, optional
            Called with a stage's name and the share done. It may raise `Cancelled`.

        Returns
        -------
        Imported
            With the takes that were `added`, and the number of `duplicates`.

        Raises
        ------
        InputError
            If anything cannot be read or does not fit. A `Question` offers choices for a missing option.
        """
        source = read_source(files, options, self.space)
        return self.project.store_all(
            beside(source.items, self.status.present), progress, source.simulation, source.name
        )

    def add(self, recording: Recording, position: PositionLike | str | None, *, is_response: bool = False) -> None:
        """Store one recording, as an undo step.

        Parameters
        ----------
        recording : Recording
            Of 0.25 to 300 s.
        position : float, sequence, mapping by axis, str or None
            Where its source was, in the axes' units; a place's name; or None for an unlabelled take.
        is_response : bool, default False
            It is an impulse response.

        Raises
        ------
        InputError
            If it is silent, too short or too long, or does not fit the project's axes or channels.

        Examples
        --------
        >>> room.add(query, 23.4)
        >>> room.takes[-1].position
        (23.4,)
        >>> room.undo()
        >>> len(room.status.usable)
        8
        """
        if not isinstance(recording, Recording):
            raise InputError("Samples need their rate. Give solomic.Recording(samples, rate).")
        labels = replace(labels_at(position, self.space), is_response=is_response)
        self.project.store_all([Incoming(labels, lambda: recording)])

    def records(self) -> Records:
        """List the takes as a table, excluded ones too.

        Returns
        -------
        list of dict
            A row for each take, as `pandas.DataFrame` takes them: its id as `take`, its labels, and its `batch`,
            `seconds`, `rate` in Hz, `channels` and `level_db` in dBFS.

        Examples
        --------
        >>> room.records()[0]["azimuth_deg"]
        20.0
        """
        measured = ("batch", "seconds", "rate", "channels", "level_db")
        return [
            {"take": take.id, **take.record(self.space), **{name: getattr(take, name) for name in measured}}
            for take in self.takes
        ]

    def embedding_records(self) -> Records:
        """List the points of the diffusion map's embedding as a table.

        Returns
        -------
        list of dict
            A row for each point, as `pandas.DataFrame` takes them: its take, its label and its coordinates.

        Raises
        ------
        ModelError
            If there is no model, or it is stale.
        """
        return embedding_records(self.project, self.model)

    def train(
        self,
        settings: Settings | None = None,
        progress: Progress = silent,
        watch: Watch | None = None,
        *,
        geometry: Geometry | None = None,
    ) -> AnyModel:
        """Fit a model to every take that is in use, test it on held-out takes, and save it.

        Parameters
        ----------
        settings : Settings, optional
            By default the stored ones. They are saved only if training succeeds.
        progress : callable, optional
            Called with a stage's name and the share done. It may raise `Cancelled`.
        watch : callable, optional
            Is shown the diffusion map while its ε is tuned.
        geometry : Geometry, optional
            By default the stored one. It is saved only if training succeeds.

        Returns
        -------
        Model or PlaceModel

        Raises
        ------
        ModelError
            If there are too few takes, or they cannot be trained on together.

        Examples
        --------
        >>> model = room.train(solomic.Settings(band_hz=(100, 2000)))
        >>> room.status.model
        'current'
        """
        takes, only_catches_up = self.status.usable, not (settings or geometry) and self.status.model != "current"
        if geometry:
            geometry.check_for(self.space)
        self.project.renew_spectra(between(progress, 0, 0))
        model = train_any(
            self.project.training_set(takes, geometry), settings or self.project.settings, progress, watch
        )
        self.project.set_model(model, takes, geometry, is_step=not only_catches_up)
        return self._with_learned(model)

    def answer_with(self, name: str) -> None:
        """Choose the model of positions that answers. Training has fitted both, so this needs none.

        Parameters
        ----------
        name : {"gaussian-process", "diffusion-map"}
            It is kept as `Settings.answer_with`, and can be undone.

        Raises
        ------
        ModelError
            If there is no model of positions, or it is stale.
        """
        model = self.coordinate_model
        if name == model.settings.answer_with:
            self.project.edit("Change settings")  # An empty step, so that `undo` takes back no earlier act.
        else:
            chosen = replace(model, settings=replace(model.settings, answer_with=name))
            self.project.set_model(chosen, self.status.usable)

    def train_in_memory(self, progress: Progress = silent) -> None:
        """Train with the stored settings, and leave the file alone. The next edit saves the model too.

        Parameters
        ----------
        progress : callable, optional
            Called with a stage's name and the share done. It may raise `Cancelled`.

        Raises
        ------
        ModelError
            As for `train`.
        """
        status = self.status
        model = train_any(self.project.training_set(status.usable), status.contents.settings, progress)
        self.project.hold_model(model, status.digest)

    @property
    def model(self) -> AnyModel:
        """The model, with what it has learned while listening. Raises `ModelError` if there is none, or it is stale."""
        if self.status.model == "none":
            raise ModelError(f"{self.path} has no model yet. Train it first.")
        if self.status.model == "stale":
            raise ModelError(f"The model is out of date: the takes of {self.path} have changed. Train it again.")
        if model := self.stored_model:
            return model
        cause = "is from another version of Solomic" if self.project.model_is_outdated else "is damaged"
        raise ModelError(f"The model in {self.path} {cause}. Train it again.")

    @property
    def coordinate_model(self) -> Model:
        """The `model`, for what only positions can do. Raises `ModelError` in a project of places."""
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
        if not isinstance(model, PlaceModel) or not (memory := learning.memory_of(self.project, model.channels)):
            return model
        taught, learned, grown = self._grown
        if not grown or taught is not model or learned is not memory:
            self._grown = (model, memory, grown := learning.with_learned(self.project, model))
        return grown

    def verdict(self, progress: Progress = silent) -> Verdict:
        """Grade the model by its held-out test, with its labels and batches checked.

        Parameters
        ----------
        progress : callable, optional
            Called with a stage's name and the share done. It may raise `Cancelled`.

        Returns
        -------
        Verdict

        Raises
        ------
        ModelError
            If there is no model, or it is stale.
        """
        return judge(self.model, self.audit(progress), self.disagreements(progress))

    @property
    def runs(self) -> tuple[TrainingRun, ...]:
        """The latest trainings, by their numbers."""
        return tuple(sorted(self.status.contents.runs, key=lambda run: run.number))

    def locate(self, sound: Recording | Audio) -> Estimate:
        """Say where a sound came from.

        Parameters
        ----------
        sound : Recording, str or Path
            Samples or an audio file of 0.25 to 300 s, or a sequence with a file for each microphone.

        Returns
        -------
        Estimate
            With a `position` and its 90% `interval` in the axes' units, or a `place`; or with the `reason` why it is
            unknown.

        Raises
        ------
        ModelError
            If there is no model, or it is stale.
        InputError
            If the file cannot be read, or its channels do not fit.

        Examples
        --------
        >>> low, high = room.locate(query).interval["azimuth_deg"]
        >>> 23 < low < high < 24
        True
        """
        self._renew_model()  # An undo or a new label may have made an outdated model fit the takes again.
        recording = sound if isinstance(sound, Recording) else read_audio(sound, skip_gaps=True)
        return locate_recording(self.model, recording)

    def audit(self, progress: Progress = silent) -> list[Finding]:
        """Find the takes whose sound contradicts their label.

        Parameters
        ----------
        progress : callable, optional
            Called with a stage's name and the share done. It may raise `Cancelled`.

        Returns
        -------
        list of Finding
            `correct` applies them.

        Raises
        ------
        ModelError
            If there is no model, or it is stale.
        """
        findings = self.model.findings
        # A moved microphone misplaces takes whose labels are right.
        apart = self.disagreements(progress) if findings else []
        blameless = {number for one in apart if one.cause is Cause.MOVED for number in one.take_ids}
        return [finding for finding in findings if not blameless.issuperset(finding.take_ids)]

    def disagreements(self, progress: Progress = silent) -> list[Disagreement]:
        """Find the batches that contradict the rest, as after the microphone has moved. This needs no model.

        Parameters
        ----------
        progress : callable, optional
            Called with a stage's name and the share done. It may raise `Cancelled`.

        Returns
        -------
        list of Disagreement
            Each with its `cause` and its `take_ids`. It is empty if there is only one batch.
        """
        status, (digest, found) = self.status, self._compared
        if digest != status.digest:
            batches = np.array([take.batch for take in status.usable])
            comparable = len(set(batches)) > 1
            found = disagreements(self.project.training_set(status.usable), batches, progress) if comparable else []
            self._compared = (status.digest, found)
        return list(found)

    def correct(self, *findings: Finding) -> None:
        """Apply the labels that `audit` proposed, as one undo step. The model is then stale.

        Parameters
        ----------
        *findings : Finding
            From `audit`. A take that fits no label is excluded.

        Raises
        ------
        InputError
            If a finding names a take that the project does not have.
        """
        changed = []
        for finding in findings:
            for take, position in zip_longest(map(self.project.take, finding.take_ids), finding.positions):
                if position or finding.place:
                    changed.append(replace(take, position=position, place=finding.place or ""))
                else:
                    changed.append(take.excluding("it sounds like several places"))
        self.project.edit("Correct labels", changed)

    @property
    def place_model(self) -> PlaceModel:
        """The `model`, for what only places can do. Raises `InputError` in a project of positions."""
        self.project.require_places("This")
        return cast(PlaceModel, self.model)

    def discover(
        self,
        sounds: Sounds | Discovery,
        places: int | str | tuple[int, int] | None = None,
        progress: Progress = silent,
        *,
        channels: ChannelNumbers = None,
        join: MicrophoneTags = None,
        audio_track: int | None = None,
        keep_audio: bool = False,
        anew: bool = False,
        simulation: str = "",
    ) -> Discovery:
        """Find which seat talks when in an unlabelled recording, store its timeline, and train, as one undo step.

        Talk from a place that the project knows gets its name, and other seats become the places "1", "2" and so on.
        A recording that the project has already gives its stored timeline, unless other options ask for more.

        Parameters
        ----------
        sounds : str, Path, a sequence of them, Recording or Discovery
            Audio files of one room, folders of them, or samples. A member of `discoveries` is analysed anew.
        places : int, (int, int) or str, optional
            How many seats talk: a number, or the least and the most, also as "3-5". By default they are counted.
        progress : callable, optional
            Called with a stage's name and the share done. It may raise `Cancelled`.
        channels, join, audio_track : optional
            Choose channels, join the files of several microphones, or choose a video's audio track, as for importing.
        keep_audio : bool, default False
            Store the audio of the takes, which is up to three minutes for each seat. By default they are spectra alone.
        anew : bool, default False
            Analyse a known recording again. The seats keep their names, and a corrected timeline stays listed.
        simulation : str, optional
            What simulated the sound, if it is not real.

        Returns
        -------
        Discovery

        Raises
        ------
        InputError
            If the project has positions, or the sound cannot be read, lasts over 24 hours, or holds no room, several
            rooms or too little talk.
        """
        self.project.require_places("Discovery")
        count = SeatCount.of(places)
        if isinstance(sounds, Discovery):
            sound, anew, simulation = self._archive.sound_of(sounds), True, self.simulation
        else:
            self.project.check_origin(simulation)
            sound = LongRecordings.of(sounds, channels, join, audio_track, between(progress, 0, 0.05))
        request = discovering.Request(count, keep_audio, anew, simulation)
        train = partial(self.train, None)
        return discovering.discover(self._archive, sound, request, self._model_of, train, between(progress, 0.05, 1))

    def _model_of(self, takes: tuple[Take, ...]) -> PlaceModel:
        """Fit a model to some takes of places, and add what was learned. It is not stored."""
        if takes == self.status.usable and self.status.model == "current" and (model := self._stored_place_model):
            return model
        return cast(PlaceModel, self._with_learned(train_any(self.project.training_set(takes), self.project.settings)))

    @property
    def discoveries(self) -> tuple[Discovery, ...]:
        """The timeline of each discovered recording, oldest first, with present names and all corrections."""
        return self._archive.discoveries

    @property
    def discovery(self) -> Discovery | None:
        """The latest of `discoveries`, or None."""
        return next(reversed(self.discoveries), None)

    def discovered_sound(self, start: float, end: float, recording: int | None = None) -> Recording:
        """Read a span of a discovered recording from its original file.

        Parameters
        ----------
        start, end : float
            In seconds on the recording's time axis. The span ends with the file in which it starts, if not before.
        recording : int, optional
            A `Discovery.number`. By default it is the latest.

        Returns
        -------
        Recording

        Raises
        ------
        InputError
            If there is no such recording, or its file is neither where it was nor beside the project.
        """
        found = self._archive.get(recording)
        return self._archive.sound_of(found).read(file_at(found.files, start), start, max(start, end))

    def name_points(self, points: Iterable[int], place: str | None, recording: int | None = None) -> None:
        """Give the talk behind some points of a discovery's embedding to a place.

        This is a correction, as `reassign_turn` describes.

        Parameters
        ----------
        points : iterable of int
            Rows of `Discovery.coordinates`.
        place : str or None
            The name of a place, which may be new, or None for no place.
        recording : int, optional
            A `Discovery.number`. By default it is the latest.

        Raises
        ------
        InputError
            If there is no such recording or point.
        """
        found, name = self._archive.get(recording), None if place is None else place_name(place)
        self._archive.correct(found, turn_edits.points_named(found, np.array(list(points), int), name))

    def reassign_turn(self, turn: Turn, place: str | None, recording: int | None = None) -> None:
        """Give a turn to another place, which may be new, or with None to none.

        Like each correction of a timeline, this is one undo step. Takes that were cut from the turn follow it, and the
        model is then stale until `train`.

        Parameters
        ----------
        turn : Turn
            A member of a discovery's `turns`, or of its `timeline`.
        place : str or None
        recording : int, optional
            That discovery's `number`. By default it is the latest that has this turn.

        Raises
        ------
        InputError
            If there is no such turn, or no longer.
        """
        found, name = self._archive.holding(turn, recording), None if place is None else place_name(place)
        self._archive.correct(found, turn_edits.reassigned(found, turn, name))

    def split_turn(self, turn: Turn, at: float, recording: int | None = None) -> None:
        """Cut a turn in two.

        This is a correction, as `reassign_turn` describes.

        Parameters
        ----------
        turn : Turn
            A member of a discovery's `turns`, or of its `timeline`.
        at : float
            In seconds, between the turn's `start` and its `end`.
        recording : int, optional
            That discovery's `number`. By default it is the latest that has this turn.

        Raises
        ------
        InputError
            If there is no such turn, or the time is not within it.
        """
        found = self._archive.holding(turn, recording)
        self._archive.correct(found, turn_edits.split(found, turn, at))

    def trim_turn(
        self, turn: Turn, start: float | None = None, end: float | None = None, recording: int | None = None
    ) -> None:
        """Give a turn another start or end, which may also make it longer.

        This is a correction, as `reassign_turn` describes.

        Parameters
        ----------
        turn : Turn
            A member of a discovery's `turns`, or of its `timeline`.
        start, end : float, optional
            In seconds, on the same clock as the turn's own. By default each stays.
        recording : int, optional
            That discovery's `number`. By default it is the latest that has this turn.

        Raises
        ------
        InputError
            If there is no such turn, or nothing would be left of it.
        """
        found = self._archive.holding(turn, recording)
        self._archive.correct(found, turn_edits.trimmed(found, turn, start, end))

    def remove_turn(self, turn: Turn, recording: int | None = None) -> None:
        """Take a turn out of its timeline, because nobody talks in it.

        This is a correction, as `reassign_turn` describes.

        Parameters
        ----------
        turn : Turn
            A member of a discovery's `turns`, or of its `timeline`.
        recording : int, optional
            That discovery's `number`. By default it is the latest that has this turn.

        Raises
        ------
        InputError
            If there is no such turn, or no longer.
        """
        found = self._archive.holding(turn, recording)
        self._archive.correct(found, turn_edits.removed(found, turn))

    def learn(self, utterances: Iterable[Recording], times: Iterable[datetime] | None = None) -> None:
        """Let the places grow by unlabelled talk, as `listen --learn` does, in one undo step. Only spectra are kept.

        Parameters
        ----------
        utterances : iterable of Recording
            Each is at least 3 s of talk from one spot. Others are passed over.
        times : iterable of datetime, optional
            When each began. By default, now.

        Raises
        ------
        ModelError
            If there is no model, or it is stale.
        InputError
            If the project has positions, or the channels do not fit.
        """
        model = self.place_model
        timed = zip(times or iter(datetime.now, None), utterances, strict=False)
        kept = [(time.timestamp(), spectra) for time, one in timed if (spectra := learning.utterance(model, one))]
        with self.project.one_act("Learn"):
            if kept:
                learning.learn(self.project, model, kept, "Learn")

    @property
    def learned_seconds(self) -> dict[str, float]:
        """The seconds of talk that each place has gained by learning, by name."""
        return learning.learned_seconds(self.project)

    @property
    def has_learned(self) -> bool:
        """Whether there is anything to forget. Talk from no place is kept too, long before it is offered."""
        return learning.has_learned(self.project)

    def forget_learned(self) -> None:
        """Erase all that was learned from the file for good, with the spots that are offered or ignored.

        Talk that a running listener has not saved yet is dropped too. What was taught stays. The undo history is
        cleared.

        Raises
        ------
        ProjectError
            If the disk has no room for the new file. Nothing is erased then.
        """
        self.project.forget(learning.attachments(self.project))

    def erase_audio(self, batch: int | None = None, progress: Progress = silent) -> None:
        """Erase audio from the file for good. The model stays up to date, and training needs only the spectra.

        The file is written anew and then replaces the old one, whole or not at all. The undo history is cleared.

        Parameters
        ----------
        batch : int, optional
            By default, all audio.
        progress : callable, optional
            Called with a stage's name and the share done. It may raise `Cancelled`.

        Raises
        ------
        ProjectError
            If the disk has no room for the new file. Nothing is erased then.

        Examples
        --------
        >>> room.erase_audio()
        >>> any(take.has_audio for take in room.takes), room.status.model
        (False, 'current')
        """
        self.project.erase_audio(batch, progress)

    def erase_batch(self, batch: int, progress: Progress = silent) -> None:
        """Erase a batch from the file for good, as `erase_audio` does, with all that was made from it.

        Its audio, spectra, labels and timeline go, and so do the earlier runs and the learned talk of places that have
        no other takes. A model that was up to date is trained again. Its takes stay as blank rows.

        Parameters
        ----------
        batch : int
        progress : callable, optional
            Called with a stage's name and the share done. It may raise `Cancelled`.

        Raises
        ------
        InputError
            If there is no such batch.
        ProjectError
            If the disk has no room for the new file. Nothing is erased then.
        """
        project, was_trained = self.project, self.status.model == "current"
        with project.exclusively():
            take_ids = {take.id for take in project.batch(batch).takes}
            attachments = learning.after_erasing(project, take_ids)
            attachments |= dict.fromkeys(timelines.attachments_of(project, batch))
            project.erase_takes(take_ids, attachments, between(progress, 0, 0.8))
        if was_trained and self.status.model != "current":
            with suppress(ModelError):  # Too little may be left.
                self.train(progress=between(progress, 0.8, 1))

    @property
    def offers(self) -> tuple[Offer, ...]:
        """The spots that keep being used and are no place yet."""
        return learning.offers(self.project, model) if (model := self._stored_place_model) else ()

    def name_offer(self, offer: Offer, place: str) -> None:
        """Make an offered spot a place, or part of one, and train, as one undo step.

        Parameters
        ----------
        offer : Offer
            A member of `offers`.
        place : str
            The name of a place, which may be new. The spot's talk becomes its takes, without audio.

        Raises
        ------
        InputError
            If the spot is no longer offered.
        """
        with self.project.one_act("Name spot"):
            learning.settle(self.project, offer, place)
            self.train()

    def ignore_offer(self, offer: Offer) -> None:
        """Keep a spot from being offered again.

        Parameters
        ----------
        offer : Offer
            A member of `offers`.

        Raises
        ------
        InputError
            If the spot is no longer offered.
        """
        learning.settle(self.project, offer, None)

    def teach(self, sound: Recording, place: str) -> None:
        """Store some talk as a take of a place, and train, as one undo step. Only its spectrum is kept.

        Parameters
        ----------
        sound : Recording
            A few seconds of talk from one spot. If the talker moved, only the later half counts.
        place : str
            The name of a place, which may be new.

        Raises
        ------
        InputError
            If the project has positions, or the sound is silent, too short or has other channels.
        """
        self.project.require_places("Teaching")
        with self.project.one_act("Teach"):
            learning.teach(self.project, self._stored_place_model, sound, place)
            self.train()
