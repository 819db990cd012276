"""The File menu's exports. Their dialogs start in the usual folder: a temporary project's own is deleted at exit."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QWidget

from solomic import export_copy, export_embedding, export_features, export_small_copy, export_takes
from solomic.exporting import files_in_the_way
from solomic.project import Status
from solomic.showing import counted
from solomic_app.gui import memory
from solomic_app.gui.file_dialogs import ask_new_path, ask_where, may_overwrite, save_and_say
from solomic_app.gui.session import Session

_TABLES = {".csv": "CSV table", ".mat": "MATLAB file"}
_PROJECTS = {".h5": "Solomic project"}


def export_actions(session: Session, parent: QWidget) -> list[QAction]:
    """Return the menu's actions, each enabled while the project has what it writes."""

    def action(text: str, slot: Callable[[], None], possible: Callable[[Status], object]) -> QAction:
        made = QAction(text, parent)
        made.triggered.connect(lambda: slot())

        def refresh() -> None:
            made.setEnabled(bool(session.status and possible(session.status)))

        session.changed.connect(refresh)
        refresh()
        return made

    def is_trained(status: Status) -> bool:
        return status.model == "current"

    def has_sound(status: Status) -> bool:
        return bool(status.contents.takes) and status.contents.has_audio

    one_file = partial(_export_file, session, parent)
    return [
        action("&Takes as WAV…", partial(_export_takes, session, parent), has_sound),
        action("&Features…", partial(one_file, "features", _TABLES, export_features), is_trained),
        action("&Embedding…", partial(one_file, "embedding", _TABLES, export_embedding), is_trained),
        action("&Small copy without audio…", partial(one_file, "small copy", _PROJECTS, export_small_copy), has_sound),
    ]


def save_copy(session: Session, parent: QWidget) -> None:
    """Ask where, and save a copy of the project. The window stays on the original."""
    project = session.open_calibration
    if path := ask_new_path(parent, f"{project.path.stem}-copy", "Save a copy"):
        session.jobs.start(
            "Saving a copy",
            lambda job: export_copy(project, path, progress=job.progress),
            lambda _: session.notify(f"Saved a copy as {path}.", "good"),
        )


def save_report(session: Session, parent: QWidget) -> None:
    """Ask where, and write the PDF report, with the latest test set if the present model answered it."""
    from solomic_app.gui.report import Facts, write_report  # It needs every plot, and those are slow to import.

    calibration, test_set = session.open_calibration, session.test_set
    if path := ask_where(session, parent, "report", {".pdf": "PDF document"}):
        session.jobs.start(
            "Writing the report",
            lambda job: Facts.gather(calibration, job.progress),
            lambda facts: save_and_say(session, path, lambda: write_report(facts, path, test_set)),
        )


def _export_takes(session: Session, parent: QWidget) -> None:
    project = session.open_calibration
    chosen = QFileDialog.getExistingDirectory(parent, "Choose a folder for the takes", str(memory.usual_folder()))
    if not chosen:
        return
    memory.remember_folder(Path(chosen))
    existing = files_in_the_way(project, Path(chosen))
    if not existing or may_overwrite(parent, existing):
        session.jobs.start(
            "Exporting",
            lambda job: export_takes(project, chosen, bool(existing), job.progress),
            lambda manifest: session.notify(f"Wrote {counted(len(project.takes), 'take')} and {manifest}.", "good"),
        )


def _export_file(
    session: Session, parent: QWidget, what: str, kinds: dict[str, str], write: Callable[..., None]
) -> None:
    project = session.open_calibration
    if path := ask_where(session, parent, what, kinds):
        session.jobs.start(
            "Exporting", lambda job: write(project, path, True), lambda _: session.notify(f"Saved {path}.", "good")
        )
