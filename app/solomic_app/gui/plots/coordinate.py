"""One coordinate against the true position, plain and after arccos: the 2011 paper's figures 2 and 3."""

from dataclasses import dataclass

import numpy as np

from solomic.method.diffusion.pinning import straightened
from solomic_app.gui.plots.base import Numbers
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import Inspection, Quantity, psi
from solomic_app.gui.plots.take_plot import TakePlot, dot_size


@dataclass(frozen=True)
class CoordinateView:
    inspection: Inspection
    column: int
    against: Quantity


class CoordinatePlot(TakePlot[CoordinateView]):
    title = "Coordinate"
    _label = "{}"

    def _values(self, data: CoordinateView) -> np.ndarray:
        return data.inspection.coordinates[:, data.column]

    def draw(self, data: CoordinateView) -> None:
        values, embedded, colours = self._values(data), data.inspection.embedded, self.colours
        points = np.column_stack([data.against.values[: len(values)], values])
        self.across.describe(data.against.colouring.label, whole=data.against.colouring.whole)
        self.up.describe(self._label.format(psi(data.column)))
        self.dots(points[:embedded], colours.accent, size=dot_size(embedded) - 2)
        if len(points) > embedded:
            self.dots(points[embedded:], colours.warning, "ring")
            self.heading.say(
                self.title, [Key("training", "dot", colours.accent), Key("extended", "ring", colours.warning)]
            )
        self.frame(*points.T)
        self.offer(points, data.inspection.population.ids[: len(points)])

    def numbers(self, data: CoordinateView) -> Numbers:
        header = ["take", data.against.name, self._label.format(f"psi_{data.column + 1}")]
        return header, list(zip(data.inspection.population.ids, data.against.values, self._values(data), strict=False))


class ArccosPlot(CoordinatePlot):
    title = "After arccos"
    _label = "arccos {} / π"

    def _values(self, data: CoordinateView) -> np.ndarray:
        values = super()._values(data)
        trained = values[: data.inspection.embedded]
        return straightened(values.clip(trained.min(), trained.max()))
