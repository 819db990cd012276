"""How a project stores the timeline of each recording that was diarized into it.

Recording n has two attachments. `timeline_n` is small, and rewritten by each correction. `timeline_n_embedding` never
changes. Format 3 kept one timeline, by windows, which is read as recording 1 and rewritten when it is first changed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from solomic.data.timeline import Remark, SeatCount, SoundFile, TalkEmbedding
from solomic.data.turn import Turn
from solomic.project import format_3_timeline
from solomic.project.state import ProjectState

_NAME = re.compile(r"timeline_(\d+)")


@dataclass(frozen=True)
class CutTake:
    """A take that was cut from a recording, and where on its time axis."""

    id: int
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class TimelineRecord:
    """All that is stored of one recording, but for its embedding."""

    files: tuple[SoundFile, ...]
    remarks: tuple[Remark, ...] = ()
    count: SeatCount = field(default_factory=SeatCount)
    keeps_audio: bool = False  # with its takes
    batch: int = 0  # of its takes, if it has any
    takes: tuple[CutTake, ...] = ()
    is_corrected: bool = False
    is_superseded: bool = False  # A later analysis withdrew its batch, and it stays listed for its corrections.
    places: tuple[str, ...] = ()
    spans: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # (turns, 2): start and end on the time axis
    seats: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # (turns,): indexes into `places`, or -1

    @property
    def turns(self) -> list[Turn]:
        places = (*self.places, None)
        return [
            Turn(start, end, places[seat]) for (start, end), seat in zip(self.spans.tolist(), self.seats, strict=True)
        ]

    def with_turns(self, turns: Sequence[Turn]) -> "TimelineRecord":
        places = tuple(dict.fromkeys(turn.place for turn in turns if turn.place))
        spans = np.array([(turn.start, turn.end) for turn in turns], float).reshape(-1, 2)
        seats = np.array([places.index(turn.place) if turn.place else -1 for turn in turns], np.int16)
        return replace(self, places=places, spans=spans, seats=seats)


def read(project: ProjectState) -> dict[int, tuple[TimelineRecord, TalkEmbedding]]:
    """Every stored recording by its number, in rising order."""
    found = {1: old} if (old := _of_format_3(project)) else {}
    for number in _numbers(project):
        record = project.attachment(f"timeline_{number}", TimelineRecord)
        if record and (embedding := project.attachment(f"timeline_{number}_embedding", TalkEmbedding)):
            found[number] = record, embedding
    return found


def next_number(project: ProjectState) -> int:
    """The number for a recording that is added."""
    return max(read(project), default=0) + 1


def write(project: ProjectState, number: int, record: TimelineRecord, embedding: TalkEmbedding, act: str) -> None:
    """Store a recording, as an act that can be undone."""
    with project.one_act(act):
        if number == 1 and project.attachment(format_3_timeline.ATTACHMENT, format_3_timeline.Stored) is not None:
            project.attach(format_3_timeline.ATTACHMENT, format_3_timeline.Stored, None, act)
        project.attach(f"timeline_{number}", TimelineRecord, record, act)
        if embedding is not project.attachment(f"timeline_{number}_embedding", TalkEmbedding):
            project.attach(f"timeline_{number}_embedding", TalkEmbedding, embedding, act)


def attachments_of(project: ProjectState, batch: int) -> list[str]:
    """Name the attachments that hold the timeline of a batch's recording, so that they can be erased with it."""
    names = list[str]()
    for number in (number for number, (record, _) in read(project).items() if record.batch == batch):
        names += [f"timeline_{number}", f"timeline_{number}_embedding", *[format_3_timeline.ATTACHMENT] * (number == 1)]
    return names


def _numbers(project: ProjectState) -> list[int]:
    return sorted(int(match[1]) for name in project.status.contents.attachments if (match := _NAME.fullmatch(name)))


def _of_format_3(project: ProjectState) -> tuple[TimelineRecord, TalkEmbedding] | None:
    if not (old := project.attachment(format_3_timeline.ATTACHMENT, format_3_timeline.Stored)):
        return None
    takes = tuple(CutTake(number, *old.span(first, stop)) for number, first, stop in old.takes)
    record = TimelineRecord(old.files, old.doubts, batch=old.batch, takes=takes)
    return record.with_turns(old.turns(project.takes)), old.embedding
