"""The 2011 paper's rig in a simulated room, behind the same interface as a sound card."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.capture.excitation import Excitation
from solomic.capture.input_buffer import WAKE_SECONDS
from solomic.capture.rig import Block, StopSwitch, sleep
from solomic.data.plan import Plan
from solomic.data.space import CARTESIAN_AXES, Position, PositionLike, Space
from solomic.data.take import VIRTUAL_ROOM, Recording
from solomic.errors import DeviceError, InputError
from solomic.progress import Progress, silent
from solomic.simulation.acoustics import Point, Room, convolve
from solomic.simulation.faults import PlantedFault, Quirks, Rumble, spoil
from solomic.simulation.movement import SimulatedMovement
from solomic.simulation.voice import Voice

AZIMUTH = Space(("azimuth_deg",))
ARM_M = 2.0
# How far a stop is off its label, RMS.
STOP_ERROR = {"°": 0.1, "m": 0.002}
MICROPHONE_NOISE_DB = -64.0
FARTHEST_OFFSET_M = 0.6
_GAIN = 0.35
_ROUND_TRIP_SECONDS = (0.02, 0.3)
_BLOCK_SECONDS = 0.05
_TAKE_BLOCK_SECONDS = 0.25
_RESTING_PLACE = {"x_m": 4.3, "y_m": 1.6, "z_m": 1.4}
# For projects of one, two and three axes. The floor lies off the room's diagonals, which mirror the sound.
_DEMO_RANGES: dict[str, list[tuple[float, float, float]]] = {
    "azimuth_deg": [(0, 59, 1), (0, 20, 2), (0, 10, 2.5)],
    "elevation_deg": [(-15, 30, 1), (0, 20, 2), (0, 10, 2.5)],
    "distance_m": [(1, 2, 0.02), (1.4, 2, 0.06), (1.7, 2, 0.075)],
    "x_m": [(3.6, 5.2, 0.04), (4.4, 5.2, 0.08), (4.4, 4.8, 0.1)],
    "y_m": [(1, 2.6, 0.04), (2, 2.8, 0.08), (2, 2.4, 0.1)],
    "z_m": [(0.4, 2, 0.04), (1, 1.8, 0.08), (1.2, 1.6, 0.1)],
}

_Scene = tuple[Point | None, Room]  # where the source is, if it sounds


def demo_plan(space: Space = AZIMUTH) -> Plan:
    """About 120 short takes inside the virtual room; for an azimuth, the paper's 60 angles."""
    _check_axes(space)
    ranges = [_DEMO_RANGES[name][len(space) - 1] for name in space.names]
    return Plan.grid(space, ranges, passes=2 if len(space) == 1 else 1, seconds=2)


