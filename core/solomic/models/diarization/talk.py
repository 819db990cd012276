"""What is kept of a whole recording, at 7 MB for an hour: the cells with talk, and the spans in which a seat speaks."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from solomic.data.take import Recording
from solomic.data.turn import Turn
from solomic.features.room_ripple import RoomRipples, loudest_channel
from solomic.models.diarization import clustering
from solomic.models.diarization.listening import CELL_SECONDS

# Two seats that speak at once for so long are two people.
TOGETHER_SECONDS = 2.0


@dataclass(frozen=True, eq=False)
class Talk:
    """The talk of a recording, or of a stretch of it. Seats are labelled as in `clustering`."""

    times: np.ndarray  # (cells,): the middle of each, in rising order on the time axis
    ripples: np.ndarray  # (cells, bins)
    is_single: np.ndarray  # (cells,): one person speaks
    labels: np.ndarray  # (cells,): the seat that talks alone
    spans: np.ndarray  # (spans, 2): the start and the end of some speech without a pause
    span_labels: np.ndarray  # (spans,)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All the parts in turn, of which there is at least one."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def relabelled(self, new: np.ndarray) -> Self:
        """With each seat's label replaced by its entry in `new`."""
        labels, span_labels = (clustering.relabelled(old, new) for old in (self.labels, self.span_labels))
        return replace(self, labels=labels, span_labels=span_labels)

    def totals(self) -> tuple[np.ndarray, np.ndarray]:
        """The sum of each seat's ripples, and their number."""
        return clustering.totals(self.ripples, self.labels)

    def seconds_together(self, seat: int, other: int) -> float:
        """For how long two seats speak at once."""
        spans = self.spans[np.isin(self.span_labels, (seat, other))]
        edges, order = spans.ravel(), spans.ravel().argsort()
        return float(np.diff(edges[order]) @ (np.cumsum(np.tile([1, -1], len(spans))[order])[:-1] > 1))

    def room_ripples(self, turn: Turn, heard: Recording, slices: int) -> RoomRipples:
        """The ripples of an utterance for `analyse`, so that the network need not hear it again."""
        middles = turn.start + (np.arange(slices) + 0.5) * turn.seconds / slices
        first, stop = np.searchsorted(self.times, (turn.start, turn.end))
        cells = slice(min(first, len(self.times) - 1), max(stop, first + 1))
        ripples, away = self.ripples[cells].astype(np.float32), np.abs(self.times[cells] - middles[:, None])
        members = away <= np.maximum(away.min(1, keepdims=True), turn.seconds / slices / 2)  # A pause borrows.
        each = (members / members.sum(1, keepdims=True)).astype(np.float32) @ ripples
        return RoomRipples(loudest_channel(heard), ripples.mean(0), each, CELL_SECONDS * len(ripples))
