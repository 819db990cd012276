"""The file dialogs: which recordings to read, and where a project, a figure, a table or the report should go."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from solomic import SolomicError
from solomic.io import PROJECT_SUFFIXES, SUFFIXES, free_path
from solomic.showing import some_of
from solomic_app.gui import memory
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import agrees

PROJECT_FILTER = "Solomic projects (*.h5 *.hdf5);;All files (*)"


def ask_new_path(parent: QWidget, name: str = "calibration", title: str = "New project") -> Path | None:
    """Ask where to create a project. A name that exists is refused later, so the dialog offers no replacing."""
    suggestion = free_path(memory.usual_folder(), name, ".h5")
    chosen, _ = QFileDialog.getSaveFileName(
        parent, title, str(suggestion), PROJECT_FILTER, options=QFileDialog.Option.DontConfirmOverwrite
    )
    if not chosen:
        return None
    return Path(chosen if Path(chosen).suffix.lower() in PROJECT_SUFFIXES else chosen + PROJECT_SUFFIXES[0])


def ask_where(session: Session, parent: QWidget, what: str, kinds: Mapping[str, str]) -> Path | None:
    """Ask where to save a file of one of the `kinds`, which are named by their endings, the usual one first.

    The dialog does not start beside the project, since a temporary project's folder is deleted.
    """
    filters, suffix = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}, next(iter(kinds))
    dialog = QFileDialog(parent, f"Save {what}", str(memory.usual_folder()), ";;".join(filters))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen][1:]))
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # It would ask about the name without its ending.
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix[1:])
    dialog.selectFile(
        f"{session.project.path.stem}-{what.replace(' ', '-').replace('ε', 'epsilon')}{suffix * (len(kinds) == 1)}"
    )
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen and chosen.suffix.lower() not in map(str.lower, kinds):
        endings = " or ".join(kinds)
        session.notify(f"Nothing was saved: the name must end in {endings}, and {chosen.name} does not.", "warning")
        return None
    if not chosen or (chosen.exists() and not may_overwrite(parent, [chosen])):
        return None
    memory.remember_folder(chosen.parent)
    return chosen


def ask_recordings(parent: QWidget, title: str) -> list[Path]:
    """Ask for audio files. The list is empty if the user cancels."""
    kinds = f"Recordings ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
    paths = list(map(Path, QFileDialog.getOpenFileNames(parent, title, str(memory.usual_folder()), kinds)[0]))
    if paths:
        memory.remember_folder(paths[0].parent)
    return paths


def save_and_say(session: Session, path: Path, write: Callable[[], object]) -> None:
    """Call `write`, and tell the user that the file is saved, or why not."""
    try:
        write()
    except SolomicError as error:
        session.notify(str(error), "bad")
    else:
        session.notify(f"Saved {path}.", "good")


def may_overwrite(parent: QWidget, paths: list[Path]) -> bool:
    """Ask whether these files of one folder may be overwritten."""
    text = f"{paths[0].parent} already holds {some_of([path.name for path in paths])}."
    return agrees(parent, "Overwrite?", text, "Overwrite")