class VirtualRig:
    """The `Rig` of the virtual room: a loudspeaker on an arm, and perhaps a hidden source.

    Takes are of the loudspeaker on the arm, and come as fast as they are computed.

    Streams hear the hidden source instead, if there is one, and are `paced` in real time or not.
    Angles and distances count from the first microphone; x, y and z from a corner of the room.
    """

    name = "Virtual microphone"
    simulation = VIRTUAL_ROOM

    def __init__(
        self,
        space: Space = AZIMUTH,
        rate: int = 48_000,
        seed: int | None = None,
        paced: bool = True,
        room: Room | None = None,
        quirks: Quirks | None = None,
    ) -> None:
        _check_axes(space)
        self.space, self.rate, self.paced, self.room = space, rate, paced, room or Room()
        self.channels, self.moves = len(self.room.microphones), space.names
        self.excitation, self.rng = Excitation(), np.random.default_rng(seed)
        self._quirks = quirks = quirks or Quirks()
        self._rumble = None if quirks.rumble_db is None else Rumble(quirks.rumble_db, rate, self.rng)
        self.faults: deque[PlantedFault | None] = deque()  # one for each coming sound that it plays
        self.voice: Voice | None = None  # the hidden source's; None for the loudspeaker with its noise
        self.spot: str | None = None  # the name of where the hidden source is, in a room that has names
        self.offset_m = 0.0  # of the hidden source, across the project's axes
        self.prints_angles = True  # whether its turntable does, in a recording in motion
        self.movement: SimulatedMovement | None = None  # while the source is on its way
        self.clock = 0.0  # seconds streamed so far
        self._arm = demo_plan(space).positions[0]
        self._ends = np.zeros((2, len(space)))  # of the journey
        self._path: Callable[[float], PositionLike] | None = None
        self._hidden_since = 0.0
        self._halt = StopSwitch()

    @property
    def celsius(self) -> float:
        return self.room.celsius

    @celsius.setter
    def celsius(self, value: float) -> None:
        self.room = replace(self.room, celsius=value)

    def hide(self, where: PositionLike | Callable[[float], PositionLike] | None) -> None:
        """Put the hidden source at a position, or on a path over the seconds from now. None silences it."""
        path = where if where is None or callable(where) else lambda _: where
        if path:
            self.check_reach(self.space.named(self.space.position(path(0))))
        self._path, self._hidden_since = path, self.clock

    @property
    def hidden_position(self) -> Position | None:
        path = self._path
        return self.space.position(path(self.clock - self._hidden_since)) if path else None

    def describe(self) -> dict[str, str]:
        size = " × ".join(f"{side:g}" for side in self.room.size)
        return {
            "Room": f"simulated, {size} m, T60 {self.room.t60:g} s, {self.celsius:g} °C",
            "Microphone": self.name,
            "Sample rate": f"{self.rate} Hz",
            "Excitation": self.excitation.description,
        }

    def check_reach(self, position: Mapping[str, float]) -> None:
        values = self.space.position(position)
        if not self.room.holds(self._point(values)):
            raise InputError(f"{self.space.format(values)} is outside the virtual room. Choose a position inside it.")

    def move(self, position: Mapping[str, float], progress: Progress = silent) -> None:
        self.check_reach(position)
        errors = [self.rng.normal(0, STOP_ERROR[axis.unit]) for axis in self.space.axes]
        self._arm = self.space.position(np.add(self.space.position(position), errors))

    @contextmanager
    def travel(
        self, start: Mapping[str, float], end: Mapping[str, float], seconds: float, by_hand: bool
    ) -> Iterator[SimulatedMovement]:
        """Move the source. By hand, a simulated technician does so in real time, and leaves the marks to the user."""
        self._ends = np.array([self.space.position(place) for place in (start, end)])
        for position in np.linspace(self._ends[0], self._ends[1], 50):
            self.check_reach(self.space.named(position))
        self.movement = SimulatedMovement(self.now, seconds, by_hand, self.prints_angles, self.rng)
        try:
            yield self.movement
        finally:
            self._arm, self.movement = self.arm, None

    @property
    def arm(self) -> Position:
        """Where the loudspeaker really is."""
        if not (movement := self.movement):
            return self._arm
        return self.space.position(self._ends[0] + (movement.share or 0) * (self._ends[1] - self._ends[0]))

    def now(self) -> float:
        return self.clock

    def placed(self, position: Mapping[str, float]) -> None:
        self.move(position)

    def stop(self) -> None:
        self._halt.stop()

    def play(self, sound: np.ndarray | None, loop_from: int | None = None) -> Generator[Block, None, None]:
        if sound is not None and loop_from is None:
            return self._take(sound)
        # An external source is sounding already.
        blocks = self._noise() if sound is None else self._looped(sound, loop_from or 0)
        paced = self.paced and bool(self.movement and self.movement.by_hand)
        rendered = self._render(blocks, lambda: (self._point(self.arm), self.room), paced)
        return (Block(heard, time=self.clock) for heard in rendered)

    def _emitted(self, sound: np.ndarray) -> tuple[np.ndarray, int, int]:
        """What comes out of the loudspeaker, with the frames of the round trip and of a mute output."""
        delay = round(self.rng.uniform(*_ROUND_TRIP_SECONDS) * self.rate)
        mute = self._quirks.mute_frames(self.rate, self.rng)
        awake = np.arange(len(sound)) >= np.argmax(sound != 0) + mute
        return np.pad(self._quirks.clocked(sound * awake), (delay, 0)), delay, mute

    def _looped(self, sound: np.ndarray, loop_from: int) -> Iterator[np.ndarray]:
        # The room is silent before the sound, and `_render` begins with a response's length of the past.
        waiting = np.pad(self._emitted(sound)[0], (self._past_blocks * self._block, 0))
        loop = self._quirks.clocked(sound[loop_from:])
        while True:
            if len(waiting) < self._block:
                waiting = np.concatenate([waiting, loop])
            yield waiting[: self._block]
            waiting = waiting[self._block :]

    def _take(self, sound: np.ndarray) -> Generator[Block, None, None]:
        stopped, fault = self._halt.begin(), self.faults.popleft() if self.faults and sound.any() else None
        emitted, delay, mute = self._emitted(sound)
        heard = convolve(emitted, self._response(self._point(self._arm), self.room))
        # A take's sound ends with spare seconds for an output that wakes slowly, where a fault would not count.
        strike = delay + mute + round(self.rng.uniform(0.5, 0.8) * max(len(sound) - WAKE_SECONDS * self.rate, 0))
        if fault:
            heard = spoil(heard, fault, strike, self.rate, self.rng)
        size = round(_TAKE_BLOCK_SECONDS * self.rate)
        for start in count(0, size):
            sleep(stopped, 0)
            if fault == "unplugged" and start > strike:
                raise DeviceError("The virtual microphone was unplugged. Connect it again.")
            part = heard[start : start + size]
            yield Block(self._converted(np.pad(part, ((0, size - len(part)), (0, 0)))))

    def stream(self, play: bool = False) -> Generator[Recording, None, None]:
        def sound() -> Iterator[np.ndarray]:
            while True:
                voice = self.voice if self._path else None
                blocks = self._speech(voice) if voice else self._noise()
                while voice == (self.voice if self._path else None):
                    yield next(blocks)

        def scene() -> _Scene:
            if not (hidden := self.hidden_position):
                return self._point(self._arm) if play else None, self.room
            return self._beside(hidden), replace(self.room, loudspeaker_hz=None) if self.voice else self.room

        return (Recording(heard, self.rate) for heard in self._render(sound(), scene, self.paced))

    @property
    def _block(self) -> int:
        return round(_BLOCK_SECONDS * self.rate)

    @property
    def _past_blocks(self) -> int:
        return round(self.room.t60 / _BLOCK_SECONDS) + 2

    @property
    def _level(self) -> np.float32:
        return np.float32(10 ** (self.excitation.level_db / 20))

    def _noise(self) -> Iterator[np.ndarray]:
        while True:
            yield self._level * self.rng.standard_normal(self._block, np.float32)

    def _speech(self, voice: Voice) -> Iterator[np.ndarray]:
        return (self._level * block for block in voice.blocks(self._block, self.rate, self.rng))

    def _render(self, sound: Iterator[np.ndarray], scene: Callable[[], _Scene], paced: bool) -> Iterator[np.ndarray]:
        """The sound from wherever `scene` says. Each block fades from the last place's response to the new one's."""
        stopped, size = self._halt.begin(), self._block
        length = scipy.fft.next_fast_len(round(self.room.t60 * self.rate) + size, real=True)
        played = np.pad(np.concatenate([next(sound) for _ in range(self._past_blocks)]), (length, 0))[-length:]
        ramp = np.linspace(0, 1, size, dtype=np.float32)[:, None]

        def transfer(point: Point | None, room: Room) -> np.ndarray:
            response = self._response(point, room) if point else np.zeros((1, self.channels), np.float32)
            return scipy.fft.rfft(response, length, axis=0)

        state = scene()
        current, due = transfer(*state), time.monotonic()
        for block in sound:
            due = max(due + _BLOCK_SECONDS, time.monotonic() - 1)
            sleep(stopped, due - time.monotonic() if paced else 0)
            self.clock += size / self.rate
            if self.movement:
                self.movement.advance()
            played = np.concatenate([played[size:], block])
            spectrum = scipy.fft.rfft(played)[:, None]
            heard = scipy.fft.irfft(spectrum * current, length, axis=0)[-size:]
            if state != (state := scene()):
                current = transfer(*state)
                heard += ramp * (scipy.fft.irfft(spectrum * current, length, axis=0)[-size:] - heard)
            yield self._converted(heard)

    def _response(self, point: Point, room: Room) -> np.ndarray:
        return _GAIN * room.response(point, self.rate)

    def _converted(self, heard: np.ndarray) -> np.ndarray:
        hiss = 10 ** (MICROPHONE_NOISE_DB / 20) * self.rng.standard_normal(heard.shape, np.float32)
        return np.clip(heard + hiss + (self._rumble.more(len(heard))[:, None] if self._rumble else 0), -1, 1)

    def _point(self, position: PositionLike) -> Point:
        named = self.space.named(self.space.position(position))
        point = np.array([_RESTING_PLACE[name] for name in CARTESIAN_AXES])
        if not named.keys() <= set(CARTESIAN_AXES):
            azimuth, elevation = np.radians([named.get("azimuth_deg", 30), named.get("elevation_deg", 0)])
            direction = np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) * np.cos(elevation)
            point = self.room.microphones[0] + named.get("distance_m", ARM_M) * direction
        x, y, z = (named.get(name, value) for name, value in zip(CARTESIAN_AXES, point.tolist(), strict=True))
        return x, y, z

    def _beside(self, position: Position) -> Point:
        """Find the point `offset_m` off the calibrated axes: towards the microphone if that is off them, or else up."""
        point = self._point(position)
        if not self.offset_m:
            return point
        tangents = np.array([self._point(position + 1e-3 * step) for step in np.eye(len(position))]) - point
        inwards = np.subtract(self.room.microphones[0], point)
        for way in (inwards / np.linalg.norm(inwards), *np.eye(3)[::-1]):
            across = way - np.linalg.pinv(tangents) @ tangents @ way
            if (length := np.linalg.norm(across)) > 0.5:
                x, y, z = np.clip(point + self.offset_m * across / length, 0.05, np.subtract(self.room.size, 0.05))
                return x, y, z
        return point  # Three axes leave no way out.


