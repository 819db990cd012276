"""The steps from a long recording to its turns. Nothing here knows how a timeline is stored or corrected."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from itertools import islice
from typing import Protocol

import numpy as np

from solomic.data.take import SILENCE_DB, Recording
from solomic.data.timeline import Doubt, Remark, SeatCount, SoundFile, TalkEmbedding, file_at, file_index
from solomic.data.turn import Turn
from solomic.data.turn_algebra import utterances
from solomic.features.channels import Channels
from solomic.features.spectra import Spectra, analyse
from solomic.models.diarization import clustering, naming, rooms, segmentation
from solomic.models.diarization.clustering import NO_SEAT
from solomic.models.diarization.embedding import embed
from solomic.models.diarization.listening import BLOCK_SECONDS, CELL_SECONDS, Stretch, encoded, mostly
from solomic.models.diarization.microphone import find_move
from solomic.models.diarization.seats import find_seats
from solomic.models.diarization.talk import Talk
from solomic.models.places.growth import ANCHOR_ONCE, SHORTEST_UTTERANCE_SECONDS, as_segment, grow
from solomic.models.places.recogniser import Recogniser
from solomic.network import frames
from solomic.numerics import evenly, single_threaded
from solomic.progress import Progress, between

_LEAST_TALK_SECONDS = 4.0
# Cost: a stretch of so many blocks lasts ten minutes and takes 75 MB. So many earlier seats are looked for in it.
_STRETCH_BLOCKS, _MOST_EARLIER = 30, 12
# Cost: so many utterances are offered to the known places to learn from.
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
    NOBODY_STILL = auto()  # it has echoes, but they keep changing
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
    talk: Talk  # which has the ripples of any utterance


@single_threaded()
def diarize(
    sound: Sound,
    channel: int,
    count: SeatCount,
    known: KnownPlaces | None,
    new_names: Sequence[str],
    progress: Progress,
) -> Diarization:
    """Find which seat talks when, by one `channel`, which is one that the `known` places use.

    A seat is one of the `known` places, or else takes the next of the `new_names`. Raises `Refusal` for sound in which
    there are no seats to find.
    """
    hearing = _Hearing(sound, channel, between(progress, 0, 0.92))
    # Where there are several stretches, not everybody talks in each.
    talk = _seats_of_each_stretch(
        hearing.stretches(), count if hearing.stretch_count == 1 else SeatCount(), sound.files
    )
    _require_seats_in_a_room(sound.files, talk)
    talk, remarks = talk.relabelled(clustering.merged(*talk.totals(), count)), hearing.remarks
    _require_one_room(sound.files, talk, hearing.floors_db)
    if move := find_move(talk):
        remarks.append(Remark(Doubt.MICROPHONE_MOVED, (move.seconds,)))
        talk = talk.relabelled(move.labels) if move.labels.max() + 1 >= count.least else talk

    names = _known_names(talk, known, channel, count)
    if known and not any(names):
        remarks.append(Remark(Doubt.NO_KNOWN_PLACE))
    names = naming.with_new_names(talk, names, count, new_names)
    turns = segmentation.turns(sound.files, talk.spans, np.append(names, None)[talk.span_labels])
    if not (found := len({turn.place for turn in turns} - {None})):
        raise Refusal(Obstacle.TOO_LITTLE_TALK, sound.files)
    if found < count.least:
        remarks.append(Remark(Doubt.FEWER_SEATS, (found, count.least)))

    recognised = _recognised(sound, turns, talk, known, between(progress, 0.92, 1)) if known else ()
    return Diarization(turns, recognised, embed(talk), tuple(remarks), talk)


class _Hearing:
    """Reads the sound through once, and notes what is known of each file on the way."""

    def __init__(self, sound: Sound, channel: int, progress: Progress) -> None:
        self._sound, self._channel, self._progress = sound, channel, progress
        self._block_count = sum(math.ceil(file.seconds / BLOCK_SECONDS) for file in sound.files)
        self.stretch_count = math.ceil(self._block_count / _STRETCH_BLOCKS)
        self.remarks: list[Remark] = []  # what the decoder had to say
        self.floors_db: list[list[np.ndarray]] = [[] for _ in sound.files]  # of each file's blocks

    def stretches(self) -> Iterator[Stretch]:
        """The sound in stretches of about equal length, without its dead silence."""
        files, blocks = self._sound.files, encoded(self._read(), self._channel)
        while some := list(islice(blocks, math.ceil(self._block_count / self.stretch_count))):
            for block in some:
                self.floors_db[int(file_index(files, block.start))].append(block.floor_db)
            yield Stretch(some)

    def _read(self) -> Iterator[tuple[float, Recording]]:
        for file in self._sound.files:
            damage = ""
            for number, block in enumerate(self._sound.blocks(file, BLOCK_SECONDS)):
                start, damage = file.start + number * BLOCK_SECONDS, block.remark
                self._progress("Listening through", start / self._sound.files[-1].end)
                if block.seconds >= CELL_SECONDS and block.level_db > SILENCE_DB:
                    yield start, block
            if damage:
                self.remarks.append(Remark(Doubt.QUOTED, names=(file.name, damage)))


def _seats_of_each_stretch(stretches: Iterator[Stretch], count: SeatCount, files: Sequence[SoundFile]) -> Talk:
    """Find the seats stretch by stretch, each with a label of its own."""
    parts, sums, sizes = list[Talk](), np.empty((0, frames.WIDTH), np.float32), np.empty(0, int)
    for stretch in stretches:
        earlier = clustering.representatives(sums, sizes)[:_MOST_EARLIER]
        seating = find_seats(stretch, sums[earlier] / sizes[earlier, None], count)
        own_sums, own_sizes = clustering.totals(stretch.ripples, seating.labels)
        labels = np.r_[len(sizes) + np.arange(len(own_sizes)), earlier[seating.quiet]]
        parts.append(_talk_of(stretch, seating.labels, seating.speaking).relabelled(labels))
        sums, sizes = np.r_[sums, own_sums], np.r_[sizes, own_sizes]
    if not parts:
        raise Refusal(Obstacle.TOO_LITTLE_TALK, files)
    return Talk.joined(parts)


def _talk_of(stretch: Stretch, labels: np.ndarray, speaking: np.ndarray) -> Talk:
    anyone = speaking.any(0)
    spans, rows = segmentation.spans(stretch.starts, np.r_[[stretch.is_speech & ~anyone], speaking])
    cells = mostly(stretch.is_speech | anyone) | (labels != NO_SEAT)
    return Talk(
        stretch.times[cells], stretch.ripples[cells], stretch.is_single_talk[cells], labels[cells], spans, rows - 1
    )


def _require_seats_in_a_room(files: Sequence[SoundFile], talk: Talk) -> None:
    if CELL_SECONDS * len(talk.times) < _LEAST_TALK_SECONDS:
        raise Refusal(Obstacle.TOO_LITTLE_TALK, files)
    owners = np.where(talk.is_single, file_index(files, talk.times), -1)
    for index, file in enumerate(files):
        times, ripples = talk.times[owners == index], talk.ripples[owners == index]
        if rooms.is_fleeting(times, ripples) and not rooms.has_echoes(ripples):
            raise Refusal(Obstacle.NO_ROOM, [file])
    if rooms.is_fleeting(talk.times[talk.is_single], talk.ripples[talk.is_single]):
        raise Refusal(Obstacle.NOBODY_STILL, files)
    if (talk.labels == NO_SEAT).all():
        raise Refusal(Obstacle.TOO_LITTLE_TALK, files)


def _require_one_room(files: Sequence[SoundFile], talk: Talk, floors_db: Sequence[Sequence[np.ndarray]]) -> None:
    owners = file_index(files, talk.times)
    if len(heard := [index for index in np.unique(owners).tolist() if floors_db[index]]) > 1:
        floors = np.array([np.median(floors_db[index], axis=0) for index in heard])
        if (room := rooms.room_numbers(floors, [talk.labels[owners == index] for index in heard])).any():
            raise Refusal(Obstacle.SEVERAL_ROOMS, [files[heard[0]], files[heard[room.argmax()]]])


def _known_names(talk: Talk, known: KnownPlaces | None, channel: int, count: SeatCount) -> np.ndarray:
    """For each seat, the name of the known place that it is, or None."""
    if not known:
        return np.full(talk.labels.max() + 1, None)
    places = known.recogniser.unit_ripples[:, known.inputs.used.index(channel)]
    return np.array([*known.places, None], object)[naming.known_places(talk, places, count)]


def _recognised(
    sound: Sound,
    turns: Sequence[Turn],
    talk: Talk,
    known: KnownPlaces,
    progress: Progress,
) -> tuple[Turn, ...]:
    """The utterances of known places that their recogniser, too, takes for theirs."""
    spoken = [
        one for one in utterances(turns) if one.place in known.places and one.seconds >= SHORTEST_UTTERANCE_SECONDS
    ]
    examined, spectra = [spoken[index] for index in evenly(len(spoken), _MOST_EXAMINED)], list[Spectra]()
    for one in examined:
        progress("Comparing with the known places", len(spectra) / len(examined))
        heard = sound.read(file_at(sound.files, one.start), one.start, one.end)
        whole = analyse(heard, with_pauses=False, ripples=partial(talk.room_ripples, one), is_speech=True)
        spectra.append(known.inputs.select(as_segment(whole)))
    joined = grow(known.recogniser, spectra, ANCHOR_ONCE).joined if examined else []
    return tuple(one for one, site in zip(examined, joined, strict=True) if site == known.places.index(one.place or ""))
