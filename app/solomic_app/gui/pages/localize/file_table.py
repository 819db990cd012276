"""The answers for many files, one a row."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView

from solomic import Estimate
from solomic.region import Region
from solomic_app.gui import theme
from solomic_app.gui.plots.answers import written_margins, written_place
from solomic_app.gui.widgets import tooltip

_Index = QModelIndex | QPersistentModelIndex
_COLUMNS: dict[str, Callable[[Any, Estimate], str]] = {
    "File": lambda _, answer: file_of(answer).name,
    "Position": lambda region, answer: written_place(region, answer.position) or answer.state,
    "90% interval": written_margins,
    "Diffusion map": lambda region, answer: written_place(region, answer.diffusion_position) if answer.position else "",
    "Temperature": lambda _, answer: (
        "" if (t := answer.temperature_change_c) is None else f"{t:+z.1f} °C".replace("-", "−")
    ),
    "Level": lambda _, answer: "" if answer.level_db is None else f"{answer.level_db:.0f} dBFS".replace("-", "−"),
    "Remark": lambda _, answer: answer.reason or answer.offset_remark,
}


def file_of(answer: Estimate) -> Path:
    return Path(answer.file or "")


class _Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.region: Region | None = None
        self.answers: list[Estimate] = []

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.answers)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(section)
        return list(_COLUMNS)[section] if role == Qt.ItemDataRole.DisplayRole and section < len(_COLUMNS) else None

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        answer = self.answers[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return list(_COLUMNS.values())[index.column()](self.region, answer)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(index.column())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{answer.file}\n{answer.reason or 'Double-click to see its track.'}")
        if role == Qt.ItemDataRole.ForegroundRole and index.column() == 1 and answer.state != "ok":
            return QColor(theme.current().of("bad" if answer.failed else "warning"))
        return None

    @staticmethod
    def _alignment(column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if 0 < column < len(_COLUMNS) - 1 else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class FileTable(QTableView):
    answer_chosen = Signal(object)
    track_requested = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.rows = _Rows()
        self.setModel(self.rows)
        self.setAccessibleName("Files")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView::item { padding: 0 4px; }")
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setResizeContentsPrecision(20)
        header.setMaximumSectionSize(900)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        self.selectionModel().currentRowChanged.connect(self._chosen)
        self.activated.connect(lambda index: self.track_requested.emit(self.rows.answers[index.row()]))

    def start(self, region: Region | None) -> None:
        self.rows.beginResetModel()
        self.rows.region, self.rows.answers = region, []
        self.rows.endResetModel()

    def add(self, answer: Estimate) -> None:
        count = len(self.rows.answers)
        self.rows.beginInsertRows(QModelIndex(), count, count)
        self.rows.answers.append(answer)
        self.rows.endInsertRows()
        if count == 0:
            self.selectRow(0)
        if count in (0, 10):
            self.fit_columns()

    def fit_columns(self) -> None:
        for column in range(len(_COLUMNS) - 1):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, min(self.columnWidth(column) + 14, 280))

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid():
            self.answer_chosen.emit(self.rows.answers[index.row()])
