"""Refuses a recording in which there are no seats to find, and names the reason."""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from solomic.data.timeline import SoundFile, file_index
from solomic.models.diarization import rooms
from solomic.models.diarization.clustering import NO_SEAT
from solomic.models.diarization.listening import CELL_SECONDS
from solomic.models.diarization.talk import Talk

_LEAST_TALK_SECONDS = 4.0


class Obstacle(Enum):
    """Why a recording cannot be diarized."""

    TOO_LITTLE_TALK = auto()
    NO_ROOM = auto()  # its sound has no echoes
    NOBODY_STILL = auto()  # it has echoes, but they keep changing
    SEVERAL_ROOMS = auto()


class Refusal(Exception):
    """Raised for a recording that cannot be diarized, with the files that show it."""

    def __init__(self, obstacle: Obstacle, files: Sequence[SoundFile]) -> None:
        super().__init__(obstacle, files)
        self.obstacle, self.files = obstacle, files


def require_seats_in_a_room(files: Sequence[SoundFile], talk: Talk) -> None:
    """Refuse too little talk, a file without echoes, and talk from no fixed spot."""
    if CELL_SECONDS * len(talk.times) < _LEAST_TALK_SECONDS:
        raise Refusal(Obstacle.TOO_LITTLE_TALK, files)
    owners = np.where(talk.is_single, file_index(files, talk.times), -1)
    for index, file in enumerate(files):
        own = owners == index
        if rooms.is_fleeting(talk.times[own], talk.ripples[own]) and not rooms.has_echoes(talk.ripples[own]):
            raise Refusal(Obstacle.NO_ROOM, [file])
    if rooms.is_fleeting(talk.times[talk.is_single], talk.ripples[talk.is_single]):
        raise Refusal(Obstacle.NOBODY_STILL, files)
    if (talk.labels == NO_SEAT).all():
        raise Refusal(Obstacle.TOO_LITTLE_TALK, files)


def require_one_room(files: Sequence[SoundFile], talk: Talk, floors_db: Sequence[Sequence[np.ndarray]]) -> None:
    """Refuse files that share no seat, and whose pauses differ. `floors_db` has those of each file's blocks."""
    owners = file_index(files, talk.times)
    if len(heard := [index for index in np.unique(owners).tolist() if floors_db[index]]) > 1:
        floors = np.array([np.median(floors_db[index], axis=0) for index in heard])
        if (room := rooms.room_numbers(floors, [talk.labels[owners == index] for index in heard])).any():
            raise Refusal(Obstacle.SEVERAL_ROOMS, [files[heard[0]], files[heard[room.argmax()]]])
