"""What goes wrong on a lab day, and how ordinary equipment falls short, for the virtual room."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

PlantedFault = Literal[
    "bang", "dropout", "slip", "clipping", "dead cable", "dead loudspeaker", "level step", "unplugged"
]

_RUMBLE_HZ = (45, 70)


@dataclass(frozen=True)
class Quirks:
    """The shortcomings of ordinary equipment. Unlike a fault, none of these should cost a take."""

    wake_seconds: tuple[float, float] = (0, 0)  # the output stays mute for a time between these after its first sound
    rumble_db: float | None = None  # ventilation at the microphone, in dBFS
    clock_ppm: float = 0.0  # by which the input's clock outruns the output's

    def mute_frames(self, rate: int, rng: np.random.Generator) -> int:
        return round(rng.uniform(*self.wake_seconds) * rate) if any(self.wake_seconds) else 0

    def clocked(self, sound: np.ndarray) -> np.ndarray:
        """A played sound by the input's clock."""
        length = round(len(sound) * (1 + 1e-6 * self.clock_ppm))
        return scipy.fft.irfft(scipy.fft.rfft(sound), length) if self.clock_ppm else sound


class Rumble:
    """Endless narrow-band noise, with the gentle skirts of a duct's resonance."""

    def __init__(self, level_db: float, rate: int, rng: np.random.Generator) -> None:
        from scipy.signal import butter

        self._filter, self._rng = butter(2, _RUMBLE_HZ, "band", fs=rate, output="sos"), rng
        self._state = np.zeros((2, 2))
        noise_bandwidth = np.pi / 8**0.5 * (_RUMBLE_HZ[1] - _RUMBLE_HZ[0])
        self._gain = 10 ** (level_db / 20) * (rate / 2 / noise_bandwidth) ** 0.5

    def more(self, frames: int) -> np.ndarray:
        from scipy.signal import sosfilt

        samples, self._state = sosfilt(self._filter, self._gain * self._rng.standard_normal(frames), zi=self._state)
        return samples.astype(np.float32)


def spoil(heard: np.ndarray, fault: PlantedFault, frame: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """The room's sound, (frames, channels), with a fault of random size that strikes at `frame`."""
    heard, level = heard.copy(), float(heard.std())
    match fault:
        case "bang":  # A door: mostly low frequencies, dying away with the room.
            burst = np.convolve(rng.standard_normal(rate // 2), np.hanning(rate // 500 + 2), "same")
            burst *= level * 10 ** (rng.uniform(8, 20) / 20) / burst.std() * 1e-3 ** np.linspace(0, 1.5, len(burst))
            heard[frame : frame + len(burst)] += burst[: len(heard) - frame, None]
        case "dropout":
            heard[frame : frame + round(rng.uniform(0.002, 0.05) * rate)] = 0
        case "slip":  # A buffer is lost without a gap, and the driver says nothing.
            heard = np.delete(heard, np.s_[frame : frame + round(rng.uniform(0.002, 0.05) * rate)], axis=0)
        case "clipping":
            heard *= rng.uniform(0.3, 1) / level
        case "dead cable" | "dead loudspeaker":
            heard[frame if fault == "dead cable" else 0 :] = 0
        case "level step":
            heard[frame:] *= 10 ** (rng.choice([-1, 1]) * rng.uniform(4, 10) / 20)
    return heard
