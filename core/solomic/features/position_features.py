"""The localizer's part of the feature table: each position's mean cepstrum, its noise, and some test queries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.data.region import Region
from solomic.features import gcc
from solomic.features.cepstrum import Layout, components, layout_for, log_power
from solomic.features.folds import Folds
from solomic.features.query import Query
from solomic.features.segments import disturbed_sites
from solomic.features.sites import gather
from solomic.features.spectra import BIN_HZ, FRAME_SECONDS, Spectra
from solomic.features.training_set import TrainingSet
from solomic.numerics import rms

_QUERY_SECONDS = 1.0
_FEWEST_QUERIES, _MOST_QUERIES = 64, 120
_TAKES_PER_QUERY = 10
# A position's noise is measured on its first few takes.
_MEASURED_TAKES = 3
_MOST_PAUSES = 200
# Welch's estimate from Hann frames has this many degrees of freedom for each frame's length of sound.
_LOOKS_PER_FRAME = 2.08
# Cost: more calibrated positions than these, for one, two and three axes, no longer change a prediction.
_NEIGHBOURS = (10, 24, 40)
# A quarter of the ripple of a room with a reverberation time of 0.2 s. Below it, a room counts as dry.
DRY_VARIANCE = 0.1
# A sub-band is informative if this share of its variance over the positions is not noise.
INFORMATIVE_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class PositionFeatures:
    """The training features of the takes that have an exact position. Their rows are those of `data`."""

    data: TrainingSet
    site_of_take: np.ndarray
    region: Region
    layout: Layout
    features: np.ndarray  # (positions, coefficients): the mean over each position's takes
    noise: np.ndarray  # (sub-bands,): the variance that the sources leave in a coefficient of that mean
    log_spectra: np.ndarray  # (positions, channels, bins): likewise the mean
    delays: dict[int, gcc.Delays]  # by position, for some; empty with one microphone
    take_features: np.ndarray  # (takes, coefficients): in half precision, which is enough to compare them
    queries: tuple[Spectra, ...]  # for testing: about a second of one take each, in the order of the positions
    folds: Folds  # hides from each query its position, and any that were recorded in one stretch with it
    label_error: float  # RMS, of labels that are known to be inexact
    disturbed: tuple[int, ...]  # the positions whose takes had another source in their pauses

    @property
    def neighbours(self) -> int:
        """From how many of the nearest positions a prediction is made."""
        return _NEIGHBOURS[int(self.region.varying.sum()) - 1]

    @cached_property
    def variance(self) -> np.ndarray:
        """For each sub-band, the variance of a coefficient over the positions."""
        subbands = self.layout.subbands
        return subbands.per_subband(self.features.var(0, ddof=1)) / subbands.sizes + 1e-12

    @cached_property
    def informative_shares(self) -> np.ndarray:
        """For each sub-band, the share of that variance that is no noise."""
        return 1 - self.noise / self.variance

    def take_points(self, columns: np.ndarray) -> np.ndarray:
        """These coefficients of every take, centred and of unit length, so that their products are correlations."""
        centred = self.take_features[:, columns] - self.features[:, columns].mean(0)
        return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + np.float32(1e-20))

    def band_levels_db(self, hertz: np.ndarray) -> np.ndarray:
        """Each position's level in the half octave around each frequency, as (positions, frequencies)."""
        sums = np.pad(self.log_spectra.mean(1, dtype=float).cumsum(1), ((0, 0), (1, 0)))
        low, high = np.clip(np.outer([2**-0.25, 2**0.25], hertz / BIN_HZ).astype(int), 0, self.layout.bins)
        return 10 / np.log(10) * (sums[:, high] - sums[:, low]) / np.maximum(high - low, 1)

    def query(self, number: int) -> Query:
        """One of the test queries, with its fold's positions held out."""
        return Query(self.layout, self.queries[number], held_out=self.folds.held_out(number))


