"""Values as colours, and the bar that explains them."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter

from solomic_app.gui.plots.axes import log_ticks, plain, round_ticks
from solomic_app.gui.plots.heading import font
from solomic_app.gui.theme import Colours

Scheme = Literal["points", "cyclic", "image"]
_LEVELS = 128
# Points leave out the ends of viridis, which vanish on a white or a dark ground.
_MAPS = {"points": ("viridis", 0.12, 0.94), "cyclic": ("CET-C6", 0, 1), "image": ("viridis", 0, 1)}
_NO_VALUE = "#8b94a1"


@cache
def _table(scheme: Scheme) -> np.ndarray:
    name, start, stop = _MAPS[scheme]
    return np.asarray(pg.colormap.get(name).getLookupTable(start, stop, _LEVELS, alpha=True))


@cache
def _names(scheme: Scheme) -> np.ndarray:
    return np.array([*(QColor(*colour).name() for colour in _table(scheme).tolist()), _NO_VALUE], object)


@dataclass(frozen=True)
class Colouring:
    """A colour scale: the range of values, the colour map, and how its bar is labelled."""

    label: str
    low: float
    high: float
    scheme: Scheme = "points"
    logarithmic: bool = False  # values and limits are given as their log₁₀
    whole: bool = False
    angles: bool = False

    @classmethod
    def spanning(cls, label: str, values: np.ndarray, scheme: Scheme = "points", **ticks: bool) -> "Colouring":
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        return cls(label, low, high if high > low else low + 1, scheme, **ticks)

    def _levels(self, values: np.ndarray) -> np.ndarray:
        shares = np.clip((values - self.low) / max(self.high - self.low, 1e-12), 0, 1)
        return np.where(np.isnan(values), _LEVELS, np.nan_to_num(shares) * (_LEVELS - 1) + 0.5).astype(int)

    def names(self, values: np.ndarray) -> np.ndarray:
        """Give each value's colour as "#rrggbb", grey where it is missing."""
        return _names(self.scheme)[self._levels(values)]

    def pixels(self, values: np.ndarray) -> np.ndarray:
        """Give each value's colour as RGBA bytes, transparent where it is missing."""
        return np.vstack([_table(self.scheme), np.zeros(4, np.uint8)])[self._levels(values)]


class ColourBar(pg.GraphicsWidget):
    """The bar beside a plot that shows a `Colouring`."""

    _LEFT, _WIDTH = 8, 9

    def __init__(self, colours: Colours) -> None:
        super().__init__()
        self.colours = colours
        self.colouring: Colouring | None = None
        self.foot = 0.0  # the height of the axis beside it
        self.setFixedWidth(0)

    def explain(self, colouring: Colouring | None) -> None:
        self.colouring = colouring
        self.setFixedWidth(self._LEFT + self._WIDTH + 24 + self._widest(colouring) if colouring else 0)
        self.update()

    @classmethod
    def _widest(cls, colouring: Colouring) -> float:
        return max((QFontMetricsF(font()).horizontalAdvance(text) for _, text in cls._ticks(colouring, 8)), default=0)

    @staticmethod
    def _ticks(scale: Colouring, count: float) -> list[tuple[float, str]]:
        if scale.logarithmic:
            return [(value, plain(10**value)) for value in log_ticks(scale.low, scale.high, count)]
        values = round_ticks(scale.low, scale.high, count, scale.angles, scale.whole)
        return [(value, plain(value)) for value in values]

    def paint(self, painter: QPainter, *_: object) -> None:
        # What is painted outside the bounds is never erased.
        if not (scale := self.colouring) or self.size().width() < self.minimumWidth():
            return
        bar = QRectF(self._LEFT, 5, self._WIDTH, self.size().height() - self.foot - 6)
        pixels = _table(scale.scheme)[::-1].tobytes()
        painter.drawImage(bar, QImage(pixels, 1, _LEVELS, QImage.Format.Format_RGBA8888).copy())
        painter.setFont(font())
        painter.setPen(QColor(self.colours.muted))
        for value, text in self._ticks(scale, min(8, bar.height() / 20)):
            height = bar.bottom() - bar.height() * (value - scale.low) / max(scale.high - scale.low, 1e-12)
            painter.drawText(QPointF(bar.right() + 4, height + 4), text)
        length = max(bar.height(), self.size().height() - 30)
        painter.translate(self.size().width() - 15, bar.top() + length)
        painter.rotate(-90)
        text = painter.fontMetrics().elidedText(scale.label, Qt.TextElideMode.ElideMiddle, int(length))
        painter.drawText(QRectF(0, 0, length, 15), Qt.AlignmentFlag.AlignCenter, text)
