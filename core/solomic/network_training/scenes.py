"""Mixes a few seconds of a room for training, and says what the network should make of them."""

from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from solomic.network import frames
from solomic.network.frames import BINS, FRAME, RATE, STEP_SECONDS
from solomic.network_training import sounds
from solomic.network_training.corpus import POSES, SEATS, TAPS, Corpus

STEPS = 56
_STEP = round(STEP_SECONDS * RATE)
_LENGTH = STEPS * _STEP
_DRY_LENGTH = fft.next_fast_len(_LENGTH + TAPS, real=True)
# The lengths in steps of the windows whose spectrum is asked for.
WINDOWS = (12, 22, 26, STEPS)
# A talker speaks where the dry sound is within 18 dB of its mean, and through gaps of up to 0.3 s.
_SPEAKING_POWER, _GAP_STEPS = 0.016, 7


class Scene(NamedTuple):
    """One training example."""

    inputs: np.ndarray  # (steps, bins, features)
    windows: np.ndarray  # (windows, steps): 1 where a step belongs to a window. No other source is loud there.
    spectra: np.ndarray  # (windows, bins): the true log spectrum of the main source's room in each
    ripples: np.ndarray  # (places, bins): as a calibration would know them
    activity: np.ndarray  # (places, steps, 2): a place sounds, and speaks
    speech: np.ndarray  # (steps, 2): anyone speaks, and several do


def true_log_spectra(responses: np.ndarray) -> np.ndarray:
    """What Welch's method gives for endless white noise through each response: from (..., taps) to (..., bins)."""
    hann = np.hanning(FRAME + 1)[:-1]
    taper = fft.irfft(np.abs(fft.rfft(hann, 2 * FRAME)) ** 2)[:FRAME].astype(np.float32)
    lags = fft.irfft(np.abs(fft.rfft(responses, TAPS + FRAME)) ** 2)[..., :FRAME] * taper
    return np.log(np.maximum(2 * fft.rfft(lags).real - lags[..., :1], 1e-6 * lags[..., :1]))[..., BINS]


