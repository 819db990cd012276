"""The table of takes: listen, relabel, exclude, retake and add notes."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QKeySequence, QShortcut, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView, QWidget

from solomic import Take
from solomic.data import Space
from solomic.showing import counted
from solomic_app.gui import theme
from solomic_app.gui.panels.relabel import PositionBox, relabel, toggle_excluded
from solomic_app.gui.panels.sound_panel import TakeSound
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Card, ComboBox, button, column, label, row, tooltip
from solomic_app.gui.wording import decibels_text, exclusion_text, local_time

_Role = Qt.ItemDataRole
# Title and width; the last takes what is left.
_COLUMNS = {"Take": 62, "Position": 100, "Pass": 58, "Time": 138, "Length": 74, "Level": 88, "State": 320, "Note": 0}


class TakeModel(QStandardItemModel):
    """Qt's table model of the takes, which makes each cell's text on demand.

    It holds no items. Qt keeps the row count, since it asks for that once for every selected cell.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalHeaderLabels(list(_COLUMNS))
        self.takes: list[Take] = []
        self.space = Space.of("azimuth_deg")
        self.doubts: dict[int, str] = {}

    def show_takes(self, takes: list[Take], sorted_by: int, descending: bool) -> None:
        keys: dict[str, Callable[[Take], Any]] = {
            "Take": lambda take: take.id,
            "Position": lambda take: take.position or (),
            "Pass": lambda take: take.pass_number,
            "Time": lambda take: take.time,
            "Length": lambda take: take.seconds,
            "Level": lambda take: take.level_db,
            "State": self._state,
            "Note": lambda take: take.note,
        }
        self.setRowCount(0)
        self.takes = sorted(takes, key=keys[list(_COLUMNS)[sorted_by]], reverse=descending)
        self.setRowCount(len(takes))

    def _state(self, take: Take) -> str:
        if take.excluded:
            return exclusion_text(take.reason)
        return self.doubts.get(take.id, "In use")

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self._texts(self.takes[index.row()])[index.column()]
        if role == _Role.ToolTipRole:
            take = self.takes[index.row()]
            return tooltip("\n".join(filter(None, (f"Take {take.id}: {take.source}", self._state(take), take.note))))
        if role == _Role.ForegroundRole:
            take, colours = self.takes[index.row()], theme.current()
            return QColor(colours.bad if take.excluded else colours.warning if take.id in self.doubts else colours.text)
        return None

    def _texts(self, take: Take) -> tuple[str, ...]:
        numbers = (str(take.id), self.space.format(take.position), str(take.pass_number))
        sound = (f"{take.seconds:.1f} s", decibels_text(take.level_db))
        return *numbers, local_time(take.time), *sound, self._state(take), take.note


