"""The experiments at the papers' sizes, analysed once and kept in a folder."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from solomic.features.spectra import Spectra, analyse
from solomic.features.training_set import TrainingSet
from solomic.simulation.acoustics import Room
from solomic.simulation.examples import systems
from solomic.simulation.examples.experiments import Stops

SEED = 2011
# Microphones 20 cm apart, broadside to the middle of the arc.
PAIR = Room(microphones=((2.6, 3.3, 1.1), tuple(np.add((2.6, 3.3, 1.1), 0.2 * systems.direction(120)).tolist())))
_POLES = {"positions": 1000, "seconds": 16_384 / 16_000, "repeats": 200, "perturbation": 0.001**0.5}


@dataclass(frozen=True)
class Design:
    stops: Stops
    questions: int
    question_seconds: float
    preset: str
    scale: float = 1.0  # from the space's unit to the paper's


DESIGNS = {
    "turntable": Design(Stops(systems.TURNTABLE, (60,), 10, 48_000, passes=8, stop_error=0.1), 200, 2, "2011"),
    "two-microphones": Design(Stops(systems.turntable(PAIR), (60,), 10, passes=2, stop_error=0.1), 200, 2, "2011"),
    "two-poles": Design(Stops(systems.TWO_POLES, **_POLES), 1000, _POLES["seconds"], "2012-poles"),
    "four-poles": Design(Stops(systems.FOUR_POLES, **_POLES), 1000, _POLES["seconds"], "2012-poles"),
    "walls": Design(Stops(systems.WALLS, (20, 15), 1.5, repeats=20, perturbation=0.001**0.5), 325, 1.5, "2012-room"),
    "sector": Design(
        Stops(systems.SECTOR, (20, 15), 1.5, repeats=20, perturbation=0.3), 325, 1.5, "2012-room", np.pi / 180
    ),
}


class Scene:
    def __init__(self, name, folder: Path, most_repeats=200):
        self.name, self.design, self._folder = name, DESIGNS[name], folder
        self.stops = replace(self.design.stops, repeats=min(self.design.stops.repeats, most_repeats))
        self.space = self.stops.system.space
        self.takes = self.stops.takes(SEED)
        self.questions = self.stops.queries(self.design.questions, self.design.question_seconds, SEED)
        self.truth = np.array([question.labels.position for question in self.questions])
        self._group = self.stops.repeats + 1

    def _stored(self, arrays, count):
        """The arrays stacked in a file, which is made unless it is there."""
        path = self._folder / f"{self.name}-{count}.npy"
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
        return [analyse(question.load()) for question in self.questions]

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
