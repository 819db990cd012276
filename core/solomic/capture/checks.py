"""Finds the faults that make a take unfit for training: silence, clipping, dropouts, bangs and jumps in level."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from solomic.capture.measures import (
    HOP_SECONDS,
    LARGEST_DRIFT,
    band_powers,
    decibels,
    deepest_gap,
    lag,
    longest_flat_run,
    slip,
)
from solomic.data.faults import Fault, FaultKind
from solomic.data.space import Position, Space
from solomic.data.take import SILENCE_DB, Take

FULL_SCALE = 0.999
LEAST_SNR_DB = 10.0
_FAINTEST_DB = -75.0
_OCTAVES_HZ = 250 * 2 ** np.arange(-0.5, 5)
# Ventilation rumbles below these bands. Noise wavers most in the narrowest, so a bang must stand out further there.
_BANG_BANDS_HZ = (120, 350, 1_400, 8_000)
_BANG_DB = np.array([9.0, 6.0, 5.0])
# How often a band's own wavering may pass for a bang, in a take of any length.
_FALSE_BANGS = 0.003
_REPEAT_BANDS_HZ = 125 * 2 ** np.arange(7)
# A rumble that is weaker than this share of the take does it no harm.
_HARMLESS_SHARE = 0.05
_DIP_DB = 6.0
_GAP_DB = 17.0
_STEP_DB = 2.5
_STEP_FRAMES = 10
_SAME_PLACE_DB = 3.0
# How much the level may change with the position, for each unit of distance.
_DB_PER_UNIT = {"°": 0.2, "m": 20.0}
_COMPARED_TAKES = 200


@dataclass(frozen=True, eq=False)
class TakeChannel:
    """One channel of a take."""

    heard: np.ndarray  # the part to be used
    rate: int
    start: int  # of that part in the whole take
    played: np.ndarray | None  # the same stretch as it was sent; None with an external source
    background: np.ndarray | None  # from before the sound began

    def at(self, seconds: float) -> float:
        """The time within the whole take of a time within `heard`."""
        return self.start / self.rate + float(seconds)


def signal_fault(heard: np.ndarray) -> Fault | None:
    """Find silence or overload, which need no knowledge of what was played."""
    if decibels(np.var(heard, dtype=float)) < SILENCE_DB:
        return Fault(FaultKind.SILENCE)
    if np.count_nonzero(np.abs(heard) >= FULL_SCALE) > 2:
        return Fault(FaultKind.OVERLOAD)
    return None


def channel_fault(take: TakeChannel) -> Fault | None:
    """Give the first fault of one channel of a take, or None."""
    return signal_fault(take.heard) or _gap(take) or _faintness(take) or _disturbance(take)


def _gap(take: TakeChannel) -> Fault | None:
    start, length = longest_flat_run(take.heard)
    if length < max(take.rate // 1000, 12):
        return None
    # A gate or a digital path passes on the pauses of a file.
    if take.played is not None and take.played[start : start + length].std() < 0.01 * take.played.std():
        return None
    return Fault(FaultKind.MISSING_SAMPLES, length / take.rate, take.at(start / take.rate))


def _faintness(take: TakeChannel) -> Fault | None:
    if (level := decibels(take.heard.var())) < _FAINTEST_DB:
        return Fault(FaultKind.LOW_LEVEL, float(level))
    if take.background is not None:
        sound = band_powers(take.heard, take.rate, _OCTAVES_HZ).mean(0)
        floor = np.median(band_powers(take.background, take.rate, _OCTAVES_HZ), axis=0)
        if (snr := np.median(decibels(sound) - decibels(floor))) < LEAST_SNR_DB:
            return Fault(FaultKind.LOW_SNR, float(snr))
    return None


def _disturbance(take: TakeChannel) -> Fault | None:
    powers = band_powers(take.heard, take.rate, _BANG_BANDS_HZ)
    if take.played is None:
        wavers = np.median(np.abs(np.diff(decibels(powers[::2, 1:].sum(1))))) > 1.5
        return None if wavers else _unsteadiness(take, take.heard, powers)  # Speech and music may do anything.
    sent = band_powers(take.played, take.rate, _BANG_BANDS_HZ)
    if _unsteadiness(take, take.played, sent):
        return _unlike_halves(take)
    return _unsteadiness(take, take.heard, powers) or _flat_tops(take.heard, take.played) or _slip(take, take.played)


def _unsteadiness(take: TakeChannel, samples: np.ndarray, powers: np.ndarray) -> Fault | None:
    levels = decibels(powers[:, 1:].sum(1))
    smoothed = np.median(sliding_window_view(levels, min(_STEP_FRAMES, len(levels))), axis=1)
    change = smoothed[-1] - smoothed[0]
    if abs(change) < _STEP_DB:
        if bang := _bang(take, powers):
            return bang
        if np.median(levels) - levels.min() > _DIP_DB:
            return Fault(FaultKind.BREAK, at_seconds=take.at(levels.argmin() * HOP_SECONDS))
        frame, depth = deepest_gap(samples, take.rate)
        if depth > _GAP_DB:
            return Fault(FaultKind.BREAK, at_seconds=take.at(frame / take.rate))
        change = max(smoothed - smoothed[0], key=abs)
    if abs(change) < _STEP_DB:
        return None
    when = take.at((np.argmax(np.abs(smoothed - smoothed[0]) > abs(change) / 2) + _STEP_FRAMES / 2) * HOP_SECONDS)
    return Fault(FaultKind.LEVEL_STEP, float(change), when)


def _unlike_halves(take: TakeChannel) -> Fault | None:
    """Compare the two repeats of a sweep or of speech, which must sound the same."""
    half = len(take.heard) // 2
    # By the input's clock, the second begins a little early or late.
    second = half + lag(take.heard[:half], take.heard[half:], take.rate, round(LARGEST_DRIFT * half))
    length = min(half, len(take.heard) - second)
    halves = [band_powers(take.heard[start : start + length], take.rate, _REPEAT_BANDS_HZ) for start in (0, second)]
    assert take.background is not None
    floor = band_powers(take.background, take.rate, _REPEAT_BANDS_HZ).mean(0)
    harmless = np.maximum(20 * floor, _HARMLESS_SHARE / 2 * halves[0].sum(1).mean())
    for this, other in (halves, halves[::-1]):
        around, this = sliding_window_view(other, 3, axis=0), this[1:-1]
        if ((this > 2 * around.max(-1) + harmless) | (2 * this + harmless < around.min(-1))).any():
            return Fault(FaultKind.UNLIKE_REPEATS)
    return None


def _bang(take: TakeChannel, powers: np.ndarray) -> Fault | None:
    median, quartile = np.percentile(powers, [50, 75], axis=0)
    excess = decibels(powers) - decibels(median)
    # No steady noise has a longer tail than the exponential one, whose chance halves with each such step.
    chance = median + (quartile - median) * np.log2(len(powers) / 2 / _FALSE_BANGS)
    loud = (excess > _BANG_DB) & (powers > chance) & (powers > _HARMLESS_SHARE * np.median(powers.sum(1)))
    if not loud.any():
        return None
    worst = np.where(loud, excess, 0).max(1)
    when = take.at((worst.argmax() + 1) * HOP_SECONDS)
    return Fault(FaultKind.BANG, float(worst.max()), when)


def _flat_tops(heard: np.ndarray, played: np.ndarray) -> Fault | None:
    """Find clipping below full scale. Noise that is not clipped comes near its peak only a few times."""
    if np.abs(played).max() < 3.5 * played.std():
        return None
    for near_peak in (heard > 0.97 * heard.max(), heard < 0.97 * heard.min()):
        if np.count_nonzero(near_peak[1:] & ~near_peak[:-1]) > 30 and near_peak.mean() > 1e-3:
            return Fault(FaultKind.FLAT_TOPS)
    return None


def _slip(take: TakeChannel, played: np.ndarray) -> Fault | None:
    frame = slip(played, take.heard, take.rate)
    if frame is None:
        return None
    return Fault(FaultKind.SLIP, at_seconds=take.at(frame / take.rate))


def level_jump(space: Space, takes: Sequence[Take], position: Position, source: str, level_db: float) -> Fault | None:
    """Compare a take's level with the nearest earlier take that was made with the same equipment.

    Three refused takes in a row pause the run. Whoever goes on at their level accepts it.
    """
    earlier: list[Take] = []
    refused, kept_db = 0, level_db
    for take in reversed(takes[-_COMPARED_TAKES:]):
        refused = refused + 1 if take.excluded and abs(take.level_db - kept_db) <= _SAME_PLACE_DB else 0
        if refused == 3:
            break
        kept_db = kept_db if take.excluded else take.level_db
        if take.source == source and take.position and not take.excluded:
            earlier.append(take)
    if not earlier or not space.is_room:
        return None
    distances = space.distance(np.array([take.position for take in earlier]), position)
    nearest = earlier[int(distances.argmin())]
    change = level_db - nearest.level_db
    if abs(change) <= _SAME_PLACE_DB + _DB_PER_UNIT[space.unit] * distances.min():
        return None
    return Fault(FaultKind.LEVEL_JUMP, change, against_take=nearest.id)
