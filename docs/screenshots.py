"""Regenerate the manual's screenshots from the virtual room: `python docs/screenshots.py`. It needs no display."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtWidgets import QApplication

from solomic_app.gui import project_actions, theme
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step
from solomic_app.gui.window import Window

IMAGES = Path(__file__).parent / "images"


def wait(condition: Callable[[], object] = lambda: True, at_least: float = 0.3) -> None:
    start = time.monotonic()
    while not condition() or time.monotonic() < start + at_least:
        assert time.monotonic() < start + 300, "The window did not get there."
        QApplication.processEvents()
        time.sleep(0.005)


def save(window: Window, name: str, after: float = 0.3) -> None:
    wait(at_least=after)
    window.grab().save(str(IMAGES / f"{name}.png"), quality=0)


def main() -> None:
    theme.apply("light")
    session = Session()
    window = Window(session)
    window.resize(1280, 720)
    window.show()
    save(window, "start")

    project_actions.open_demo(session)
    session.notify("")
    window.show_step(Step.SETUP)
    setup = window.page(Step.SETUP)
    setup.test.click()
    wait(lambda: setup.verdict.text() and setup.monitor.meter.levels_db and setup.monitor.sound.response.data)
    save(window, "setup")

    window.show_step(Step.RECORD)
    panel = window.page(Step.RECORD).panel
    panel.record.click()
    wait(lambda: len(session.project.takes) >= 94)
    panel.record.click()
    wait(lambda: not session.jobs.running)
    panel.stepping.mode.choose("key")
    panel.record.click()
    wait(lambda: not session.jobs.running)
    save(window, "record")
    panel.stepping.mode.choose("turntable")
    panel.record.click()
    wait(lambda: not session.jobs.running)

    record = window.page(Step.RECORD)
    record.tabs.setCurrentWidget(record.table)
    session.select([3])
    wait(lambda: record.table.sound.analysis)
    save(window, "take")
    session.select([])

    window.show_step(Step.TRAIN)
    train = window.page(Step.TRAIN)
    train.button.click()
    wait(lambda: session.status.model == "current" and not session.jobs.running)
    save(window, "train")
    train.tabs.setCurrentIndex(1)
    save(window, "errors")

    window.show_step(Step.LOCALIZE)
    localize = window.page(Step.LOCALIZE)
    wait(lambda: localize.model)
    localize.listen.click()
    wait(at_least=4)
    localize.hidden.move_to({"azimuth_deg": 38.6})
    wait(at_least=6)
    save(window, "localize")

    session.may_close = lambda: True
    project_actions.open_example(session, "living-room")
    wait(lambda: window.step == Step.LISTEN and session.listening.is_on)
    listen = window.page(Step.LISTEN)
    for spot in ("sofa", "desk", "door", "table", "desk"):
        listen.talker.spot.choose(spot)
        wait(lambda spot=spot: listen.tiles.lit == (spot,) and listen.tiles.probabilities, at_least=10)
    save(window, "places", 0)
    window.show_step(Step.TEACH)
    wait(lambda: session.audit.verdict)
    save(window, "teach")

    project_actions.open_example(session, "meeting")
    wait(lambda: window.step is Step.DISCOVER and not session.jobs.running)
    session.notify("")
    save(window, "meeting")
    window.close()


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as settings:
        os.environ["SOLOMIC_SETTINGS"] = settings
        application = QApplication([])
        main()
