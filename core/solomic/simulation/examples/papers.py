"""Both papers' experiments at the papers' own sizes, simulated and run through Algorithm 1 with their presets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from solomic.data.take import Incoming, Recording
from solomic.models.diffusion.features import sample_covariance
from solomic.models.diffusion.reparametrization import Reparametrization
from solomic.models.settings import Settings
from solomic.numerics import rms, single_threaded, squared_distances
from solomic.progress import Progress, between, silent
from solomic.simulation.examples import systems
from solomic.simulation.examples.experiments import Stops

# The 2011 paper's figure 4 tests on 60 of its 480 takes, and then on more or fewer.
TEST_SIZE = 60
TEST_SIZES = (30, 60, 90, 120, 150, 200, 240)
# Of the takes into training and test sets, for each error. The paper has 1,000, which would take an hour.
SPLITS = 12
_SLICES = 10


class Measure(Enum):
    """How a paper's error is read.

    The 2012 paper defines a squared distance, but its figure for the sector would then be worse than guessing. So each
    figure is read in the way that is plausible, and the poles' in the stricter one.
    """

    RMS = "RMS distance"
    MEAN = "mean distance"
    MEAN_SQUARE = "mean squared distance"

    def of(self, distances: np.ndarray) -> float:
        """Sum up the distances between estimates and the truth."""
        if self is Measure.MEAN:
            return float(distances.mean())
        return rms(distances) ** (2 if self is Measure.MEAN_SQUARE else 1)


@dataclass(frozen=True)
class Design:
    """One experiment as its paper ran it, and the error that it reports."""

    stops: Stops
    preset: str
    paper_error: float
    measure: Measure
    queries: int = 0  # fresh recordings, as long as the takes
    unit: str = ""  # of the error
    scale: float = 1.0  # from the space's unit to that one


# The perturbations have the variance that the paper gives for the poles. It gives none for the rooms.
_POLES = Stops(systems.TWO_POLES, 1000, seconds=16_384 / 16_000, repeats=200, perturbation=0.001**0.5)
# In the preset's band, these 16 s are the paper's 24,000 samples.
_WALLS = Stops(systems.WALLS, (20, 15), seconds=16, rate=8000, repeats=20, perturbation=0.001**0.5)
_SECTOR = replace(_WALLS, system=systems.SECTOR, perturbation=0.3)
_TURNTABLE = Stops(systems.TURNTABLE, (60,), seconds=10, rate=48_000, passes=8, stop_error=0.1)
DESIGNS = {
    "turntable": Design(_TURNTABLE, "2011", 1.21, Measure.RMS, unit="°"),
    "two-poles": Design(_POLES, "2012-poles", 0.0376, Measure.MEAN, 1000),
    "four-poles": Design(replace(_POLES, system=systems.FOUR_POLES), "2012-poles", 0.0392, Measure.MEAN, 1000),
    "walls": Design(_WALLS, "2012-room", 0.0067, Measure.MEAN_SQUARE, 325),
    "sector": Design(_SECTOR, "2012-room", 0.0155, Measure.MEAN, 325, "rad", np.pi / 180),
}


@dataclass(frozen=True, eq=False)
class Trial:
    """A trained map, and the recordings that it is tested on."""

    design: Design
    fitted: Reparametrization
    labels: np.ndarray  # (m, parameters)
    queries: np.ndarray  # (n, D): their features
    truth: np.ndarray  # (n, parameters)

    def at(self, epsilon: float) -> "Trial":
        """Return the same trial with another ε."""
        return replace(self, fitted=self.fitted.at(epsilon))

    @property
    def distances(self) -> np.ndarray:
        """From each estimate to the truth, in the paper's unit."""
        return self.design.scale * self.design.stops.space.distance(self.fitted.estimate(self.queries), self.truth)

    @property
    def error(self) -> float:
        """The figure that compares with the paper's."""
        return self.design.measure.of(self.distances)


@dataclass(frozen=True, eq=False)
class Splits:
    """The 2011 paper's results. Each RMS error, in degrees, is over random splits into training and test takes."""

    first: Trial  # the split that the figures of the embedding show
    error: float  # at the ε that the first split's training takes chose
    by_epsilon: np.ndarray  # at each of `first.fitted.epsilons`
    by_test_size: np.ndarray  # at each of the `TEST_SIZES`
    full_band_error: float  # with the lags at the recordings' own 48 kHz, as printed
    pseudo_inverse_error: float  # in the preset's band, with the clouds not regularised


