"""The table of what would be imported."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from solomic.data import Labels
from solomic.io import Dataset, LeftOut

_Index = QModelIndex | QPersistentModelIndex
_Align = Qt.AlignmentFlag
_Resize = QHeaderView.ResizeMode


class _Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._titles: list[str] = []
        self._labels: list[Labels | LeftOut] = []

    def show_dataset(self, dataset: Dataset | None) -> None:
        self.beginResetModel()
        self._titles = ["File", *(axis.label for axis in dataset.space.axes), "Pass", "Remarks"] if dataset else []
        self._labels = [*(item.labels for item in dataset.items), *dataset.left_out] if dataset else []
        self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self._labels)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return self._titles[section]
        return self._alignment(section) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cells(self._labels[index.row()])[index.column()]
        return self._alignment(index.column()) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        # Numbers to the right, and the pass centred, which keeps it clear of the remarks.
        last = len(self._titles) - 1
        sides = {0: _Align.AlignLeft, last - 1: _Align.AlignHCenter, last: _Align.AlignLeft}
        return _Align.AlignVCenter | sides.get(column, _Align.AlignRight)

    def _cells(self, labels: Labels | LeftOut) -> list[str]:
        if isinstance(labels, LeftOut):
            return [labels.name, *["–"] * (len(self._titles) - 2), f"left out: {labels.why}"]
        position = [f"{value:zg}" for value in labels.position or ()] or [labels.place or "–"] * (len(self._titles) - 3)
        remarks = [
            "" if labels.position or labels.place else "no label",
            "impulse response" if labels.is_response else "",
            "excluded" if labels.excluded else "",
            labels.cloud and f"cloud {labels.cloud}",
            " ".join(labels.note.split()),
        ]
        return [labels.source, *position, str(labels.pass_number or "automatic"), ", ".join(filter(None, remarks))]


class Preview(QTableView):
    """A table with a row for each recording of a dataset, and for whatever it leaves out."""

    def __init__(self) -> None:
        super().__init__()
        self._rows = _Rows()
        self.setModel(self._rows)
        self.setAccessibleName("What would be imported")
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()

    def show_dataset(self, dataset: Dataset | None) -> None:
        self._rows.show_dataset(dataset)
        if dataset:
            header = self.horizontalHeader()
            for section in range(header.count()):
                is_text = section in (0, header.count() - 1)
                header.setSectionResizeMode(section, _Resize.Stretch if is_text else _Resize.Fixed)
                header.resizeSection(section, header.defaultSectionSize())
