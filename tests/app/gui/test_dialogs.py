"""What Enter does in a dialog."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from solomic.outputs import OutputSettings
from solomic_app.gui.exchange.description_dialog import DescriptionDialog
from solomic_app.gui.exchange.import_dialog import EvaluationDialog, ImportDialog
from solomic_app.gui.help import HelpWindow
from solomic_app.gui.pages.record.batch_table import BatchDialog
from solomic_app.gui.panels.figure_dialog import FigureDialog
from solomic_app.gui.panels.outputs_dialog import OutputsDialog
from solomic_app.gui.panels.relabel import ask_relabel
from support.window import click, press, until


def shown(qtbot, dialog):
    with qtbot.waitActive(dialog):
        dialog.show()
        dialog.activateWindow()
    return dialog


def test_enter_belongs_to_each_dialogs_main_button(qtbot, session, window, project_copy):
    session.adopt(project_copy)
    session.select([1])
    for make, expected in [
        (OutputsDialog, ["Save"]),
        (DescriptionDialog, ["Save"]),
        (ImportDialog, ["Import"]),
        (EvaluationDialog, ["Evaluate"]),
        (ask_relabel, ["Relabel"]),
        (lambda _, parent: FigureDialog(parent), ["Save…"]),
        (BatchDialog, []),
        (lambda _, parent: HelpWindow(parent), []),
    ]:
        dialog = shown(qtbot, make(session, window))
        assert [one.text() for one in dialog.findChildren(QPushButton) if one.isDefault()] == expected
        dialog.close()


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_enter_after_testing_the_outputs_saves_them(qtbot, session, window, project_copy, osc_receiver, by_keyboard):
    session.adopt(project_copy)
    dialog = shown(qtbot, OutputsDialog(session, window))
    dialog.osc.setText(osc_receiver.address)
    dialog.test.setFocus()
    press(dialog, Qt.Key.Key_Return) if by_keyboard else click(dialog.test)
    assert not dialog.test.isEnabled()
    press(dialog, Qt.Key.Key_Return)  # impatiently
    assert dialog.isVisible()
    until(qtbot, dialog.test.isEnabled)
    QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    assert str(OutputSettings.load().osc) == osc_receiver.address
