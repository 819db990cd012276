"""The search for the band and ε."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from solomic.errors import ModelError
from solomic.method.diffusion.chart import Chart
from solomic.method.diffusion.criteria import Examiner
from solomic.method.diffusion.embedding import Eigenbasis, Embedding
from solomic.method.diffusion.features import Band
from solomic.method.settings import NARROWEST_BAND_HZ, Settings
from solomic.method.spectra import BIN_HZ, TOP_HZ, usable_bins
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, between

_LOWEST_HZ = 100.0
_TOPS_HZ = (250.0, 350.0, 500.0, 700.0, 1000.0, 1400.0, 2000.0, 2800.0, 4000.0, 8000.0, 16_000.0)
_ENVELOPE_FROM_HZ = 2000.0
# More eigenvectors are used if the fewest miss by about a step, and they leave at most this share of the error.
_WORTH_WIDENING = 0.75
_MORE_EIGENVECTORS = 4


@dataclass(frozen=True, eq=False)
class Sweep:
    epsilons: np.ndarray
    bands: np.ndarray  # (bands, 2), in Hz
    errors: np.ndarray  # (bands, epsilons); NaN where not yet tried, or where the graph falls apart
    criterion: str  # "held-out", in the space's unit, or "validation", as a share of the features' spread


@dataclass(frozen=True, eq=False)
class Tuning:
    """The search so far, and the best embedding in it."""

    sweep: Sweep
    embedding: Embedding
    rows: np.ndarray
    band_hz: Band


Watch = Callable[[Tuning], None]


def candidate_epsilons(references: int) -> np.ndarray:
    """The closer the references lie, the more of them a good kernel spans, and the more each ε costs."""
    return 2.0 ** (np.linspace(-4, 6, 16) if references <= 128 else np.arange(-3, 11))


def fixed_band(settings: Settings, rate: int) -> Band | None:
    """The user's band, cut to what the takes hold."""
    if settings.band_hz is None:
        return None
    low, high = settings.band_hz[0], min(settings.band_hz[1], _highest(rate))
    if high - low < NARROWEST_BAND_HZ:
        raise ModelError(f"The band starts at {low:g} Hz, and the takes end at {rate / 2:g} Hz. Choose a lower band.")
    return low, high


def candidate_bands(settings: Settings, data: TrainingSet) -> list[Band]:
    """Above some frequency, which falls as the step grows, neighbours are no more alike than distant positions."""
    fixed = fixed_band(settings, data.rate)
    if fixed and (settings.references == "takes" or settings.kernel == "direct"):  # Too slow for a mere plot.
        return [fixed]
    usable = usable_bins(data.rate) * BIN_HZ
    bands = {(_LOWEST_HZ, min(top, usable)) for top in _TOPS_HZ}
    if not data.space.is_room:  # A system other than a room may have no loudspeaker, and show at the very ends.
        bands.add((0.0, _highest(data.rate)))
    return sorted(bands | {fixed} if fixed else bands, key=lambda band: band[::-1])


