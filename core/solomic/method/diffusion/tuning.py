"""The search for the band and ε."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from solomic.errors import ModelError
from solomic.method.diffusion.chart import Chart
from solomic.method.diffusion.criteria import Examiner
from solomic.method.diffusion.embedding import Embedding
from solomic.method.diffusion.features import Band
from solomic.method.settings import NARROWEST_BAND_HZ, Settings
from solomic.method.spectra import BIN_HZ, TOP_HZ, USABLE_SHARE
from solomic.progress import Progress

EPSILONS = 2.0 ** np.linspace(-3, 5, 13)
_LOWEST_HZ = 100.0
_TOPS_HZ = (250.0, 350.0, 500.0, 700.0, 1000.0, 1400.0, 2000.0, 2800.0, 4000.0, 8000.0, 16_000.0)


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


def fixed_band(settings: Settings, rate: int) -> Band | None:
    """The user's band, cut to what the takes hold."""
    if settings.band_hz is None:
        return None
    low, high = settings.band_hz[0], min(settings.band_hz[1], TOP_HZ, rate / 2 // BIN_HZ * BIN_HZ)
    if high - low < NARROWEST_BAND_HZ:
        raise ModelError(f"The band starts at {low:g} Hz, and the takes end at {rate / 2:g} Hz. Choose a lower band.")
    return low, high


def candidate_bands(settings: Settings, rate: int) -> list[Band]:
    """Above some frequency, which falls as the step grows, neighbours are no more alike than distant positions."""
    fixed = fixed_band(settings, rate)
    if fixed and (settings.references == "takes" or settings.kernel == "direct"):  # Too slow for a mere plot.
        return [fixed]
    usable = USABLE_SHARE * rate // BIN_HZ * BIN_HZ
    bands = {(_LOWEST_HZ, min(top, usable)) for top in _TOPS_HZ}
    return sorted(bands | {fixed} if fixed else bands, key=lambda band: band[::-1])


def tune(
    bands: Sequence[Band],
    chart_of: Callable[[Band], Chart],
    examiner: Examiner,
    fixed: Band | None,
    progress: Progress,
    show: Callable[[Sweep, Chart, float], None],
) -> tuple[Sweep, Chart, float]:
    """Every band at every ε. Gives the best band's chart, or the fixed band's, and its best ε."""
    errors = np.full((len(bands), len(EPSILONS)), np.nan)
    best: tuple[tuple[bool, float], Chart, float] | None = None
    for row, band in enumerate(bands):
        chart = chart_of(band)
        questions = examiner.questions(chart)
        for column in reversed(range(len(EPSILONS))):
            progress("Tuning the band and ε", (row + 1 - (column + 1) / len(EPSILONS)) / len(bands))
            basis = chart.embedder.at(float(EPSILONS[column]))
            if not basis.connected:  # No smaller ε will join it again.
                break
            errors[row, column] = examiner.error(chart, questions, basis)
        steadied = _steadied(errors[row])
        column = len(EPSILONS) - 1 - int(steadied[::-1].argmin())
        rank = (band != fixed, float(steadied[column]))
        if best is None or rank < best[0]:
            best = rank, chart, float(EPSILONS[column])
        sweep = Sweep(EPSILONS, np.array(bands), errors.copy(), examiner.criterion)
        show(sweep, *best[1:])
    assert best
    return sweep, *best[1:]


def _steadied(errors: np.ndarray) -> np.ndarray:
    """Each error averaged with its neighbours', so that a wide valley beats a lucky dip."""
    padded = np.pad(errors, 1, constant_values=np.nan)
    sides = np.where(np.isnan(sides := np.array([padded[:-2], padded[2:]])), errors, sides)
    return np.nan_to_num((2 * errors + sides.sum(0)) / 4, nan=np.inf)
