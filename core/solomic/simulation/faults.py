"""What goes wrong on a lab day, to plant in the virtual room's takes."""

from typing import Literal

import numpy as np

Fault = Literal["bang", "dropout", "slip", "clipping", "dead cable", "dead loudspeaker", "level step", "unplugged"]


def spoil(heard: np.ndarray, fault: Fault, frame: int, rate: int, rng: np.random.Generator) -> np.ndarray:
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
