"""One pass over the takes, which keeps what the likelihood terms and their validation need of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.method.coordinates.constants import EMPIRICAL
from solomic.method.coordinates.nearest_neighbours import NearestNeighbours
from solomic.method.features import gcc
from solomic.method.features.cepstrum import Layout, components, layout_for, log_power
from solomic.method.features.query import Query
from solomic.method.features.spectra import FRAME_SECONDS, Spectra
from solomic.method.gathering import gather
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress
from solomic.region import Region

_PROBE_SECONDS = 1.0
_FEWEST_PROBES, _MOST_PROBES = 64, 120
_TAKES_PER_PROBE = 10
# A position's noise is measured on its first few takes.
_MEASURED_TAKES = 3
_SAMPLED_TAKES = 300
# Welch's estimate from Hann frames has this many degrees of freedom for each frame's length of sound.
_LOOKS_PER_FRAME = 2.08


@dataclass(frozen=True, eq=False)
class Probe:
    """A test question: about a second of one take."""

    position: int
    spectra: Spectra
    held_out: tuple[int, ...]  # its own position, and any that were recorded in one stretch with it


@dataclass(frozen=True, eq=False)
class Survey:
    region: Region
    layout: Layout
    features: np.ndarray  # (positions, coefficients): the mean over each position's takes
    noise: np.ndarray  # (positions, blocks): the variance that the sources leave in a coefficient of that mean
    log_spectra: np.ndarray  # (positions, channels, bins): likewise the mean
    delays: dict[int, gcc.Delays]  # by position, for some; empty with one microphone
    sample: tuple[np.ndarray, np.ndarray]  # some single takes: their positions' indexes, and their features
    probes: list[Probe]
    label_error: float  # RMS, of labels that are known to be inexact

    @property
    def neighbours(self) -> int:
        return EMPIRICAL.neighbours[int(self.region.varying.sum()) - 1]

    @property
    def in_motion(self) -> bool:
        """Whether most positions were passed by a moving source, so that its pace set the step."""
        return 2 * sum(len(probe.held_out) > 1 for probe in self.probes) > len(self.probes)

    @cached_property
    def variance(self) -> np.ndarray:
        """For each block, that of a coefficient over the positions."""
        blocks = self.layout.blocks
        return blocks.per_block(self.features.var(0, ddof=1)) / blocks.sizes + 1e-12

    @cached_property
    def informative_shares(self) -> np.ndarray:
        """How much of that variance is no noise."""
        return 1 - self.noise.mean(0) / self.variance

    @cached_property
    def nearest_neighbours(self) -> NearestNeighbours:
        return NearestNeighbours(self.region, self.log_spectra)

    def query(self, probe: Probe) -> Query:
        return Query(self.layout, probe.spectra, held_out=probe.held_out)


def survey(data: TrainingSet, progress: Progress) -> Survey:
    """Every take must have a position."""
    places, place_of = gather(data.space, data.positions)
    rng = np.random.default_rng(0)
    shuffled = rng.permutation(len(data))
    one_of_each = shuffled[np.unique(place_of[shuffled], return_index=True)[1]]
    wanted = int(np.clip(len(data) // _TAKES_PER_PROBE, _FEWEST_PROBES, _MOST_PROBES))
    probed, sampled = set(rng.permutation(one_of_each)[:wanted].tolist()), np.sort(shuffled[:_SAMPLED_TAKES])

    layout = layout_for(data.channels, data.rate, data.space.is_room)
    features, sample = (np.zeros((len(rows), len(layout.order)), np.float32) for rows in (places, sampled))
    log_spectra = np.zeros((len(places), data.channels, layout.bins), np.float32)
    noise, seen = np.zeros((len(places), len(layout.blocks))), np.zeros(len(places), int)
    delays, probes = {}, []
    for row, (place, spectra) in enumerate(zip(place_of, data.read(layout.bins), strict=True)):
        if row % 32 == 0:
            progress("Reading spectra", row / len(data))
        halves = spectra.halves() if seen[place] < _MEASURED_TAKES else ()
        whole, *parts = layout.transform(np.array([components(one) for one in (spectra, *halves)]))
        features[place] += whole
        sample[sampled == row] = whole
        log_spectra[place] += log_power(spectra.power)
        if seen[place] < _MEASURED_TAKES:
            steady = spectra.noise_variance * layout.blocks.has_source
            noise[place] += layout.blocks.mean_square(parts[0] - parts[1]) / 4 if parts else steady
        if data.channels > 1 and row in probed:
            delays[int(place)] = gcc.delays(spectra, layout.bins)
        if row in probed:
            together = np.unique(place_of[data.groups == data.groups[row]])
            if len(places) - len(together) < 2:  # A single short stretch would leave nothing to be found by.
                together = np.array([place])
            probes.append(Probe(int(place), _excerpt(spectra, rng), tuple(together.tolist())))
        seen[place] += 1
    counts = seen[:, None].astype(np.float32)
    noise /= np.minimum(counts, _MEASURED_TAKES) * counts
    # A small block cannot show its own noise well, so the other positions help.
    trust = layout.blocks.sizes / (layout.blocks.sizes + 20)
    return Survey(
        Region(data.space, places),
        layout,
        features / counts,
        (trust * noise + (1 - trust) * noise.mean(0)).astype(np.float32),
        log_spectra / counts[..., None],
        delays,
        (place_of[sampled], sample),
        sorted(probes, key=lambda probe: probe.position),
        float(np.sqrt(np.mean(np.square(data.label_spread)))),
    )


def _excerpt(spectra: Spectra, rng: np.random.Generator) -> Spectra:
    """About a second of a take, and no pause, so that the held-out error is that of a short question."""
    count = len(spectra.segments)
    if count > 1:
        used = int(np.clip(round(count * _PROBE_SECONDS / spectra.seconds), 1, count))
        start = int(np.convolve(spectra.segment_shares(), np.ones(used), "valid").argmax())
        return spectra.excerpt(start, start + used)
    if spectra.seconds <= _PROBE_SECONDS:
        return spectra
    # A sweep or a response has no scatter: give it that of noise.
    looks = _LOOKS_PER_FRAME * _PROBE_SECONDS / FRAME_SECONDS
    white = rng.standard_normal((len(spectra.power), spectra.power.shape[1] + 2))
    scatter = (0.42 * white[:, :-2] + 0.8 * white[:, 1:-1] + 0.42 * white[:, 2:]) / np.sqrt(looks)
    power = (spectra.power * np.exp(scatter[:1] + 0.1 * scatter)).astype(np.float32)
    return Spectra(power, spectra.cross_at(power), power[None], _PROBE_SECONDS)
