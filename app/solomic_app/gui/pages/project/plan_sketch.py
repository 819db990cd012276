"""A small drawing of where a plan's positions lie."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from solomic.data import Position, Space
from solomic_app.gui import theme

_CENTRED = Qt.AlignmentFlag.AlignCenter


class PlanSketch(QWidget):
    """Draws a plan's positions.

    An azimuth runs clockwise from the top, as on the dial; other axes are drawn against each other.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(90)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.show_positions(Space.of("azimuth_deg"), ())

    def show_positions(self, space: Space, positions: tuple[Position, ...]) -> None:
        self._space, self._positions = space, np.reshape(positions, (-1, len(space)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not len(self._positions):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            is_dial = self._space.names == ("azimuth_deg",)
            points, room = self._dial(painter) if is_dial else self._chart(painter)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.current().accent))
            radius = float(np.clip(0.35 * room, 1.3, 3.5))
            for x, y in np.unique(points.round(1), axis=0).tolist():
                painter.drawEllipse(QPointF(x, y), radius, radius)

    def _dial(self, painter: QPainter) -> tuple[np.ndarray, float]:
        """Draw the dial, and return the points in pixels with the distance between neighbours."""
        colours, centre = theme.current(), QRectF(self.rect()).center()
        radius = min(self.width() / 2 - 48, self.height() / 2 - 24)
        painter.setPen(QPen(QColor(colours.border), 1))
        painter.drawEllipse(centre, radius, radius)
        painter.setPen(QColor(colours.muted))
        for degrees, (x, y) in zip((0, 90, 180, 270), ((0, -1), (1, 0), (0, 1), (-1, 0)), strict=True):
            middle = centre + QPointF(x * (radius + 26), y * (radius + 14))
            painter.drawText(QRectF(middle.x() - 24, middle.y() - 10, 48, 20), _CENTRED, f"{degrees}°")
        if radius > 55:
            painter.drawText(QRectF(centre.x() - 60, centre.y() + 5, 120, 20), _CENTRED, "microphone")
        painter.setBrush(QColor(colours.muted))
        painter.drawEllipse(centre, 2.5, 2.5)
        angles = np.radians(self._positions[:, 0])
        points = np.stack([centre.x() + radius * np.sin(angles), centre.y() - radius * np.cos(angles)], 1)
        return points, radius * float(np.median(np.diff(np.sort(angles)))) if len(angles) > 1 else radius

    def _chart(self, painter: QPainter) -> tuple[np.ndarray, float]:
        colours, axes, values = theme.current(), self._space.axes[:2], self._positions[:, :2]
        low, high = values.min(0), values.max(0)
        shares = np.divide(values - low, high - low, out=np.full(values.shape, 0.5), where=high > low)
        margin = min(max(70, self.fontMetrics().horizontalAdvance(axes[-1].title) + 14), self.width() // 3)
        area = QRectF(self.rect()).adjusted(margin if len(axes) > 1 else 16, 10, -16, -34)
        if len(axes) == 1:
            area = QRectF(area.left(), area.center().y(), area.width(), 0)
        elif axes[0].unit == axes[1].unit != "" and (high > low).all():
            middle = area.center()
            area.setSize(QSizeF(*(high - low)).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(middle)
        painter.setPen(QPen(QColor(colours.border), 1))
        painter.drawRect(area)
        painter.setPen(QColor(colours.muted))
        align = Qt.AlignmentFlag
        below = QRectF(0, area.bottom() + 10, max(area.width(), 130), 20)  # a narrow floor leaves its labels room
        left = QRectF(0, 0, area.left() - 10, max(area.height() + 16, 52))
        below.moveCenter(QPointF(area.center().x(), below.center().y()))
        left.moveCenter(QPointF(left.center().x(), area.center().y()))
        places = (
            (below, (align.AlignLeft, align.AlignHCenter, align.AlignRight)),
            (left, [align.AlignRight | side for side in (align.AlignBottom, align.AlignVCenter, align.AlignTop)]),
        )
        for axis, start, end, (place, sides) in zip(axes, low, high, places, strict=False):
            for text, side in zip((axis.format(start), axis.title, axis.format(end)), sides, strict=True):
                painter.drawText(place, side, text)
        points = np.stack([area.left() + area.width() * shares[:, 0], area.bottom() - area.height() * shares[:, -1]], 1)
        sizes = zip((area.width(), area.height()), values.T, strict=False)
        return points, min(size / len(np.unique(column)) for size, column in sizes)
