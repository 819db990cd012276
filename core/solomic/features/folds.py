"""What each test query must do without, so that a model is tested on sound that it was not given.

Every model holds out by these folds. A reference is whatever the model compares a query with: a calibrated position, a
segment of a named place, or a site of the diffusion map's graph.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Folds:
    """For each test query, the reference that it was cut from and the references that are hidden from it."""

    asked: np.ndarray  # (queries,)
    hidden: np.ndarray  # (queries, references), of flags

    @classmethod
    def leave_group_out(cls, groups: np.ndarray, asked: np.ndarray) -> "Folds":
        """Hide from each query every reference in the group of its own. `groups` has a number for each reference."""
        return cls(asked, groups[asked, None] == groups)

    def __len__(self) -> int:
        return len(self.asked)

    def held_out(self, query: int) -> tuple[int, ...]:
        """The indexes of the references that are hidden from this query."""
        return tuple(np.flatnonzero(self.hidden[query]).tolist())

    def by_site(self, site_of: np.ndarray, least_left: int) -> "Folds":
        """Turn folds over takes into folds over their sites, where one hidden take hides its whole site.

        A query that would have fewer than `least_left` sites to be found by does without its own site alone.
        """
        asked, sites = site_of[self.asked], np.arange(site_of.max() + 1)
        hidden = np.array([np.isin(sites, site_of[takes]) for takes in self.hidden])
        is_too_much = (~hidden).sum(1, keepdims=True) < least_left
        return Folds(asked, np.where(is_too_much, asked[:, None] == sites, hidden))

    @property
    def distinct(self) -> int:
        """How many different folds there are: how often a model that cannot hide references must be refitted."""
        return len(np.unique(self.hidden, axis=0))

    def merged(self, count: int) -> "Folds":
        """Join the folds into `count` larger ones. They take turns, so that none leaves a wide gap."""
        numbers: dict[bytes, int] = {}
        fold_of = np.array([numbers.setdefault(row.tobytes(), len(numbers)) % count for row in self.hidden])
        return Folds(self.asked, np.array([self.hidden[fold_of == fold].any(0) for fold in fold_of]))
