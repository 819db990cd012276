"""The list of a recording's seats: each one's share of the talk, to be heard, named or merged."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QEnterEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QProgressBar, QWidget

from solomic import Discovery, limits
from solomic.showing import clock_text
from solomic_app.gui.plots.places import Highlight, place_colour
from solomic_app.gui.widgets import Card, ElidedLabel, column, label, link, restyle, row, scrolling
from solomic_app.gui.wording import WHERE_NOT_WHO


class SeatList(Card):
    """A `SeatRow` for each seat that talks."""

    pointed = Signal(Highlight)
    chosen = Signal(str)  # to be played
    renamed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__("Share of the talk")
        self.rows: list[SeatRow] = []
        self.body.setContentsMargins(10, 10, 8, 8)
        self.title.setIndent(6)
        holder, hint = (
            QWidget(),
            ElidedLabel(f"Click a seat to hear it, and type over its name. {WHERE_NOT_WHO}", "muted"),
        )
        self._lines = column(holder, spacing=0)
        self._lines.addStretch()
        self.body.addWidget(scrolling(holder), 1)
        self.body.addWidget(hint)
        hint.setContentsMargins(6, 0, 0, 0)

    def show_seats(self, found: Discovery, places: Sequence[str], writable: bool) -> None:
        """List the seats in the order of `places`, which is that of their colours."""
        heard = [place for place in places if place in found.places]
        while len(self.rows) < len(heard):
            self._lines.insertWidget(len(self.rows), added := SeatRow(self))
            self.rows.append(added)
        for line, name in zip(self.rows, heard, strict=False):
            line.show_seat(found, name, place_colour(places.index(name)), [*heard] * writable)
        for number, line in enumerate(self.rows):
            line.setVisible(number < len(heard))

    def light(self, place: str | None) -> None:
        for line in self.rows:
            restyle(line, "lit", line.place == place)


class SeatRow(QFrame):
    """A seat's row in the list. A click beside its name plays its talk."""

    def __init__(self, seats: SeatList) -> None:
        super().__init__()
        self._seats, self.place = seats, ""
        self.play = link("▶", lambda: seats.chosen.emit(self.place), "Play this seat's turns")
        self.name = QLineEdit(maxLength=limits.MAX_NAME_LETTERS)
        self.name.editingFinished.connect(self._typed)
        self.share, self._bar = label(role="muted"), QProgressBar(maximum=1000, textVisible=False)
        self.share.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.merge, self.others = link("Merge ▾", tip="Make this place part of another"), QMenu(self)
        self.merge.setMenu(self.others)
        self.merge.setPopupMode(self.merge.ToolButtonPopupMode.InstantPopup)
        self.name.setMaximumWidth(220)
        self._bar.setMinimumWidth(30)
        self.setLayout(line := row(self.play, self.name, self._bar, self.share, self.merge))
        line.setContentsMargins(6, 2, 6, 2)
        line.setStretchFactor(self.name, 3)
        line.setStretchFactor(self._bar, 1)

    def show_seat(self, found: Discovery, place: str, ink: str, mergeable: Sequence[str]) -> None:
        """Show a seat. It can be renamed if it is among the `mergeable` ones, and merged into any other of them."""
        self.place = place
        if not self.name.isModified() and self.name.text() != place:
            self.name.setText(place)
            self.name.setCursorPosition(0)
        self.name.setAccessibleName(f"The name of place {place}")
        self.name.setReadOnly(place not in mergeable)
        self.share.setText(f"{found.shares[place]:.0%} · {clock_text(found.seconds_by_place[place])}")
        self.share.setFixedWidth(self.fontMetrics().horizontalAdvance(f"100% · {clock_text(found.seconds)}"))
        self._bar.setValue(round(1000 * found.shares[place]))
        self._bar.setStyleSheet(f"QProgressBar::chunk {{ background: {ink}; }}")
        self.others.clear()
        for other in (name for name in mergeable if name != place):
            self.others.addAction(f"into {other}".replace("&", "&&"), partial(self._seats.renamed.emit, place, other))
        self.merge.setVisible(len(mergeable) > 1)

    def _typed(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._seats.renamed.emit(self.place, self.name.text())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._seats.chosen.emit(self.place)

    def enterEvent(self, event: QEnterEvent) -> None:
        self._seats.pointed.emit(Highlight(self.place))

    def leaveEvent(self, event: QEvent) -> None:
        self._seats.pointed.emit(Highlight())
