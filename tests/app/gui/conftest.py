import gc

import pytest

from solomic_app.gui import theme
from solomic_app.gui.session import Session
from solomic_app.gui.window import Window


@pytest.fixture
def session(qtbot, tmp_path, monkeypatch):
    """With no project open. A job that does not end when cancelled fails the test."""
    monkeypatch.setenv("SOLOMIC_SETTINGS", str(tmp_path / "settings"))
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