def placed_in_room(rig: VirtualRig, plan: Plan) -> tuple[Plan, Position]:
    """A real room's plan, moved along x, y and z if this room does not hold it, and how far it was moved.

    Those axes count from a corner of the virtual room, so a grid that starts at zero would lie in its wall.
    """
    space, positions = rig.space, np.array(plan.positions)
    sides = dict(zip(CARTESIAN_AXES, rig.room.size, strict=True))
    movable, middle = np.isin(space.names, CARTESIAN_AXES), (positions.min(0) + positions.max(0)) / 2
    usual, centre = np.mean(demo_plan(space).positions, 0), np.array([sides.get(name, 0) / 2 for name in space.names])
    for target in (middle, usual, centre):
        shift = np.where(movable, target - middle, 0).round(1)
        moved = tuple(map(space.position, (positions + shift).round(9)))
        try:
            for position in moved:
                rig.check_reach(space.named(position))
        except InputError:
            continue
        return replace(plan, positions=moved, skipped=()), space.position(shift)
    size = " × ".join(f"{side:g}" for side in rig.room.size)
    raise InputError(f"These positions do not fit into the virtual room, which measures {size} m. Plan a smaller area.")


def _check_axes(space: Space) -> None:
    if not space.is_room:
        raise InputError(f"The virtual room has angles and lengths only, not: {', '.join(space.names)}.")
