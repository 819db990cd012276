"""The main window: the steps at the left, one page at a time, Back and Next."""

from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QFrame, QMainWindow, QScrollArea, QStackedWidget, QWidget

import solomic_resources
from solomic.exchange.merging import PROJECT_SUFFIXES
from solomic_app.gui import memory
from solomic_app.gui.crash import ErrorReporter
from solomic_app.gui.equipment import EmergencyStop
from solomic_app.gui.exchange import import_recordings
from solomic_app.gui.footer import Banner, FindingsCard
from solomic_app.gui.jobs import Job
from solomic_app.gui.menus import Menus
from solomic_app.gui.page import Page
from solomic_app.gui.project_actions import may_discard
from solomic_app.gui.session import Session
from solomic_app.gui.sidebar import JobBar, StepList
from solomic_app.gui.steps import Step, StepState, step_states
from solomic_app.gui.widgets import GAP, ElidedLabel, button, column, fit_on_screen, label, restyle, row, scrolling

# Imported on the first visit, so that the window opens without waiting for the plots.
_PAGES = {
    Step.PROJECT: ("project", "ProjectPage"),
    Step.SETUP: ("setup", "SetupPage"),
    Step.RECORD: ("record", "RecordPage"),
    Step.TRAIN: ("train", "TrainPage"),
    Step.LOCALIZE: ("localize", "LocalizePage"),
}
_PLACE_PAGES = _PAGES | {
    Step.SETUP: ("places.setup", "PlaceSetupPage"),
    Step.RECORD: ("places.record", "PlaceRecordPage"),
    Step.TRAIN: ("places.train", "PlaceTrainPage"),
    Step.LOCALIZE: ("places.localize", "PlaceLocalizePage"),
}
_AUDITED_STEPS = (Step.RECORD, Step.TRAIN)
_NESTING = 6


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.step = Step.PROJECT
        self._pages: dict[tuple[str, str], Page] = {}
        self._areas: dict[Page, QScrollArea] = {}  # a page scrolls where it cannot fit, and the footer stays
        session.may_close = partial(may_discard, session, self)
        self.errors = ErrorReporter(self)
        EmergencyStop(session.equipment.stop, self)
        self.setWindowIcon(QIcon(str(solomic_resources.FOLDER / "icon.svg")))
        self.setAcceptDrops(True)

        whole = QWidget()
        layout = row(self._sidebar(), self._content(), spacing=0)
        layout.setContentsMargins(0, 0, 0, 0)
        whole.setLayout(layout)
        self.setCentralWidget(whole)
        self.menus = Menus(self, session, lambda: self.step)

        session.changed.connect(self._refresh)
        session.equipment.changed.connect(self._refresh)
        session.notified.connect(self.banner.say)
        session.step_requested.connect(self.show_step)
        session.listening_requested.connect(self._listen)
        self.errors.refused.connect(partial(self.banner.say, tone="bad"))

        geometry = memory.settings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            fit_on_screen(self, 1280, 800)
        self._refresh()
        self._show_first_page()

    def _show_first_page(self) -> None:
        """A project that is being opened goes straight to its own step."""
        if self._pages:
            return
        if self.session.jobs.running:
            QTimer.singleShot(50, self, self._show_first_page)
        else:
            self.show_step(Step.PROJECT)

    def _sidebar(self) -> QWidget:
        self.steps = StepList()
        self.steps.currentRowChanged.connect(self._browse)
        icon = label()
        icon.setPixmap(self.windowIcon().pixmap(28, 28))
        self._project_name = ElidedLabel(role="muted")
        self._project_name.setContentsMargins(8, 0, 4, 0)
        brand = row(icon, label("Solomic", "title"), None, spacing=10)
        brand.setContentsMargins(8, 0, 0, 0)
        self.job_bar = JobBar(self.session.jobs, self._page_cancels)
        sidebar = QFrame()
        sidebar.setObjectName("sidebar")
        sidebar.setFixedWidth(200)
        layout = column(sidebar)
        layout.setContentsMargins(8, 14, 8, 18)
        layout.addLayout(brand)
        layout.addWidget(self.steps, 1)
        layout.addWidget(self.job_bar)
        layout.addWidget(self._project_name)
        return sidebar

    def _content(self) -> QWidget:
        content = QWidget()
        self.banner = Banner(content)
        self._stack = QStackedWidget()
        self.back = button("Back", lambda: self.show_step(self.step - 1), tip="Alt+Left")
        self.next = button("Next", lambda: self.show_step(self.step + 1), tip="Alt+Right")
        self.findings = FindingsCard(self.session)
        column(self.banner.place).addWidget(self.findings)
        footer = row(self.banner.place, self.back, self.next)
        footer.setStretchFactor(self.banner.place, 1)
        layout = column(content, spacing=10)
        layout.setContentsMargins(16, 14, 16, GAP)
        layout.addWidget(self._stack, 1)
        layout.addLayout(footer)
        return content

    def page(self, step: Step) -> Page:
        if (kind := self._kind(step)) not in self._pages:
            module, name = kind
            self._pages[kind] = page = getattr(import_module(f"{__package__}.pages.{module}"), name)(self.session)
            self._areas[page] = scrolling(page)
            self._stack.addWidget(self._areas[page])
            self._keep_footer_last()
        return self._pages[kind]

    def _kind(self, step: Step) -> tuple[str, str]:
        return (_PLACE_PAGES if self.session.has_places else _PAGES)[step]

    def _page_cancels(self, job: Job) -> bool:
        page = self._pages.get(self._kind(self.step))
        return page is not None and page.offers_to_cancel(job)

    def _keep_footer_last(self) -> None:
        """A page that is built late would come after Back and Next in the order of the Tab key."""
        last = self.previousInFocusChain()
        while last and (last.focusProxy() or not last.focusPolicy().value & Qt.FocusPolicy.TabFocus.value):
            last = last.previousInFocusChain()
        if last and last is not self.next:
            self.setTabOrder(last, self.back)
            self.setTabOrder(self.back, self.next)

    def show_step(self, number: int) -> None:
        if not 0 <= number < len(Step) or (number and not self.session.calibration):
            return
        self.step = Step(number)
        page = self.page(self.step)
        if self._areas[page] is not self._stack.currentWidget():
            self._stack.setCurrentWidget(self._areas[page])
            page.setFocus()
        self.steps.setCurrentRow(number)
        self.findings.set_wanted(self.step in _AUDITED_STEPS)
        if self.step in _AUDITED_STEPS:
            self.session.audit.start()
        self._refresh()
        # Qt lays out one level of widgets at each turn of the event loop, and would paint the page in between.
        for _ in range(_NESTING):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def _browse(self, number: int) -> None:
        """The list keeps the keyboard while the arrow keys go through it."""
        if number != self.step:
            had_focus = self.steps.hasFocus()
            self.show_step(number)
            if had_focus:
                self.steps.setFocus()

    def _listen(self) -> None:
        self.show_step(Step.LOCALIZE)
        self.page(Step.LOCALIZE).start_listening()  # type: ignore[attr-defined]

    def _refresh(self) -> None:
        calibration = self.session.calibration
        audit = self.session.audit
        states = step_states(calibration, self._setup_state(), len(audit.doubts), audit.verdict)
        self.steps.show_states(states)
        name = ""
        if calibration:
            remark = " (read-only)" if calibration.read_only else " (temporary)" if self.session.temporary else ""
            name = calibration.path.name + remark
        self._project_name.setText(name)
        # Qt reads "[*]" in a title as a place for its "modified" mark; doubled, it stands for itself.
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')} – Solomic" if name else "Solomic")
        self.back.setEnabled(self.step > Step.PROJECT)
        self.next.setEnabled(calibration is not None and self.step < Step.LOCALIZE)
        self.next.setText("Next" if self.step == Step.LOCALIZE else f"Next: {Step(self.step + 1).title}")
        restyle(self.next, "primary", states[self.step].mark == "done")

    def _setup_state(self) -> StepState:
        equipment = self.session.equipment
        if equipment.virtual:
            return StepState("virtual room", "done")
        if equipment.device_is_missing:
            return StepState("device missing", "attention")
        if not equipment.rig:
            return StepState("no devices chosen")
        return StepState(equipment.rig.name, "done") if self.session.can_record else StepState("no loudspeaker")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths[0].suffix.lower() in PROJECT_SUFFIXES:
            self.session.open(paths[0])
        else:  # later, or the program that the files came from would wait for the dialog
            QTimer.singleShot(0, self, lambda: import_recordings(self.session, self, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        """A signal from the system closes the window without a question; the user's click on its corner does not."""
        if event.spontaneous() and not self.session.may_close():
            event.ignore()
            return
        self.session.may_close = lambda: True
        memory.settings().setValue("geometry", self.saveGeometry())
        self.session.equipment.stop()
        self.session.adopt(None)
        self.session.jobs.abandon()
