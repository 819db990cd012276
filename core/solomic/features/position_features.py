"""One pass over the takes, which keeps what the likelihood terms and their validation need of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.data.region import Region
from solomic.features import gcc
from solomic.features.cepstrum import Layout, components, layout_for, log_power
from solomic.features.query import Query
from solomic.features.segments import disturbed_sites
from solomic.features.sites import gather
from solomic.features.spectra import BIN_HZ, FRAME_SECONDS, Spectra
from solomic.features.training_set import TrainingSet
from solomic.numerics import rms
from solomic.progress import Progress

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
class HeldOutQuery:
    """A test query: about a second of one take."""

    position: int
    spectra: Spectra
    held_out: tuple[int, ...]  # its own position, and any that were recorded in one stretch with it


@dataclass(frozen=True, eq=False)
class PositionFeatures:
    data: TrainingSet
    site_of_take: np.ndarray
    region: Region
    layout: Layout
    features: np.ndarray  # (positions, coefficients): the mean over each position's takes
    noise: np.ndarray  # (sub-bands,): the variance that the sources leave in a coefficient of that mean
    log_spectra: np.ndarray  # (positions, channels, bins): likewise the mean
    delays: dict[int, gcc.Delays]  # by position, for some; empty with one microphone
    take_features: np.ndarray  # (takes, coefficients): in half precision, which is enough to compare them
    queries: list[HeldOutQuery]
    label_error: float  # RMS, of labels that are known to be inexact
    disturbed: tuple[int, ...]  # the positions whose takes had another source in their pauses

    @property
    def neighbours(self) -> int:
        return _NEIGHBOURS[int(self.region.varying.sum()) - 1]

    @cached_property
    def variance(self) -> np.ndarray:
        """For each sub-band, that of a coefficient over the positions."""
        subbands = self.layout.subbands
        return subbands.per_subband(self.features.var(0, ddof=1)) / subbands.sizes + 1e-12

    @cached_property
    def informative_shares(self) -> np.ndarray:
        """How much of that variance is no noise."""
        return 1 - self.noise / self.variance

    def take_points(self, columns: np.ndarray) -> np.ndarray:
        """These coefficients of every take, centred and of unit length, so that their products are correlations."""
        centred = self.take_features[:, columns] - self.features[:, columns].mean(0)
        return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + np.float32(1e-20))

    def band_levels_db(self, hertz: np.ndarray) -> np.ndarray:
        """(positions, frequencies): in the half octave around each."""
        sums = np.pad(self.log_spectra.mean(1, dtype=float).cumsum(1), ((0, 0), (1, 0)))
        low, high = np.clip(np.outer([2**-0.25, 2**0.25], hertz / BIN_HZ).astype(int), 0, self.layout.bins)
        return 10 / np.log(10) * (sums[:, high] - sums[:, low]) / np.maximum(high - low, 1)

    def query(self, query: HeldOutQuery) -> Query:
        return Query(self.layout, query.spectra, held_out=query.held_out)


def read_positions(data: TrainingSet, progress: Progress) -> PositionFeatures:
    """Every take must have a position."""
    positions, site_of = gather(data.space, data.positions)
    rng = np.random.default_rng(0)
    shuffled = rng.permutation(len(data))
    one_of_each = shuffled[np.unique(site_of[shuffled], return_index=True)[1]]
    wanted = int(np.clip(len(data) // _TAKES_PER_QUERY, _FEWEST_QUERIES, _MOST_QUERIES))
    queried = set(rng.permutation(one_of_each)[:wanted].tolist())

    layout = layout_for(data.channels, data.rate, data.space.is_room)
    features = np.zeros((len(positions), len(layout.order)), np.float32)
    take_features = np.zeros((len(data), len(layout.order)), np.float16)
    log_spectra = np.zeros((len(positions), data.channels, layout.bins), np.float32)
    noise, seen = np.zeros((len(positions), len(layout.subbands))), np.zeros(len(positions), int)
    delays, queries, pauses = {}, [], dict[int, Spectra]()
    for row, (site, spectra) in enumerate(zip(site_of, data.read(layout.bins), strict=True)):
        if row % 32 == 0:
            progress("Reading spectra", row / len(data))
        halves = spectra.halves() if seen[site] < _MEASURED_TAKES else ()
        whole, *parts = layout.transform(np.array([components(one) for one in (spectra, *halves)]))
        features[site] += whole
        take_features[row] = whole
        if spectra.pauses and len(pauses) < _MOST_PAUSES:
            pauses[row] = spectra.pauses
        log_spectra[site] += log_power(spectra.power)
        if seen[site] < _MEASURED_TAKES:
            steady = spectra.noise_variance * layout.subbands.has_source
            noise[site] += layout.subbands.mean_square(parts[0] - parts[1]) / 4 if parts else steady
        if data.channels > 1 and row in queried:
            delays[int(site)] = gcc.delays(spectra, layout.bins)
        if row in queried:
            together = np.unique(site_of[data.groups == data.groups[row]])
            if len(positions) - len(together) < 2:  # A single short stretch would leave nothing to be found by.
                together = np.array([site])
            queries.append(HeldOutQuery(int(site), _excerpt(spectra, rng), tuple(together.tolist())))
        seen[site] += 1
    counts = seen[:, None].astype(np.float32)
    noise /= np.minimum(counts, _MEASURED_TAKES) * counts
    return PositionFeatures(
        data,
        site_of,
        Region(data.space, positions),
        layout,
        features / counts,
        np.median(noise, axis=0),
        log_spectra / counts[..., None],
        delays,
        take_features,
        sorted(queries, key=lambda query: query.position),
        rms(data.label_spread),
        disturbed_sites(list(pauses.values()), site_of[list(pauses)]),
    )


def _excerpt(spectra: Spectra, rng: np.random.Generator) -> Spectra:
    """About a second of a take, and no pause, so that the held-out error is that of a short query."""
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