def draw(rng: np.random.Generator, corpus: Corpus, places: int) -> Scene:
    """A main source at seat 0, and perhaps other talkers, sounds and a machine. `places` of the seats are known."""
    responses = _varied(rng, corpus.responses[rng.integers(len(corpus.responses))][rng.permutation(SEATS)])
    truths = true_log_spectra(responses)
    activity, is_lively = np.zeros((SEATS, STEPS, 2), np.float32), rng.random() < 0.5

    def sound(seat: int, dry: np.ndarray, level_db: float, is_speech: bool) -> np.ndarray:
        activity[seat, _sounding(dry), : 1 + is_speech] = level_db > -14
        return _through(dry, responses[seat, 0]) * np.float32(10 ** (level_db / 20))

    is_speech = rng.random() < 0.85
    main = _excerpt(rng, corpus.speech if is_speech else corpus.others)
    main = main * _turn(rng, 2.0) if rng.random() < (0.7 if is_lively else 0.15) else main
    heard = sound(0, main, 0, is_speech)
    swayed = np.arange(STEPS) >= (rng.integers(STEPS) if rng.random() < 0.25 else STEPS)
    if swayed.any():
        later = main * np.pad(np.repeat(swayed, _STEP), (_DRY_LENGTH - _LENGTH, 0))
        heard += _through(later, responses[0, 1] - responses[0, 0])
    for seat, chance in ((1, 0.9), (2, 0.3)) if is_lively else ():
        if rng.random() < chance:
            heard += sound(seat, _excerpt(rng, corpus.speech) * _turn(rng, 1.0), rng.normal(0, 4), True)
    is_crowded = ndimage.binary_dilation(activity[1:, :, 0].any(0), iterations=2)
    if rng.random() < 0.2:  # A television, music or dishes.
        is_voice = rng.random() < 0.4
        other = _excerpt(rng, corpus.speech if is_voice else corpus.others)
        heard += sound(3, other, -rng.uniform(9 if is_voice else 4, 24), is_voice)
    noise = sounds.coloured_noise(rng, _LENGTH) * np.float32(10 ** (-rng.uniform(8, 40) / 20))
    if rng.random() < 0.3:
        noise += sound(4, _excerpt(rng, corpus.machines), rng.uniform(-18, 4), False)

    heard, noise = _microphone(rng, np.array([heard + noise, noise]))
    cut = frames.cut(heard, RATE, range(-1, STEPS + 1))
    # A listener has heard the pauses before. A file has only itself, and may be short.
    start = rng.integers(3, STEPS - 12)
    known = cut[start : rng.integers(start + 8, STEPS - 1)] if rng.random() < 0.4 else cut[3:-3]
    floor = frames.noise_floor(frames.power(known))
    if rng.random() < 0.4:
        floor = frames.power(frames.cut(np.roll(noise, _LENGTH // 2), RATE, range(2, STEPS - 2, 2))).mean(0)
        floor = floor * rng.gamma(12, 1 / 12, len(floor)).astype(np.float32)

    starts = [rng.integers(STEPS - length + 1) for length in WINDOWS]
    windows = np.array([np.roll(np.arange(STEPS) < n, start) for n, start in zip(WINDOWS, starts, strict=True)])
    windows = (windows & ~is_crowded).astype(np.float32)
    speaking = windows * activity[0, :, 0]
    later_share = (speaking @ swayed / np.maximum(speaking.sum(1), 1))[:, None]
    windows *= speaking.sum(1, keepdims=True) > 0
    chosen, talkers = rng.permutation(SEATS)[:places], activity[..., 1].sum(0)
    if 0 not in chosen and rng.random() < 0.6:
        chosen[0] = 0
    return Scene(
        frames.inputs(cut, floor),
        windows,
        (truths[0, 0] + later_share * (truths[0, 1] - truths[0, 0])).astype(np.float32),
        _as_calibrated(rng, truths[chosen]),
        activity[chosen],
        np.stack([talkers > 0, talkers > 1], -1).astype(np.float32),
    )


def _varied(rng: np.random.Generator, responses: np.ndarray) -> np.ndarray:
    """The responses with a stronger or weaker direct sound, as from nearer, farther or behind a screen."""
    after_direct = np.arange(TAPS) - np.abs(responses[:, :, :160]).argmax(-1)[..., None]
    gains = (10 ** (rng.normal(rng.uniform(-2, 5), 2, (SEATS, 1, 1)) / 20)).astype(np.float32)
    responses = np.where(after_direct < 8, gains * responses, responses)
    return responses / np.linalg.norm(responses, axis=-1, keepdims=True)


def _excerpt(rng: np.random.Generator, clips: list[np.ndarray] | np.ndarray) -> np.ndarray:
    clip = clips[rng.integers(len(clips))]
    start = rng.integers(len(clip) - _DRY_LENGTH)
    return clip[start : start + _DRY_LENGTH]


def _turn(rng: np.random.Generator, usual_seconds: float) -> np.ndarray:
    """A gain that is one during a turn of talk, which may begin before the scene or end after it."""
    length = round(RATE * np.clip(rng.lognormal(np.log(usual_seconds), 0.6), 0.3, 5))
    start = rng.integers(_DRY_LENGTH - _LENGTH - length // 2, _DRY_LENGTH - length // 2)
    time = np.arange(_DRY_LENGTH, dtype=np.float32)
    return np.clip(np.minimum(time - start, start + length - time) / 80, 0, 1).astype(np.float32)


def _through(dry: np.ndarray, response: np.ndarray) -> np.ndarray:
    return fft.irfft(fft.rfft(dry) * fft.rfft(response, _DRY_LENGTH), _DRY_LENGTH)[-_LENGTH:]


def _sounding(dry: np.ndarray) -> np.ndarray:
    loud = np.square(dry[-_LENGTH - 8 * _STEP :]).reshape(-1, _STEP).mean(1) > _SPEAKING_POWER
    return ndimage.binary_closing(np.pad(loud, (0, 8), "edge"), np.ones(_GAP_STEPS))[8:-8]


def _microphone(rng: np.random.Generator, signals: np.ndarray) -> np.ndarray:
    """The signals through a microphone that may be thin, tilted or near a table, and at times a codec or clipping."""
    hertz = fft.rfftfreq(_LENGTH, 1 / RATE) + 1
    corner = rng.uniform(30, 120) if rng.random() < 0.7 else rng.uniform(120, 350)
    table = 1 + max(rng.uniform(-0.7, 0.7), 0) * np.exp(-2j * np.pi * hertz * rng.uniform(0.0001, 0.0015))
    colour = table * (hertz / 500) ** rng.normal(0, 0.3) / np.sqrt(1 + (corner / hertz) ** 4)
    signals = fft.irfft(fft.rfft(signals) * colour.astype(np.complex64), _LENGTH)
    if rng.random() < 0.15:  # A codec's error follows the spectrum of each short block.
        blocks = fft.dct(signals[0].reshape(-1, 80))
        error = ndimage.uniform_filter1d(np.abs(blocks), 7) * rng.standard_normal(blocks.shape, np.float32)
        signals[0] += fft.idct(error).ravel() * 10 ** (-rng.uniform(8, 22) / 20)
    limit = signals[0].std() * (rng.uniform(2, 4) if rng.random() < 0.05 else np.inf)
    return np.clip(signals, -limit, limit)


def _as_calibrated(rng: np.random.Generator, truths: np.ndarray) -> np.ndarray:
    """Each place's ripple from a few of its poses, mostly not the present one, with an estimate's errors."""
    weights = rng.gamma(rng.choice([0.3, 3]), size=truths.shape[:2]) + 1e-6
    weights[:, :2] *= np.where(rng.random((len(truths), 1)) < 0.7, 1e-6, rng.uniform(1, POSES))
    means = np.einsum("kp,kpf->kf", weights / weights.sum(1, keepdims=True), truths)
    errors = ndimage.gaussian_filter1d(rng.standard_normal(means.shape), 1.2) * rng.uniform(0.1, 0.8, (len(means), 1))
    return frames.unit_ripples(ndimage.gaussian_filter1d(means, rng.uniform(0.1, 1)) + errors)