@single_threaded()
def run_2012(design: Design, seed: int, progress: Progress = silent) -> Trial:
    """Simulate one of the 2012 paper's experiments, and train on it."""
    stops, settings = design.stops, Settings.from_preset(design.preset)
    takes, queries = stops.takes(seed), stops.queries(design.queries, stops.seconds, seed)
    measured = []
    for index, one in enumerate([*takes, *queries]):
        progress("Simulating", 0.95 * index / (len(takes) + len(queries)))
        measured.append(_lags(one.load(), settings)[0])
    group = 1 + stops.repeats
    features = np.array(measured[: len(takes)], float).reshape(-1, group, settings.lags)
    labels = _labels(takes[::group])
    fitted = Reparametrization.fit(features[:, 0], labels, features[:, 1:], len(stops.space), settings)
    return Trial(design, fitted, labels, np.array(measured[len(takes) :]), _labels(queries))


@single_threaded()
def run_2011(design: Design, seed: int, progress: Progress = silent) -> Splits:
    """Simulate the 2011 paper's turntable, and test on random splits. A take's cloud is its ten slices."""
    preset, takes = Settings.from_preset(design.preset), design.stops.takes(seed)
    measured, simulating = [], between(progress, 0, 0.6)
    for index, take in enumerate(takes):
        simulating("Simulating", index / len(takes))
        recording = take.load()
        measured.append([_lags(recording, one, _SLICES) for one in (preset, replace(preset, band_hz=None))])
    (clouds, full_band), labels = np.array(measured, float).swapaxes(0, 1), _labels(takes)
    rng = np.random.default_rng([seed, 4])

    def trials(slices: np.ndarray, test_size: int = TEST_SIZE, settings: Settings = preset) -> list[Trial]:
        progress("Testing", 0.6)
        features, made = slices.mean(1), []
        for _ in range(SPLITS):
            tested, kept = np.split(rng.permutation(len(labels)), [test_size * len(labels) // 480])
            fitted = Reparametrization.fit(features[kept], labels[kept], slices[kept], 1, settings)
            made.append(Trial(design, fitted, labels[kept], features[tested], labels[tested]))
        return made

    def error(some: list[Trial], epsilon: float | None = None) -> float:
        return rms(np.concatenate([one.at(epsilon or some[0].fitted.basis.epsilon).distances for one in some]))

    usual = trials(clouds)
    return Splits(
        first=usual[0],
        error=error(usual),
        by_epsilon=np.array([error(usual, epsilon) for epsilon in usual[0].fitted.epsilons]),
        by_test_size=np.array([error(trials(clouds, size), usual[0].fitted.basis.epsilon) for size in TEST_SIZES]),
        full_band_error=error(trials(full_band)),
        pseudo_inverse_error=error(trials(clouds, settings=replace(preset, metric="pseudo-inverse"))),
    )


def appendix_affinities(count: int, reach: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Draw the samples of 2012's appendix III, from up to `reach` beyond its unit square.

    Returns them, and their affinities to its two references at ε = 1, both (count, 2).
    """
    samples = rng.uniform(-reach, 1 + reach, (count, 2))
    return samples, np.exp(-squared_distances(samples, np.array([[0.0, 1], [1, 0]])))


def appendix_error(count: int, reach: float, rng: np.random.Generator, repeats: int = 100) -> float:
    """Return the mean squared relative error of the product kernel (2012 eq. 36) against the direct one.

    The direct one is eq. 10 over its value at no distance: exp(−‖p₁ − p₂‖² / 2ε). Eq. 35 drops that ½.
    """
    draws = (appendix_affinities(count, reach, rng)[1].T for _ in range(repeats))
    products = np.array([first @ second / np.sqrt(first @ first * (second @ second)) for first, second in draws])
    return float(np.square(products / np.exp(-1) - 1).mean())


def _lags(recording: Recording, settings: Settings, slices: int = 1) -> np.ndarray:
    """Return the (slices, lags) covariance features of a recording, cut into so many slices."""
    band = settings.band_hz and (settings.band_hz[0], min(settings.band_hz[1], recording.rate / 2))
    return sample_covariance(recording.samples[:, 0].reshape(slices, -1), recording.rate, band, settings.lags)


def _labels(takes: Sequence[Incoming]) -> np.ndarray:
    return np.array([take.labels.position for take in takes])
