"""How a system is sampled. Every take has a seed of its own, so that none needs to be held in memory."""

from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Protocol

import numpy as np

from solomic.data.space import Space
from solomic.data.take import Incoming, Labels, Recording
from solomic.simulation.examples.systems import TURNTABLE, System
from solomic.simulation.virtual_rig import VirtualRig

_SOURCE = "simulated"


class Experiment(Protocol):
    """A way to make the takes of an example."""

    @property
    def space(self) -> Space: ...

    @property
    def size(self) -> str: ...

    def takes(self, seed: int) -> list[Incoming]: ...


@dataclass(frozen=True)
class Stops:
    """Takes at fixed positions."""

    system: System
    positions: int | tuple[int, ...]  # how many at random, or a grid's count along each axis
    seconds: float
    rate: int = 16_000
    passes: int = 1
    stop_error: float = 0.0  # how far a take is off its label, RMS
    repeats: int = 0  # perturbed, of each take; they carry its label
    perturbation: float = 0.0  # RMS

    @property
    def space(self) -> Space:
        return self.system.space

    @property
    def size(self) -> str:
        places = int(np.prod(self.positions))
        count = places * self.passes * (1 + self.repeats)
        repeats = f", each with {self.repeats} perturbed repeats" if self.repeats else ""
        return f"{count:,} takes of {self.seconds:g} s at {self.rate / 1000:g} kHz from {places:,} positions{repeats}"

    def takes(self, seed: int) -> list[Incoming]:
        rng = np.random.default_rng([seed, 0])
        if isinstance(self.positions, int):
            places = self._anywhere(self.positions, rng)
        else:
            values = [np.linspace(*ends, count) for ends, count in zip(self.system.bounds, self.positions, strict=True)]
            places = np.stack(np.meshgrid(*values), -1).reshape(-1, len(values))
        takes: list[Incoming] = []
        for visit, place in enumerate(np.tile(places.round(6), (self.passes, 1))):
            labels = Labels(
                position=tuple(place.tolist()),
                pass_number=visit // len(places) + 1,
                source=_SOURCE,
                cloud=f"cloud {visit + 1}" if self.repeats else "",
            )
            stop = rng.normal(place, self.stop_error)
            for position in [stop, *rng.normal(stop, self.perturbation, (self.repeats, len(stop)))]:
                takes.append(Incoming(labels, partial(self._hear, position, self.seconds, (seed, 1, len(takes)))))
        return takes

    def queries(self, count: int, seconds: float, seed: int) -> list[Incoming]:
        """Make fresh recordings from anywhere in the range, labelled with the truth."""
        return [
            Incoming(Labels(position=tuple(place.tolist())), partial(self._hear, place, seconds, (seed, 3, index)))
            for index, place in enumerate(self._anywhere(count, np.random.default_rng([seed, 2])))
        ]

    def _anywhere(self, count: int, rng: np.random.Generator) -> np.ndarray:
        low, high = np.transpose(self.system.bounds)
        return rng.uniform(low, high, (count, len(low)))

    def _hear(self, position: np.ndarray, seconds: float, seed: tuple[int, ...]) -> Recording:
        return self.system.hear(position, round(seconds * self.rate), self.rate, np.random.default_rng(seed))


@dataclass(frozen=True)
class ArmSweep:
    """One unbroken recording while the turntable's arm is pushed along by hand, cut into takes of a second."""

    seconds: int
    marks: int  # evenly spaced angles at which the time was noted
    rate: int = 16_000
    system: System = TURNTABLE

    @property
    def space(self) -> Space:
        return self.system.space

    @property
    def size(self) -> str:
        return f"{self.seconds} takes of 1 s at {self.rate / 1000:g} kHz, {self.marks} of them labelled"

    def angles(self, seed: int) -> np.ndarray:
        """Return the arm's angle at each whole second. Its pace swings between about half and twice the mean."""
        rng, cycles = np.random.default_rng([seed, 0]), np.array([1.5, 3.5, 7])
        phases = np.outer(np.linspace(0, 1, self.seconds), cycles) + rng.uniform(size=len(cycles))
        travelled = np.append(0, np.exp(np.sin(2 * np.pi * phases) @ [0.4, 0.3, 0.15]).cumsum())
        low, high = self.system.bounds[0]
        return low + (high - low) * travelled / travelled[-1]

    def recording(self, seed: int) -> Recording:
        angles, rig = self.angles(seed), VirtualRig(rate=self.rate, seed=seed, paced=False)
        rig.hide(lambda second: float(np.interp(second, np.arange(len(angles)), angles)))
        stream = rig.stream()
        blocks = [next(stream).samples]
        blocks += [block.samples for block in islice(stream, self.seconds * self.rate // len(blocks[0]))]
        return Recording(np.concatenate(blocks)[: self.seconds * self.rate], self.rate)

    def takes(self, seed: int) -> list[Incoming]:
        angles, whole = self.angles(seed), self.recording(seed)
        middles = (angles[1:] + angles[:-1]) / 2
        marked = np.abs(middles[:, None] - np.linspace(angles[0], angles[-1], self.marks)).argmin(0)
        return [
            Incoming(
                Labels(position=(round(float(angle), 1),) if second in marked else None, source=_SOURCE),
                partial(whole.part, second * self.rate, (second + 1) * self.rate),
            )
            for second, angle in enumerate(middles)
        ]
