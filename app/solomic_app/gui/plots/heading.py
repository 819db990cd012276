"""A plot's title, key and remark. They are painted as plain text inside the scene, so that exports have them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsSceneResizeEvent

from solomic_app.gui.plots.dots import Shape, paint_marker
from solomic_app.gui.theme import Colours

_LINE = 18
_SWATCH = 17
_SPACE = 12
_BUTTONS = 52  # the corner that the plot's buttons cover
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop


def font(pixels: int = 11, bold: bool = False) -> QFont:
    """Make the plots' font, sized in pixels and not hinted, so that text takes the same room on screen and on paper."""
    made = QFont()
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return made


@dataclass(frozen=True)
class Key:
    """One entry of a plot's legend."""

    text: str
    shape: Shape
    colour: str


class Heading(pg.GraphicsWidget):
    """The title, legend and remark above a plot."""

    def __init__(self, colours: Colours) -> None:
        super().__init__()
        self.colours = colours
        self.title, self.remark = "", ""
        self.keys: tuple[Key, ...] = ()
        self._on_paper = False
        self._given_title: str | None = None
        self._places: list[QPointF] = []
        self._title_area, self._remark_area = QRectF(), QRectF()

    def put_on_paper(self, title: str | None) -> None:
        """Prepare for export: a long title wraps, a given one replaces the plot's, and "" drops the remark too."""
        self._on_paper, self._given_title = True, title

    @property
    def _shown_title(self) -> str:
        return self.title if self._given_title is None else self._given_title

    def say(self, title: str, keys: Sequence[Key] = (), remark: str = "") -> None:
        remark = "" if self._given_title == "" else remark
        if (title, tuple(keys), remark) != (self.title, self.keys, self.remark):
            self.title, self.keys, self.remark = title, tuple(keys), remark
            self._arrange()

    def resizeEvent(self, event: QGraphicsSceneResizeEvent) -> None:
        if event.newSize().width() != event.oldSize().width():
            self._arrange()

    def _arrange(self) -> None:
        """Put the legend after the title if all of it fits there, and else below."""
        metrics, width = QFontMetricsF(font()), self.size().width()
        widths = [_SWATCH + metrics.horizontalAdvance(key.text) + _SPACE for key in self.keys]
        bold, room = QFontMetricsF(font(13, bold=True)), width - (0 if self._on_paper else _BUTTONS)
        title = self._shown_title
        height = bold.boundingRect(QRectF(0, 0, room, 0), _WRAPPED, title).height() if self._on_paper else 0
        self._title_area = QRectF(0, 1, room, max(height, _LINE - 1))
        x, y = bold.horizontalAdvance(title) + 2 * _SPACE if title else 0, self._title_area.bottom() - _LINE
        if title and widths and x + sum(widths) > room:
            x, y = 0, y + _LINE
        elif not title and not widths:
            y = -_LINE
        self._places = []
        for needed in widths:
            if x and x + needed > width + _SPACE:
                x, y = 0, y + _LINE
            self._places.append(QPointF(x, y))
            x += needed
        self._remark_area = QRectF(0, y + _LINE + 1, width, 0)
        if self.remark:
            self._remark_area.setHeight(metrics.boundingRect(self._remark_area, _WRAPPED, self.remark).height())
        self.setFixedHeight(max(self._remark_area.bottom() + (9 if self.remark else 3), 6))
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font(13, bold=True))
        painter.setPen(QColor(self.colours.text))
        title, room = self._shown_title, int(self._title_area.width())
        if not self._on_paper:
            title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, room)
        painter.drawText(self._title_area, _WRAPPED, title)
        painter.setFont(font())
        for key, place in zip(self.keys, self._places, strict=True):
            paint_marker(painter, place + QPointF(6, 9), key.shape, key.colour, 8)
            painter.setPen(QColor(self.colours.muted))
            painter.drawText(place + QPointF(_SWATCH, 13), key.text)
        painter.setPen(QColor(self.colours.muted))
        painter.drawText(self._remark_area, _WRAPPED, self.remark)
