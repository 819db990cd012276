"""Labels, tooltips and large type. Text given to them is never read as HTML."""

import html
from typing import Literal

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLabel,
    QSizePolicy,
    QWidget,
)

from solomic_app.gui import theme

Role = Literal["body", "muted", "heading", "subtitle", "title", "metric", "reading"]


def label(text: str = "", role: Role = "body", wrap: bool = False) -> QLabel:
    """Make a label of plain text, in the style of a role."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    return made


def field_label(text: str) -> QLabel:
    """Make a form's label of a standard width, so that the entries of several forms line up."""
    made = label(text)
    made.setMinimumWidth(made.fontMetrics().averageCharWidth() * 13)
    return made


def tooltip(text: str) -> str:
    """Escape text for a tooltip, which Qt might otherwise read as HTML."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet looks at, such as `tone` or `primary`."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


class ElidedLabel(QLabel):
    """A label of one line that is cut short when there is no room, for file and device names."""

    def __init__(self, text: str = "", role: Role = "body") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class LargeType(QWidget):
    """Lines of a small name and a value, as large as fits, to be read from across the room."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[str, str]] = []
        self._ink = "text"
        self.setMinimumHeight(84)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def say(self, lines: list[tuple[str, str]], ink: str = "text") -> None:
        if (lines, ink) != (self.lines, self._ink):
            self.lines, self._ink = lines, ink
            self.setAccessibleName(self.text())
            self.update()

    def text(self) -> str:
        return ", ".join(f"{name} {value}".strip() for name, value in self.lines)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, height, small = theme.current(), self.height() / max(len(self.lines), 1), self.fontMetrics()
        indent = min(max((small.horizontalAdvance(name) + 8 for name, _ in self.lines if name), default=0), 90)
        large = QFont(self.font())
        large.setWeight(QFont.Weight.DemiBold)
        large.setPixelSize(100)
        widest = max((QFontMetricsF(large).horizontalAdvance(value) for _, value in self.lines), default=1)
        large.setPixelSize(max(8, int(min(0.8 * height, 98 * (self.width() - indent) / widest, self.width() / 3.5))))
        width = min(self.width(), indent + 12 + widest * large.pixelSize() / 98) if indent else self.width()
        with QPainter(self) as painter:
            for index, (name, value) in enumerate(self.lines):
                line = QRectF((self.width() - width) / 2, index * height, width, height)
                painter.setFont(self.font())
                painter.setPen(QColor(colours.muted))
                painter.drawText(
                    line, Qt.AlignmentFlag.AlignVCenter, small.elidedText(name, Qt.TextElideMode.ElideRight, indent)
                )
                painter.setFont(large)
                painter.setPen(QColor(getattr(colours, self._ink)))
                side = Qt.AlignmentFlag.AlignRight if indent else Qt.AlignmentFlag.AlignHCenter
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | side, value)