def _highest(rate: int) -> float:
    return min(TOP_HZ, rate / 2 // BIN_HZ * BIN_HZ)


class Search:
    """Every band at every ε, with the fewest eigenvectors and, in case those cannot unfold the takes, with more."""

    def __init__(
        self, settings: Settings, data: TrainingSet, chart_of: Callable[[Band, str], Chart], examiner: Examiner
    ) -> None:
        self._epsilons = candidate_epsilons(examiner.sites.references)
        self._settings, self._examiner, self._chart_of = settings, examiner, lru_cache(3)(chart_of)
        self._fixed, self._bands = fixed_band(settings, data.rate), candidate_bands(settings, data)
        sites, self._tolerable = examiner.sites, np.inf
        if settings.eigenvectors is None and sites.region and sites.well_labelled:
            # A single eigenvector also puts the takes in order, which is worth some error.
            self._tolerable = sites.region.spacing * (1 if sites.needed == 1 else 0.5)
        # For few and for many eigenvectors: each band's errors with its better kind of features.
        self._errors = np.full((2, len(self._bands), len(self._epsilons)), np.nan)
        self._kinds = np.zeros((2, len(self._bands)), int)

    def run(self, progress: Progress) -> Iterator[None]:
        """Yields after each band."""
        for row, band in enumerate(self._bands):
            report = between(progress, row / len(self._bands), (row + 1) / len(self._bands))
            kinds = self._kinds_of(band)
            parts = [between(report, index / len(kinds), (index + 1) / len(kinds)) for index in range(len(kinds))]
            errors = np.array([self._try(band, kind, part) for kind, part in zip(kinds, parts, strict=True)])
            self._kinds[:, row] = _steadied(errors).min(-1).argmin(0)
            self._errors[:, row] = errors[self._kinds[:, row], [0, 1]]
            yield

    def _kinds_of(self, band: Band) -> tuple[str, ...]:
        """The envelope tells where a room's fine structure does not: between coarse steps, or around a head.

        The validation error cannot judge it, since smooth features are easy to restore from any neighbours.
        """
        if self._settings.features != "automatic":
            return (self._settings.features,)
        worth_trying = band[1] >= _ENVELOPE_FROM_HZ and self._examiner.criterion == "held-out"
        return ("spectrum", "envelope") if worth_trying else ("spectrum",)

    def _try(self, band: Band, kind: str, progress: Progress) -> np.ndarray:
        chart, errors = self._chart_of(band, kind), np.full((2, len(self._epsilons)), np.nan)
        questions = self._examiner.questions(chart)
        folded = _steadied(self._errors[0]).min() > self._tolerable
        for done, column in enumerate(reversed(range(len(self._epsilons)))):
            progress("Tuning the band and ε", done / len(self._epsilons))
            basis = chart.embedder.at(float(self._epsilons[column]))
            if not basis.connected:  # No smaller ε will join it again.
                break
            errors[0, column] = self._examiner.error(chart, questions, basis)
            if folded:
                errors[1, column] = self._examiner.error(chart, questions, replace(basis, used=_many(chart)))
        return errors

    @property
    def _widened(self) -> int:
        few, many = _steadied(self._errors).min((1, 2))
        return int(few > self._tolerable and many < _WORTH_WIDENING * few)

    @property
    def sweep(self) -> Sweep:
        return Sweep(
            self._epsilons, np.array(self._bands), self._errors[self._widened].copy(), self._examiner.criterion
        )

    def best(self) -> tuple[Chart, Eigenbasis]:
        """The best so far of what the settings leave open. Among equals, the largest ε holds the graph together."""
        steadied = _steadied(self._errors[self._widened])
        row = self._bands.index(self._fixed) if self._fixed else int(steadied.min(1).argmin())
        band = self._bands[row]
        chart = self._chart_of(band, self._kinds_of(band)[self._kinds[self._widened, row]])
        if self._widened:
            chart = replace(chart, embedder=replace(chart.embedder, fixed=_many(chart)))
        epsilon = self._settings.epsilon or float(self._epsilons[::-1][steadied[row, ::-1].argmin()])
        return chart, chart.embedder.at(epsilon)


def _many(chart: Chart) -> tuple[int, ...]:
    needed, references = chart.embedder.guide.shape[1], len(chart.embedder.kernel.clouds.centres)
    return tuple(range(min(needed + _MORE_EIGENVECTORS, references - 1)))


def _steadied(errors: np.ndarray) -> np.ndarray:
    """Each error averaged with its neighbours', so that a wide valley beats a lucky dip."""
    padded = np.pad(errors, [(0, 0)] * (errors.ndim - 1) + [(1, 1)], constant_values=np.nan)
    sides = np.array([padded[..., :-2], padded[..., 2:]])
    return np.nan_to_num((2 * errors + np.where(np.isnan(sides), errors, sides).sum(0)) / 4, nan=np.inf)
