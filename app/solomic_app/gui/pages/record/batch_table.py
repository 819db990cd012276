"""The batches: each day's recording and each import, to be left out or taken back in one step."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem, QWidget

from solomic import Calibration
from solomic.data import Batch
from solomic.messages import batch_origin, batch_state
from solomic_app.gui import erasing, theme
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, Card, Dialog, button, column, fit_on_screen, label, row, tooltip


class BatchTable(Card):
    """Lists the batches, with buttons to exclude one or undo its import."""

    takes_requested = Signal()  # they are selected

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.view = QTreeWidget()
        self.view.setAccessibleName("Batches")
        self.view.setHeaderLabels(["Batch", "Origin", "Takes", "Remark"])
        self.view.setRootIsDecorated(False)
        self.view.setStyleSheet("QTreeView::item { padding: 5px 16px 5px 2px; }")
        self.view.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.view.itemSelectionChanged.connect(self._show_actions)
        self.view.activated.connect(self._show_takes)
        self.show_takes = button("Show its takes", self._show_takes)
        self.exclude = button("Exclude", self._toggle, tip="Its takes stay stored, and are left out of training.")
        self.undo_import = button(
            "Undo import",
            lambda: self._change(Calibration.undo_import),
            tip="Its takes stay stored, and the same files can be imported again.",
        )
        self.erase, menu = button("Erase", lambda: None, tip="Remove it from the file for good."), QMenu(self)
        self.erase.setMenu(menu)
        self.erase_audio = menu.addAction("Its &audio…", lambda: erasing.erase_audio(session, self, self._chosen))
        self.erase_batch = menu.addAction("The whole &batch…", self._erase_batch)
        about = label("A batch is the takes of one day's recording, or of one import.", "muted")
        self.body.addLayout(row(about, None, self.show_takes, self.exclude, self.undo_import, self.erase))
        self.body.addWidget(self.view, 1)

    @property
    def _batches(self) -> tuple[Batch, ...]:
        return self._session.status.batches if self._session.status else ()

    @property
    def _chosen(self) -> Batch | None:
        batches, rows = self._batches, [index.row() for index in self.view.selectedIndexes()]
        return batches[rows[0]] if rows and rows[0] < len(batches) else None

    def refresh(self) -> None:
        batches, colours = self._batches, theme.current()
        apart = {one.batch: one for one in self._session.audit.disagreements}
        chosen = self._chosen.number if self._chosen else next(iter(apart), len(batches))
        self.view.clear()
        for batch in batches:
            remark = f"Disagrees with batch {apart[batch.number].against}" if batch.number in apart else ""
            origin = batch_origin(batch)[0].upper() + batch_origin(batch)[1:]
            item = QTreeWidgetItem(self.view, [str(batch.number), origin, batch_state(batch), remark])
            item.setToolTip(1, tooltip(origin))
            item.setToolTip(3, tooltip(apart[batch.number].message if remark else ""))
            for index in range(item.columnCount()):
                ink = colours.warning if remark else colours.text if batch.usable else colours.muted
                item.setForeground(index, QColor(ink))
            if batch.number == chosen:
                self.view.setCurrentItem(item)
        self._show_actions()

    def _show_actions(self) -> None:
        batch = self._chosen if self._chosen and not self._chosen.erased else None
        writable = self._session.writable
        self.show_takes.setEnabled(batch is not None)
        self.erase.setEnabled(writable and batch is not None)
        self.erase_audio.setEnabled(batch is not None and erasing.has_audio_to_erase(self._session, batch))
        self.exclude.setEnabled(writable and batch is not None)
        self.exclude.setText("Include" if batch and not batch.usable else "Exclude")
        self.undo_import.setEnabled(writable and bool(batch and batch.imported and not batch.withdrawn))

    def _show_takes(self) -> None:
        if batch := self._chosen:
            self._session.select(take.id for take in batch.takes)
            self.takes_requested.emit()

    def _erase_batch(self) -> None:
        if batch := self._chosen:
            erasing.erase_batch(self._session, self, batch)

    def _toggle(self) -> None:
        self._change(Calibration.exclude_batch if self._chosen and self._chosen.usable else Calibration.include_batch)

    def _change(self, act: Callable[[Calibration, int], object]) -> None:
        if batch := self._chosen:
            self._session.edit(lambda calibration: act(calibration, batch.number))


class BatchDialog(Dialog):
    """The table of batches in a dialog, for any step. A project of places has no tab for it."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Batches")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fit_on_screen(self, 760, 360)
        self.table = BatchTable(session)
        self.table.show_takes.hide()
        layout = column(self)
        layout.setContentsMargins(GAP, GAP, GAP, GAP)
        layout.addWidget(self.table)
        session.changed.connect(self.table.refresh)
        session.closing.connect(self.reject)
        self.table.refresh()
