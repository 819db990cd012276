"""What the loudspeaker plays."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.data.take import SILENCE_DB, Recording
from solomic.errors import InputError
from solomic.io.audio import read_audio

ExcitationKind = Literal["white", "pink", "file", "external"]

# Gaussian noise any louder would reach full scale several times a second.
LOUDEST_DB = -12.0
QUIETEST_DB = -70.0
FADE_SECONDS = 0.1
LONGEST_FILE_SECONDS = 60.0
_PINK_FROM_HZ = 50.0
_LOOP_SECONDS = 20.0


@dataclass(frozen=True)
class Excitation:
    """The sound that the loudspeaker plays for a take. With `external`, the source sounds by itself."""

    kind: ExcitationKind = "white"
    level_db: float = -26.0  # RMS, relative to full scale
    file: str = ""

    def __post_init__(self) -> None:
        if self.kind not in get_args(ExcitationKind):
            raise InputError(f"The excitation is one of {', '.join(get_args(ExcitationKind))}, not {self.kind}.")
        if not QUIETEST_DB <= self.level_db <= LOUDEST_DB:
            raise InputError(f"The level is {self.level_db:g} dBFS. Choose from {QUIETEST_DB:g} to {LOUDEST_DB:g}.")
        if self.kind == "file" and not self.file:
            raise InputError("Choose the file to play.")

    @property
    def description(self) -> str:
        if self.kind == "external":
            return "external source"
        what = Path(self.file).name if self.kind == "file" else f"{self.kind} noise"
        return f"{what} at {self.level_db:g} dBFS"

    def noise(self, seconds: float, rate: int, rng: np.random.Generator) -> np.ndarray:
        """Fresh noise at the chosen level, pink if that is the kind. Its end joins its start."""
        samples = rng.standard_normal(round(seconds * rate), np.float32)
        if self.kind == "pink":
            hz = scipy.fft.rfftfreq(len(samples), 1 / rate)
            samples = scipy.fft.irfft(
                scipy.fft.rfft(samples) * (hz >= _PINK_FROM_HZ) / np.sqrt(hz + 1e-9), len(samples)
            )
        return self._levelled(samples)

    def noise_recipe(self, rng: np.random.Generator) -> str:
        """Note what `noise` will draw next, as a short text from which `noise_from` makes the same noise."""
        return json.dumps([self.kind, self.level_db, rng.bit_generator.state], separators=(",", ":"))

    def read_file(self, rate: int) -> np.ndarray:
        """Read the file to play, at the chosen level and that sample rate."""
        recording = read_audio(Path(self.file))
        if recording.level_db < SILENCE_DB:
            raise InputError(f"{self.file} is silent. Choose another file to play.")
        if recording.seconds > LONGEST_FILE_SECONDS:
            raise InputError(f"{self.file} lasts {recording.seconds:.0f} s. Cut it to {LONGEST_FILE_SECONDS:g} s.")
        return self.adapted(recording, rate)

    def adapted(self, recording: Recording, rate: int) -> np.ndarray:
        """A recording's loudest channel, at this level and that sample rate."""
        from scipy.signal import resample_poly

        samples = recording.samples[:, recording.channel_levels_db.argmax()]
        return self._levelled(resample_poly(samples - samples.mean(), rate, recording.rate))

    def loop(self, rate: int, rng: np.random.Generator, seconds: float = _LOOP_SECONDS) -> tuple[np.ndarray, int]:
        """Noise to listen with, and the frame to go back to at its end: just after the fade-in."""
        body, fade = self.noise(seconds, rate, rng), _fade(rate)
        return np.concatenate([body[-len(fade) :] * fade, body]), len(fade)

    def _levelled(self, samples: np.ndarray) -> np.ndarray:
        gain = min(10 ** (self.level_db / 20) / samples.std(), 0.99 / np.abs(samples).max())
        return (samples * gain).astype(np.float32)


def noise_from(recipe: str, frames: int, rate: int) -> np.ndarray:
    """Make again the noise that `Excitation.noise_recipe` noted."""
    rng = np.random.default_rng()
    try:
        kind, level_db, rng.bit_generator.state = json.loads(recipe)
        return Excitation(kind, level_db).noise(frames / rate, rate, rng)
    except (ValueError, TypeError, KeyError, OverflowError):
        raise InputError("The take's note of the noise that was played is damaged. Choose another take.") from None


def faded(sound: np.ndarray, rate: int) -> np.ndarray:
    """Give a copy of a sound that fades in and out."""
    fade, result = _fade(rate)[: len(sound) // 2], sound.copy()
    result[: len(fade)] *= fade
    result[len(sound) - len(fade) :] *= fade[::-1]
    return result


def _fade(rate: int) -> np.ndarray:
    return np.sin(np.linspace(0, np.pi / 2, round(FADE_SECONDS * rate), dtype=np.float32)) ** 2
