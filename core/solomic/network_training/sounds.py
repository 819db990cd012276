"""Synthetic sounds that are not speech: machines, clatter, music, gusts and cries, at the network's sample rate."""

from collections.abc import Callable

import numpy as np
from scipy import fft

from solomic.network.frames import RATE


def coloured_noise(rng: np.random.Generator, length: int) -> np.ndarray:
    """Noise with a random slope and a few broad resonances."""
    return coloured(rng, rng.standard_normal(length, np.float32), slope=rng.uniform(-1.2, 0.3), depth=0.5)


def coloured(rng: np.random.Generator, sound: np.ndarray, slope: float, depth: float) -> np.ndarray:
    """The sound with amplitudes times frequency ** slope, and smooth random bumps of that depth in nepers."""
    hertz = fft.rfftfreq(len(sound), 1 / RATE)
    bumps = np.interp(hertz, np.linspace(0, RATE / 2, 7), rng.normal(0, depth, 7))
    return unit(fft.irfft(fft.rfft(sound) * (np.exp(bumps) * (hertz + 60) ** slope).astype(np.float32), len(sound)))


def unit(sound: np.ndarray) -> np.ndarray:
    """The sound at an RMS of one."""
    return (sound / (sound.std() + 1e-12)).astype(np.float32)


def machine(rng: np.random.Generator, length: int) -> np.ndarray:
    """A fan or a fridge: steady noise, often with the harmonics of a motor."""
    hum = _tone(rng, np.full(length, rng.uniform(40, 200)), rolloff=rng.uniform(0.5, 2))
    return unit(coloured_noise(rng, length) + hum * max(rng.uniform(-0.5, 1), 0))


def clatter(rng: np.random.Generator, length: int) -> np.ndarray:
    """Things that are knocked and ring: dishes, keys, steps or a clock."""
    time, count = np.arange(RATE // 2) / RATE, int(length / RATE * 2 ** rng.uniform(0.5, 4))
    sound = np.zeros(length + len(time))
    for _ in range(rng.integers(1, 4)):
        modes = 80 * 24 ** rng.random((rng.integers(1, 7), 1))
        ring = (np.sin(2 * np.pi * modes * time) * np.exp(-time / (0.003 * 40 ** rng.random(modes.shape)))).sum(0)
        ring += rng.uniform(0, 2) * rng.standard_normal(len(time)) * np.exp(-time / (0.002 * 30 ** rng.random()))
        for start in rng.integers(length, size=count // 2 + 1):
            sound[start : start + len(time)] += rng.lognormal(0, 0.7) * ring
    return unit(sound[:length])


def music(rng: np.random.Generator, length: int) -> np.ndarray:
    """A few instruments that play notes of one scale on a beat, plucked or bowed, perhaps with drums."""
    beat, key = round(RATE * rng.uniform(0.11, 0.4)), 55 * 2 ** rng.random()
    sound = np.zeros(length + 8 * beat)
    for _ in range(rng.integers(1, 6)):
        octave, rolloff, beats = rng.integers(4), rng.uniform(0.5, 2.5), rng.choice([1, 1, 2, 4])
        attack, decay, vibrato = 0.003 * 30 ** rng.random(), 0.1 * 30 ** rng.random(), max(rng.uniform(-0.02, 0.02), 0)
        for start in range(0, length, beats * beat):
            time = np.arange(beats * beat * rng.integers(1, 3)) / RATE
            pitch = key * 2 ** (octave + rng.choice([0, 2, 3, 5, 7, 9, 10, 12]) / 12)
            note = _tone(rng, pitch * (1 + vibrato * np.sin(35 * time)), rolloff)
            shape = np.minimum(time / attack, 1) * np.exp(-time / decay) * np.minimum(time[::-1] / 0.02, 1)
            sound[start : start + len(time)] += note * shape * rng.lognormal(0, 0.4) * (rng.random() < 0.8)
    return unit(unit(sound[:length]) + clatter(rng, length) * max(rng.uniform(-0.5, 0.8), 0))


def gusts(rng: np.random.Generator, length: int) -> np.ndarray:
    """Noise that swells and fades, slowly or fast: water, rustling, breath or traffic."""
    first, second = (
        coloured_noise(rng, length) * np.exp(rng.uniform(0.3, 1.5) * _wander(rng, length, 30 ** rng.random()))
        for _ in range(2)
    )
    return unit(first + second)


def cries(rng: np.random.Generator, length: int) -> np.ndarray:
    """Gliding tones that are higher or longer than a talker's: an animal, a siren, a squeak or an engine."""
    is_engine = rng.random() < 0.35
    pitch = rng.uniform(25, 180) if is_engine else rng.uniform(400, 1100)
    glide = np.exp(rng.uniform(0.02, 0.2) * _wander(rng, length, rng.uniform(0.3, 1.5 if is_engine else 8)))
    tone = _tone(rng, pitch * glide, rng.uniform(0, 1.5)) + rng.uniform(0, 0.7) * coloured_noise(rng, length)
    calls = 1 if is_engine else np.clip(3 * _wander(rng, length, rng.uniform(1, 8)), 0.001, 1)
    return coloured(rng, tone * calls, 0, 0.8)


UNSTEADY: tuple[Callable[[np.random.Generator, int], np.ndarray], ...] = (clatter, music, music, gusts, cries)


def _tone(rng: np.random.Generator, pitch: np.ndarray, rolloff: float) -> np.ndarray:
    """Harmonics of a pitch that is given for each sample, whose amplitudes fall as their number ** -rolloff."""
    orders = np.arange(1, np.clip(RATE / 2 // pitch.max(), 1, 24) + 1)
    phases = (orders[:, None] * (np.cumsum(pitch) / RATE % 1) + rng.random((len(orders), 1))).astype(np.float32)
    return unit((rng.lognormal(0, 0.5, len(orders)) * orders**-rolloff) @ np.sin(np.float32(2 * np.pi) * phases))


def _wander(rng: np.random.Generator, length: int, per_second: float) -> np.ndarray:
    """A random curve of about unit size that turns so many times a second."""
    knots = rng.standard_normal(int(length / RATE * per_second) + 2)
    return np.interp(np.arange(length) / RATE * per_second, np.arange(len(knots)), knots)
