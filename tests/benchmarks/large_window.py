"""How long the first three steps hold the event loop with large projects: `python tests/benchmarks/large_window.py`.

The takes are rows without audio, since only their number matters here.
"""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from solomic import Plan, Take
from solomic.data.space import Space
from solomic.project.status import Status
from solomic_app.gui import theme
from solomic_app.gui.project_actions import create_project
from solomic_app.gui.session import Session, warm
from solomic_app.gui.steps import Step
from solomic_app.gui.window import Window

SIZES = {
    "480 takes": (["azimuth_deg"], [(0, 59, 1)], 8),
    "4,800 takes": (["azimuth_deg"], [(0, 359.4, 0.6)], 8),
    "20,000 takes": (["x_m", "y_m"], [(0, 9.9, 0.1), (0, 4.9, 0.1)], 4),
}


def filled(path, axes, ranges, passes):
    space = Space.of(axes)
    calibration = create_project(path, space, plan := Plan.grid(space, ranges, passes, 10))
    sound = {"rate": 48_000, "frames": 480_000, "channels": 1, "level_db": -30.0, "peak": 0.2, "digest": ""}
    takes = [Take(id=n, **vars(stop), **sound) for n, stop in enumerate(plan.stops[:-20], 1)]
    calibration.status = Status(replace(calibration.status.contents, takes=tuple(takes)))
    warm(calibration)
    return calibration


def milliseconds(session, act):
    start = time.thread_time()
    act()
    while session.jobs.running:
        session.jobs.running[0].ended.wait()
        QApplication.processEvents()
    QApplication.processEvents()
    return 1000 * (time.thread_time() - start)


def measure(window, calibration):
    session, record = window.session, window.page(Step.RECORD)
    session.adopt(calibration)
    acts = {
        "show the plan": lambda: window.show_step(Step.PROJECT),
        "show the map": lambda: window.show_step(Step.RECORD),
        "map after a take": session.refresh,
        "show the table": lambda: record.tabs.setCurrentIndex(1),
        "sort": lambda: record.table.view.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder),
        "select all": record.table.view.selectAll,
        "table after an edit": session.refresh,
    }
    return ", ".join(f"{name} {milliseconds(session, act):.0f}" for name, act in acts.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SOLOMIC_SETTINGS"] = folder
        application = QApplication([])
        theme.apply("light")
        shown = Window(Session())
        shown.show()
        for index, (title, size) in enumerate(SIZES.items()):
            print(f"{title} (ms): {measure(shown, filled(Path(folder) / f'{index}.h5', *size))}")
        shown.close()
