"""A bar chart of a few labelled values, which needs no plotting library."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from solomic_app.gui import theme


@dataclass(frozen=True)
class Bar:
    """One labelled value of a `Bars` chart."""

    name: str
    value: float
    text: str
    is_fine: bool


class Bars(QWidget):
    """A small bar chart in which the poor values stand out."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.show_bars((), "")

    def show_bars(self, bars: Sequence[Bar], caption: str) -> None:
        self.bars, self._caption = bars, caption
        self.setAccessibleName(caption)
        self.setAccessibleDescription(", ".join(f"{bar.name}: {bar.text}" for bar in bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        colours, line, centred = theme.current(), self.fontMetrics().height() + 3, Qt.AlignmentFlag.AlignCenter
        base, width = self.height() - 2 * line, self.width() / len(self.bars)
        scale = (base - line) / max(*(bar.value for bar in self.bars), 1e-9)
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.border))
            painter.drawLine(QLineF(0, base, self.width(), base))
            for index, bar in enumerate(self.bars):
                left, top, thick = index * width, base - max(1, scale * bar.value), min(0.5 * width, 32)
                ink = QColor(colours.accent if bar.is_fine else colours.warning)
                painter.fillRect(QRectF(left + (width - thick) / 2, top, thick, base - top), ink)
                painter.setPen(QColor(colours.text))
                painter.drawText(QRectF(left, top - line, width, line), centred, bar.text)
                painter.setPen(QColor(colours.muted))
                painter.drawText(QRectF(left, base + 2, width, line), centred, bar.name)
            painter.drawText(QRectF(0, base + line, self.width(), line), centred, self._caption)
