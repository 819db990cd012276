"""The main window: the steps at the left, one page at a time, Back and Next."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import QByteArray, QCoreApplication, QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QScrollArea, QStackedWidget, QWidget

import solomic_resources
from solomic.io import PROJECT_SUFFIXES
from solomic_app.gui import memory
from solomic_app.gui.banner import Banner
from solomic_app.gui.crash import ErrorReporter
from solomic_app.gui.equipment import EmergencyStop
from solomic_app.gui.findings_card import FindingsCard
from solomic_app.gui.jobs import Job
from solomic_app.gui.menus import Menus
from solomic_app.gui.pages.base import Page, dropped_files
from solomic_app.gui.session import Session
from solomic_app.gui.sidebar import Sidebar
from solomic_app.gui.steps import Step
from solomic_app.gui.temporary_project import may_discard
from solomic_app.gui.tray import Tray
from solomic_app.gui.widgets import GAP, button, column, fit_on_screen, restyle, row, scrolling
from solomic_app.gui.workflows import workflow_of

# Imported on the first visit, so that the window opens without waiting for the plots.
_PAGES = {
    Step.START: ("start", "StartPage"),
    Step.PROJECT: ("project.page", "ProjectPage"),
    Step.SETUP: ("setup.page", "SetupPage"),
    Step.RECORD: ("record.page", "RecordPage"),
    Step.TRAIN: ("train.page", "TrainPage"),
    Step.LOCALIZE: ("localize.page", "LocalizePage"),
    Step.DISCOVER: ("places.recording", "RecordingPage"),
    Step.TEACH: ("places.teach", "TeachPage"),
    Step.LISTEN: ("places.listen", "ListenPage"),
}
_AUDITED_STEPS = (Step.RECORD, Step.TRAIN, Step.TEACH)
_NESTING = 6


class Window(QMainWindow):
    """The main window. It builds each step's page on the first visit, and shows one at a time."""

    closed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.step = Step.START
        self._pages: dict[Step, Page] = {}
        self._areas: dict[Page, QScrollArea] = {}  # a page scrolls where it cannot fit, and the footer stays
        session.may_close = partial(may_discard, session, self)
        self.errors = ErrorReporter(self)
        EmergencyStop(session.equipment.stop, self)
        self.setWindowIcon(QIcon(str(solomic_resources.FOLDER / "icon.svg")))
        self.setAcceptDrops(True)

        self.sidebar = Sidebar(session, self.windowIcon(), self._page_cancels)
        self.steps = self.sidebar.steps
        self.steps.currentRowChanged.connect(self.show_number)
        whole = QWidget()
        layout = row(self.sidebar, self._content(), spacing=0)
        layout.setContentsMargins(0, 0, 0, 0)
        whole.setLayout(layout)
        self.setCentralWidget(whole)
        self.tray = Tray(session, self)
        self.menus = Menus(self, session, lambda: self.step)
        self.menus.number_chosen.connect(self.show_number)
        self.menus.turned.connect(self.turn)

        session.changed.connect(self._refresh)
        session.equipment.changed.connect(self._refresh)
        session.listening.changed.connect(self._refresh)
        session.notified.connect(self.banner.say)
        session.step_requested.connect(self.show_step)
        session.resume_requested.connect(self._resume)
        session.listening_requested.connect(self._listen)
        session.test_set_added.connect(self._show_test_set)
        self.errors.refused.connect(partial(self.banner.say, tone="bad"))

        geometry = memory.settings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            fit_on_screen(self, 1280, 800)
        self._refresh()
        self._show_first_page()

    def _show_first_page(self) -> None:
        """Show the start page, unless a project that is being opened goes straight to its own step."""
        if self._pages:
            return
        if self.session.jobs.running:
            QTimer.singleShot(50, self, self._show_first_page)
        else:
            self.show_step(Step.START)

    def _content(self) -> QWidget:
        content = QWidget()
        self.banner = Banner(content)
        self._stack = QStackedWidget()
        self.back = button("Back", partial(self.turn, -1), tip="Alt+Left")
        self.next = button("Next", partial(self.turn, 1), tip="Alt+Right")
        self.findings = FindingsCard(self.session)
        self.banner.place.setMinimumHeight(self.next.sizeHint().height())
        column(self.banner.place).addWidget(self.findings)
        footer = row(self.banner.place, self.back, self.next)
        footer.setStretchFactor(self.banner.place, 1)
        layout = column(content, spacing=10)
        layout.setContentsMargins(16, 14, 16, GAP)
        layout.addWidget(self._stack, 1)
        layout.addLayout(footer)
        return content

    def page(self, step: Step) -> Page:
        if step not in self._pages:
            module, name = _PAGES[step]
            self._pages[step] = page = getattr(import_module(f"{__package__}.pages.{module}"), name)(self.session)
            self._areas[page] = scrolling(page)
            self._stack.addWidget(self._areas[page])
            self._keep_footer_last()
        return self._pages[step]

    def _page_cancels(self, job: Job) -> bool:
        return self.step in self._pages and self._pages[self.step].offers_to_cancel(job)

    def _keep_footer_last(self) -> None:
        """Keep Back and Next last in the order of the Tab key, where a page that is built late would follow."""
        last = self.previousInFocusChain()
        while last and (last.focusProxy() or not last.focusPolicy().value & Qt.FocusPolicy.TabFocus.value):
            last = last.previousInFocusChain()
        if last and last is not self.next:
            self.setTabOrder(last, self.back)
            self.setTabOrder(self.back, self.next)

    def _neighbour(self, offset: int) -> Step | None:
        """Give the step before or after this one, if any. Without a project, only Project leads back to Start."""
        steps = list(self.steps.states) if self.session.calibration else [Step.START, Step.PROJECT]
        number = steps.index(self.step) + offset if self.step in steps else -1
        return steps[number] if 0 <= number < len(steps) and self.step is not Step.START else None

    def turn(self, offset: int) -> None:
        if step := self._neighbour(offset):
            self.show_step(step)

    def show_number(self, number: int) -> None:
        """Show the step of this number, from 0. The list keeps the keyboard while arrow keys go through it."""
        steps, had_focus = list(self.steps.states), self.steps.hasFocus()
        if self.session.calibration and 0 <= number < len(steps):
            self.show_step(steps[number])
            if had_focus:
                self.steps.setFocus()

    def show_step(self, step: Step) -> None:
        self.step = step
        page = self.page(self.step)
        if self._areas[page] is not self._stack.currentWidget():
            self._stack.setCurrentWidget(self._areas[page])
            page.setFocus()
        self.findings.set_wanted(self.step in _AUDITED_STEPS)
        if self.step in _AUDITED_STEPS:
            self.session.audit.start()
        self._refresh()
        # Qt lays out one level of widgets at each turn of the event loop, and would paint the page in between.
        for _ in range(_NESTING):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def _resume(self) -> None:
        self.show_step(workflow_of(self.session).first_unfinished())

    def _listen(self) -> None:
        self.show_step(workflow_of(self.session).listening_step)
        self.page(self.step).start_listening()  # type: ignore[attr-defined]

    def _show_test_set(self) -> None:
        self.show_step(workflow_of(self.session).test_set_step)
        self.page(self.step).show_test_set()  # type: ignore[attr-defined]

    def _refresh(self) -> None:
        if self.session.is_switching:
            return
        calibration, states = self.session.calibration, workflow_of(self.session).states()
        if self.step is Step.DISCOVER and self.step not in states:  # It was undone.
            self._resume()
            return
        name = ""
        if calibration:
            remark = (
                " (read-only)" if calibration.project.read_only else " (temporary)" if self.session.temporary else ""
            )
            name = calibration.path.name + remark
        self.sidebar.show_steps(states, self.step, "Temporary project" if self.session.temporary else name)
        # Qt reads "[*]" in a title as a place for its "modified" mark; doubled, it stands for itself.
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')} – Solomic" if name else "Solomic")
        # A timeline is an end in itself: whoever has a meeting has nothing to teach.
        following = None if self.step is Step.DISCOVER else self._neighbour(1)
        self.back.setVisible(self._neighbour(-1) is not None)
        self.next.setVisible(following is not None)
        if following:
            self.next.setText(f"Next: {following.value}")
            restyle(self.next, "primary", states[self.step].mark == "done")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = dropped_files(event)
        if paths[0].suffix.lower() in PROJECT_SUFFIXES:
            self.session.open(paths[0])
        else:  # later, or the program that the files came from would wait for the dialog
            QTimer.singleShot(0, self, lambda: self.page(self.step).take_files(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        """Close the project. A click on the window's corner may ask first, but a signal from the system does not."""
        if event.spontaneous() and (self.tray.keeps_listening() or not self.session.may_close()):
            event.ignore()
            return
        self.tray.hide()
        self.session.may_close = lambda: True
        memory.settings().setValue("geometry", self.saveGeometry())
        self.session.equipment.stop()
        self.session.adopt(None)
        self.session.jobs.abandon()
        self.closed.emit()
