"""Cuts takes from a recording's turns, so that the model knows its seats, and keeps them true to the turns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from solomic import limits
from solomic.data.take import SILENCE_DB, Incoming, Labels, Recording
from solomic.data.timeline import SoundFile, file_at
from solomic.data.turn import Turn
from solomic.data.turn_algebra import TINY_SECONDS, seconds_within, shared_seconds, utterances
from solomic.io.long_recordings import LongRecordings
from solomic.messages.timelines import files_text
from solomic.models.diarization import Diarization, Talk
from solomic.numerics import evenly
from solomic.progress import silent
from solomic.project.project import Project
from solomic.project.timelines import CutTake, TimelineRecord

# A new place keeps so many utterances. A known one keeps so few in all that they never crowd out what was taught.
_NEW_TAKES, _LEARNED_TAKES = 16, 20
# In seconds: a shorter utterance is a take only if its place has no other, and one of the second length is ample.
_SHORT, _AMPLE = 2.4, 4.8
# A take follows a correction if so much of it is then one place's talk, and the rest at most is another's.
_WHOLE = 0.8
_NOTHING_NEW = "it only stands for a recording that had nothing new to learn from"
_CORRECTED = "a correction split its talk, or left it without a place"


def store_first(
    project: Project,
    record: TimelineRecord,
    found: Diarization,
    sound: LongRecordings,
    known: Sequence[str],
    simulation: str,
) -> TimelineRecord:
    """Store a new batch: takes for each new seat, and for each `known` place the utterances that it may learn from."""
    taught, learned, spoken = list[Turn](), list[Turn](), utterances(found.turns)
    for place in dict.fromkeys(turn.place for turn in found.turns if turn.place):
        if place in known:
            room_left = _LEARNED_TAKES - sum(take.learned for take in project.status.places[place].takes)
            learned += _best([one for one in found.recognised if one.place == place], room_left)
        else:
            taught += _best([one for one in spoken if one.place == place], _NEW_TAKES)
    record = _store(project, record, sound, taught, learned, simulation, found.talk)
    return replace(record, batch=record.batch or project.start_batch(files_text(sound.files), _NOTHING_NEW, simulation))


def follow(project: Project, record: TimelineRecord, before: Sequence[Turn], after: Sequence[Turn]) -> None:
    """Relabel or exclude the takes whose talk a correction has given to another place."""
    changed = []
    for cut in record.takes:
        take, span = project.take(cut.id), Turn(cut.start, cut.end, None)
        was, now = (
            {place: round(seconds, 3) for place, seconds in seconds_within(turns, span).items() if seconds > 0.001}
            for turns in (before, after)
        )
        if take.excluded or now == was:
            continue
        main = max(now, key=now.__getitem__, default=None)
        if main and now[main] >= _WHOLE * max(span.seconds, sum(now.values())):
            changed.append(replace(take, place=main, learned=take.learned and main == take.place))
        else:
            changed.append(take.excluding(_CORRECTED))
    project.edit("", changed)


def top_up(
    project: Project, record: TimelineRecord, turns: Sequence[Turn], sound: LongRecordings, places: Iterable[str]
) -> TimelineRecord:
    """Cut more takes for those of the `places` that a correction has left with few, or has made."""
    used = [Turn(cut.start, cut.end, None) for cut in record.takes if not project.take(cut.id).excluded]
    wanted, spoken = list[Turn](), utterances(turns)
    for place in places:
        has = len(project.status.places[place].takes) if place in project.status.places else 0
        own = (one for one in spoken if one.place == place and (one.seconds >= _SHORT or not has))
        free = [one for one in own if all(shared_seconds(one, span) < TINY_SECONDS for span in used)]
        wanted += _best(free, _NEW_TAKES // 2 - has)
    return _store(project, record, sound, wanted, [], project.simulation) if wanted else record


def _best(spoken: Sequence[Turn], most: int) -> list[Turn]:
    """Choose utterances from all over the recording, and none much shorter than there is need for."""
    lengths = sorted((one.seconds for one in spoken if one.seconds >= limits.MIN_SECONDS), reverse=True)
    if most <= 0 or not lengths:
        return []
    shortest = min(max(lengths[:most][-1], min(_SHORT, lengths[0])), _AMPLE)
    long = [one for one in spoken if one.seconds >= shortest - TINY_SECONDS]
    return [long[index] for index in evenly(len(long), most)]


def _store(
    project: Project,
    record: TimelineRecord,
    sound: LongRecordings,
    taught: list[Turn],
    learned: list[Turn],
    simulation: str,
    talk: Talk | None = None,
) -> TimelineRecord:
    """Add utterances to the recording's batch, but for those that are silent or that the project has already."""
    stored, incoming, spans = {take.digest for take in project.status.present}, [], dict[str, Turn]()
    for utterance in (*taught, *learned):  # Place by place, so that the project lists them as they first talk.
        read = partial(_read, sound, utterance)
        if (digest := (heard := read()).digest()) not in stored and heard.level_db > SILENCE_DB:
            stored.add(digest)
            spans[digest] = utterance
            labels = _labels(file_at(sound.files, utterance.start), utterance, utterance in learned)
            ripples = partial(talk.room_ripples, utterance) if talk else None
            incoming.append(Incoming(labels, read, record.keeps_audio, ripples))
    source = "" if record.batch else files_text(sound.files)
    added = project.store_all(incoming, silent, simulation, source, record.batch).added
    cuts = (CutTake(take.id, spans[take.digest].start, spans[take.digest].end) for take in added)
    return replace(record, batch=added[0].batch if added else record.batch, takes=(*record.takes, *cuts))


def _read(sound: LongRecordings, utterance: Turn) -> Recording:
    return sound.read(file_at(sound.files, utterance.start), utterance.start, utterance.end)


def _labels(file: SoundFile, utterance: Turn, is_learned: bool) -> Labels:
    time = datetime.fromisoformat(file.time) - timedelta(seconds=file.end - utterance.start)
    return Labels(
        position=None,
        place=utterance.label,
        time=time.isoformat(timespec="milliseconds"),
        source=f"{file.name}, {utterance.start - file.start:.1f} to {utterance.end - file.start:.1f} s",
        learned=is_learned,
    )
