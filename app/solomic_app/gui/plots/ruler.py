"""A length or a plain parameter on a straight scale."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt

from solomic_app.gui.plots.locator import Ground, Locator


class Ruler(Locator):
    def draw_ground(self, ground: Ground) -> None:
        region, axis = ground.region, ground.axes[0]
        self.show_axes(True, up=False)
        self.across.describe(region.space.axes[axis].label)
        self.curve(region.bounds[:, axis], (0, 0), self.colours.raised, 14)
        self.dots(self.project(region.positions[:, [axis]]), self.colours.disabled, size=3)
        self.frame(region.bounds[:, axis], (-0.06, 1))

    def project(self, values: np.ndarray, lane: ArrayLike = 0) -> np.ndarray:
        height = np.where(np.less(lane, 0), 0.1 - 0.9 * np.asarray(lane), 0.24 * np.asarray(lane))
        return np.column_stack([values[:, 0], np.broadcast_to(height, len(values))])

    def outline(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return self.project(np.array([low, high]))

    def pointer(self, values: np.ndarray) -> np.ndarray:
        return np.array([(values[0, 0], -0.12), (values[0, 0], 1)])

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.point_at(x)
