"""A synthetic talker: glottal pulses through moving formants, in syllables and phrases with pauses between."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

# The first three formants of a man's i, e, a, o, u and schwa, in round figures.
_VOWELS_HZ = np.array(
    [[280, 2250, 2950], [500, 1850, 2500], [730, 1150, 2450], [550, 870, 2400], [310, 850, 2250], [500, 1450, 2450]]
)
# Higher ones follow a plain tube's.
_UPPER_FORMANTS_HZ = np.arange(3_500, 8_000, 1_000)
_TOP_HARMONIC_HZ = 7_500
_BREATH = 0.03
_RINGING_SECONDS = 0.05


@dataclass(frozen=True)
class Voice:
    """A synthetic talker, who babbles without words."""

    pitch_hz: float = 115.0
    formant_scale: float = 1.0  # a shorter vocal tract has higher formants
    syllable_seconds: float = 0.2
    brightness_hz: float = 250.0  # above it the sound falls by 6 dB an octave

    @classmethod
    def from_seed(cls, seed: int) -> "Voice":
        """A talker anywhere from a deep man's voice to a high woman's."""
        height, tract, pace, effort = np.random.default_rng(seed).random(4).tolist()
        return cls(90 * 2.7**height, 0.92 + 0.22 * height + 0.08 * tract, 0.16 + 0.09 * pace, 150 + 250 * effort)

    def speak(self, seconds: float, rate: int, rng: np.random.Generator) -> np.ndarray:
        """Fresh babble in float32, with an RMS of one."""
        samples = next(self.blocks(round(seconds * rate), rate, rng))
        return samples / samples.std()

    def blocks(self, frames: int, rate: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Endless babble in blocks of that length, with an RMS of about one."""
        waiting = np.empty(0, np.float32)
        while True:
            while len(waiting) < frames:
                waiting = np.concatenate([waiting, self._phrase(rate, rng)], dtype=np.float32)
            yield waiting[:frames]
            waiting = waiting[frames:]

    def _phrase(self, rate: int, rng: np.random.Generator) -> np.ndarray:
        """Syllables on a falling tune, and a pause for breath."""
        count, parts = rng.integers(4, 11), []
        tune = self.pitch_hz * 2 ** (np.linspace(0.2, -0.2, count + 1) + rng.normal(0, 0.12, count + 1))
        for start_hz, end_hz in pairwise(tune):
            if rng.random() < 0.5:
                parts.append(self._fricative(rate, rng))
            parts.append(rng.uniform(0.5, 1) * self._vowel(start_hz, end_hz, rate, rng))
            parts.append(np.zeros(round(rng.uniform(0, 0.05) * rate)))
        phrase = np.concatenate([*parts, np.zeros(round(rng.uniform(0.15, 0.45) * rate))])
        return phrase / phrase.std()

    def _vowel(self, start_hz: float, end_hz: float, rate: int, rng: np.random.Generator) -> np.ndarray:
        frames = round(self.syllable_seconds * rng.uniform(0.6, 1.3) * rate)
        share = np.linspace(0, 1, frames)
        jitter = np.interp(share, np.linspace(0, 1, 16), rng.normal(1, 0.01, 16))
        pitch = start_hz * (end_hz / start_hz) ** share * jitter
        harmonics = int(min(_TOP_HARMONIC_HZ, rate / 2) / pitch.max())
        # The sum of that many equal cosines, in closed form.
        half_phase = np.pi * np.cumsum(pitch) / rate
        pulses = np.sin((2 * harmonics + 1) * half_phase) / (2 * np.sin(half_phase) + 1e-12) - 0.5
        source = pulses / pulses.std() + _BREATH * rng.standard_normal(frames)
        length = scipy.fft.next_fast_len(frames + round(_RINGING_SECONDS * rate), real=True)
        hz, spectrum = scipy.fft.rfftfreq(length, 1 / rate), scipy.fft.rfft(source, length)
        first, last = (
            scipy.fft.irfft(spectrum * self._tract(hz, vowel), length)[:frames] for vowel in rng.choice(_VOWELS_HZ, 2)
        )
        return _swelling(first / first.std() * (1 - share) + last / last.std() * share)

    def _tract(self, hz: np.ndarray, vowel_hz: np.ndarray) -> np.ndarray:
        """The glottis's slope, and one resonator after another."""
        formants = self.formant_scale * np.append(vowel_hz, _UPPER_FORMANTS_HZ)[:, None]
        widths = 50 + 0.06 * formants
        resonances = (formants**2 / (formants**2 - hz**2 + 1j * hz * widths)).prod(0)
        # A real tract has resonances without end, which make up for some of the fall of these few.
        return resonances * np.exp(np.minimum(hz / formants[-1], 1) ** 2 * 4) / (1 + 1j * hz / self.brightness_hz)

    def _fricative(self, rate: int, rng: np.random.Generator) -> np.ndarray:
        frames = round(self.syllable_seconds * rng.uniform(0.2, 0.5) * rate)
        ratio = scipy.fft.rfftfreq(frames, 1 / rate) / (self.formant_scale * rng.uniform(2_500, 6_000))
        hiss = scipy.fft.irfft(scipy.fft.rfft(rng.standard_normal(frames)) * ratio**2 / (1 + ratio**5), frames)
        return _swelling(rng.uniform(0.05, 0.25) * hiss / hiss.std())


def _swelling(sound: np.ndarray) -> np.ndarray:
    return sound * np.sqrt(np.hanning(len(sound)))
