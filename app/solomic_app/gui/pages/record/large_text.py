"""Text as large as its room allows, to be read from across the lab."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from solomic.space import Position, Space
from solomic_app.gui import theme

_TRIAL_PIXELS = 100


class LargeText(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(80)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._parts = [("", "")]
        self._is_word = False

    def text(self) -> str:
        return "  ".join(text for text, _ in self._parts)

    def show_position(self, space: Space, position: Position) -> None:
        alone = len(space) == 1 and space.is_room
        pairs = zip(space.axes, position, strict=True)
        self._show(
            [(axis.format(value).replace("-", "−"), "" if alone else axis.title) for axis, value in pairs], False
        )

    def show_word(self, word: str) -> None:
        self._show([(word, "")], True)

    def _show(self, parts: list[tuple[str, str]], is_word: bool) -> None:
        if parts != self._parts:
            self._parts, self._is_word = parts, is_word
            self.setAccessibleName(self.text())
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, font = theme.current(), QFont(self.font())
        caption_height = 28 if self._parts[0][1] else 0
        width, height = self.width() / len(self._parts), self.height() - caption_height
        font.setWeight(QFont.Weight.DemiBold)
        font.setPixelSize(_TRIAL_PIXELS)
        trial = QFontMetricsF(font)
        widest = max(1, *(trial.horizontalAdvance(text) for text, _ in self._parts))
        scale = min(0.88 * width / widest, 0.8 * height / trial.capHeight(), 0.48 if self._is_word else 9)
        font.setPixelSize(max(8, int(_TRIAL_PIXELS * scale)))
        metrics, small = QFontMetricsF(font), QFont(self.font())
        small.setPointSizeF(1.4 * small.pointSizeF())
        base = (height + metrics.capHeight()) / 2
        with QPainter(self) as painter:
            for index, (text, caption) in enumerate(self._parts):
                painter.setFont(font)
                painter.setPen(QColor(colours.text))
                painter.drawText(round((index + 0.5) * width - metrics.horizontalAdvance(text) / 2), round(base), text)
                painter.setFont(small)
                painter.setPen(QColor(colours.muted))
                painter.drawText(QRectF(index * width, base + 8, width, 28), Qt.AlignmentFlag.AlignCenter, caption)
