"""Runs the network on numpy: encode some sound once, then ask it for the room's ripple or for who is sounding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.network import architecture, frames

# The longest window that training asked about. A longer one is weighed as if it had this length.
WINDOW_STEPS = 56
# Cost: so many rows at a time stay in the processor's cache.
_BATCH = 8


class NumpyLayers:
    """`architecture.Layers` with fixed weights."""

    xp: Any = np

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = {name: np.asarray(weight, np.float32) for name, weight in weights.items()}

    def convolve(self, name: str, x: np.ndarray, width: int, taps: int = 1, dilation: int = 1) -> np.ndarray:
        """See `architecture.Layers`."""
        kernel = self._weights[name]
        out = x @ kernel[taps // 2]
        out += self._weights[f"{name}.bias"]
        for tap, source, target in architecture.shifts(taps, dilation, x.shape[-2]):
            out[..., target, :] += x[..., source, :] @ kernel[tap]
        return out

    def relu(self, x: np.ndarray) -> np.ndarray:
        """See `architecture.Layers`."""
        return np.maximum(x, 0, out=x)


@cache
def packaged_layers() -> NumpyLayers:
    """The layers with the weights that come with Solomic."""
    with resources.files(__package__).joinpath("weights.npz").open("rb") as file:
        return NumpyLayers(np.load(file))


class RoomRipple(NamedTuple):
    """The ripple of a room's log power spectrum over `frames.BINS`, as a posterior: each is (..., bins)."""

    mean: np.ndarray  # near zero where the sound says nothing
    variance: np.ndarray


class Activity(NamedTuple):
    """For each of some places and each step, a probability: (places, steps)."""

    sounding: np.ndarray
    speaking: np.ndarray


@dataclass(frozen=True, eq=False)
class Encoding:
    """What the trunk makes of each step of one channel. It can be sliced and joined, and asked any number of times."""

    sums: np.ndarray  # (steps, bins, terms)
    room: np.ndarray  # (steps, bins, cues)
    kind: np.ndarray  # (steps, features)

    @classmethod
    def of(
        cls, samples: np.ndarray, rate: int, steps: range | None = None, floor: np.ndarray | None = None
    ) -> "Encoding":
        """Encode some steps of mono samples, or all of them, at about 1 MB for each second.

        `floor` is the power of the room's steady noise, as `frames.noise_floor` gives it. By default it is taken from
        these steps.
        """
        steps = steps or range(frames.step_count(len(samples) / rate))
        layers, cut = packaged_layers(), frames.cut(samples, rate, range(steps.start - 1, steps.stop + 1))
        if floor is None:  # The outer frames may reach beyond the sound.
            floor = frames.noise_floor(frames.power(cut[3:-3] if len(cut) > 6 else cut[len(cut) // 2, None]))
        parts = []
        for start in range(0, len(steps), 2 * _BATCH):
            inputs = frames.inputs(cut[start : start + 2 * _BATCH + 2], floor)
            for some in np.split(inputs, range(_BATCH // 2, len(inputs), _BATCH // 2)):
                hidden = architecture.trunk(layers, some)
                sums = architecture.spectrum_sums(layers, hidden, some)
                parts.append(cls(sums, *architecture.activity_cues(layers, hidden, some)))
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: Sequence["Encoding"]) -> "Encoding":
        """The steps of all parts in turn."""
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("sums", "room", "kind")))

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, steps: slice) -> "Encoding":
        return Encoding(self.sums[steps], self.room[steps], self.kind[steps])

    def ripples(self, windows: np.ndarray) -> RoomRipple:
        """The room's ripple in each of (windows, steps) windows, whose weights from 0 to 1 say which steps count."""
        return ripples_of_sums(self.summed(windows), windows.sum(1))

    def summed(self, windows: np.ndarray) -> np.ndarray:
        """The totals of `sums` over such windows. Those of several encodings add up."""
        return np.tensordot(windows.astype(np.float32), self.sums, 1)

    def activity(self, unit_ripples: np.ndarray) -> Activity:
        """Which of the places with these (places, bins) `frames.unit_ripples` sound and speak in each step."""
        layers = packaged_layers()
        matched = architecture.matches(layers, self.room, unit_ripples)
        return Activity(
            *np.moveaxis(scipy.special.expit(architecture.activity(layers, matched, self._scene[0])), -1, 0)
        )

    @property
    def speech(self) -> np.ndarray:
        """For each step, the probability that anyone speaks, from anywhere."""
        return scipy.special.expit(self._scene[1][:, 0])

    @property
    def speech_seconds(self) -> float:
        """For how long anyone speaks."""
        return frames.STEP_SECONDS * int((self.speech > 0.5).sum())

    @property
    def overlap(self) -> np.ndarray:
        """For each step, the probability that several speak at once."""
        return scipy.special.expit(self._scene[1][:, 1])

    @cached_property
    def _scene(self) -> tuple[np.ndarray, np.ndarray]:
        return architecture.scene(packaged_layers(), self.kind)


def ripples_of_sums(sums: np.ndarray, steps: np.ndarray) -> RoomRipple:
    """The room's ripple from (windows, bins, terms) totals of `Encoding.sums`, each over so many steps."""
    sums = sums * (WINDOW_STEPS / np.maximum(steps, WINDOW_STEPS)).astype(np.float32)[:, None, None]
    batches = np.split(sums, range(_BATCH // 2, len(sums), _BATCH // 2))
    mean, log_variance = np.concatenate([architecture.spectrum(packaged_layers(), batch) for batch in batches], axis=1)
    return RoomRipple(mean @ frames.lifter(), np.exp(log_variance))
