"""The Recording step: the places that were found, through time and in the embedding, to be named and corrected."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QProgressBar, QWidget

from solomic import Calibration, Discovery, limits
from solomic.data.turn import Turn
from solomic.showing import clock_text
from solomic_app.gui.exchange.exports import save_report
from solomic_app.gui.pages.base import Page
from solomic_app.gui.pages.places.details import MapPlots
from solomic_app.gui.pages.places.timeline import TimelineView
from solomic_app.gui.panels.plot_board import PlotBoard, side_by_side
from solomic_app.gui.plots.places import Highlight, PlaceMap, place_colour
from solomic_app.gui.plots.timeline import Timeline
from solomic_app.gui.project_actions import find_places
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Card, ElidedLabel, Notice, button, column, label, link, restyle, row, scrolling
from solomic_app.gui.wording import WHERE_NOT_WHO, recording_text

_MOMENT_SECONDS = 2.0  # played around a dot that lies in no turn


class PlaceRow(QFrame):
    """A place's name to type over, and its share of the talk."""

    pointed = Signal(Highlight)
    renamed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.place = ""
        self.name = QLineEdit(maxLength=limits.MAX_NAME_LETTERS)
        self.name.editingFinished.connect(self._typed)
        self.share, self._bar = label(role="muted"), QProgressBar(maximum=1000, textVisible=False)
        self.share.setFixedWidth(self.fontMetrics().horizontalAdvance("100% · 0:00:00"))
        self.share.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.merge, self.others = link("Merge ▾", tip="Make this place part of another"), QMenu(self)
        self.merge.setMenu(self.others)
        self.merge.setPopupMode(self.merge.ToolButtonPopupMode.InstantPopup)
        layout = column(self, spacing=3)
        layout.setContentsMargins(6, 4, 6, 5)
        layout.addLayout(row(self.name, self.share, self.merge))
        layout.addWidget(self._bar)

    def show_place(self, found: Discovery, place: str, ink: str, writable: bool) -> None:
        self.place = place
        if not self.name.isModified():
            self.name.setText(place)
        self.name.setAccessibleName(f"The name of place {place}")
        self.name.setReadOnly(not writable)
        self.share.setText(f"{found.shares[place]:.0%} · {clock_text(found.seconds_by_place[place])}")
        self._bar.setValue(round(1000 * found.shares[place]))
        self._bar.setStyleSheet(f"QProgressBar::chunk {{ background: {ink}; }}")
        self.others.clear()
        for other in (name for name in found.places if name != place):
            self.others.addAction(f"into {other}".replace("&", "&&"), partial(self.renamed.emit, place, other))
        self.merge.setVisible(writable and len(found.places) > 1)

    def _typed(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self.renamed.emit(self.place, self.name.text())

    def enterEvent(self, event: QEnterEvent) -> None:
        self.pointed.emit(Highlight(self.place))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(Highlight())


class RecordingPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.found: Discovery | None = None
        self._taught: tuple[str, ...] = ()
        self._looped: list[int] = []
        self.rows: list[PlaceRow] = []
        self.title, self.remarks = ElidedLabel(role="subtitle"), Notice()
        self.undo = button("Undo", lambda: session.edit(Calibration.undo))
        self.another = button(
            "Add a recording…", partial(find_places, session, self), tip="From the same microphone, in the same spot"
        )
        self.report = button("Report…", partial(save_report, session, self))
        self.timeline, self.map, self.board = TimelineView(session), MapPlots(), PlotBoard(session)

        self._hint = ElidedLabel("Draw a loop around dots to split or name them.", "muted")
        self.loop_name = QLineEdit(placeholderText="Name these", maxLength=limits.MAX_NAME_LETTERS)
        self.loop_name.setAccessibleName("A name for the dots in the loop")
        self.split = button("Split off", self._split, tip="Make these a new place")
        self.unname = button("No place", partial(self._name_loop, None), tip="Leave these without a place")
        for part in (self._hint, self.loop_name, self.split, self.unname):
            self.map.foot.addWidget(part, int(part in (self._hint, self.loop_name)))
        self._hint.setMinimumHeight(self.split.sizeHint().height())

        shares, rows = Card("Share of the talk"), QWidget()
        shares.body.setContentsMargins(10, 10, 8, 10)
        shares.title.setIndent(6)
        self._rows = column(rows, spacing=0)
        self._rows.addStretch()
        shares.body.addWidget(scrolling(rows), 1)
        shares.body.addWidget(hint := label(f"Type over a name. {WHERE_NOT_WHO}", "muted", wrap=True))
        hint.setIndent(6)
        layout = column(self.board, spacing=8)
        layout.addWidget(side_by_side({self.timeline.plot: 1}, 180), 4)
        layout.addWidget(side_by_side({shares: 8, self.map.embedding: 11, self.map.eigenvalues: 5}, 270), 6)
        self.board.setMinimumWidth(900)
        self.board.connect_plots()
        self.body.setSpacing(8)
        self.body.addLayout(head := row(self.title, self.undo, self.another, self.report))
        head.setStretch(0, 1)
        self.body.addWidget(self.remarks)
        self.body.addWidget(self.board, 1)

        embedding = self.map.embedding
        embedding.describe = self._describe
        embedding.pointed.connect(lambda dot: self.light(Highlight() if dot is None else self._around(dot)))
        embedding.picked.connect(self._pick)
        embedding.tapped.connect(self._play)
        for plot in (self.timeline.plot, self.map.eigenvalues):
            plot.pointed.connect(self.light)
        self.loop_name.returnPressed.connect(lambda: self._name_loop(self.loop_name.text()))

    def reset(self) -> None:
        self.found = None
        self.board.restore()

    def take_files(self, paths: Sequence[Path]) -> None:
        find_places(self.session, self, paths)

    def refresh(self) -> None:
        session, calibration = self.session, self.session.open_calibration
        found, taught, before = calibration.discovery, tuple(calibration.status.places), self.found
        if not found:
            return
        self.title.setText(recording_text(found))
        self.remarks.say(" ".join(found.remarks), "warning")
        self.undo.setEnabled(calibration.project.undo_name is not None)
        self.another.setVisible(session.writable and not session.temporary)
        self.report.setEnabled(session.current_model is not None)
        if found is not before or taught != self._taught:
            self.found, self._taught = found, taught
            is_edit = before is not None and np.array_equal(before.coordinates, found.coordinates)
            timeline = Timeline.of_recording(found, taught)
            self.timeline.show(timeline, found.turns, calibration.discovered_sound, keep_zoom=is_edit)
            self.map.show(PlaceMap.of_recording(found, taught), stay=is_edit)
            self._pick([], False)
            self._show_rows(found, timeline.places)

    def _show_rows(self, found: Discovery, places: tuple[str, ...]) -> None:
        heard = found.places
        while len(self.rows) < len(heard):
            self._rows.insertWidget(len(self.rows), added := PlaceRow())
            self.rows.append(added)
            added.pointed.connect(self.light)
            added.renamed.connect(self._rename)
        for line, name in zip(self.rows, heard, strict=False):
            line.show_place(found, name, place_colour(places.index(name)), self.session.writable)
        for number, line in enumerate(self.rows):
            line.setVisible(number < len(heard))

    def light(self, lit: Highlight) -> None:
        """In every picture. The dots of a loop stay ringed meanwhile."""
        if not (found := self.found):
            return
        turn = lit.turn
        inside = np.flatnonzero((found.times >= turn.start) & (found.times <= turn.end)).tolist() if turn else []
        moments = [(found.times[dot], found.labels[dot]) for dot in self._looped or lit.segments]
        lit = Highlight(lit.place, turn, self._looped or inside or lit.segments, moments)
        for plot in (self.timeline.plot, self.map.embedding, self.map.eigenvalues):
            if plot.marks != lit:
                plot.mark(lit)
        for line in self.rows:
            restyle(line, "lit", line.place == lit.place)

    def _around(self, dot: int) -> Highlight:
        assert self.found
        time = self.found.times[dot]
        turn = next((turn for turn in self.found.timeline if turn.start <= time <= turn.end), None)
        return Highlight(self.found.labels[dot], turn, [dot])

    def _describe(self, dot: int) -> str:
        assert self.found
        return f"{self.found.labels[dot] or 'No place'}, at {clock_text(self.found.times[dot])}"

    def _play(self, dot: int) -> None:
        assert self.found
        time = float(self.found.times[dot])
        moment = Turn(max(time - _MOMENT_SECONDS / 2, 0), min(time + _MOMENT_SECONDS / 2, self.found.seconds), None)
        self.timeline.play(self._around(dot).turn or moment, time)

    def _pick(self, dots: list[int], adding: bool) -> None:
        """A click plays, and only a loop selects."""
        self._looped = sorted({*self._looped, *dots}) if adding else dots if len(dots) > 1 else []
        is_editable = bool(self._looped) and self.session.writable
        self._hint.setVisible(not is_editable)
        for part in (self.loop_name, self.split, self.unname):
            part.setVisible(is_editable)
        self.loop_name.clear()
        if is_editable:
            self.loop_name.setFocus()
        self.light(Highlight())

    def _split(self) -> None:
        taken = {take.place for take in self.session.project.takes}
        self._name_loop(
            self.loop_name.text().strip() or next(str(number) for number in count(1) if str(number) not in taken)
        )

    def _name_loop(self, name: str | None) -> None:
        dots = self._looped
        self.session.edit(lambda calibration: calibration.name_points(dots, name))

    def _rename(self, place: str, name: str) -> None:
        """A name that is taken merges the two. One that is refused is put back."""
        session, said = self.session, f"“{place}” is merged into “{name.strip()}”. Undo takes it back."
        is_merged, self._taught = name.strip() in set(self._taught) - {place}, ()
        session.edit(
            lambda calibration: calibration.rename_place(place, name), partial(session.notify, said * is_merged)
        )
