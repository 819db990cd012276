"""The places as tiles, of which those that are heard light up."""

import math
from collections.abc import Collection, Mapping
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from solomic_app.gui import theme
from solomic_app.gui.plots.heading import font
from solomic_app.gui.plots.places import place_colour
from solomic_app.gui.widgets import link

_GAP = 8
_SHAPE = 1.7  # width over height
_LEAST_CLAIM_WIDTH = 100


class Tiles(QWidget):
    """Draws one tile for each place.

    The bar at a tile's foot is its probability, and a dot says that it still counts as occupied.
    """

    claimed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The places")
        self.claims: dict[str, QToolButton] = {}  # the button "That was here", by name
        self.lit: tuple[str, ...] = ()
        self.probabilities: Mapping[str, float] = {}
        self._ignored: Collection[str] = ()
        self._occupied: Collection[str] = ()
        self._may_claim = False

    def show_places(self, names: tuple[str, ...], ignored: Collection[str], may_claim: bool) -> None:
        if names != tuple(self.claims):
            for claim in self.claims.values():
                claim.hide()
                claim.deleteLater()
            self.claims = {name: link("That was here", partial(self.claimed.emit, name)) for name in names}
            for name, claim in self.claims.items():
                claim.setParent(self)
                claim.setAccessibleName(f"That was at {name}")
        self._ignored, self._may_claim = ignored, may_claim
        self._arrange()

    def light(self, *names: str | None, occupied: Collection[str] = ()) -> None:
        lit = tuple(filter(None, names))
        if (lit, occupied) != (self.lit, self._occupied):
            self.lit, self._occupied = lit, occupied
            self.setAccessibleDescription(", ".join(lit))
            self.update()

    def mark(self, probabilities: Mapping[str, float] | None) -> None:
        self.probabilities = probabilities or {}
        self.update()

    def _areas(self) -> list[QRectF]:
        if not (count := len(self.claims)):
            return []
        across = max(
            range(1, count + 1), key=lambda n: min(self.width() / n / _SHAPE, self.height() / math.ceil(count / n))
        )
        width, height = (self.width() + _GAP) / across, (self.height() + _GAP) / math.ceil(count / across)
        return [QRectF(n % across * width, n // across * height, width - _GAP, height - _GAP) for n in range(count)]

    def _arrange(self) -> None:
        for claim, tile in zip(self.claims.values(), self._areas(), strict=True):
            claim.setText("That was here" if tile.width() > _LEAST_CLAIM_WIDTH else "Here")
            claim.adjustSize()
            claim.move(round(tile.center().x() - claim.width() / 2), round(tile.bottom()) - claim.height() - 9)
            claim.setVisible(self._may_claim and tile.height() > 2.2 * claim.height())
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (name, tile) in enumerate(zip(self.claims, self._areas(), strict=True)):
                is_lit, is_ignored = name in self.lit, name in self._ignored
                ink = colours.disabled if is_ignored else place_colour(index)
                painter.setPen(QColor(ink if is_lit else colours.border))
                painter.setBrush(QColor(colours.tint(ink, 0.4) if is_lit else colours.surface))
                painter.drawRoundedRect(tile.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
                length = max(self.probabilities.get(name, 0) * (tile.width() - 16), 4)
                painter.fillRect(QRectF(tile.left() + 8, tile.bottom() - 8, length, 3), QColor(ink))
                painter.setFont(font(int(min(max(tile.height() / 5, 10), 20)), bold=is_lit))
                painter.setPen(QColor(colours.text if is_lit else colours.muted))
                text = painter.fontMetrics().elidedText(
                    name + " (ignored)" * is_ignored, Qt.TextElideMode.ElideMiddle, int(tile.width()) - 12
                )
                painter.drawText(tile.adjusted(0, 0, 0, -tile.height() / 6), Qt.AlignmentFlag.AlignCenter, text)
                if name in self._occupied:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(ink))
                    painter.drawEllipse(QRectF(tile.right() - 18, tile.top() + 10, 8, 8))
