"""The search for the kind of features, the band and ε."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from solomic.method.diffusion.band_kernel import BandKernel
from solomic.method.diffusion.candidates import KINDS, MANY_REFERENCES, Candidates, candidate_epsilons
from solomic.method.diffusion.criteria import CrossValidator
from solomic.method.diffusion.embedding import Eigenbasis, Embedding
from solomic.method.diffusion.features import Band
from solomic.progress import Progress

# The ripple may have this many times the least error, and still be chosen.
_WORTH_RIPPLE = 1.5
# More eigenvectors are used if the fewest miss by about a step, and they leave at most this share of the error.
_WORTH_WIDENING = 0.75
_MORE_EIGENVECTORS = 4
# An error this many times the least is on the side of a valley, and no bump in its floor.
_VALLEY_SIDE = 1.1


@dataclass(frozen=True, eq=False)
class Sweep:
    epsilons: np.ndarray
    bands: np.ndarray  # (bands, 2), in Hz
    errors: np.ndarray  # (bands, epsilons); NaN where not tried, or where the graph falls apart
    criterion: str  # "held-out", in the space's unit, or "validation", as a share of the features' spread


@dataclass(frozen=True, eq=False)
class Tuning:
    """The search so far, and the best embedding in it."""

    sweep: Sweep
    embedding: Embedding
    rows: np.ndarray
    band_hz: Band


Watch = Callable[[Tuning], None]


class GridSearch:
    """Every candidate at every ε, with the fewest eigenvectors and, if those cannot unfold the takes, with more."""

    def __init__(
        self, candidates: Candidates, kernel_of: Callable[[Band, str], BandKernel], validator: CrossValidator
    ) -> None:
        sites, self._step, self._tolerable = validator.sites, np.inf, np.inf
        self._candidates, self._validator, self._kernel_of = candidates, validator, lru_cache(3)(kernel_of)
        self._epsilons, self._bands = candidate_epsilons(sites.references), list(candidates.kinds)
        if validator.settings.eigenvectors is None and sites.region and sites.well_labelled:
            # A single eigenvector also puts the takes in order, which is worth some error.
            self._step = sites.region.spacing
            self._tolerable = self._step * (1 if sites.needed == 1 else 0.5)
        # For few and for many eigenvectors.
        self._errors = np.full((2, len(KINDS), len(self._bands), len(self._epsilons)), np.nan)

    def run(self, progress: Progress) -> Iterator[None]:
        """Yields after each band. A large graph is searched only near each valley, but for the band that wins."""
        is_large = self._validator.sites.references > MANY_REFERENCES
        for row, kinds in enumerate(self._candidates.kinds.values()):
            folded = _steadied(self._errors[0]).min() > self._tolerable
            for index, kind in enumerate(kinds):
                report = partial(progress, "Tuning the band and ε", (row + index / len(kinds)) / len(self._bands))
                self._try(row, kind, folded, report, whole=not is_large)
            yield
        if is_large:
            chosen, row = self._choice()
            self._try(row, KINDS[chosen[row]], bool(self._widened), partial(progress, "Tuning ε", 1), whole=True)

    def _try(self, row: int, kind: str, folded: bool, report: Callable[[], None], whole: bool) -> None:
        """From the best ε so far upwards, then downwards: all the way, or while the error falls."""
        tried, errors = self._kernel_of(self._bands[row], kind), self._errors[: 1 + folded, KINDS.index(kind), row]
        distances = self._validator.distances(tried.embedder.kernel, tried.questions)
        so_far = _steadied(self._errors[0]).min((0, 1))
        start = int(so_far.argmin() if np.isfinite(so_far).any() else np.searchsorted(self._epsilons, 1))
        for columns in (range(start, len(self._epsilons)), range(start - 1, -1, -1)):
            for column in columns:
                report()
                basis = tried.embedder.at(float(self._epsilons[column]))
                if not basis.connected:
                    if columns.step < 0:  # No smaller ε will join it again.
                        break
                    continue
                bases = (basis, replace(basis, used=_many(tried)))[: len(errors)]
                errors[:, column] = [self._validator.error(tried, distances, one) for one in bases]
                if not whole and (errors[:, column] > _VALLEY_SIDE * np.nanmin(errors, axis=1)).all():
                    break

    @property
    def _too_coarse(self) -> bool:
        """Whether no embedding finds a position between two others. It can still tell the calibrated ones apart."""
        few, many = _steadied(self._errors).min((1, 2, 3))
        return bool(few > self._step and self._step < many < np.inf)

    @property
    def _widened(self) -> int:
        few, many = _steadied(self._errors).min((1, 2, 3))
        return int(self._too_coarse or (few > self._tolerable and many < _WORTH_WIDENING * few))

    def _choice(self) -> tuple[np.ndarray, int]:
        """Each band's kind of features, and the band.

        The takes are seldom speech, so their error does not show what the ripple is worth. It is chosen unless it is
        clearly worse, and in its widest such band: the more of it there is, the less one voice can spoil.
        """
        least = _steadied(self._errors[self._widened]).min(-1)
        offered = np.array([[kind in kinds for kinds in self._candidates.kinds.values()] for kind in KINDS])
        least = np.where(offered, np.nan_to_num(least, posinf=1e300), np.inf)
        ripple = least[KINDS.index("ripple")]
        kinds = np.where(ripple <= _WORTH_RIPPLE * least.min(0), KINDS.index("ripple"), least.argmin(0))
        if self._candidates.fixed:
            return kinds, self._bands.index(self._candidates.fixed)
        good = np.flatnonzero(ripple <= _WORTH_RIPPLE * least.min())
        return kinds, int(good[-1] if len(good) else least.min(0).argmin())

    @property
    def sweep(self) -> Sweep:
        errors = self._errors[self._widened, self._choice()[0], np.arange(len(self._bands))]
        return Sweep(self._epsilons, np.array(self._bands), errors, self._validator.criterion)

    def best(self) -> tuple[BandKernel, Eigenbasis]:
        """The best so far of what the settings leave open. Among equals, the largest ε holds the graph together."""
        kinds, row = self._choice()
        chosen = self._kernel_of(self._bands[row], KINDS[kinds[row]])
        if self._widened:
            chosen = replace(chosen, embedder=replace(chosen.embedder, fixed=_many(chosen)))
        steadied = _steadied(self.sweep.errors[row])
        if self._too_coarse and np.isfinite(steadied[self._epsilons <= 1]).any():
            steadied[self._epsilons > 1] = np.inf  # A kernel wider than a step would blur the positions.
        epsilon = self._validator.settings.epsilon or float(self._epsilons[::-1][steadied[::-1].argmin()])
        return chosen, chosen.embedder.at(epsilon)


def _many(band_kernel: BandKernel) -> tuple[int, ...]:
    needed, references = band_kernel.embedder.guide.shape[1], len(band_kernel.embedder.kernel.clouds.centres)
    return tuple(range(min(needed + _MORE_EIGENVECTORS, references - 1)))


def _steadied(errors: np.ndarray) -> np.ndarray:
    """Each error averaged with its neighbours', so that a wide valley beats a lucky dip."""
    padded = np.pad(errors, [(0, 0)] * (errors.ndim - 1) + [(1, 1)], constant_values=np.nan)
    sides = np.array([padded[..., :-2], padded[..., 2:]])
    return np.nan_to_num((2 * errors + np.where(np.isnan(sides), errors, sides).sum(0)) / 4, nan=np.inf)