class TakeTable(QWidget):
    """The table of takes with its filter and the buttons that act on the selected ones, over the selected sound."""

    retake_requested = Signal(object)  # a Take

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._following = False  # the view is being brought into line with the session
        self.model = TakeModel()
        self.view = self._view()
        self.filter = ComboBox(
            [
                ("All takes", lambda take: True),
                ("Excluded", lambda take: take.excluded),
                ("Doubtful labels", lambda take: take.id in self.model.doubts),
                ("With a note", lambda take: take.note),
                ("Without a label", lambda take: take.position is None),
            ]
        )
        self.filter.setAccessibleName("Show")
        self.summary = label(role="muted")
        self.play = button("Play", self._play, tip="Or double-click a take")
        self.exclude = button("Exclude", self._exclude, tip="Leave the take out of training. It stays stored. Key: Del")
        self.retake = button("Retake", self._retake, tip="Exclude the take, and make its position the next to record")
        self.position = PositionBox()
        session.opened.connect(lambda: self.position.show_position((0, 0, 0)))
        self.relabel = button("Relabel", self._relabel)
        self.note = QLineEdit()
        self.note.setPlaceholderText("Note")
        self.note.setAccessibleName("Note")
        self.save_note = button("Save note", self._annotate)
        self.sound, card = TakeSound(session), Card()
        card.body.addLayout(
            row(self.filter, self.summary, None, self.sound.channels, self.play, self.exclude, self.retake)
        )
        card.body.addWidget(self.view, 1)
        editing = row(self.position, self.relabel, self.note, self.save_note)
        editing.insertSpacing(2, 16)
        editing.setStretchFactor(self.note, 1)
        card.body.addLayout(editing)
        layout = column(self, spacing=8)
        layout.addWidget(card, 3)
        layout.addWidget(self.sound, 2)

        self.filter.currentIndexChanged.connect(self.refresh)
        self.position.entered.connect(self._relabel)
        self.note.returnPressed.connect(self._annotate)
        session.selection_changed.connect(self._follow_selection)

    def _view(self) -> QTableView:
        view = QTableView()
        view.setAccessibleName("Takes")
        view.setModel(self.model)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTabKeyNavigation(False)
        view.verticalHeader().hide()
        view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 10)
        header = view.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        for index, width in enumerate(list(_COLUMNS.values())[:-1]):
            header.resizeSection(index, width)
        header.sortIndicatorChanged.connect(self.refresh)
        view.selectionModel().selectionChanged.connect(self._publish_selection)
        view.activated.connect(self._play)
        delete = QShortcut(QKeySequence.StandardKey.Delete, view, context=Qt.ShortcutContext.WidgetShortcut)
        delete.activated.connect(lambda: self.exclude.click())
        return view

    @property
    def _chosen(self) -> list[Take]:
        return [self._session.project.take(take_id) for take_id in self._session.selection]

    def refresh(self) -> None:
        calibration, header = self._session.open_calibration, self.view.horizontalHeader()
        if calibration.space != self.model.space:
            header.resizeSection(
                1, _COLUMNS["Position"] if len(calibration.space) == 1 else 110 * len(calibration.space)
            )
        self.model.space = calibration.space
        self.model.doubts = self._session.audit.doubts
        self.position.set_space(calibration.space)
        scrolled, current = self.view.verticalScrollBar().value(), self.view.currentIndex().row()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        self._following = True
        self.model.show_takes(
            list(filter(self.filter.value(), calibration.takes)), header.sortIndicatorSection(), descending
        )
        self._select_rows()
        self.view.selectionModel().setCurrentIndex(
            self.model.index(current, 0), QItemSelectionModel.SelectionFlag.NoUpdate
        )
        self.view.verticalScrollBar().setValue(scrolled)
        self._show_actions()

    def _select_rows(self) -> list[int]:
        chosen = set(self._session.selection)
        rows = [index for index, take in enumerate(self.model.takes) if take.id in chosen]
        selection = QItemSelection()
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            together = [index for _, index in run]
            selection.select(self.model.index(together[0], 0), self.model.index(together[-1], len(_COLUMNS) - 1))
        self._following = True
        self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._following = False
        return rows

    def reveal_selection(self) -> None:
        if rows := self._select_rows():
            self.view.scrollTo(self.model.index(rows[0], 0))
        self._show_actions()
        self._fill_entries()

    def _follow_selection(self) -> None:
        if self.isVisible() and not self._following:
            self.reveal_selection()

    def _publish_selection(self) -> None:
        if not self._following:
            selection = self.view.selectionModel().selection()
            ranges = map(selection.at, range(selection.count()))
            rows = {index for part in ranges for index in range(part.top(), part.bottom() + 1)}
            self._following = True
            self._session.select(self.model.takes[index].id for index in sorted(rows))
            self._following = False
            self._show_actions()
            self._fill_entries()

    def _fill_entries(self) -> None:
        chosen = self._chosen
        if chosen and chosen[0].position:
            self.position.show_position(chosen[0].position)
        self.note.setText(chosen[0].note if len({take.note for take in chosen}) == 1 else "")

    def _show_actions(self) -> None:
        chosen, calibration = self._chosen, self._session.open_calibration
        editable = bool(chosen) and self._session.writable
        self.summary.setText(counted(len(self.model.takes), "take") + (f", {len(chosen):,} selected" if chosen else ""))
        self.sound.show_take(chosen[0] if len(chosen) == 1 else None)
        self.play.setEnabled(len(chosen) == 1 and calibration.project.has_audio)
        self.retake.setEnabled(editable and self.play.isEnabled() and chosen[0].position is not None)
        self.exclude.setText("Include" if chosen and all(take.excluded for take in chosen) else "Exclude")
        for part in (self.exclude, self.position, self.relabel, self.note, self.save_note):
            part.setEnabled(editable)

    def _play(self) -> None:
        if self.play.isEnabled():
            self._session.play(self._chosen[0].id)

    def _exclude(self) -> None:
        toggle_excluded(self._session)

    def _retake(self) -> None:
        self.retake_requested.emit(self._chosen[0])

    def _relabel(self) -> None:
        relabel(self._session, self._session.selection, self.position.position())

    def _annotate(self) -> None:
        chosen, note = self._session.selection, self.note.text()
        self._session.edit(lambda calibration: calibration.annotate(chosen, note))
