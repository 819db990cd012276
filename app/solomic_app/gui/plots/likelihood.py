"""How well each place explains the sound: a curve for one axis, else a map."""

import numpy as np
from PySide6.QtCore import QRectF

from solomic.models import LikelihoodMap
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.colouring import Colouring
from solomic_app.gui.plots.locator import RegionView, frame_region

_LABEL = "log likelihood"


class LikelihoodPlot(Plot[RegionView]):
    """Shows a sound's log likelihood over the calibrated region."""

    title = "Likelihood"

    def draw(self, data: RegionView) -> None:
        if len(data.axes) == 1:
            self.across.describe_position(data.region.space.axes[data.axes[0]])
            self.up.describe(_LABEL)
            self._curve = self.curve((), (), self.colours.accent)
        else:
            frame_region(self, data, margin=0)
            self._map = self.image(np.full((1, 1), np.nan), Colouring(_LABEL, -1, 0, "image"), QRectF(0, 0, 1, 1))

    def draw_marks(self, data: RegionView, marks: LikelihoodMap | None) -> None:
        grid, values = _seen(data, marks) if marks else ([], np.empty(0))
        floor = _round_floor(values)
        if len(data.axes) == 1:
            self._curve.setData(*((grid[0], values) if marks else ([], [])))
            self.frame(data.region.bounds[:, data.axes[0]], (floor, 0), margin=0.03)
            return
        self._map.setVisible(marks is not None)
        colouring = Colouring(_LABEL, floor, 0, "image")
        self.bar.explain(colouring)
        if marks:
            steps = np.array([np.ptp(line) / max(len(line) - 1, 1) for line in grid])
            self._map.setImage(colouring.pixels(values), levels=None, autoLevels=False)
            self._map.setRect(QRectF(*(np.array([line[0] for line in grid]) - steps / 2), *(steps * values.shape)))

    def numbers(self, data: RegionView) -> Numbers:
        header, likelihood = [*data.region.space.names, "log_likelihood"], self.marks
        if likelihood is None:
            return header, []
        columns = (*np.meshgrid(*likelihood.grid, indexing="ij"), likelihood.log_likelihood)
        return header, np.stack(columns, -1).reshape(-1, len(header))


def _seen(area: RegionView, likelihood: LikelihoodMap) -> tuple[list[np.ndarray], np.ndarray]:
    """Give the shown axes' grids, and the likelihood's maximum along any axis that is not shown."""
    hidden = tuple(axis for axis in range(len(likelihood.grid)) if axis not in area.axes)
    return [likelihood.grid[axis] for axis in area.axes], np.fmax.reduce(likelihood.log_likelihood, hidden)


def _round_floor(values: np.ndarray) -> float:
    """A round number below the values, so that the scale stands still from one update to the next."""
    depth = max(-float(values[np.isfinite(values)].min(initial=0)), 10)
    steps = 10 ** np.floor(np.log10(depth)) * np.array([1, 1.5, 2, 3, 5, 7, 10])
    return -float(steps[steps >= depth][0])
