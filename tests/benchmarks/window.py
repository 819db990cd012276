"""The window at the 2011 paper's size: 480 takes of 10 s at 48 kHz, recorded in the virtual room.

    python tests/benchmarks/window.py [--project PATH] [--minutes 60]

It runs the real application and drives it from a timer. Use `xvfb-run`, or QT_QPA_PLATFORM=offscreen, where there is
no display. Recording the project takes a few minutes and 1 GB; `--project` keeps it for the next run.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

LISTENING_SECONDS = 15


def record(path):
    from solomic import Calibration, Plan
    from solomic.capture.run import Run
    from solomic.capture.stepping import Stepping
    from solomic.simulation.virtual_rig import VirtualRig

    with Calibration.open(path) if path.exists() else Calibration.create(path) as calibration:
        calibration.set_plan(Plan.grid(calibration.space, [(0, 59, 1)], passes=8, seconds=10))
        if calibration.status.remaining:
            Run(calibration, VirtualRig(seed=0, paced=False)).record(Stepping("turntable"))
        calibration.train()


def report(what, value, target, unit="ms"):
    print(f"{what:<52}{value:8.1f} {unit:<3} target {target:<5}{'' if value <= target else ' MISSED'}", flush=True)


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def until(condition):
    """Hand control to the event loop until the condition holds. Gives the longest stall meanwhile, in ms."""
    longest = 0.0
    while not condition():
        before = time.perf_counter()
        yield
        longest = max(longest, time.perf_counter() - before)
    return 1000 * longest


def opening(window, started):
    from solomic_app.gui.steps import Step

    yield from until(lambda: window.windowHandle().isExposed())
    window.repaint()
    report("From the command to the window", time.time() - started, 2, "s")
    yield from until(lambda: window.step == Step.LOCALIZE and window.page(Step.LOCALIZE).display.isVisible())
    window.repaint()
    report("From the command to the Localize step, drawn", time.time() - started, 2, "s")
    yield from until(lambda: not window.session.jobs.running)


def previewing(window, page):
    import numpy as np

    times, slider = [], page.epsilon.slider
    for step in np.linspace(slider.minimum(), slider.maximum(), 30):
        before, start = page.preview, time.perf_counter()
        slider.setValue(round(step))
        yield from until(lambda before=before: page.preview is not before or not window.session.jobs.running)
        window.repaint()
        times.append(1000 * (time.perf_counter() - start))
    report("ε preview, from the slider to the screen: median", np.median(times), 100)
    report("ε preview: slowest of 30", max(times), 100)
    page.epsilon.revert.click()


def redrawing(page):
    import numpy as np

    from solomic_app.gui.plots.embedding import EmbeddingView
    from solomic_app.gui.plots.inspection import PlottedTakes

    kept, plot, rng = page.kept, page.inspector.embedding.plot, np.random.default_rng(0)
    rows = rng.integers(kept.embedded, size=5000)
    plotted = PlottedTakes(kept.plotted.space, [kept.plotted.takes[row] for row in rows])
    for columns, name in (((0, 1), "two"), ((0, 1, 2), "three")):
        times = []
        for _ in range(15):
            scattered = kept.coordinates[rows] + 0.1 * rng.standard_normal((len(rows), kept.coordinates.shape[1]))
            many = replace(kept, plotted=plotted, embedding=replace(kept.embedding, coordinates=scattered))
            view, start = replace(EmbeddingView.usual(many), columns=columns), time.perf_counter()
            plot.plot(view)
            plot.repaint()
            times.append(1000 * (time.perf_counter() - start))
            yield
        report(f"Redraw of 5,000 points on {name} coordinates: median", np.median(times), 50)


def listening(window, page, minutes):
    page.hidden.wandering.setChecked(True)
    drawn, show = [], page.display.mark_answer
    page.display.mark_answer = lambda marked: (drawn.append(time.perf_counter()), show(marked))
    page.listen.click()
    stall = yield from until(lambda: page.answer and page.answer.time > LISTENING_SECONDS)
    report("Longest stall while listening", stall, 100)
    print(f"{'Updates a second':<52}{(len(drawn) - 2) / (drawn[-1] - drawn[1]):8.1f}")
    page.display.mark_answer = show
    page.listen.click()

    window.session.equipment.virtual.paced = False
    page.listen.click()
    sizes = []
    for share in (0.1, 0.4, 0.7, 1):
        yield from until(lambda share=share: page.answer and page.answer.time > 60 * minutes * share)
        sizes.append(resident_mb())
    print(f"Resident memory through {minutes:g} simulated minutes: " + ", ".join(f"{size:.0f}" for size in sizes), "MB")
    report("Growth after the first tenth", sizes[-1] - sizes[0], 10, "MB")


def measure(window, started, minutes):
    from solomic_app.gui.steps import Step

    yield from opening(window, started)
    window.show_step(Step.TRAIN)
    page = window.page(Step.TRAIN)
    yield from until(lambda: page.kept and not window.session.jobs.running)
    yield from previewing(window, page)
    yield from redrawing(page)
    page.button.click()
    report("Longest stall while training", (yield from until(lambda: not window.session.jobs.running)), 100)
    window.show_step(Step.LOCALIZE)
    yield from listening(window, window.page(Step.LOCALIZE), minutes)


def drive(path, started, minutes):
    from PySide6.QtCore import Qt, QTimer

    from solomic_app.cli import main
    from solomic_app.gui import application

    class Driven(application.Window):
        def __init__(self, session):
            super().__init__(session)
            self.resize(1280, 720)
            self.steps_to_take = measure(self, started, minutes)
            self.ticker = QTimer(self, interval=2, timerType=Qt.TimerType.PreciseTimer)
            self.ticker.timeout.connect(self.advance)
            self.ticker.start()

        def advance(self):
            if next(self.steps_to_take, "done") == "done":
                self.ticker.stop()
                self.close()

    application.Window = Driven
    return main([str(path)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path)
    parser.add_argument("--minutes", type=float, default=60, help="of simulated listening")
    parser.add_argument("--started", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.started:
        sys.exit(drive(options.project, options.started, options.minutes))
    with tempfile.TemporaryDirectory() as scratch:
        project = options.project or Path(scratch) / "paper.h5"
        record(project)
        arguments = ["--project", project, "--minutes", str(options.minutes), "--started", str(time.time())]
        sys.exit(
            subprocess.call([sys.executable, __file__, *arguments], env=os.environ | {"SOLOMIC_SETTINGS": scratch})
        )
