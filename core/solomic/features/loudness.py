"""How a sound's loudness changes from frame to frame, and how much each frame then counts in its spectrum."""

import numpy as np

# Bands of 125 Hz: wider than the room's ripple, and narrower than a formant.
BAND_BINS = 25
# From 250 to 3,500 Hz, which every sample rate has.
_JUDGED_BANDS = slice(2, 28)
# The log level of steady noise scatters by about 0.35 in such a band, and that of speech by 2.
_STEADY_SPREAD = 0.6
_SINGLE_EVENT_SLICES = 1.5
# These four keep most of a measured room's ripple in speech, at 15 to 50 dB over the noise. The optimum is broad.
_EQUALISING_POWER = 0.85
_HOLD_PER_HOP = 0.6
_OVER_THE_FLOOR = 5.0
_FLOOR_QUANTILE = 0.1


def band_levels(power: np.ndarray) -> np.ndarray:
    """Sum (rows, bins) powers into (rows, bands) of 125 Hz."""
    bands = power.shape[1] // BAND_BINS
    return power[:, : bands * BAND_BINS].reshape(len(power), bands, -1).sum(-1, dtype=float) + 1e-35


def per_bin(values: np.ndarray, bins: int) -> np.ndarray:
    """Interpolate (rows, bands) values to (rows, bins). Steps between the bands would pass for echoes."""
    place = np.clip((np.arange(bins) + 0.5) / BAND_BINS - 0.5, 0, values.shape[1] - 1.001)
    below, values = place.astype(int), values.astype(np.float32)
    return values[:, below] + np.diff(values)[:, below] * (place - below).astype(np.float32)


def is_steady(levels: np.ndarray) -> bool:
    """Whether (frames, bands) levels vary no more than those of noise, in nearly all bands and in every frame."""
    judged = levels[:, _JUDGED_BANDS]
    return bool(np.quantile(np.log(judged).std(0), 0.85) < _STEADY_SPREAD and _rise(judged).max() < _OVER_THE_FLOOR)


def is_mostly_steady(levels: np.ndarray) -> bool:
    """Whether half of the bands or more vary no more than noise does, as for noise with a radio beside it."""
    return bool(np.median(np.log(levels[:, _JUDGED_BANDS]).std(0)) < _STEADY_SPREAD)


def is_single_event(levels: np.ndarray) -> bool:
    """Whether one of the (slices, bands) holds nearly all of each band over its floor, as in a sweep or clap."""
    over = levels[:, _JUDGED_BANDS] - 0.9 * levels[:, _JUDGED_BANDS].min(0) * (len(levels) > 3)
    return bool(np.median(np.square(over.sum(0)) / np.square(over).sum(0)) < _SINGLE_EVENT_SLICES)


def sounding(levels: np.ndarray) -> np.ndarray:
    """The indexes of the frames that hold more than the noise floor; all of them if none stands out."""
    over = (levels / np.quantile(levels, _FLOOR_QUANTILE, axis=0)).mean(1) > _OVER_THE_FLOOR
    return np.flatnonzero(over | ~over.any())


def quietest(levels: np.ndarray, share: float) -> np.ndarray:
    """The indexes of the quietest share of the frames, in their order: the pauses of the loudest source."""
    return np.sort(np.argsort(levels[:, _JUDGED_BANDS].sum(1))[: round(share * len(levels))])


def _rise(levels: np.ndarray) -> np.ndarray:
    """For each frame, its power over the usual one, in the mean over the bands."""
    return (levels / np.median(levels, axis=0)).mean(1)


def frame_weights(levels: np.ndarray) -> np.ndarray:
    """Weigh (frames, bands) levels so that every syllable counts about alike, and pauses count little.

    The weights have that shape too, and a mean of 1 in each band.

    A plain mean is ruled by one loud vowel and its harmonics. A syllable's weight is held through its echoes,
    which must keep their proportion to the direct sound.
    """
    wide = np.pad(levels, ((0, 0), (1, 1)), "edge")
    wide = wide[:, :-2] + 2 * levels + wide[:, 2:]
    audible = np.square(wide / (wide + _OVER_THE_FLOOR * np.quantile(wide, _FLOOR_QUANTILE, axis=0)))
    # Digital silence has no noise floor to be judged against.
    held = levels + 1e-3 * levels.mean(0)
    for frame in range(1, len(held)):
        held[frame] = np.maximum(held[frame], _HOLD_PER_HOP * held[frame - 1])
    weights = audible * held**-_EQUALISING_POWER
    return weights / weights.mean(0)
