"""A length or a plain parameter on a straight scale."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt

from solomic_app.gui.plots.axes import plain, round_ticks
from solomic_app.gui.plots.locator import Ground, Locator


class Ruler(Locator):
    def draw_ground(self, ground: Ground) -> None:
        region, axis, colours = ground.region, ground.axes[0], self.colours
        low, high = region.bounds[:, axis]
        self.show_axes(False)
        self.curve((low, high), (0, 0), colours.raised, 14)
        self.dots(self.project(region.positions[:, [axis]]), colours.disabled, size=3)
        ticks = round_ticks(low, high, 6)
        self.curve(np.repeat(ticks, 2), np.tile((-0.06, -0.11), len(ticks)), colours.muted, 1.2, connect="pairs")
        for tick in ticks:
            self.text(tick, -0.11, plain(tick), anchor=(0.5, 0), pixels=12)
        self.text((low + high) / 2, -0.4, region.space.axes[axis].label, pixels=12)
        self.frame((low, high), (-0.7, 0.9))

    def project(self, values: np.ndarray, lane: ArrayLike = 0) -> np.ndarray:
        height = np.where(np.less(lane, 0), 0.15 - 0.75 * np.asarray(lane), 0.26 * np.asarray(lane))
        return np.column_stack([values[:, 0], np.broadcast_to(height, len(values))])

    def outline(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return self.project(np.array([low, high]))

    def pointer(self, values: np.ndarray) -> np.ndarray:
        return np.array([(values[0, 0], 0), (values[0, 0], 0.34)])

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.point_at(x)
