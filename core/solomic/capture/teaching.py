"""Records a named place: someone talks there, or holds a loudspeaker, until there is enough sound."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from solomic import limits
from solomic.calibration import Calibration
from solomic.capture.readiness import microphone_warning, why_unrecordable
from solomic.capture.rig import Rig, record_query
from solomic.data.place import ENOUGH_SECONDS, place_name
from solomic.data.take import Labels, Recording, Take
from solomic.errors import InputError
from solomic.features import activity

WALK_SECONDS = 5.0
LEAST_SECONDS = 3.0
# What a place that has enough already is topped up by.
TOP_UP_SECONDS = 20.0
LONGEST_SECONDS = 180.0
# A recording ends by itself after so long without sound, and says earlier that it hears nothing.
_PATIENCE_SECONDS, _SILENCE_SECONDS = 20.0, 4.0
_CLIPPING = 0.999


class TeachingPhase(Enum):
    """What is happening while a place is recorded."""

    WALKING = auto()
    SOUNDING = auto()
    SILENT = auto()
    CLIPPING = auto()


_ADVICE = {
    TeachingPhase.WALKING: "Go to the place.",
    TeachingPhase.SOUNDING: "Keep going. Shift, lean and turn as you would there.",
    TeachingPhase.SILENT: "Nothing is heard above the room's noise. Speak up, or check the microphone.",
    TeachingPhase.CLIPPING: "The microphone is clipping. Turn its gain down.",
}


@dataclass(frozen=True)
class TeachingState:
    """How the recording of a place stands."""

    place: str
    phase: TeachingPhase
    seconds_to_start: float
    sound_seconds: float  # of this take
    wanted_seconds: float
    levels_db: tuple[float, ...] = ()
    peak_db: float = -200.0

    @property
    def advice(self) -> str:
        return _ADVICE[self.phase]

    @property
    def share(self) -> float:
        return min(self.sound_seconds / self.wanted_seconds, 1)


def teach(
    calibration: Calibration,
    rig: Rig,
    name: str,
    watch: Callable[[TeachingState], None] = lambda _: None,
    *,
    delay: float = WALK_SECONDS,
    seconds: float | None = None,
    play: bool = False,
    accepts_microphone: bool = False,
) -> Take:
    """Record after `delay` until there are `seconds` of sound: by default what the place lacks, or a top-up.

    With `play` the rig's noise is the sound, and the room must be quiet during the delay. If the recording is stopped,
    or the microphone is lost, what was heard until then is stored before the error is passed on.
    """
    name = place_name(name)
    wanted = _wanted_seconds(calibration, name, seconds)
    if not 0 <= delay <= 600:
        raise InputError(f"The delay is {delay:g} s. Give 0 to 600 s.")
    if error := why_unrecordable(calibration, rig):
        raise error
    if not accepts_microphone and (warning := microphone_warning(calibration, rig)):
        raise InputError(warning)
    collector = _SoundCollector(rig)
    if play:
        length = min(max(delay, 1), limits.MAX_SAMPLES / rig.rate / rig.channels, limits.MAX_SECONDS)
        quiet = record_query(
            rig,
            length,
            progress=lambda _, done: watch(TeachingState(name, TeachingPhase.WALKING, length * (1 - done), 0, wanted)),
        )
        collector.floor_db, delay = activity.floor_of(activity.step_levels(quiet), quantile=0.5), 0
    try:
        with closing(rig.stream(play)) as blocks:
            for block in blocks:
                peak = float(np.abs(block.samples).max(initial=1e-10))
                if (delay := delay - block.seconds) > 0:
                    phase = TeachingPhase.WALKING
                else:
                    collector.add(block)
                    silent = collector.silent_seconds > _SILENCE_SECONDS
                    phase = (
                        TeachingPhase.CLIPPING
                        if peak > _CLIPPING
                        else TeachingPhase.SILENT
                        if silent
                        else TeachingPhase.SOUNDING
                    )
                levels = tuple(block.channel_levels_db.tolist())
                watch(
                    TeachingState(
                        name, phase, max(delay, 0), collector.sound_seconds, wanted, levels, 20 * np.log10(peak)
                    )
                )
                if collector.sound_seconds >= wanted or collector.is_over:
                    break
    finally:
        take = collector.store(calibration, name)
    if take is None:
        source = "the loudspeaker and its level" if play else "that you talk at your usual loudness"
        raise InputError(
            f"Hardly anything was heard above the room's noise, so “{name}” was not recorded. Check the microphone, "
            f"and {source}."
        )
    return take


def _wanted_seconds(calibration: Calibration, name: str, seconds: float | None) -> float:
    calibration.project.require_places("Recording a place")
    places = calibration.status.places
    limits.check_places(len({*places, name}))
    if seconds is None:
        return max(ENOUGH_SECONDS - (places[name].sound_seconds if name in places else 0), TOP_UP_SECONDS)
    if not LEAST_SECONDS <= seconds <= LONGEST_SECONDS:
        raise InputError(f"A place's take has {LEAST_SECONDS:g} to {LONGEST_SECONDS:g} s of sound, not {seconds:g}.")
    return seconds


class _SoundCollector:
    """Keeps what is heard, and which of its steps are sound."""

    def __init__(self, rig: Rig) -> None:
        self.floor_db: float | None = None  # if it was measured before; otherwise the pauses tell it
        self._rig, self._step = rig, round(activity.STEP_SECONDS * rig.rate)
        self._most_steps = (min(limits.MAX_SAMPLES // rig.channels, limits.MAX_SECONDS * rig.rate)) // self._step
        self._waiting = np.empty((0, rig.channels), np.float32)
        self._steps: list[np.ndarray] = []
        self._levels: list[float] = []
        self._sounding: list[int] = []

    def add(self, block: Recording) -> None:
        self._waiting = np.concatenate([self._waiting, block.samples])
        while len(self._waiting) >= self._step and len(self._steps) < self._most_steps:
            step, self._waiting = np.split(self._waiting, [self._step])
            self._levels.append(level := float(activity.step_levels(Recording.accepted(step, block.rate))[0]))
            floor = activity.floor_of(np.array(self._levels)) if self.floor_db is None else self.floor_db
            if activity.is_sound(level, floor):
                self._sounding.append(len(self._steps))
            self._steps.append(step.copy())

    @property
    def sound_seconds(self) -> float:
        return round(len(self._sounding) * activity.STEP_SECONDS, 1)

    @property
    def silent_seconds(self) -> float:
        return (len(self._steps) - (self._sounding[-1] if self._sounding else 0)) * activity.STEP_SECONDS

    @property
    def is_over(self) -> bool:
        return self.silent_seconds > _PATIENCE_SECONDS or len(self._steps) >= self._most_steps

    def store(self, calibration: Calibration, name: str) -> Take | None:
        """The silence before the first sound and after the last is kept, and left out of the analysis."""
        if self.sound_seconds < LEAST_SECONDS:
            return None
        rig, span = self._rig, (self._sounding[0] * self._step, (self._sounding[-1] + 1) * self._step)
        labels = Labels(position=None, place=name, source=rig.name, steady=span, sound_seconds=self.sound_seconds)
        take = calibration.project.store(Recording(np.concatenate(self._steps), rig.rate), labels, rig.simulation)
        unused = ("Loudspeaker", "Excitation") if self.floor_db is None else ()
        calibration.project.set_setup(
            {**calibration.project.setup, **{k: v for k, v in rig.describe().items() if k not in unused}}
        )
        return take
