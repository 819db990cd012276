"""Point markers, fast on screen and true vectors on paper."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen, QPolygonF, QTransform

Shape = Literal["dot", "ring", "diamond", "cross", "line", "dashes", "patch"]
_MOST_DRAWN_SINGLY = 100


def paint_marker(painter: QPainter, centre: QPointF, shape: Shape, colour: str, size: float) -> None:
    """Paint one marker. Lines, dashes and patches stand for curves and areas in a key."""
    radius = size / 2
    across, up = QPointF(radius, 0), QPointF(0, radius)
    filled = shape in ("dot", "patch")
    painter.setPen(Qt.PenStyle.NoPen if filled else QPen(QColor(colour), 1.6))
    painter.setBrush(QColor(colour) if filled else Qt.BrushStyle.NoBrush)
    if shape in ("dot", "ring"):
        painter.drawEllipse(centre, radius, radius)
    elif shape == "diamond":
        painter.drawPolygon(QPolygonF([centre - across, centre - up, centre + across, centre + up]))
    elif shape == "cross":
        painter.drawLine(centre - across - up, centre + across + up)
        painter.drawLine(centre - across + up, centre + across - up)
    elif shape == "patch":
        painter.drawRect(QRectF(centre - across - up, centre + across + up))
    else:
        for start, stop in ((-1.4, 1.4),) if shape == "line" else ((-1.4, -0.5), (0.5, 1.4)):
            painter.drawLine(centre + across * start, centre + across * stop)


@lru_cache(maxsize=2048)
def _sprite(shape: Shape, colour: str, size: float, density: float) -> QImage:
    side = round((size + 4) * density)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(density)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_marker(painter, QPointF(side, side) / (2 * density), shape, colour, size)
    return image


def mapped(transform: QTransform, points: np.ndarray) -> np.ndarray:
    """Apply a Qt transform to points of shape (n, 2)."""
    linear = np.array([[transform.m11(), transform.m12()], [transform.m21(), transform.m22()]])
    return points @ linear + [transform.dx(), transform.dy()]


class Dots(pg.GraphicsObject):
    """Markers of one shape. pyqtgraph's scatter item takes several times as long to accept new points."""

    def __init__(self, shape: Shape = "dot", size: float = 7) -> None:
        super().__init__()
        self._shape, self._size = shape, size
        self.points = np.empty((0, 2))
        self._colours: list[str] = []
        self._layer: tuple[object, QImage] | None = None  # many markers as one picture, and the view that it is for

    def place(self, points: ArrayLike, colours: str | Sequence[str] | np.ndarray) -> None:
        """Move the markers to these points, leaving out those that are not finite."""
        given = np.asarray(points, float).reshape(-1, 2)
        finite = np.isfinite(given).all(1)
        self.points = given[finite]
        self._colours = np.broadcast_to(np.asarray(colours, object), len(given))[finite].tolist()
        self._layer = None
        self.update()

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()
        super().viewTransformChanged()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def paint(self, painter: QPainter, *_: object) -> None:
        transform = painter.transform()
        painter.setWorldTransform(QTransform())
        if painter.paintEngine().type() != QPaintEngine.Type.Raster:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for (x, y), colour in zip(mapped(transform, self.points).tolist(), self._colours, strict=True):
                paint_marker(painter, QPointF(x, y), self._shape, colour, self._size)
        elif len(self.points) <= _MOST_DRAWN_SINGLY:
            self._stamp(painter, mapped(transform, self.points))
        else:
            area = transform.mapRect(self.boundingRect()).toAlignedRect()
            painter.drawImage(area.topLeft(), self._as_layer(transform, area, painter.device().devicePixelRatioF()))

    def _as_layer(self, transform: QTransform, area: QRect, density: float) -> QImage:
        """Paint all markers into one cached image, since a live mark has them repainted ten times a second."""
        if not self._layer or self._layer[0] != (transform, area, density):
            image = QImage(area.size() * density, QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(density)
            image.fill(0)
            with QPainter(image) as painter:
                self._stamp(painter, mapped(transform, self.points) - (area.x(), area.y()))
            self._layer = (transform, area, density), image
        return self._layer[1]

    def _stamp(self, painter: QPainter, centres: np.ndarray) -> None:
        density = painter.device().devicePixelRatioF()
        sprites = {colour: _sprite(self._shape, colour, self._size, density) for colour in set(self._colours)}
        for (x, y), colour in zip((centres - (self._size + 4) / 2).tolist(), self._colours, strict=True):
            painter.drawImage(QPointF(x, y), sprites[colour])
