"""An angle on a dial: the calibrated arc with its middle at the top, or a compass for a full circle."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt

from solomic_app.gui.plots.axes import plain, round_ticks
from solomic_app.gui.plots.locator import Ground, Locator

# A narrower arc is spread over this many degrees of the dial, so that it can be read.
_NARROWEST = 100.0
_LANE = 0.2


class Dial(Locator):
    def draw_ground(self, ground: Ground) -> None:
        region, axis, colours = ground.region, ground.axes[0], self.colours
        low, high = region.bounds[:, axis]
        span = max(high - low, 1e-9)
        self._top, self._spread = 0.0 if region.closed else (low + high) / 2, max(1.0, _NARROWEST / span)
        self.show_axes(False)
        self.box.setAspectLocked(True)

        arc = np.linspace(low, high, 181)
        self.path(self._polar(arc, 1), colours.raised, 14).setSegmentedLineMode("off")
        self.dots(self._polar(region.unwrap(region.positions)[:, axis], 1), colours.disabled, size=3)
        ticks = round_ticks(low, high - region.closed * 1e-3, 13 if span > 120 else 8, angles=True)
        marks = np.stack([self._polar(ticks, 1.045), self._polar(ticks, 1.085)], 1).reshape(-1, 2)
        self.path(marks, colours.muted, 1.2, connect="pairs")
        labels = region.as_labelled(np.repeat(ticks[:, None], len(region.space), 1))[:, axis]
        for value, (x, y) in zip(labels, self._polar(ticks, 1), strict=True):
            self.text(1.1 * x, 1.1 * y, f"{plain(value)}°", anchor=(0.5 - 0.5 * x, 0.5 + 0.5 * y), pixels=12)
        self.dots([(0, 0)], colours.muted, size=9)
        x, y = self._polar(arc, 1.25).T
        self.frame(x * (1.12 if span > 120 else 1), np.append(y, -0.06), margin=0.02)

    def _polar(self, angles: np.ndarray, radius: ArrayLike) -> np.ndarray:
        turn = np.radians((angles - self._top) * self._spread)
        return np.stack([np.sin(turn) * radius, np.cos(turn) * radius], -1)

    def project(self, values: np.ndarray, lane: ArrayLike = 0) -> np.ndarray:
        inward = np.where(np.less(lane, 0), 0.2 - 0.55 * np.asarray(lane), _LANE * np.asarray(lane) + 0.03)
        return self._polar(values[:, 0], 1 - np.where(np.equal(lane, 0), 0, inward))

    def outline(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return self._polar(np.linspace(low[0], high[0], 24), 1)

    def pointer(self, values: np.ndarray) -> np.ndarray:
        return np.vstack([(0, 0), self.project(values)])

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.point_at(self._top + float(np.degrees(np.arctan2(x, y))) / self._spread)
