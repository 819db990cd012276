"""The steps from a long recording to its turns. Nothing here knows how a timeline is stored or corrected."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress
from typing import Protocol

import numpy as np

from solomic.data.take import Recording
from solomic.data.timeline import Doubt, Remark, SeatCount, SoundFile, TalkEmbedding, file_at
from solomic.data.turn import Turn
from solomic.features.channels import Channels
from solomic.features.spectra import Spectra, analyse
from solomic.models.diarization import rooms, seats, segmentation
from solomic.models.diarization.clustering import cluster_windows
from solomic.models.diarization.windows import BLOCK_SECONDS, STEP_SECONDS, Block, Windows
from solomic.models.places.growth import ANCHOR_ONCE, as_segment, from_one_spot, grow
from solomic.models.places.recogniser import Recogniser
from solomic.numerics import evenly, single_threaded
from solomic.progress import Progress, between

_LEAST_SOUND_SECONDS = 5.0
# Cost: so many utterances are compared with the known places. The rest go with their clusters.
_MOST_EXAMINED = 200


class Sound(Protocol):
    """Audio files of any length, one after another on one time axis."""

    @property
    def files(self) -> tuple[SoundFile, ...]: ...

    def blocks(self, file: SoundFile, seconds: float) -> Iterator[Recording]:
        """Read a whole file, so many seconds at a time."""

    def read(self, file: SoundFile, start: float, end: float) -> Recording:
        """Read a span of the time axis."""


class KnownPlaces(Protocol):
    """A trained model of named places."""

    @property
    def places(self) -> tuple[str, ...]: ...

    @property
    def inputs(self) -> Channels: ...

    @property
    def recogniser(self) -> Recogniser: ...


class Obstacle(Enum):
    """Why a recording cannot be diarized."""

    TOO_LITTLE_TALK = auto()
    NO_ROOM = auto()  # its sound has no echoes
    SEVERAL_ROOMS = auto()


class Refusal(Exception):
    """Raised for a recording that cannot be diarized, with the files that show it."""

    def __init__(self, obstacle: Obstacle, files: Sequence[SoundFile]) -> None:
        super().__init__(obstacle, files)
        self.obstacle, self.files = obstacle, files


@dataclass(frozen=True, eq=False)
class Diarization:
    """What the pipeline found. All times are on the recording's time axis, and no turn spans two files."""

    turns: tuple[Turn, ...]  # They may overlap. Talk from no seat has None for its place.
    recognised: tuple[Turn, ...]  # utterances that are so clearly from a known place that it may learn from them
    embedding: TalkEmbedding
    remarks: tuple[Remark, ...]


@single_threaded()
def diarize(
    sound: Sound,
    channels: list[int],
    count: SeatCount,
    known: KnownPlaces | None,
    new_names: Sequence[str],
    progress: Progress,
) -> Diarization:
    """Find which seat talks when.

    `channels` are the columns that hold distinct microphones. A seat is one of the `known` places, or else takes the
    next of the `new_names`. Raises `Refusal` if the sound holds too little talk, no room, or several rooms.
    """
    with closing(Windows(channels)) as windows:
        blocks, remarks = _extract_features(sound, windows, between(progress, 0, 0.73))
        _require_talk_in_a_room(sound.files, windows)
        clusters, embedding = cluster_windows(windows, count, between(progress, 0.73, 0.91))
        starts = windows.starts
    _require_one_room(sound.files, blocks, clusters)
    names, clusters, recognised = _match_known_places(sound, starts, clusters, known, between(progress, 0.91, 1))
    names = seats.keep_largest(names, count.most)
    remarks += [Remark(Doubt.NO_KNOWN_PLACE)] * bool(known and not any(names))
    names = seats.name_new_seats(names, clusters, count, new_names)
    if not (found := set(names) - {None}):
        raise Refusal(Obstacle.TOO_LITTLE_TALK, sound.files)
    remarks += [Remark(Doubt.FEWER_SEATS, (len(found), count.least))] * (len(found) < count.least)
    turns = segmentation.turns(sound.files, starts, names)
    return Diarization(turns, tuple(one for one in recognised if one.place in found), embedding, tuple(remarks))


def _extract_features(sound: Sound, windows: Windows, progress: Progress) -> tuple[list[list[Block]], list[Remark]]:
    """Add all the sound to `windows`. Gives each file's blocks, and what the decoder had to say."""
    blocks, remarks = list[list[Block]](), list[Remark]()
    for file in sound.files:
        before, damage = len(windows.blocks), ""
        for number, block in enumerate(sound.blocks(file, BLOCK_SECONDS)):
            start = file.start + number * BLOCK_SECONDS
            progress("Listening through", start / sound.files[-1].end)
            windows.add(block, start)
            damage = block.remark
        blocks.append(windows.blocks[before:])
        remarks += [Remark(Doubt.QUOTED, names=(file.name, damage))] * bool(damage)
        if rooms.lacks_room(blocks[-1], sigmas=2):
            raise Refusal(Obstacle.NO_ROOM, [file])
    return blocks, remarks


def _require_talk_in_a_room(files: Sequence[SoundFile], windows: Windows) -> None:
    if STEP_SECONDS * len(windows.starts) < _LEAST_SOUND_SECONDS:
        raise Refusal(Obstacle.TOO_LITTLE_TALK, files)
    if rooms.lacks_room(windows.blocks):
        raise Refusal(Obstacle.NO_ROOM, files)


def _require_one_room(files: Sequence[SoundFile], blocks: Sequence[Sequence[Block]], clusters: np.ndarray) -> None:
    sizes = np.array([sum(len(block.starts) for block in own) for own in blocks])
    heard, clusters_by_file = [index for index, size in enumerate(sizes) if size], np.split(clusters, sizes.cumsum())
    if len(heard) > 1:
        room = rooms.room_numbers([blocks[index] for index in heard], [clusters_by_file[index] for index in heard])
        if room.any():
            raise Refusal(Obstacle.SEVERAL_ROOMS, [files[heard[0]], files[heard[room.argmax()]]])


def _match_known_places(
    sound: Sound, starts: np.ndarray, clusters: np.ndarray, known: KnownPlaces | None, progress: Progress
) -> tuple[np.ndarray, np.ndarray, list[Turn]]:
    """Give each window's known place or None, its cluster if that may be a new seat, and the recognised utterances."""
    if not known or not (utterances := segmentation.utterances(sound.files, starts, clusters)):
        return np.full(len(starts), None), clusters, []
    examined, spectra = [utterances[index] for index in evenly(len(utterances), _MOST_EXAMINED)], list[Spectra]()
    for rows in examined:
        progress("Comparing with the known places", len(spectra) / len(examined))
        start, end = segmentation.span(starts, rows)
        spectra.append(known.inputs.select(as_segment(analyse(sound.read(file_at(sound.files, start), start, end)))))
    growth = grow(known.recogniser, spectra, ANCHOR_ONCE)
    places, clusters = seats.known_places(
        clusters, examined, growth, from_one_spot(known.recogniser.similarity, spectra)
    )
    names = np.array([*known.places, None], object)[places]
    joined = compress(examined, growth.joined >= 0)
    return names, clusters, [Turn(*segmentation.span(starts, rows), names[rows.start]) for rows in joined]
