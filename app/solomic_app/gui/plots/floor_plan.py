"""A position on two axes, among the calibrated ones."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt

from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.locator import Ground, Locator


def lay_out(plot: Plot, ground: Ground, margin: float = 0.08) -> None:
    """Name and frame two axes of a region, to scale if they have one unit."""
    across, up = (ground.region.space.axes[axis] for axis in ground.axes)
    bounds = ground.region.bounds[:, list(ground.axes)]
    plot.across.describe_position(across)
    plot.up.describe_position(up)
    plot.box.setAspectLocked(across.unit == up.unit != "")
    plot.frame(bounds[:, 0], bounds[:, 1], margin)


class FloorPlan(Locator):
    def draw_ground(self, ground: Ground) -> None:
        region = ground.region
        lay_out(self, ground)
        self.dots(region.unwrap(region.positions)[:, list(ground.axes)], self.colours.disabled, size=3)

    def project(self, values: np.ndarray, lane: ArrayLike = 0) -> np.ndarray:
        return values

    def outline(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.array([low, (high[0], low[1]), high, (low[0], high[1]), low])

    def pointer(self, values: np.ndarray) -> np.ndarray:
        (x, y), ((left, right), (bottom, top)) = values[0], self.box.viewRange()
        return np.array([(left, y), (right, y), (x, bottom), (x, top)])

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.point_at(x, y)
