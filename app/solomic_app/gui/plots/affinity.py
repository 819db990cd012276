"""The kernel between the references, in the order of their positions."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF

from solomic_app.gui.plots.base import Numbers
from solomic_app.gui.plots.colouring import Colouring
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.lineup import Lineup
from solomic_app.gui.plots.take_plot import TakePlot

_DECADES = 4
_MOST_COLUMNS = 600


@dataclass(frozen=True, eq=False)
class Affinity:
    lineup: Lineup
    matrix: np.ndarray
    epsilon: float

    @classmethod
    def of(cls, inspection: Inspection) -> "Affinity":
        diffusion = inspection.diffusion
        assert diffusion
        rows, matrix = diffusion.affinity()
        every = -(-len(rows) // _MOST_COLUMNS)
        lineup = Lineup(inspection.population, np.searchsorted(diffusion.rows, rows[::every]))
        return cls(lineup, matrix[::every, ::every], diffusion.epsilon)


class AffinityPlot(TakePlot[Affinity]):
    title = "Affinity"

    def draw(self, data: Affinity) -> None:
        size, top = len(data.matrix), float(np.log10(data.matrix.max()))
        logarithms = np.log10(np.maximum(data.matrix, 1e-30))
        bottom = float(np.clip(logarithms.min(), top - _DECADES, top - 1))
        colouring = Colouring("affinity W", bottom, top, "image", logarithmic=True)
        self.image(logarithms, colouring, QRectF(-0.5, -0.5, size, size))
        data.lineup.name(self.across)
        data.lineup.name(self.up)
        self.frame((-0.5, size - 0.5), (-0.5, size - 0.5), margin=0)
        self.heading.say(f"{self.title} at ε = {data.epsilon:.3g}")
        self.offer(*data.lineup.points(np.arange(size)), by_column=True)

    def numbers(self, data: Affinity) -> Numbers:
        names = data.lineup.names
        return ["reference", *names], [(name, *row) for name, row in zip(names, data.matrix, strict=True)]
