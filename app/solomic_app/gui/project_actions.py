"""Getting at a project, for the File menu and the Project page alike."""

import atexit
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from solomic import Calibration, InputError, Plan
from solomic.simulation.virtual_rig import AZIMUTH, VirtualRig, demo_plan
from solomic.space import Space
from solomic_app.gui import memory
from solomic_app.gui.saving import PROJECT_FILTER, ask_new_path
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step
from solomic_app.gui.widgets import tooltip


def create_project(path: Path, space: Space, plan: Plan) -> Calibration:
    with Calibration.create(path, space.names) as calibration:
        calibration.set_plan(plan)
    return Calibration.open(path)  # afresh, so that Undo does not offer to take the plan away


def offer_examples(menu: QMenu, session: Session, parent: QWidget) -> QMenu:
    """The menu is filled when it is first opened, since the simulations are slow to import."""

    def fill() -> None:
        from solomic.simulation.examples import EXAMPLES

        for name, example in EXAMPLES.items() if menu.isEmpty() else ():
            action = menu.addAction(f"{example.title}…")
            action.setToolTip(tooltip(example.summary))
            action.triggered.connect(partial(generate, name))

    def generate(name: str, checked: bool = False) -> None:
        from solomic.simulation.examples import create

        if path := ask_new_path(parent, name):
            session.jobs.start("Generating the example", lambda job: create(name, path, job.progress), show)

    def show(calibration: Calibration) -> None:
        if session.adopt(calibration):
            session.go_to(Step.TRAIN)

    menu.setToolTipsVisible(True)
    menu.aboutToShow.connect(fill)
    return menu


def open_project(session: Session, parent: QWidget) -> None:
    chosen, _ = QFileDialog.getOpenFileName(parent, "Open a project", str(memory.usual_folder()), PROJECT_FILTER)
    if chosen:
        session.open(Path(chosen))


def open_demo(session: Session, space: Space = AZIMUTH, wanted: Plan | None = None) -> None:
    """A temporary project in the virtual room, ready to record: at the wanted positions, if the room holds them."""
    rig, plan = VirtualRig(space), demo_plan(space)
    if wanted:
        with suppress(InputError):
            for position in wanted.positions:
                rig.check_reach(space.named(position))
            plan = replace(wanted, seconds=plan.seconds, skipped=())
    folder = Path(tempfile.mkdtemp(prefix="solomic-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    calibration = create_project(folder / "demo.h5", space, plan)
    calibration.set_setup(rig.describe())
    if session.adopt(calibration, temporary=True):
        session.notify("This is a temporary project in a simulated room. Start recording, then train, then localize.")
