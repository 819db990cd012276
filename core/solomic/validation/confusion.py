"""Which places were taken for which."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from solomic.showing import short_repr


@dataclass(frozen=True, eq=False)
class Confusion:
    """A confusion matrix, with a row for each true place and a column for each answer.

    The last row is "elsewhere", and the last column unknown.
    """

    names: tuple[str, ...]
    counts: np.ndarray  # (places + 1, places + 1)

    def __repr__(self) -> str:
        return short_repr(self)

    @classmethod
    def of(cls, truths: Iterable[str | None], answers: Iterable[str | None], names: Sequence[str]) -> "Confusion":
        """Count the answers. None, or a name not among `names`, is elsewhere as a truth and unknown as an answer."""
        index: dict[str | None, int] = {name: number for number, name in enumerate(names)}
        counts = np.zeros((len(names) + 1,) * 2, int)
        for truth, answer in zip(truths, answers, strict=True):
            counts[index.get(truth, -1), index.get(answer, -1)] += 1
        return cls(tuple(names), counts)

    @property
    def asked(self) -> int:
        """How many queries came from the places. The shares below are of these, and None without any."""
        return int(self.counts[:-1].sum())

    @property
    def right(self) -> float | None:
        return float(np.trace(self.counts[:-1, :-1]) / self.asked) if self.asked else None

    @property
    def answered(self) -> float | None:
        return float(self.counts[:-1, :-1].sum() / self.asked) if self.asked else None

    @property
    def unknown(self) -> float | None:
        return float(self.counts[:-1, -1].sum() / self.asked) if self.asked else None

    @property
    def wrong(self) -> float | None:
        named = self.counts[:-1, :-1]
        return float((named.sum() - np.trace(named)) / self.asked) if self.asked else None

    @property
    def shares(self) -> np.ndarray:
        """Each row as shares of its queries; NaN without any."""
        totals = self.counts.sum(1, keepdims=True)
        return self.counts / np.where(totals, totals, np.nan)

    def worst_pair(self) -> tuple[str, str, float] | None:
        """The two places that are most often taken for each other, and in what share of their queries."""
        named, totals = self.counts[:-1, :-1], self.counts[:-1].sum(1)
        mixed = np.triu(named + named.T, 1) / np.maximum(totals + totals[:, None], 1)
        if not mixed.any():
            return None
        first, second = np.unravel_index(mixed.argmax(), mixed.shape)
        return self.names[first], self.names[second], float(mixed.max())

    def header(self) -> list[str]:
        return ["true place", *self.names, "(unknown)"]

    def rows(self) -> list[list[str | int]]:
        """The table's rows under `header`. That of elsewhere is left out if nothing came from there."""
        titles = (*self.names, "(elsewhere)")[: len(self.names) + bool(self.counts[-1].any())]
        return [[title, *row] for title, row in zip(titles, self.counts.tolist(), strict=False)]
