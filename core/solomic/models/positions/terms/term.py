"""What the search asks of a likelihood term, and what the terms share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from solomic.data.region import Region
from solomic.features.query import Query
from solomic.models.positions.terms.nuisance import Nuisance

# Cost: how many a term proposes.
SEEDS = 3
# Convention: a weak prior, worth this many coefficients, on a sub-band's noise.
FREEDOM = 5.0
# Sub-bands are not independent and the fitted process is not the truth: held-out errors show twice the variance.
SOFTENING = 2.0
# Of the other terms' LLR. Sound from another room fits two or three tracks of a floor now and then.
_MOST_CORROBORATION = 1.5


@dataclass(frozen=True, eq=False)
class Seed:
    """A position that is worth a closer look."""

    position: np.ndarray
    reach: np.ndarray  # how far to look along each axis
    warmer_c: float = 0.0
    candidates: np.ndarray | None = None  # places around the position to try instead of a grid; `reach` is around each


@dataclass(frozen=True)
class Support:
    """What one term says of the best position, or all of them together."""

    llr: float = 0.0  # in nats, that the sound is from here and not from an uncalibrated place or another room
    corroboration: float = 0.0  # likewise, but it may fit a whole curve of places, and so cannot stand alone
    mirror_llr: float = 0.0  # in nats, that it is from this place's mirror image instead
    gives_direction: bool = False  # which is an answer in any room
    look_alike: bool = False  # some place far from here sounds the same
    two_sided: bool = False  # the LLR would be the same behind a line of microphones
    widening: float = 1.0  # of the posterior's spread, where the fit is poorer than in training

    @classmethod
    def of_all(cls, supports: Sequence["Support"]) -> "Support":
        """Add up the supports of several terms."""
        return cls(
            llr=sum(one.llr for one in supports),
            corroboration=sum(one.corroboration for one in supports),
            mirror_llr=sum(one.mirror_llr for one in supports),
            gives_direction=any(one.gives_direction for one in supports),
            look_alike=any(one.look_alike for one in supports),
            two_sided=any(one.two_sided for one in supports),
            widening=max(one.widening for one in supports),
        )

    @property
    def total(self) -> float:
        """The LLR that is held to the threshold: corroboration counts only in proportion to the rest."""
        return self.llr + min(self.corroboration, _MOST_CORROBORATION * max(self.llr, 0))


class Term(Protocol):
    """One source of information on the position. The localizer adds up its terms' log likelihoods."""

    def seeds(self, query: Query, earlier: Sequence[Seed]) -> list[Seed]:
        """Propose positions for the search to start from. `earlier` are those of the terms before this one."""

    def log_likelihood(self, query: Query, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        """The LLR of each position against none in particular, as (conditions or 1, positions).

        The positions lie close together.
        """

    def support(self, query: Query, position: np.ndarray, nuisance: Nuisance) -> Support:
        """Say how much the best position can be believed."""


def student(residual: np.ndarray, sizes: np.ndarray, variance: np.ndarray, freedom: float) -> np.ndarray:
    """The log likelihood of a sub-band's squared residual under Student's t, up to a constant.

    That is a Gaussian whose variance is unknown, with a prior around `variance` that is worth `freedom` coefficients.
    """
    return 0.5 * (freedom * np.log(freedom * variance) - (sizes + freedom) * np.log(freedom * variance + residual))


def best_positions(region: Region, scores: np.ndarray, query: Query, count: int) -> list[tuple[int, np.ndarray]]:
    """The calibrated positions that score highest, lie well apart and are not hopeless, each with its reach."""
    scores = scores.astype(float)
    scores[list(query.held_out)] = -np.inf
    hopeless = min(0.4 * scores.max(), scores.max() - 30)
    found: list[tuple[int, np.ndarray]] = []
    while len(found) < count and scores.max() > hopeless:
        index = int(scores.argmax())
        found.append((index, reach := region.reach(index)))
        scores[
            (np.abs(region.space.difference(region.positions, region.positions[index])) <= 1.5 * reach).all(1)
        ] = -np.inf
    return found
