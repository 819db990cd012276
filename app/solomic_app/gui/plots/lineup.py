"""Takes side by side in the order of their positions, as the columns of an image."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic_app.gui.plots.axes import Axis, plain, round_ticks
from solomic_app.gui.plots.inspection import Population


@dataclass(frozen=True, eq=False)
class Lineup:
    population: Population
    leaders: np.ndarray  # for each column, the index in the population of the take that it stands for

    @classmethod
    def by_position(cls, population: Population, among: int, most: int) -> "Lineup":
        """One column for each position of the first `among` takes, and for each take that has none."""
        positions = population.positions[:among]
        known = np.flatnonzero(~np.isnan(positions[:, 0]))
        first = known[np.unique(positions[known], axis=0, return_index=True)[1]]
        leaders = np.append(first, np.setdiff1d(np.arange(among), known))
        return cls(population, leaders[:: -(-len(leaders) // most)])

    @cached_property
    def columns(self) -> np.ndarray:
        """For each take of the population: its own column, else that of its position, else −1."""
        places = list(map(tuple, self.population.positions.tolist()))
        column_of = {places[leader]: column for column, leader in enumerate(self.leaders)}
        columns = np.array([-1 if np.isnan(place[0]) else column_of.get(place, -1) for place in places])
        columns[self.leaders] = np.arange(len(self.leaders))
        return columns

    def points(self, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where to mark the takes, given a height for each column, and their ids."""
        columns = self.columns[self.columns >= 0]
        return np.column_stack([columns, heights[columns]]), self.population.ids[self.columns >= 0]

    @property
    def names(self) -> list[str]:
        takes = (self.population.takes[leader] for leader in self.leaders)
        return [self.population.space.format(take.position) if take.position else f"take {take.id}" for take in takes]

    def name(self, axis: Axis) -> None:
        space, values = self.population.space, self.population.positions[self.leaders, 0]
        if np.isnan(values).any() or not np.ptp(values):
            axis.describe("takes in order", whole=True)
            return
        first, *others = space.axes
        axis.describe(", then ".join([first.label, *(other.title for other in others)]))
        distinct, starts, counts = np.unique(values, return_index=True, return_counts=True)
        ticks = round_ticks(distinct[0], distinct[-1], 5, angles=first.unit == "°")
        axis.name_ticks(np.interp(ticks, distinct, starts + (counts - 1) / 2), list(map(plain, ticks)))
