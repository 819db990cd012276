"""What the models have in common: a match for each query. And two results that only models of positions give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from solomic.features.spectra import Spectra
from solomic.models.rejection import Rejection
from solomic.showing import short_repr


class Match(Protocol):
    """A model's best guess for one query. It is an answer unless it has a rejection."""

    @property
    def rejection(self) -> Rejection | None: ...


M_co = TypeVar("M_co", bound=Match, covariant=True)


class Matcher(Protocol[M_co]):
    """What the `Localizer` of positions and the `Recogniser` of places have in common."""

    def match(self, spectra: Spectra, rate: int, held_out: Sequence[int] = ()) -> M_co:
        """Find where a query of that sample rate comes from, doing without the `held_out` references."""


@dataclass(frozen=True)
class DiffusionEstimate:
    """Where the diffusion map alone puts a recording: the papers' own estimate."""

    position: dict[str, float] | None  # None if no take is labelled
    embedding: tuple[float, ...]  # the coordinates that the estimate uses, in order
    coordinates: tuple[float, ...]  # ψ₁, ψ₂, …: every coordinate that the model keeps, for plots

    def __repr__(self) -> str:
        return short_repr(self)


@dataclass(frozen=True, eq=False)
class LikelihoodMap:
    """How well each place explains a recording, on a regular grid over the calibrated region's bounds."""

    grid: tuple[np.ndarray, ...]  # the unwrapped values along each axis
    log_likelihood: np.ndarray  # one dimension for each axis; 0 at the best place, NaN outside the region

    def __repr__(self) -> str:
        return short_repr(self)
