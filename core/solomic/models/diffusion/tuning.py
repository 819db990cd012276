"""The search for the kind of features, the band and ε."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self

import numpy as np

from solomic.errors import ModelError
from solomic.features.graph_features import Extractor
from solomic.features.graph_sites import Sites
from solomic.features.spectra import BIN_HZ, TOP_HZ, usable_bins
from solomic.features.training_set import TrainingSet
from solomic.models.diffusion.band_kernel import BandKernel
from solomic.models.diffusion.criteria import CrossValidator
from solomic.models.diffusion.embedding import Eigenbasis, Embedding
from solomic.models.diffusion.features import Band, FeatureExtractor
from solomic.models.diffusion.ripple import RIPPLE_TOP_HZ, RippleExtractor
from solomic.models.settings import CHOICES, NARROWEST_BAND_HZ, Settings
from solomic.progress import Progress
from solomic.showing import short_repr

KINDS = CHOICES["features"][1:]
MANY_REFERENCES = 128

_LOWEST_HZ = 100.0
_TOPS_HZ = (250.0, 350.0, 500.0, 700.0, 1000.0, 1400.0, 2000.0, 2800.0, 4000.0, 8000.0, 16_000.0)
_ENVELOPE_FROM_HZ = 2000.0
# In a band that ends lower, a voice's harmonics are much of the ripple.
_RIPPLE_FROM_HZ = 1400.0
# The ripple may have this many times the least error, and still be chosen.
_WORTH_RIPPLE = 1.5
_RIPPLE = KINDS.index("ripple")
# More eigenvectors are used if the fewest miss by about a step, and they leave at most this share of the error.
_WORTH_WIDENING = 0.75
_MORE_EIGENVECTORS = 4
# Per axis. A map that interpolates misses a held-out position by under half a step, and one that cannot by a whole.
_COARSE_STEPS = 0.65
# Among more positions, such an error may come from noise or inexact labels, and is measured well enough to be trusted.
_FEW_POSITIONS = 20
# A wider kernel than this ε blurs positions that are unalike.
_NARROW = 0.5
# An error this many times the least is on the side of a valley, and no bump in its floor.
_VALLEY_SIDE = 1.1
# The noise of covariance lags levels the valley's floor over decades of ε, so errors within this factor count as equal.
_FLAT_VALLEY = 1.05


@dataclass(frozen=True)
class Candidates:
    """The bands that tuning tries, and the kinds of features in each."""

    kinds: dict[Band, tuple[str, ...]]  # from the narrowest band
    fixed: Band | None  # the user's band, cut to what the features reach

    @classmethod
    def of(cls, settings: Settings, data: TrainingSet, sites: Sites) -> Self:
        """List the bands from the lowest frequency up to ever higher tops.

        Above some frequency, which falls as the step grows, neighbours are no more alike than distant positions.
        """
        highest = RIPPLE_TOP_HZ if settings.features == "ripple" else min(TOP_HZ, data.rate / 2 // BIN_HZ * BIN_HZ)
        fixed = _cut(settings.band_hz, highest, settings.features) if settings.band_hz else None
        bands = {(_LOWEST_HZ, min(top, highest, usable_bins(data.rate) * BIN_HZ)) for top in _TOPS_HZ}
        if settings.features == "ripple":
            bands = {band for band in bands if band[1] >= _RIPPLE_FROM_HZ}
        if not data.space.is_room:  # A system other than a room may have no loudspeaker, and show at the very ends.
            bands.add((0.0, highest))
        if fixed:
            too_slow_for_a_mere_plot = settings.references == "takes" or settings.kernel == "direct"
            bands = {fixed} if too_slow_for_a_mere_plot else bands | {fixed}
        ordered = sorted(bands, key=lambda band: band[::-1])
        return cls({band: _kinds(band, settings, data, sites) for band in ordered}, fixed)

    def extractors(self, settings: Settings, channels: int) -> dict[str, Extractor]:
        """For each kind that is tried."""
        of_power, ripple = FeatureExtractor(settings, list(self.kinds)), RippleExtractor(channels)
        return {kind: ripple if kind == "ripple" else of_power for kinds in self.kinds.values() for kind in kinds}


def candidate_epsilons(references: int) -> np.ndarray:
    """Return the values of ε to try. With many references a good kernel spans more of them, and each ε costs more."""
    return 2.0 ** (np.linspace(-4, 6, 16) if references <= MANY_REFERENCES else np.arange(-3, 11))


def best_epsilon(epsilons: np.ndarray, errors: np.ndarray, features: str, widest: float = np.inf) -> float:
    """Return the ε with the least error (Algorithm 1, step 8). Among equals, the largest holds the graph together."""
    steadied = np.where(epsilons <= widest, _steadied(errors), np.inf)
    return float(epsilons[steadied <= steadied.min() * (_FLAT_VALLEY if features == "covariance" else 1)][-1])


def _cut(band: Band, highest: float, kind: str) -> Band:
    low, high = band[0], min(band[1], highest)
    if high - low < NARROWEST_BAND_HZ:
        ending = "the ripple ends" if kind == "ripple" else "the takes end"
        raise ModelError(f"The band starts at {low:g} Hz, and {ending} at {highest:g} Hz. Choose a lower band.")
    return low, high


def _kinds(band: Band, settings: Settings, data: TrainingSet, sites: Sites) -> tuple[str, ...]:
    """Return the kinds of features that are worth trying in a band.

    The envelope tells where a room's fine structure does not: between coarse steps, or around a head.
    The validation error cannot compare kinds, since smooth features are easy to restore from any neighbours.
    """
    if settings.features != "automatic":
        return (settings.features,)
    if not sites.well_labelled:
        return ("spectrum",)
    shows_ripple = max(2 * band[0], _RIPPLE_FROM_HZ) <= band[1] <= RIPPLE_TOP_HZ
    worth_trying = {
        "ripple": shows_ripple and data.space.is_room and not settings.keep_level,
        "spectrum": True,
        "envelope": band[1] >= _ENVELOPE_FROM_HZ,
    }
    return tuple(kind for kind, is_worth in worth_trying.items() if is_worth)


@dataclass(frozen=True, eq=False)
class Sweep:
    """The error that tuning measured at each band and ε."""

    epsilons: np.ndarray
    bands: np.ndarray  # (bands, 2), in Hz
    errors: np.ndarray  # (bands, epsilons); NaN where not tried, or where the graph falls apart
    criterion: str  # "held-out", in the space's unit, or "validation", as a share of the features' spread

    def __repr__(self) -> str:
        return short_repr(self)


@dataclass(frozen=True, eq=False)
class Tuning:
    """The search so far, and the best embedding in it."""

    sweep: Sweep
    embedding: Embedding
    rows: np.ndarray
    band_hz: Band


Watch = Callable[[Tuning], None]


@dataclass(frozen=True, eq=False)
class _Choice:
    widened: int  # 0 for the fewest eigenvectors, 1 for more
    kinds: np.ndarray  # for each band, an index into `KINDS`
    row: int  # of the band
    error: float


class GridSearch:
    """Tries every candidate at every ε: with the fewest eigenvectors and, if those cannot unfold the takes, more."""

    def __init__(
        self, candidates: Candidates, kernel_of: Callable[[Band, str], BandKernel], validator: CrossValidator
    ) -> None:
        sites, self._coarse, self._tolerable = validator.sites, np.inf, np.inf
        self._candidates, self._validator, self._kernel_of = candidates, validator, lru_cache(3)(kernel_of)
        self._epsilons, self._bands = candidate_epsilons(sites.references), list(candidates.kinds)
        if validator.settings.eigenvectors is None and sites.region and sites.well_labelled:
            # A single eigenvector also puts the takes in order, which is worth some error.
            if len(sites.region.positions) <= _FEW_POSITIONS:
                self._coarse = _COARSE_STEPS * sites.region.spacing * sites.dimensions**0.5
            self._tolerable = sites.region.spacing * (1 if sites.needed == 1 else 0.5)
        self._first_kinds = [KINDS.index(kinds[0]) for kinds in candidates.kinds.values()]
        # For few and for many eigenvectors.
        self._errors = np.full((2, len(KINDS), len(self._bands), len(self._epsilons)), np.nan)

    def run(self, progress: Progress) -> Iterator[None]:
        """Search, and yield after each band. A large graph is searched only near each valley, but for the best band."""
        is_large = self._validator.sites.references > MANY_REFERENCES
        for row, kinds in enumerate(self._candidates.kinds.values()):
            for index, kind in enumerate(kinds):
                report = partial(progress, "Tuning the band and ε", (row + index / len(kinds)) / len(self._bands))
                self._try(row, kind, report, whole=not is_large)
            yield
        if is_large:
            choice = self._choice()
            self._try(choice.row, KINDS[choice.kinds[choice.row]], partial(progress, "Tuning ε", 1), whole=True)

    def _try(self, row: int, kind: str, report: Callable[[], None], whole: bool) -> None:
        """Measure one candidate from the best ε so far up, then down: all the way, or while the error falls."""
        tried, so_far = self._kernel_of(self._bands[row], kind), _steadied(self._errors[0]).min((0, 1))
        # The ripple may be chosen although another kind does better, and may then need more eigenvectors.
        folded = self._tolerable < np.inf and (kind == "ripple" or so_far.min() > min(self._tolerable, self._coarse))
        errors = self._errors[: 1 + folded, KINDS.index(kind), row]
        distances = self._validator.distances(tried.embedder.kernel, tried.queries)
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

    def _choice(self) -> _Choice:
        few, many = self._among(widened=0), self._among(widened=1)
        if few.error > self._coarse and many.error < np.inf:
            # The errors of so coarse a calibration are much a matter of luck. Many eigenvectors of a wide ripple
            # at least tell the calibrated positions apart.
            return self._among(widened=1, allowance=2 * _WORTH_RIPPLE)
        return many if few.error > self._tolerable and many.error < _WORTH_WIDENING * few.error else few

    def _among(self, widened: int, allowance: float = _WORTH_RIPPLE) -> _Choice:
        """Choose the band and the kind of features, with a preference for the ripple.

        The takes are seldom speech, so their error does not show what the ripple is worth. It is chosen unless it is
        clearly worse, and in its widest such band: the more of it there is, the less one voice can spoil.
        """
        least = _steadied(self._errors[widened]).min(-1)
        ripple = np.where(np.isfinite(least[_RIPPLE]), least[_RIPPLE], np.nan)
        kinds = np.where(np.isfinite(least).any(0), least.argmin(0), self._first_kinds)
        kinds[ripple <= allowance * least.min(0)] = _RIPPLE
        good = np.flatnonzero(ripple <= min(allowance * least.min(), _WORTH_RIPPLE * least[_RIPPLE].min()))
        row = int(good[-1] if len(good) else least.min(0).argmin())
        row = self._bands.index(self._candidates.fixed) if self._candidates.fixed else row
        return _Choice(widened, kinds, row, float(least[kinds[row], row]))

    @property
    def sweep(self) -> Sweep:
        choice = self._choice()
        errors = self._errors[choice.widened, choice.kinds, np.arange(len(self._bands))]
        return Sweep(self._epsilons, np.array(self._bands), errors, self._validator.criterion)

    def best(self) -> tuple[BandKernel, Eigenbasis]:
        """Return the best band and ε so far, of what the settings leave open."""
        return self._built(self._choice(), self._validator.settings.epsilon)

    def best_ripple(self) -> tuple[BandKernel, Eigenbasis] | None:
        """Return the best map of the ripple, or None unless that was tried and tells the positions apart."""
        choice = self._among(widened=1, allowance=np.inf)
        is_ripple = choice.kinds[choice.row] == _RIPPLE and choice.error < np.inf
        return self._built(choice, None) if is_ripple else None

    def _built(self, choice: _Choice, epsilon: float | None) -> tuple[BandKernel, Eigenbasis]:
        chosen = self._kernel_of(self._bands[choice.row], KINDS[choice.kinds[choice.row]])
        if choice.widened:
            chosen = replace(chosen, embedder=replace(chosen.embedder, fixed=_many(chosen)))
        errors = self._errors[choice.widened, choice.kinds[choice.row], choice.row]
        stays_narrow = choice.error > self._coarse and np.isfinite(errors[self._epsilons <= _NARROW]).any()
        features = self._validator.settings.features
        epsilon = epsilon or best_epsilon(self._epsilons, errors, features, _NARROW if stays_narrow else np.inf)
        return chosen, chosen.embedder.at(epsilon)


def _many(band_kernel: BandKernel) -> tuple[int, ...]:
    needed, references = band_kernel.embedder.guide.shape[1], len(band_kernel.embedder.kernel.clouds.centres)
    return tuple(range(min(needed + _MORE_EIGENVECTORS, references - 1)))


def _steadied(errors: np.ndarray) -> np.ndarray:
    """Average each error with its neighbours', so that a wide valley beats a lucky dip."""
    padded = np.pad(errors, [(0, 0)] * (errors.ndim - 1) + [(1, 1)], constant_values=np.nan)
    sides = np.array([padded[..., :-2], padded[..., 2:]])
    return np.nan_to_num((2 * errors + np.where(np.isnan(sides), errors, sides).sum(0)) / 4, nan=np.inf)
