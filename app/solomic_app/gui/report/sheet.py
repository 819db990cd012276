"""Headings, paragraphs, tables and plots on A4 pages. A `QTextDocument` wraps and paginates them."""

import html
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import cast

from PySide6.QtCore import QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter, QTextDocument, QTextFormat, QTextTable

from solomic_app.gui.plots import export
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.heading import font
from solomic_app.gui.theme import LIGHT

Panel = tuple[Callable[[], Plot], object]  # a kind of plot, and its data

_MARGIN = 64
_PLOT_INSET = 9  # a plot's own margin, which is let into the page's
_CELL_FOOT = 16  # padding and margin under a table's last line: if these alone spill, its heading is repeated
_SHORTEST_SPLIT = 0.25  # of a page: a part is split only if it leaves at least this much on either page
_STYLE = f"""
    td {{ color: {LIGHT.text}; white-space: pre-wrap; }}
    .title {{ font-size: 24px; font-weight: 600; }}
    .heading {{ font-size: 16px; font-weight: 600; padding-top: 12px; padding-bottom: 6px; }}
    .muted, .name, .caption {{ color: {LIGHT.muted}; }}
    .name, .cell {{ font-size: 11px; padding: 4px 10px 4px 0; border-bottom: 1px solid {LIGHT.raised}; }}
    .figure, .lead, .good, .warning, .bad, .caption {{ background-color: {LIGHT.window}; padding-left: 16px; }}
    .figure, .lead, .good, .warning, .bad {{ font-size: 20px; padding-top: 10px; }}
    .lead {{ color: {LIGHT.accent}; }}
    .good {{ color: {LIGHT.good}; }} .warning {{ color: {LIGHT.warning}; }} .bad {{ color: {LIGHT.bad}; }}
    .caption {{ font-size: 11px; padding-bottom: 10px; }}
"""


def _row(cells: Iterable[tuple[str, str]], shares: Sequence[float]) -> str:
    """Make a table's row from cells of (style class, text). The text is never read as markup."""
    made = (
        f"<td class='{role}' width='{share:.0%}'>{html.escape(text)}</td>"
        for (role, text), share in zip(cells, shares, strict=True)
    )
    return f"<tr>{''.join(made)}</tr>"


class Sheet:
    """A document that is built from top to bottom, and saved as PDF.

    Each part is one table, headed by the heading before it, so that the two stay on one page.
    """

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._panels: dict[int, tuple[int, Sequence[Panel]]] = {}  # by part: their height, and the panels
        self._heading = ""

    def title(self, text: str, subtitle: str) -> None:
        self._add([_row([("title", text)], [1]), _row([("muted", subtitle)], [1])])

    def heading(self, text: str) -> None:
        self._heading = text

    def paragraph(self, text: str) -> None:
        self._add([_row([("", text)], [1])])

    def metrics(self, captioned: Sequence[tuple[str, str]], tone: str = "") -> None:
        """Add large numbers side by side, the first in the colour of a tone, or else in the accent colour."""
        shares = [1 / len(captioned)] * len(captioned)
        values = (("figure" if index else tone or "lead", value) for index, (_, value) in enumerate(captioned))
        self._add([_row(values, shares), _row((("caption", caption) for caption, _ in captioned), shares)], len(shares))

    def table(self, rows: Iterable[Sequence[str]], shares: Sequence[float] = (0.27, 0.73)) -> None:
        """Add a table whose first column names the row. One without rows is left out, with its heading."""
        self._add(
            [_row([("name", name), *(("cell", cell) for cell in rest)], shares) for name, *rest in rows], len(shares)
        )

    def plots(self, height: int, *panels: Panel) -> None:
        """Add plots side by side. They are painted as vectors over an empty cell."""
        self._panels[len(self._parts)] = height, panels
        self._add([f"<tr><td style='font-size: 1px; padding-top: {height}px'></td></tr>"])

    def _add(self, rows: Sequence[str], columns: int = 1) -> None:
        heading, self._heading = html.escape(self._heading), ""
        head = f"<thead><tr><td class='heading' colspan='{columns}'>{heading}</td></tr></thead>" if heading else ""
        if rows:
            table = "<table width='100%' cellspacing='0' style='margin-bottom: 9px; border-collapse: collapse'>"
            self._parts.append(f"{table}{head}{''.join(rows)}</table>")

    def save(self, path: Path, title: str) -> None:
        export.start_without_display()
        with export.pdf(path, QPageSize(QPageSize.PageSizeId.A4), title) as (writer, painter):
            body = QRectF(0, 0, writer.width() - 2 * _MARGIN, writer.height() - 2 * _MARGIN)
            document = self._laid_out(writer, body.size())
            layout, parts = document.documentLayout(), document.rootFrame().childFrames()
            spots = {
                index: layout.blockBoundingRect(parts[index].lastCursorPosition().block()).top()
                for index in self._panels
            }
            for page in range(document.pageCount()):
                if page:
                    writer.newPage()
                shown = body.translated(0, page * body.height())
                painter.save()
                painter.translate(_MARGIN, _MARGIN - shown.top())
                document.drawContents(painter, shown)
                painter.restore()
                for index, bottom in spots.items():
                    if shown.top() < bottom <= shown.bottom():
                        _paint_panels(
                            painter, int(_MARGIN + bottom - shown.top()), int(body.width()), *self._panels[index]
                        )
                footer = QRectF(_MARGIN, _MARGIN + body.height() + 18, body.width(), 16)
                _paint_footer(painter, footer, title, f"{page + 1} of {document.pageCount()}")

    def _laid_out(self, writer: QPdfWriter, size: QSizeF) -> QTextDocument:
        document = QTextDocument()
        layout = document.documentLayout()
        layout.setPaintDevice(writer)
        document.setDocumentMargin(0)
        document.setDefaultFont(font(12))
        document.setDefaultStyleSheet(_STYLE)
        document.setHtml("".join(self._parts))
        document.setPageSize(size)
        # Qt has no "keep together", so a part that is split badly is told to start a page.
        for index, part in enumerate(document.rootFrame().childFrames()):
            top = layout.frameBoundingRect(part).top()
            bottom = layout.blockBoundingRect(part.lastCursorPosition().block()).bottom() + _CELL_FOOT
            end_of_page = (top // size.height() + 1) * size.height()
            before, after = (end_of_page - top) / size.height(), (bottom - end_of_page) / size.height()
            if after > 0 and (
                index in self._panels or before < _SHORTEST_SPLIT or after < min(_SHORTEST_SPLIT, 1 - before)
            ):
                look = cast(QTextTable, part).format()
                look.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                part.setFrameFormat(look)
        return document


def _paint_panels(painter: QPainter, bottom: int, width: int, height: int, panels: Sequence[Panel]) -> None:
    each = (width + 2 * _PLOT_INSET) // len(panels)
    for index, (kind, data) in enumerate(panels):
        with export.unseen(kind, data) as plot:
            export.paint(plot, painter, QRect(_MARGIN - _PLOT_INSET + index * each, bottom - height, each, height))


def _paint_footer(painter: QPainter, line: QRectF, title: str, page: str) -> None:
    painter.setFont(font(10))
    painter.setPen(QColor(LIGHT.muted))
    fitted = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, int(line.width()) - 80)
    painter.drawText(line, Qt.AlignmentFlag.AlignLeft, fitted)
    painter.drawText(line, Qt.AlignmentFlag.AlignRight, page)
