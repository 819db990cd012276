"""Headings, paragraphs, tables and plots, flowed down A4 pages. All text is painted as plain text."""

import textwrap
from collections.abc import Callable, Sequence

from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPdfWriter, QPen

from solomic_app.gui.plots import export
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.heading import font
from solomic_app.gui.theme import LIGHT

_MARGIN = 64
_LONGEST_TEXT = 600
_ROW_PADDING = 4


class Sheet:
    def __init__(self, writer: QPdfWriter, painter: QPainter, footer: str) -> None:
        self._writer, self._painter, self._footer = writer, painter, footer
        self._width, self._bottom = writer.width() - 2 * _MARGIN, writer.height() - _MARGIN
        self._page, self._y = 1, float(_MARGIN)
        self._waiting_heading = ""
        self._sign()

    def title(self, text: str, subtitle: str) -> None:
        self._y += self._text(text, 0, self._width, 24, bold=True) + 2
        self._y += self._text(subtitle, 0, self._width, 12, LIGHT.muted) + 16

    def heading(self, text: str) -> None:
        """It is written with what follows, so that it never ends a page."""
        self._waiting_heading = text

    def paragraph(self, text: str) -> None:
        self._make_room(self._height(text, self._width, 12))
        self._y += self._text(text, 0, self._width, 12) + 8

    def figures(self, captioned: Sequence[tuple[str, str]]) -> None:
        """Large numbers side by side, the first in the accent colour."""
        self._make_room(76)
        self._painter.fillRect(QRectF(_MARGIN, self._y, self._width, 66), QColor(LIGHT.window))
        width, top = (self._width - 16) / len(captioned), self._y
        for index, (caption, value) in enumerate(captioned):
            self._y = top + 9
            self._y += self._text(value, 16 + index * width, width, 24, LIGHT.text if index else LIGHT.accent)
            self._text(caption, 16 + index * width, width, 11, LIGHT.muted)
        self._y = top + 78

    def table(self, rows: Sequence[Sequence[str]], shares: Sequence[float] = (0.27, 0.73)) -> None:
        """The first column names the row."""
        widths = [share * self._width for share in shares]
        for cells in rows:
            height = max(self._height(cell, width - 10, 11) for cell, width in zip(cells, widths, strict=True))
            self._make_room(height + 2 * _ROW_PADDING)
            self._y += _ROW_PADDING
            for index, cell in enumerate(cells):
                self._text(cell, sum(widths[:index]), widths[index] - 10, 11, LIGHT.text if index else LIGHT.muted)
            self._y += height + _ROW_PADDING
            self._painter.setPen(QPen(QColor(LIGHT.raised), 0.8))
            self._painter.drawLine(QLineF(_MARGIN, self._y, _MARGIN + self._width, self._y))
        self._y += 10

    def plots(self, height: int, *shown: tuple[Callable[[], Plot], object]) -> None:
        """Each is a kind of plot and its data."""
        self._make_room(height)
        width = (self._width + 18) // len(shown)
        for index, (kind, data) in enumerate(shown):
            with export.unseen(kind, data) as plot:
                export.paint(plot, self._painter, QRect(_MARGIN - 9 + index * width, int(self._y), width, height))
        self._y += height + 6

    def _make_room(self, height: float) -> None:
        heading, self._waiting_heading = self._waiting_heading, ""
        if self._y + height + (90 if heading else 0) > self._bottom:
            self._writer.newPage()
            self._page, self._y = self._page + 1, _MARGIN
            self._sign()
        if heading:
            self._y += 12 if self._y > _MARGIN else 0
            self._y += self._text(heading, 0, self._width, 16, bold=True) + 7

    def _sign(self) -> None:
        line = QRectF(_MARGIN, self._bottom + 18, self._width, 16)
        self._painter.setFont(font(10))
        self._painter.setPen(QColor(LIGHT.muted))
        footer = self._painter.fontMetrics().elidedText(self._footer, Qt.TextElideMode.ElideMiddle, self._width - 60)
        self._painter.drawText(line, Qt.AlignmentFlag.AlignLeft, footer)
        self._painter.drawText(line, Qt.AlignmentFlag.AlignRight, str(self._page))

    def _lines(self, text: str, width: float, pixels: int, bold: bool) -> list[str]:
        """A word too long for a line, such as a file's name, is broken."""
        self._painter.setFont(font(pixels, bold))
        advance, lines = self._painter.fontMetrics().horizontalAdvance, [""]
        shortened = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
        for word in shortened.split():
            for piece in textwrap.wrap(word, max(1, int(width / pixels))) if advance(word) > width else [word]:
                if lines[-1] and advance(f"{lines[-1]} {piece}") > width:
                    lines.append("")
                lines[-1] = f"{lines[-1]} {piece}".lstrip()
        return lines

    def _height(self, text: str, width: float, pixels: int) -> float:
        return 1.35 * pixels * len(self._lines(text, width, pixels, False))

    def _text(
        self, text: str, left: float, width: float, pixels: int, ink: str = LIGHT.text, bold: bool = False
    ) -> float:
        lines = self._lines(text, width, pixels, bold)
        self._painter.setPen(QColor(ink))
        for index, line in enumerate(lines):
            self._painter.drawText(int(_MARGIN + left), round(self._y + pixels * (1 + 1.35 * index)), line)
        return 1.35 * pixels * len(lines)
