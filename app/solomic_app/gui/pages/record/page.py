"""The Record step's page, which holds its five sections together."""

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QWidget

from solomic import Take
from solomic_app.gui.pages.base import Page
from solomic_app.gui.pages.record.batch_table import BatchTable
from solomic_app.gui.pages.record.run_panel import RunPanel
from solomic_app.gui.pages.record.take_cells import Cell
from solomic_app.gui.pages.record.take_map import TakeMap
from solomic_app.gui.pages.record.take_table import TakeTable
from solomic_app.gui.pages.record.trials import MorningTab, PilotTab
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, Card, column, sections


class RecordPage(Page):
    """The page with the tabs Record, Takes, Batches, Pilot and Morning check."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.panel, self.map, self.table = RunPanel(session, free=True), TakeMap(session.jobs), TakeTable(session)
        self.pilot, self.morning = PilotTab(session), MorningTab(session)
        self.batches = BatchTable(session)
        self._recording = QWidget()
        self._map_card = Card()
        self._map_card.body.addWidget(self.map)
        layout = column(self._recording)
        layout.addWidget(self.panel, 5)
        layout.addWidget(self._map_card, 3)
        self.tabs = sections(
            {
                "Record": self._recording,
                "Takes": self.table,
                "Batches": self.batches,
                "Pilot": self.pilot,
                "Morning check": self.morning,
            }
        )
        self.body.addWidget(self.tabs)

        self.tabs.currentChanged.connect(self._tab_chosen)
        self.panel.recorder.stored.connect(session.refresh)
        self.panel.recorder.progressed.connect(self._point)
        self.map.clicked.connect(lambda cell: session.select(take.id for take in cell.takes))
        self.map.filled.connect(self._fit_map)
        self.map.double_clicked.connect(self._open_cell)
        self.table.retake_requested.connect(self._retake)
        self.batches.takes_requested.connect(lambda: self.tabs.setCurrentWidget(self.table))
        self.pilot.applied.connect(self._show_recording)
        self.morning.topped_up.connect(self._show_recording)
        session.selection_changed.connect(lambda: self.map.show_selection(session.selection))
        for trial in (self.pilot, self.morning):
            trial.panel.recorder.ended.connect(self._refresh_if_visible)
        self.reset()

    def reset(self) -> None:
        calibration = self.session.calibration
        self.panel.work_on(calibration)
        self.pilot.reset()
        self.morning.reset()
        self.map.clear()
        self.map.show_selection(self.session.selection)
        imported = calibration is not None and bool(calibration.takes) and not calibration.plan
        self.tabs.setCurrentWidget(self.table if imported else self._recording)

    def refresh(self) -> None:
        session, tab = self.session, self.tabs.currentWidget()
        if not session.calibration:
            return
        doubtful = session.audit.doubts
        self.tabs.setTabText(1, f"Takes ({len(doubtful):,} doubtful)" if doubtful else "Takes")
        if tab is self._recording:
            self.panel.refresh()
            self.map.show_status(session.calibration.status, doubtful)
            self._point()
        elif tab is self.table:
            self.table.refresh()
        elif tab is self.batches:
            self.batches.refresh()
        else:
            (self.pilot if tab is self.pilot else self.morning).refresh()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Pass the focus to the Record button. A focus proxy would take the tabs out of the Tab key's round."""
        (self.panel if self.panel.isVisible() and self.panel.record.isEnabled() else self.tabs).setFocus()

    def _tab_chosen(self) -> None:
        self.refresh()
        if self.session.calibration and self.tabs.currentWidget() is self.table:
            self.table.reveal_selection()

    def _fit_map(self) -> None:
        self._map_card.setVisible(bool(self.map.cells))
        self._map_card.setMaximumHeight(self.map.useful_height + 2 * GAP + 4)

    def _point(self) -> None:
        self.map.point_at(self.panel.recorder.next_stop)

    def _show_recording(self) -> None:
        self.tabs.setCurrentWidget(self._recording)
        self.panel.setFocus()

    def _open_cell(self, cell: Cell) -> None:
        """Show a recorded stop's takes in the table, or make any other stop the next to record."""
        if any(not take.excluded for take in cell.takes):
            self.tabs.setCurrentWidget(self.table)
        else:
            self.panel.recorder.aim(cell.stop)

    def _retake(self, take: Take) -> None:
        if self.panel.recorder.job:
            self.session.notify("Pause the run first, then retake.", "warning")
        else:
            self.panel.recorder.redo(take)
            self._show_recording()
