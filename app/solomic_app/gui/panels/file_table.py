"""The answers for many files, one a row."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView

from solomic import Estimate
from solomic.data import Region
from solomic_app.gui import theme
from solomic_app.gui.plots.answers import answer_text, margins_text, position_text
from solomic_app.gui.widgets import tooltip

_Index = QModelIndex | QPersistentModelIndex
Columns = dict[str, Callable[[Any, Estimate], str]]
_COLUMNS: Columns = {
    "File": lambda _, answer: file_of(answer).name,
    "Position": lambda region, answer: answer_text(region, answer) or answer.state,
    "90% interval": lambda region, answer: answer.reason or margins_text(region, answer),
    "Diffusion map": lambda region, answer: position_text(region, answer.diffusion_position) if answer.position else "",
    "Temperature": lambda _, answer: (
        "" if (t := answer.temperature_change_c) is None else f"{t:+z.1f} °C".replace("-", "−")
    ),
    "Level": lambda _, answer: "" if answer.level_db is None else f"{answer.level_db:.0f} dBFS".replace("-", "−"),
    "Remark": lambda _, answer: " ".join(filter(None, [answer.remark, answer.offset_remark])),
}
PLACE_COLUMNS: Columns = {
    "File": _COLUMNS["File"],
    "Place": lambda _, answer: answer.place or answer.state,
    "Probability": lambda _, answer: (
        answer.reason or ("" if answer.probability is None else f"{answer.probability:.0%}")
    ),
    "Level": _COLUMNS["Level"],
    "Remark": _COLUMNS["Remark"],
}
# A row without an answer gives its reason all the room from this column on.
_REASON_COLUMN = 2
# In a narrow table these give way, in this order.
_DISPENSABLE = ("Level", "Temperature", "Diffusion map")
_LEAST_REMARK_WIDTH = 170


def file_of(answer: Estimate) -> Path:
    """Give the path of the file that an estimate answers."""
    return Path(answer.file or "")


class _Rows(QAbstractTableModel):
    def __init__(self, columns: Columns) -> None:
        super().__init__()
        self.columns = columns
        self.region: Region | None = None
        self.answers: list[Estimate] = []

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.answers)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(section)
        return (
            list(self.columns)[section] if role == Qt.ItemDataRole.DisplayRole and section < len(self.columns) else None
        )

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        answer = self.answers[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return list(self.columns.values())[index.column()](self.region, answer)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(0 if answer.reason and index.column() == _REASON_COLUMN else index.column())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{answer.file}\n{answer.reason or 'Double-click to follow it through time.'}")
        if role == Qt.ItemDataRole.ForegroundRole and index.column() == 1 and answer.state != "ok":
            return QColor(theme.current().of("bad" if answer.failed else "warning"))
        return None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if 0 < column < len(self.columns) - 1 else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class FileTable(QTableView):
    """A table with one row for each located file."""

    answer_chosen = Signal(object)
    track_requested = Signal(object)

    def __init__(self, columns: Columns = _COLUMNS) -> None:
        super().__init__()
        self.rows = _Rows(columns)
        self.setModel(self.rows)
        self.setAccessibleName("Files")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setStyleSheet("QTableView::item { padding: 0 4px; }")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setMaximumSectionSize(900)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        self._fitting = QTimer(self, singleShot=True, interval=0)
        self._fitting.timeout.connect(self._fit_rows_in_view)
        header.sectionResized.connect(lambda: self._fitting.start())
        self.verticalScrollBar().valueChanged.connect(lambda: self._fitting.start())
        self.selectionModel().currentRowChanged.connect(self._chosen)
        self.activated.connect(lambda index: self.track_requested.emit(self.rows.answers[index.row()]))

    def start(self, region: Region | None) -> None:
        self.clearSpans()
        self.rows.beginResetModel()
        self.rows.region, self.rows.answers = region, []
        self.rows.endResetModel()

    def add(self, answer: Estimate) -> None:
        count = len(self.rows.answers)
        self.rows.beginInsertRows(QModelIndex(), count, count)
        self.rows.answers.append(answer)
        self.rows.endInsertRows()
        if answer.reason:
            self.setSpan(count, _REASON_COLUMN, 1, len(self.rows.columns) - _REASON_COLUMN)
        if count == 0:
            self.selectRow(0)
        if count in (0, 10):
            self.fit_columns()
        self._fitting.start()

    def replace(self, answer: Estimate) -> None:
        """Replace the answer for the same file."""
        for number, old in enumerate(self.rows.answers):
            if old.file == answer.file:
                self.rows.answers[number] = answer
                if bool(old.reason) != bool(answer.reason):
                    self.setSpan(
                        number, _REASON_COLUMN, 1, len(self.rows.columns) - _REASON_COLUMN if answer.reason else 1
                    )
        self.fit_columns()
        self.viewport().update()

    def fit_columns(self) -> None:
        """Size the columns to the first rows' texts, and hide the dispensable ones if room is short."""
        metrics, region, widths = self.fontMetrics(), self.rows.region, {}
        for column, (title, text) in enumerate(list(self.rows.columns.items())[:-1]):
            sample = [one for one in self.rows.answers[:20] if column < _REASON_COLUMN or not one.reason]
            widest = max(metrics.horizontalAdvance(cell) for cell in [title, *(text(region, one) for one in sample)])
            widths[title] = min(widest + 32, 280, self.viewport().width() // 3)
        for title in _DISPENSABLE:
            if title in widths and sum(widths.values()) + _LEAST_REMARK_WIDTH > self.viewport().width():
                widths[title] = 0
        for column, width in enumerate(widths.values()):
            self.setColumnHidden(column, not width)
            self.setColumnWidth(column, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit_columns()
        self._fitting.start()

    def _fit_rows_in_view(self) -> None:
        """Make the rows in view high enough for their wrapped texts. Thousands of others cost nothing."""
        row, least = max(self.rowAt(0), 0), self.verticalHeader().defaultSectionSize()
        while row < len(self.rows.answers) and self.rowViewportPosition(row) < self.viewport().height():
            self.setRowHeight(row, max(self.sizeHintForRow(row) + 6, least))
            row += 1

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid():
            self.answer_chosen.emit(self.rows.answers[index.row()])
