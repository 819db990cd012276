"""One coordinate against the true position, plain and after arccos: the 2011 paper's figures 2 and 3."""

from dataclasses import dataclass

import numpy as np

from solomic import Evaluation
from solomic.models.diffusion import straightened
from solomic_app.gui.plots.base import Numbers
from solomic_app.gui.plots.embedding import tested_points
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import Inspection, Quantity, psi
from solomic_app.gui.plots.take_plot import TakePlot, dot_size


@dataclass(frozen=True)
class CoordinateView:
    """What `CoordinatePlot` draws: one column of the embedding, and the quantity to plot it against."""

    inspection: Inspection
    column: int
    against: Quantity
    test_set: Evaluation | None = None  # as the same model answered it: the extended eigenvectors of figures 2b and 3b

    @property
    def tested(self) -> tuple[np.ndarray, np.ndarray]:
        """The test set's true values of what is plotted against, and its coordinate."""
        coordinates, truths = tested_points(self.inspection, self.test_set, self.against)
        return truths, coordinates[:, self.column]

    @classmethod
    def usual(cls, inspection: Inspection) -> "CoordinateView":
        return cls(inspection, inspection.columns[0], inspection.plotted.quantities[cls.usual_key(inspection)])

    @staticmethod
    def usual_key(inspection: Inspection) -> str:
        """Choose the quantity to plot against: the first axis, unless most positions were inferred.

        An inferred position would follow the coordinate by construction.
        """
        plotted = inspection.plotted
        mostly_inferred = plotted.inferred is not None and np.isnan(plotted.labels[:, 0]).mean() > 0.5
        return "take" if mostly_inferred else next(iter(plotted.quantities))


class CoordinatePlot(TakePlot[CoordinateView]):
    """Shows one coordinate of the embedding against the takes' positions."""

    title = "Coordinate"
    _label = "{}"

    def _heights(self, data: CoordinateView, coordinate: np.ndarray) -> np.ndarray:
        return coordinate

    def _values(self, data: CoordinateView) -> np.ndarray:
        return self._heights(data, data.inspection.coordinates[:, data.column])

    def _tested(self, data: CoordinateView) -> np.ndarray:
        truths, coordinate = data.tested
        return np.column_stack([truths, self._heights(data, coordinate)])

    def _draw_reference(self, points: np.ndarray) -> list[Key]:
        return []

    def draw(self, data: CoordinateView) -> None:
        values, embedded, colours = self._values(data), data.inspection.embedded, self.colours
        points = np.column_stack([data.against.values[: len(values)], values])
        scale = data.against.colouring
        self.across.describe(scale.label, whole=scale.whole, angles=scale.angles)
        self.up.describe(self._label.format(psi(data.column)))
        plotted, keys = data.inspection.plotted, self._draw_reference(points[:embedded])
        self.dots(points[:embedded], colours.accent, size=dot_size(embedded) - 2)
        if plotted.inferred is not None:
            self.dots(points[~np.isnan(plotted.labels[: len(points), 0])], colours.text, "patch", 7)
            keys.append(Key("labelled", "patch", colours.text))
        if len(points) > embedded:
            self.dots(points[embedded:], colours.accent, "diamond", 13)
            keys += [Key("training", "dot", colours.accent), Key("not trained on", "diamond", colours.accent)]
        if len(tested := self._tested(data)):
            self.dots(tested, colours.text, "ring", 11)
            keys.append(Key("test set, extended", "ring", colours.text))
        self.heading.say(self.title, keys)
        self.frame(*np.vstack([points, tested]).T)
        self.offer(points, plotted.ids[: len(points)])

    def numbers(self, data: CoordinateView) -> Numbers:
        header = ["take", data.against.name, self._label.format(f"psi_{data.column + 1}")]
        takes = zip(data.inspection.plotted.ids, data.against.values, self._values(data), strict=False)
        return header, [*takes, *((None, *point) for point in self._tested(data))]


class ArccosPlot(CoordinatePlot):
    """Shows the coordinate after arccos, which straightens the cosine that a line of positions gives."""

    title = "After arccos"
    _label = "arccos {} / π"

    def _heights(self, data: CoordinateView, coordinate: np.ndarray) -> np.ndarray:
        return straightened(coordinate, data.inspection.embedding.coordinates[:, data.column])

    def _draw_reference(self, points: np.ndarray) -> list[Key]:
        """The line that a perfect cosine would give. An eigenvector's sign is arbitrary, so it may fall."""
        across, up = points[np.isfinite(points).all(1)].T
        falls = (across - across.mean()) @ up < 0
        self.curve((across.min(), across.max()), (1, 0) if falls else (0, 1), self.colours.muted, 1.2, dashed=True)
        return [Key("ideal", "dashes", self.colours.muted)]
