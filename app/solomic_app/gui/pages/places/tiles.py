"""The places as tiles, of which the one that is heard lights up."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from solomic_app.gui import theme
from solomic_app.gui.plots.heading import font
from solomic_app.gui.plots.places import place_ink

_GAP = 8
_SHAPE = 1.7  # width over height


class Tiles(QWidget):
    """The bar at a tile's foot is its probability."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The places")
        self.names: tuple[str, ...] = ()
        self.lit: str | None = None
        self.probabilities: Mapping[str, float] = {}

    def light(self, name: str | None) -> None:
        self.lit = name
        self.setAccessibleDescription(name or "")
        self.update()

    def mark(self, probabilities: Mapping[str, float] | None) -> None:
        self.probabilities = probabilities or {}
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (count := len(self.names)):
            return
        across = max(
            range(1, count + 1), key=lambda n: min(self.width() / n / _SHAPE, self.height() / math.ceil(count / n))
        )
        width, height = (self.width() + _GAP) / across, (self.height() + _GAP) / math.ceil(count / across)
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, name in enumerate(self.names):
                tile = QRectF(index % across * width, index // across * height, width - _GAP, height - _GAP)
                ink, is_lit = place_ink(index), name == self.lit
                painter.setPen(QColor(ink if is_lit else colours.border))
                painter.setBrush(QColor(colours.tint(ink, 0.55) if is_lit else colours.surface))
                painter.drawRoundedRect(tile.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
                length = max(self.probabilities.get(name, 0) * (tile.width() - 16), 4)
                painter.fillRect(QRectF(tile.left() + 8, tile.bottom() - 3 - height / 20, length, 3), QColor(ink))
                painter.setFont(font(int(min(max(height / 5, 10), 20)), bold=is_lit))
                painter.setPen(QColor(colours.text if is_lit else colours.muted))
                text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(tile.width()) - 12)
                painter.drawText(tile, Qt.AlignmentFlag.AlignCenter, text)
