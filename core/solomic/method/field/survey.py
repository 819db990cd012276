"""One pass over the takes, which keeps what the field needs of them."""

from dataclasses import dataclass

import numpy as np

from solomic.method.field.pattern import Layout, layout_for, scatter, streams
from solomic.method.gathering import gather
from solomic.method.spectra import FRAME_SECONDS, Spectra
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress
from solomic.region import Region

_PROBE_SECONDS = 1.0
_FEWEST_PROBES, _MOST_PROBES = 64, 400
_TAKES_PER_PROBE = 10
# Welch's estimate from Hann frames has this many degrees of freedom for each frame's length of sound.
_LOOKS_PER_FRAME = 2.08


@dataclass(frozen=True, eq=False)
class Survey:
    region: Region
    channels: int
    patterns: np.ndarray  # (positions, coefficients): the mean over each position's takes
    log_spectra: np.ndarray  # (positions, channels · bins), likewise
    noise: float  # the scatter left in a typical one of those patterns
    probes: list[tuple[int, Spectra]]  # test questions, each with the index of its position


def take_pattern(layout: Layout, spectra: Spectra) -> np.ndarray:
    return layout.transform(streams(spectra.power, spectra.cross))


def log_spectrum(power: np.ndarray) -> np.ndarray:
    logs = np.log(power[:, 20:1600] + 1e-35).ravel()
    return logs - logs.mean()


def survey(data: TrainingSet, positions: np.ndarray, progress: Progress) -> Survey:
    """`positions` has a row for each take, NaN for those to leave out."""
    rows = np.flatnonzero(~np.isnan(positions).any(1))
    places, group = gather(data.space, positions[rows])
    place_of = dict(zip(rows.tolist(), group.tolist(), strict=True))
    rng = np.random.default_rng(0)
    wanted = int(np.clip(len(rows) // _TAKES_PER_PROBE, _FEWEST_PROBES, _MOST_PROBES))
    shuffled = rng.permutation(len(rows))
    one_of_each = rows[shuffled[np.unique(group[shuffled], return_index=True)[1]]]
    probed = set(rng.permutation(one_of_each)[:wanted].tolist())

    channels = len(next(data.read(1)).power)
    layout = layout_for(channels, data.rate, data.space.is_room)
    patterns = np.zeros((len(places), len(layout.order)), np.float32)
    log_spectra = np.zeros((len(places), len(log_spectrum(np.ones((channels, layout.bins))))), np.float32)
    noise, probes = np.zeros(len(places)), []
    for row, spectra in enumerate(data.read(layout.bins)):
        if row % 32 == 0:
            progress("Reading spectra", row / len(data))
        if row in place_of:
            patterns[place_of[row]] += take_pattern(layout, spectra)
            log_spectra[place_of[row]] += log_spectrum(spectra.power)
            noise[place_of[row]] += scatter(spectra)
            if row in probed:
                probes.append((place_of[row], _probe(spectra, rng)))
    counts = np.bincount(group)[:, None].astype(np.float32)
    probes.sort(key=lambda probe: probe[0])
    return Survey(
        Region(data.space, places),
        channels,
        patterns / counts,
        log_spectra / counts,
        float(np.median(noise / counts[:, 0] ** 2)),
        probes,
    )


def _probe(spectra: Spectra, rng: np.random.Generator) -> Spectra:
    """About a second of a take, so that the held-out error is that of a short question."""
    count = len(spectra.segments)
    if count > 1:
        used = int(np.clip(round(count * _PROBE_SECONDS / spectra.seconds), 1, count))
        power, seconds = spectra.segments[:used].mean(0), spectra.seconds * used / count
    elif spectra.seconds > _PROBE_SECONDS:  # A sweep or a response has no scatter: give it that of noise.
        looks = _LOOKS_PER_FRAME * _PROBE_SECONDS / FRAME_SECONDS
        white = rng.standard_normal((len(spectra.power), spectra.power.shape[1] + 2))
        scatter = (0.42 * white[:, :-2] + 0.8 * white[:, 1:-1] + 0.42 * white[:, 2:]) / np.sqrt(looks)
        power, seconds = spectra.power * np.exp(scatter[:1] + 0.1 * scatter), _PROBE_SECONDS
    else:
        return spectra
    # Only the whole take's cross-spectra are cached. They keep their coherence, and lose no more than the powers.
    change = np.sqrt(power / (spectra.power + 1e-35))
    return Spectra(power, spectra.cross * change[1:] * change[:-1], power[None], seconds)
