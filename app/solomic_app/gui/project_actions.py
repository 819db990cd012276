"""Getting at a project, for the File menu and the Project page alike."""

import atexit
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from solomic import Calibration
from solomic.simulation.virtual_rig import VirtualRig, demo_plan
from solomic_app.gui import memory
from solomic_app.gui.session import Session

PROJECT_SUFFIXES = (".h5", ".hdf5")
_FILTER = "Solomic projects (*.h5 *.hdf5);;All files (*)"


def ask_new_path(parent: QWidget, name: str = "calibration") -> Path | None:
    """Where to create a project. The store refuses a name that exists, so the dialog offers no replacing."""
    folder = memory.usual_folder()
    names = (folder / (f"{name}.h5" if number == 1 else f"{name}-{number}.h5") for number in range(1, 10_000))
    suggestion = next((path for path in names if not path.exists()), folder)
    chosen, _ = QFileDialog.getSaveFileName(
        parent, "New project", str(suggestion), _FILTER, options=QFileDialog.Option.DontConfirmOverwrite
    )
    if not chosen:
        return None
    return Path(chosen if Path(chosen).suffix.lower() in PROJECT_SUFFIXES else chosen + PROJECT_SUFFIXES[0])


def open_project(session: Session, parent: QWidget) -> None:
    chosen, _ = QFileDialog.getOpenFileName(parent, "Open a project", str(memory.usual_folder()), _FILTER)
    if chosen:
        session.open(Path(chosen))


def open_demo(session: Session) -> None:
    """A temporary project in the virtual room, ready to record."""
    folder = Path(tempfile.mkdtemp(prefix="solomic-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    calibration = Calibration.create(folder / "demo.h5")
    calibration.set_plan(demo_plan())
    calibration.set_setup(VirtualRig().describe())
    calibration.close()
    session.adopt(Calibration.open(calibration.path), temporary=True)  # afresh, so that the plan cannot be undone
    session.notify("This is a temporary project in a simulated room. Start recording, then train, then localize.")


def import_recordings(session: Session, parent: QWidget, paths: Sequence[Path] = ()) -> None:
    from solomic_app.gui import exchange

    exchange.import_recordings(session, parent, paths)
