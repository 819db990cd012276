"""A simulated living room for named places, with a talker whose head does not keep still."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from solomic.data.space import CARTESIAN_AXES, PLACES, Space
from solomic.data.take import Incoming, Labels, Recording
from solomic.errors import InputError
from solomic.simulation.acoustics import Point, Room, convolve
from solomic.simulation.virtual_rig import MICROPHONE_NOISE_DB, VirtualRig
from solomic.simulation.voice import Voice

ROOM = Room(size=(5.8, 4.3, 2.5), t60=0.4, microphones=((2.1, 0.5, 0.9),), loudspeaker_hz=None)
SEATS: dict[str, Point] = {
    "sofa": (1.2, 3.4, 1.05),
    "armchair": (2.7, 3.6, 1.05),
    "desk": (4.9, 3.3, 1.2),
    "table": (4.2, 1.3, 1.2),
    "door": (0.6, 1.5, 1.6),
}
# A spot that the example does not teach.
ELSEWHERE = "middle of the room"
SPOTS = SEATS | {ELSEWHERE: (3.2, 2.3, 1.6)}
TEACHER, GUEST = Voice.from_seed(3), Voice.from_seed(0)
RATE = 16_000
# How far a head is from the middle of its seat, RMS along each axis, and how long it stays.
HEAD_SPREAD_M = (0.08, 0.08, 0.05)
_POSE_SECONDS = 3.0
_LEVEL = 0.02


def head_at(spot: str, rng: np.random.Generator) -> np.ndarray:
    """Draw a position of the talker's head around one of the `SPOTS`."""
    if spot not in SPOTS:
        raise InputError(f"The virtual living room has no “{spot}”. Choose from: {', '.join(SPOTS)}.")
    return SPOTS[spot] + np.clip(rng.normal(size=3), -3, 3) * HEAD_SPREAD_M


def talk(spot: str, seconds: float, voice: Voice, seed: int | tuple[int, ...], room: Room = ROOM) -> Recording:
    """Simulate a recording of a voice at one of the `SPOTS`, from a seed.

    It is much faster than the rig's stream, since each pose of the head is rendered in one go.
    """
    rng = np.random.default_rng(seed)
    said, pose = _LEVEL * voice.speak(seconds, RATE, rng), round(_POSE_SECONDS * RATE)
    heard = 10 ** (MICROPHONE_NOISE_DB / 20) * rng.standard_normal((len(said), len(room.microphones)), np.float32)
    for start in range(0, len(said), pose):
        part = convolve(said[start : start + pose], room.response(head_at(spot, rng), RATE))[: len(said) - start]
        heard[start : start + len(part)] += part
    return Recording(heard, RATE)


@dataclass(frozen=True)
class Seats:
    """The example's experiment: one voice teaches every seat."""

    seconds: float = 60
    space: Space = PLACES

    @property
    def size(self) -> str:
        return f"{len(SEATS)} takes of {self.seconds:g} s at {RATE / 1000:g} kHz, one for each place"

    def takes(self, seed: int) -> list[Incoming]:
        return [
            Incoming(
                Labels(position=None, place=seat, source="simulated"),
                partial(talk, seat, self.seconds, TEACHER, (seed, number)),
            )
            for number, seat in enumerate(SEATS)
        ]


class LivingRoom(VirtualRig):
    """The `Rig` of the simulated living room. Whoever is told to `sit` there talks in every stream."""

    def __init__(self, seed: int | None = None, paced: bool = True) -> None:
        super().__init__(Space(CARTESIAN_AXES), RATE, seed, paced, ROOM)
        self.voice, self.moves = TEACHER, ()

    def sit(self, spot: str | None) -> None:
        """Put the talker at one of the `SPOTS`, or with None nowhere."""
        if spot is not None:
            head_at(spot, self.rng)
        self.spot, seed = spot, int(self.rng.integers(2**32))

        def path(seconds: float) -> np.ndarray:
            return head_at(spot or "", np.random.default_rng([seed, int(seconds // _POSE_SECONDS)]))

        self.hide(None if spot is None else path)


def virtual_rig_for(space: Space, rate: int = 48_000) -> VirtualRig:
    """The virtual room that suits a project."""
    return LivingRoom() if space.is_places else VirtualRig(space, rate)
