"""The steps from a long recording to its turns. Nothing here knows how a timeline is stored or corrected."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from solomic.data.timeline import Doubt, Remark, SeatCount, TalkEmbedding, file_at
from solomic.data.turn import Turn
from solomic.data.turn_algebra import utterances
from solomic.features.channels import Channels
from solomic.features.spectra import Spectra, analyse
from solomic.models.diarization import moves, naming, seats, segmentation
from solomic.models.diarization.embedding import embed
from solomic.models.diarization.reading import Reader, Sound
from solomic.models.diarization.refusals import Obstacle, Refusal, require_one_room, require_seats_in_a_room
from solomic.models.diarization.talk import Talk
from solomic.models.places.growth import ANCHOR_ONCE, SHORTEST_UTTERANCE_SECONDS, as_segment, grow
from solomic.models.places.recogniser import Recogniser
from solomic.numerics import evenly, single_threaded
from solomic.progress import Progress, between

# Cost: so many utterances are offered to the known places to learn from.
_MOST_EXAMINED = 200


class KnownPlaces(Protocol):
    """A trained model of named places."""

    @property
    def places(self) -> tuple[str, ...]: ...

    @property
    def inputs(self) -> Channels: ...

    @property
    def recogniser(self) -> Recogniser: ...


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
    reader = Reader(sound, channel, between(progress, 0, 0.92))
    talk = seats.follow(reader.stretches(), reader.stretch_count, count)
    require_seats_in_a_room(sound.files, talk)
    require_one_room(sound.files, talk, reader.floors_db)

    remarks = list(reader.remarks)
    if move := moves.find_microphone_move(talk):
        remarks.append(Remark(Doubt.MICROPHONE_MOVED, (move.seconds,)))
        talk = _joined(talk, move.labels, count)
    talk = _joined(talk, moves.join_shifted(talk), count)

    names = _known_names(talk, known, channel, count)
    if known and not any(names):
        remarks.append(Remark(Doubt.NO_KNOWN_PLACE))
    names = naming.with_new_names(talk, names, count, new_names)
    turns = segmentation.turns(sound.files, talk.spans, np.array([*names, None], object)[talk.span_labels])
    if not (found := len({turn.place for turn in turns} - {None})):
        raise Refusal(Obstacle.TOO_LITTLE_TALK, sound.files)
    if found < count.least:
        remarks.append(Remark(Doubt.FEWER_SEATS, (found, count.least)))

    recognised = _recognised(sound, turns, talk, known, between(progress, 0.92, 1)) if known else ()
    return Diarization(turns, recognised, embed(talk), tuple(remarks), talk)


def _joined(talk: Talk, labels: np.ndarray, count: SeatCount) -> Talk:
    """Join seats by giving them new labels, unless that would leave fewer than were asked for."""
    return talk.relabelled(labels) if labels.max() + 1 >= count.least else talk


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
    if not spoken:
        return ()
    examined, spectra = [spoken[index] for index in evenly(len(spoken), _MOST_EXAMINED)], list[Spectra]()
    for one in examined:
        progress("Comparing with the known places", len(spectra) / len(examined))
        heard = sound.read(file_at(sound.files, one.start), one.start, one.end)
        whole = analyse(heard, with_pauses=False, ripples=partial(talk.room_ripples, one), is_speech=True)
        spectra.append(known.inputs.select(as_segment(whole)))
    joined = grow(known.recogniser, spectra, ANCHOR_ONCE).joined
    return tuple(one for one, site in zip(examined, joined, strict=True) if site == known.places.index(one.place or ""))
