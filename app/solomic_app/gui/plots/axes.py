"""Axes with few, round, plainly written ticks."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontMetricsF, QPaintEngine, QPainter, QPen

from solomic.data import Axis as SpaceAxis
from solomic.showing import clock_text
from solomic_app.gui.plots.heading import font

_WIDTH = 56
_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600)


def round_ticks(low: float, high: float, count: float, angles: bool = False, whole: bool = False) -> np.ndarray:
    """Choose at most about `count` multiples of 1, 2 or 5, or for wide ranges of angles, of 15°, 30°, 45° or 90°."""
    rough = max(high - low, 1e-12) / max(count, 1.5)
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    if angles and 10 < rough <= 180:
        steps = np.array([15, 30, 45, 90, 180])
    step = max(steps[steps >= rough * 0.999][0], 1 if whole else 0)
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step


def log_ticks(low: float, high: float, count: float) -> np.ndarray:
    """The logarithms of round numbers between two logarithms."""
    if high - low < 0.7:
        return np.log10(round_ticks(10**low, 10**high, count))
    decades = np.arange(np.floor(low), np.ceil(high) + 1)
    for leads in ((1, 2, 5), (1, 3), (1,)):
        ticks = (decades[:, None] + np.log10(leads)).ravel()
        ticks = ticks[(ticks >= low) & (ticks <= high)]
        if len(ticks) <= count + 1:
            break
    return ticks[:: max(1, int(len(ticks) // max(count, 2)))]


def clock_ticks(low: float, high: float, count: float) -> np.ndarray:
    """Choose about `count` round times between two numbers of seconds."""
    step = next((step for step in _CLOCK_STEPS if step * count >= high - low), _CLOCK_STEPS[-1])
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step


def plain(value: float) -> str:
    """Write a number without trailing zeros, and with a true minus sign."""
    return f"{value:z.6g}".replace("-", "−")


class Axis(pg.AxisItem):
    """A plot's axis. With `logarithmic`, the plot is given log₁₀ of its values and the ticks show the values."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=3)
        self.logarithmic = self.angles = self.whole = False
        self.clock: float | None = None  # the values are seconds: of the day from this one, or with 0 of a recording
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(), tickTextOffset=4, hideOverlappingLabels=False, maxTickLevel=0, tickAlpha=255)
        self.label.setFont(font())

    def describe(self, text: str, logarithmic: bool = False, whole: bool = False, angles: bool = False) -> None:
        self.logarithmic, self.whole, self.angles = logarithmic, whole, angles
        self.setTicks(None)
        if html.escape(text) != self.labelText:
            self.setLabel(html.escape(text))

    def describe_position(self, axis: SpaceAxis, adjective: str = "") -> None:
        self.describe(f"{adjective} {axis.label}".lstrip(), angles=axis.unit == "°")

    def name_ticks(self, values: Sequence[float] | np.ndarray, names: Sequence[str]) -> None:
        self.setTicks([list(zip(np.asarray(values, float).tolist(), names, strict=True))])
        if self.orientation == "left":
            self.setWidth(max([_WIDTH, *(QFontMetricsF(font()).horizontalAdvance(name) + 26 for name in names)]))

    def restyle(self, line: QPen, ink: str) -> None:
        if line != self.pen():  # each of these lays the label out again
            self.setPen(line)
            self.setTickPen(line)
            self.setTextPen(ink)
        if self.orientation == "left":
            self.setWidth(_WIDTH)
        else:
            self.setHeight(36)

    def paint(self, painter: QPainter, *details: object) -> None:
        """Paint directly on paper, where Qt would rescale the picture that pyqtgraph records."""
        if painter.paintEngine().type() == QPaintEngine.Type.Raster:
            super().paint(painter, *details)
            return
        painter.setFont(font())
        if specifications := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specifications)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        count = min(size / (21 if self.orientation == "left" else 55), 10)
        if self.clock is not None:
            return [(1, (clock_ticks(low + self.clock, high + self.clock, 0.8 * count) - self.clock).tolist())]
        if self.logarithmic:
            return [(1, log_ticks(max(low, -30), min(high, 30), count).tolist())]
        return [(1, round_ticks(low, high, count, self.angles, self.whole).tolist())]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.clock:
            moments = np.round(np.add(values, self.clock)).astype(int) % 86_400
            length = 8 if (moments % 60).any() else 5
            return [f"{moment // 3600:02}:{moment // 60 % 60:02}:{moment % 60:02}"[:length] for moment in moments]
        if self.clock is not None:
            return list(map(clock_text, values))
        return [plain(10**value if self.logarithmic else value) for value in values]