class PositionCollector:
    """Builds `PositionFeatures` from the takes that have an exact position."""

    def __init__(self, data: TrainingSet) -> None:
        self.rows = np.flatnonzero(data.has_site)
        self._data = data = data.exactly_labelled()
        self._layout = layout = layout_for(data.channels, data.rate, data.space.is_room)
        self.bins = layout.bins
        self._positions, self._site_of = gather(data.space, data.positions)
        self._rng = np.random.default_rng(0)
        self._queried = _queried_takes(self._site_of, self._rng)

        sites, coefficients = len(self._positions), len(layout.order)
        self._take_features = np.zeros((len(data), coefficients), np.float16)
        # Sums over each position's takes.
        self._counts = np.zeros(sites, int)
        self._features = np.zeros((sites, coefficients), np.float32)
        self._log_spectra = np.zeros((sites, data.channels, layout.bins), np.float32)
        self._noise = np.zeros((sites, len(layout.subbands)))
        # Samples of a bounded size: the first by position, and the others by take.
        self._delays: dict[int, gcc.Delays] = {}
        self._queries: dict[int, Spectra] = {}
        self._pauses: dict[int, Spectra] = {}

    def add(self, index: int, spectra: Spectra) -> None:
        site, subbands = int(self._site_of[index]), self._layout.subbands
        measures_noise = self._counts[site] < _MEASURED_TAKES
        halves = spectra.halves() if measures_noise else ()
        whole, *parts = self._layout.transform(np.array([components(one) for one in (spectra, *halves)]))
        self._take_features[index] = whole
        self._counts[site] += 1
        self._features[site] += whole
        self._log_spectra[site] += log_power(spectra.power)
        if measures_noise:  # A take's halves differ by the source's noise alone.
            steady = spectra.noise_variance * subbands.has_source
            self._noise[site] += subbands.mean_square(parts[0] - parts[1]) / 4 if parts else steady
        if spectra.pauses and len(self._pauses) < _MOST_PAUSES:
            self._pauses[index] = spectra.pauses
        if index in self._queried:
            self._queries[index] = _excerpt(spectra, self._rng)
            if self._data.channels > 1:
                self._delays[site] = gcc.delays(spectra, self.bins)

    def result(self) -> PositionFeatures:
        """Turn the sums into means, once all takes have been added. That is done in place, to spare memory."""
        data, site_of, counts = self._data, self._site_of, self._counts[:, None].astype(np.float32)
        asked = sorted(self._queries, key=lambda take: site_of[take])
        self._features /= counts
        self._log_spectra /= counts[..., None]
        return PositionFeatures(
            data=data,
            site_of_take=site_of,
            region=Region(data.space, self._positions),
            layout=self._layout,
            features=self._features,
            noise=np.median(self._noise / (np.minimum(counts, _MEASURED_TAKES) * counts), axis=0),
            log_spectra=self._log_spectra,
            delays=self._delays,
            take_features=self._take_features,
            queries=tuple(self._queries[take] for take in asked),
            folds=Folds.leave_group_out(data.groups, np.array(asked)).by_site(site_of, least_left=2),
            label_error=rms(data.label_spread),
            disturbed=disturbed_sites(list(self._pauses.values()), site_of[list(self._pauses)]),
        )


def _queried_takes(site_of: np.ndarray, rng: np.random.Generator) -> set[int]:
    """Draw the takes that test queries are cut from, at most one for each position."""
    shuffled = rng.permutation(len(site_of))
    one_of_each = shuffled[np.unique(site_of[shuffled], return_index=True)[1]]
    wanted = int(np.clip(len(site_of) // _TAKES_PER_QUERY, _FEWEST_QUERIES, _MOST_QUERIES))
    return set(rng.permutation(one_of_each)[:wanted].tolist())


def _excerpt(spectra: Spectra, rng: np.random.Generator) -> Spectra:
    """Cut about a second without a pause from a take, so that the held-out error is that of a short query."""
    count = len(spectra.slices)
    if count > 1:
        used = int(np.clip(round(count * _QUERY_SECONDS / spectra.seconds), 1, count))
        start = int(np.convolve(spectra.slice_shares(), np.ones(used), "valid").argmax())
        return spectra.excerpt(start, start + used)
    if spectra.seconds <= _QUERY_SECONDS:
        return spectra
    # A sweep or a response has no scatter: give it that of noise.
    looks = _LOOKS_PER_FRAME * _QUERY_SECONDS / FRAME_SECONDS
    white = rng.standard_normal((len(spectra.power), spectra.power.shape[1] + 2))
    scatter = (0.42 * white[:, :-2] + 0.8 * white[:, 1:-1] + 0.42 * white[:, 2:]) / np.sqrt(looks)
    power = (spectra.power * np.exp(scatter[:1] + 0.1 * scatter)).astype(np.float32)
    return Spectra(power, spectra.cross_at(power), power[None], _QUERY_SECONDS)
