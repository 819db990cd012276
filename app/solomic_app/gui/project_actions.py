"""Creating and opening projects, for the File menu and the start page alike."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from solomic import PLACES, Calibration, Plan, SolomicError
from solomic.data import Space
from solomic.io import free_path
from solomic.simulation import AZIMUTH, VirtualRig, demo_plan, placed_in_room
from solomic_app.gui import memory
from solomic_app.gui.exchange.audio_tracks import ask_audio_track
from solomic_app.gui.file_dialogs import PROJECT_FILTER, ask_new_path, ask_recordings
from solomic_app.gui.jobs import Job
from solomic_app.gui.session import Session, precompute
from solomic_app.gui.steps import Step
from solomic_app.gui.widgets import tooltip
from solomic_app.gui.workflows import workflow_of


def create_project(path: Path, space: Space, plan: Plan) -> Calibration:
    """Create a project of positions with its plan."""
    with Calibration.create(path, space.names) as calibration:
        calibration.set_plan(plan)
    return Calibration.open(path)  # afresh, so that Undo does not offer to take the plan away


def create_places(session: Session, parent: QWidget) -> None:
    """Ask for a file name, and open a new project of places there."""
    if path := ask_new_path(parent, "home"):
        try:
            session.adopt(Calibration.create(path, PLACES))
        except SolomicError as error:
            session.notify(str(error), "bad")


def offer_examples(menu: QMenu, session: Session, parent: QWidget) -> QMenu:
    """Give a menu an entry for each example. It is filled when first opened, since they are slow to import."""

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
        if session.adopt(calibration) and Step.TRAIN in workflow_of(session).states():
            session.go_to(Step.TRAIN)

    menu.setToolTipsVisible(True)
    menu.aboutToShow.connect(fill)
    return menu


def open_project(session: Session, parent: QWidget) -> None:
    """Ask for a project's file, and open it."""
    chosen, _ = QFileDialog.getOpenFileName(parent, "Open a project", str(memory.usual_folder()), PROJECT_FILTER)
    if chosen:
        session.open(Path(chosen))


def _temporary_path(name: str) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="solomic-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder / f"{name}.h5"


def open_example(session: Session, name: str) -> None:
    """Generate an example as a temporary project. One that has a virtual room starts to listen."""
    from solomic.simulation.examples import create

    def show(calibration: Calibration) -> None:
        if session.adopt(calibration, temporary=True) and session.equipment.virtual and not calibration.discovery:
            session.listening_requested.emit()

    path = _temporary_path(name)
    session.jobs.start("Simulating", lambda job: create(name, path, job.progress), show)


def find_places(
    session: Session,
    parent: QWidget,
    paths: Sequence[Path] = (),
    keep_audio: bool = False,
    then: Callable[[int], object] | None = None,
) -> None:
    """Find the places in recordings, for the open project of places or else for a new one beside the first.

    In the open project, `then` is called with the recording's number.
    """
    if not (paths := paths or ask_recordings(parent, "Open a recording")):
        return
    audio_track, go_on = ask_audio_track(parent, paths)
    if not go_on:
        return
    can_join = workflow_of(session).accepts_meetings and session.writable and not session.temporary
    project = session.open_calibration if can_join else None
    folder, name = paths[0].parent, paths[0].stem
    if project:
        path: Path | None = project.path
    else:
        path = free_path(folder, name, ".h5") if os.access(folder, os.W_OK) else ask_new_path(parent, name)
    if not path:
        return

    def work(job: Job) -> tuple[Calibration, int]:
        calibration = project or Calibration.create(path, PLACES)
        try:
            found = calibration.discover(paths, None, job.progress, audio_track=audio_track, keep_audio=keep_audio)
        except BaseException:
            if not project:
                calibration.close()
                path.unlink()
            raise
        if not project:  # afresh, so that Undo does not offer to empty it
            calibration.close()
            calibration = Calibration.open(path)
        precompute(calibration)
        return calibration, found.number

    def show(result: tuple[Calibration, int]) -> None:
        calibration, number = result
        if project:
            session.refresh()
            session.go_to(Step.DISCOVER)
            if then:
                then(number)
        elif session.adopt(calibration):
            session.notify(f"The timeline is kept in {path}, {'with' if keep_audio else 'without'} audio.")

    session.jobs.start("Finding the places", work, show)


def open_demo(session: Session, space: Space = AZIMUTH, wanted: Plan | None = None) -> None:
    """Open a temporary project in the virtual room, ready to record the wanted plan or a short one of its own."""
    rig = VirtualRig(space)
    plan, shift = placed_in_room(rig, wanted or demo_plan(space))
    calibration = create_project(_temporary_path("demo"), space, plan)
    calibration.project.keep(setup=rig.describe(), simulation=rig.simulation)
    if session.adopt(calibration, temporary=True):
        said = "This is a temporary project in a simulated room."
        if any(shift):
            session.notify(f"{said} Your positions were moved by {space.format(shift)} to lie inside it.", "warning")
        else:
            session.notify(f"{said} Start recording, then train, then localize.")
