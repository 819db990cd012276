"""The experiments at the papers' sizes, analysed once and kept in a folder."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from solomic.features.spectra import Spectra, analyse
from solomic.features.training_set import TrainingSet
from solomic.simulation.acoustics import Room
from solomic.simulation.examples import papers, systems
from solomic.simulation.examples.experiments import Stops

# Microphones 20 cm apart, broadside to the middle of the arc.
PAIR = Room(microphones=((2.6, 3.3, 1.1), tuple(np.add((2.6, 3.3, 1.1), 0.2 * systems.direction(120)).tolist())))


@dataclass(frozen=True)
class Design:
    stops: Stops
    queries: int
    query_seconds: float
    preset: str
    scale: float = 1.0  # from the space's unit to the paper's

    @classmethod
    def of_paper(cls, name, **changes):
        design = papers.DESIGNS[name]
        stops = replace(design.stops, **changes)
        return cls(stops, design.queries, stops.seconds, design.preset, design.scale)


# The 2012 paper's rooms have 24,000 samples at an unstated rate. Its preset gets them in its own band, which takes
# 16 s. The other methods get them at 16 kHz.
FOR_THE_PRESET = {name: Design.of_paper(name) for name in ("walls", "sector")}
DESIGNS = {
    "turntable": Design(papers.DESIGNS["turntable"].stops, 200, 2, "2011"),
    "two-microphones": Design(Stops(systems.turntable(PAIR), (60,), 10, passes=2, stop_error=0.1), 200, 2, "2011"),
    **{name: Design.of_paper(name) for name in ("two-poles", "four-poles")},
    **{name: Design.of_paper(name, seconds=1.5, rate=16_000) for name in FOR_THE_PRESET},
}


class Scene:
    def __init__(self, name, design, folder: Path, seed, most_repeats=200):
        self.design, self._stem = design, folder / f"{name}-{seed}-{design.stops.rate}"
        self.stops = replace(design.stops, repeats=min(design.stops.repeats, most_repeats))
        self.space = self.stops.system.space
        self.takes = self.stops.takes(seed)
        self.queries = self.stops.queries(design.queries, design.query_seconds, seed)
        self.truth = np.array([query.labels.position for query in self.queries])
        self._group = self.stops.repeats + 1

    def _stored(self, arrays, count):
        """The arrays stacked in a file, which is made unless it is there."""
        path = Path(f"{self._stem}-{count}.npy")
        if not path.exists():
            draft, stack = path.with_suffix(".part"), None
            for index, array in enumerate(arrays):
                if stack is None:
                    stack = np.lib.format.open_memmap(draft, "w+", array.dtype, (count, *array.shape))
                stack[index] = array
            del stack
            draft.rename(path)
        return np.asarray(np.load(path, mmap_mode="r"))

    @cached_property
    def originals(self):
        return [analyse(take.load()) for take in self.takes[:: self._group]]

    @cached_property
    def asked(self):
        return [analyse(query.load()) for query in self.queries]

    @cached_property
    def plain(self):
        """The takes without their perturbed repeats."""
        positions = [take.labels.position for take in self.takes[:: self._group]]
        data = TrainingSet.in_memory(self.space, positions, self.originals, self.stops.rate)
        return replace(data, passes=np.array([take.labels.pass_number for take in self.takes[:: self._group]]))

    @cached_property
    def whole(self):
        """With the repeats, of which training reads the power alone."""
        if not self.stops.repeats:
            return self.plain
        powers = self._stored((analyse(take.load()).power for take in self.takes), len(self.takes))
        spectra = [Spectra(power, power[:0], power[None], self.stops.seconds) for power in powers]
        data = TrainingSet.in_memory(
            self.space, [take.labels.position for take in self.takes], spectra, self.stops.rate
        )
        return replace(data, clouds=np.arange(len(data)) // self._group * self._group)

    def errors(self, found):
        """Each answer's distance from the truth in the paper's unit; NaN where there is no answer."""
        return self.design.scale * self.space.distance(found, self.truth)
