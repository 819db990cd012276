"""The File, Edit, View and Help menus."""

from collections.abc import Callable
from functools import partial
from importlib import metadata

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from solomic import Calibration
from solomic_app.gui import erasing, memory, project_actions, temporary_project, theme
from solomic_app.gui.exchange.description_dialog import DescriptionDialog
from solomic_app.gui.exchange.exports import export_actions, save_copy, save_report
from solomic_app.gui.exchange.import_dialog import EvaluationDialog, import_recordings
from solomic_app.gui.help import HelpWindow
from solomic_app.gui.session import Session
from solomic_app.gui.steps import POSITION_STEPS, Step
from solomic_app.gui.workflows import workflow_of

_Key = QKeySequence.StandardKey
_THEMES: dict[theme.ThemeChoice, str] = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


def _add(menu: QMenu, text: str, slot: Callable[[], object], keys: str | _Key = "") -> QAction:
    action = menu.addAction(text)
    if isinstance(keys, str):
        action.setShortcut(keys)
    else:
        action.setShortcuts(keys)
    action.triggered.connect(lambda: slot())
    return action


class Menus(QObject):
    """Fills the window's menu bar, and enables each entry while the open project allows it."""

    number_chosen = Signal(int)  # of a step, counted from 0
    turned = Signal(int)  # −1 for Back, 1 for Next

    def __init__(self, window: QMainWindow, session: Session, current_step: Callable[[], Step]) -> None:
        super().__init__(window)
        self._window, self._session, self._current_step = window, session, current_step
        self.help_window: HelpWindow | None = None
        bar = window.menuBar()
        self._file_menu(bar.addMenu("&File"))
        self._edit_menu(bar.addMenu("&Edit"))
        self._view_menu(bar.addMenu("&View"))
        menu = bar.addMenu("&Help")
        self.help = _add(menu, "&Help for this step", self._show_help, "F1")
        _add(menu, "&About Solomic", self._about)
        session.changed.connect(self._refresh)
        self._refresh()

    def _file_menu(self, menu: QMenu) -> None:
        session, window = self._session, self._window
        _add(menu, "Start p&age", lambda: session.adopt(None), _Key.New)
        _add(menu, "&Open…", partial(project_actions.open_project, session, window), _Key.Open)
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.examples = project_actions.offer_examples(menu.addMenu("E&xamples"), session, window)
        _add(menu, "&Virtual room", partial(project_actions.open_demo, session))
        menu.addSeparator()
        self._import = _add(menu, "&Import recordings…", partial(import_recordings, session, window), "Ctrl+I")
        _add(menu, "&Find places in a recording…", partial(project_actions.find_places, session, window), "Ctrl+D")
        self.evaluate = _add(menu, "Evaluate a &test set…", lambda: EvaluationDialog(session, window).begin(), "Ctrl+T")
        self.save = _add(menu, "&Save", partial(temporary_project.save, session, window), _Key.Save)
        self.save_copy = _add(menu, "Save a &copy…", self._save_copy, "Ctrl+Shift+S")
        self.exports = menu.addMenu("&Export")
        self.exports.addActions(export_actions(session, window))
        self.describe = _add(menu, "&Describe for the report…", lambda: DescriptionDialog(session, window).open())
        self.report = _add(menu, "Re&port…", partial(save_report, session, window))
        menu.addSeparator()
        _add(menu, "&Quit", lambda: session.may_close() and window.close(), "Ctrl+Q")

    def _save_copy(self) -> None:
        """Save a backup. The window follows the copy of a temporary project, where later work would be lost."""
        (temporary_project.save if self._session.temporary else save_copy)(self._session, self._window)

    def _edit_menu(self, menu: QMenu) -> None:
        self.undo = _add(menu, "&Undo", lambda: self._session.edit(Calibration.undo), _Key.Undo)
        self.redo = _add(menu, "&Redo", lambda: self._session.edit(Calibration.redo), _Key.Redo)
        self.batches = _add(menu, "&Batches…", self._show_batches)
        self.erase = _add(menu, "&Erase all audio…", partial(erasing.erase_audio, self._session, self._window))
        menu.addSeparator()
        self.stop = _add(menu, "&Stop sound and motion", self._session.equipment.stop, "Esc")

    def _show_batches(self) -> None:
        from solomic_app.gui.pages.record.batch_table import BatchDialog  # not at the start, like the pages

        BatchDialog(self._session, self._window).show()

    def _view_menu(self, menu: QMenu) -> None:
        self._steps = [
            _add(menu, "", partial(self.number_chosen.emit, number), f"Ctrl+{number + 1}")
            for number in range(len(POSITION_STEPS))
        ]
        _add(menu, "&Back", partial(self.turned.emit, -1), "Alt+Left")
        _add(menu, "&Next", partial(self.turned.emit, 1), "Alt+Right")
        menu.addSeparator()
        group = QActionGroup(self)
        self.themes = {choice: _add(menu, text, partial(self._set_theme, choice)) for choice, text in _THEMES.items()}
        for choice, action in self.themes.items():
            action.setCheckable(True)
            action.setActionGroup(group)
            action.setChecked(choice == memory.theme_choice())
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        menu.addSeparator()
        _add(menu, "&Full screen", self._toggle_full_screen, "F11")

    def _refresh(self) -> None:
        calibration = self._session.calibration
        undo, redo = (calibration.project.undo_name, calibration.project.redo_name) if calibration else (None, None)
        for action, verb, act in ((self.undo, "&Undo", undo), (self.redo, "&Redo", redo)):
            action.setEnabled(act is not None)
            action.setText(f"{verb} {act.lower()}" if act else verb)
        steps = list(workflow_of(self._session).states()) if calibration else []
        for number, action in enumerate(self._steps):
            action.setVisible(number < len(steps))
            action.setText(f"&{number + 1} {steps[number].value}" if number < len(steps) else "")
        self.describe.setEnabled(self._session.writable)
        self._import.setEnabled(calibration is None or self._session.writable)
        self.evaluate.setEnabled(calibration is not None and calibration.status.model == "current")
        self.report.setEnabled(self.evaluate.isEnabled())
        self.erase.setEnabled(erasing.has_audio_to_erase(self._session))
        self.batches.setEnabled(bool(calibration and calibration.takes))
        self.save.setText("&Save…" if self._session.temporary else "&Save")
        self.save.setEnabled(calibration is not None)
        self.save_copy.setEnabled(calibration is not None)
        self.recent.setEnabled(bool(memory.recent_projects()))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in memory.recent_projects():
            _add(self.recent, str(path).replace("&", "&&"), partial(self._session.open, path))

    def _set_theme(self, choice: theme.ThemeChoice) -> None:
        memory.settings().setValue("theme", choice)
        theme.apply(choice)

    def _follow_system(self) -> None:
        theme.apply(memory.theme_choice())

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _show_help(self) -> None:
        self.help_window = self.help_window or HelpWindow(self._window)
        self.help_window.show_step(self._current_step())

    def _about(self) -> None:
        QMessageBox.about(
            self._window,
            "About Solomic",
            f"Solomic {metadata.version('solomic')}\n\n{metadata.metadata('solomic')['Summary']}.",
        )
