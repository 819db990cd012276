"""Runs the diarization for a project: opens the sound as the project needs it, and names the seats that are found."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic import limits
from solomic.data.take import SILENCE_DB, Recording
from solomic.data.timeline import SeatCount
from solomic.data.turn import Turn
from solomic.data.turn_algebra import seconds_within
from solomic.errors import InputError
from solomic.features.channels import Channels
from solomic.features.spectra import analyse
from solomic.io.long_recordings import LongRecordings
from solomic.messages.timelines import files_text, refusal_text
from solomic.models.diarization import BLOCK_SECONDS, Diarization, Obstacle, Refusal, diarize
from solomic.progress import Progress
from solomic.project.project import Project
from solomic.results.model import PlaceModel
from solomic.showing import counted


def with_channels_of(project: Project, sound: LongRecordings) -> LongRecordings:
    """Choose as many channels as the project's takes have. One microphone that was saved as stereo is one."""
    if not project.status.usable:
        return sound
    first, wanted = _first_sound(sound), project.status.usable[0].channels
    if first.channels == wanted:
        return sound
    if len(distinct := _distinct_channels(first)) != wanted:
        raise InputError(
            f"{files_text(sound.files)} has {counted(first.channels, 'channel')}, and the project has {wanted}. Choose "
            "the channels of the project's microphones, or start a new project."
        )
    return sound.select(distinct)


def find_seats(
    sound: LongRecordings, seats: SeatCount, known: PlaceModel | None, taken: Collection[str], progress: Progress
) -> Diarization:
    """Diarize the sound. Seats that are no `known` place get the lowest numbers that are not `taken` as names."""
    room_left = limits.MAX_PLACES - (len(known.places) if known else 0)
    new_names = list(islice(free_numbers(taken), room_left))
    try:
        return diarize(sound, _channel_to_hear(sound, known), seats, known, new_names, progress)
    except Refusal as refusal:
        raise InputError(refusal_text(refusal)) from None


def with_earlier_names(
    found: Diarization, earlier: Sequence[Turn], offered: Sequence[str], taken: Collection[str]
) -> Diarization:
    """Let new seats inherit the `offered` names from an earlier timeline of the same sound.

    Each name goes to one seat at most, so that the two timelines agree for as long as can be.
    """
    seats = list(dict.fromkeys(turn.place for turn in found.turns if turn.place and turn.place not in taken))
    shared = np.zeros((len(seats), len(offered)))
    for turn in found.turns:
        if turn.place in seats:
            seconds = seconds_within(earlier, turn)
            shared[seats.index(turn.place)] += [seconds.get(name, 0) for name in offered]
    pairs = zip(*scipy.optimize.linear_sum_assignment(-shared), strict=True)
    inherited, numbers = {seats[seat]: offered[name] for seat, name in pairs if shared[seat, name]}, free_numbers(taken)
    names: dict[str | None, str] = {seat: inherited.get(seat) or next(numbers) for seat in seats}
    return replace(found, turns=tuple(replace(turn, place=names.get(turn.place, turn.place)) for turn in found.turns))


def free_numbers(taken: Collection[str]) -> Iterator[str]:
    """The names "1", "2" and so on, without those that are taken."""
    return (name for name in map(str, count(1)) if name not in taken)


def _channel_to_hear(sound: LongRecordings, known: PlaceModel | None) -> int:
    """The loudest channel, of those that the known places have."""
    levels = _first_sound(sound).channel_levels_db
    return max(known.inputs.used if known else range(len(levels)), key=levels.__getitem__)


def _distinct_channels(sound: Recording) -> list[int]:
    return Channels.of(analyse(sound)).used


def _first_sound(sound: LongRecordings) -> Recording:
    for file in sound.files:
        for block in sound.blocks(file, BLOCK_SECONDS):
            if block.seconds >= limits.MIN_SECONDS and block.level_db > SILENCE_DB:
                return block
    raise InputError(refusal_text(Refusal(Obstacle.TOO_LITTLE_TALK, sound.files)))
