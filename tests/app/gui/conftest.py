import gc

import pytest

from solomic_app.gui import theme
from solomic_app.gui.session import Session
from solomic_app.gui.window import Window


@pytest.fixture(autouse=True)
def connected(monkeypatch):
    """What a scan finds, in place of this computer's own devices."""
    found = []
    monkeypatch.setattr("solomic_app.gui.equipment.scan_devices", lambda: list(found))
    return found


@pytest.fixture
def session(qtbot):
    """With no project open. A job that does not end when cancelled fails the test."""
    theme.apply("light")
    gc.disable()  # as in the application: a job's thread must not collect widgets
    made = Session()
    yield made
    ended = made.jobs.abandon(10)
    made.close()
    gc.enable()
    gc.collect(1)
    assert ended


@pytest.fixture
def window(qtbot, session):
    made = Window(session)
    qtbot.addWidget(made)
    made.resize(1280, 720)
    with qtbot.waitActive(made):
        made.show()
        made.activateWindow()
    return made
