"""The dialogs that import labelled recordings, or evaluate the model on them as a test set."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from solomic import Calibration, Evaluation, evaluate
from solomic.io import Dataset
from solomic.showing import counted
from solomic_app.gui.exchange.dataset_dialog import DatasetDialog
from solomic_app.gui.file_dialogs import ask_new_path
from solomic_app.gui.jobs import Job
from solomic_app.gui.session import Session, precompute
from solomic_app.gui.widgets import ComboBox, label


def import_recordings(session: Session, parent: QWidget, paths: Sequence[Path] = ()) -> "ImportDialog":
    """Open the import dialog, with these files if there are any."""
    return ImportDialog(session, parent).begin(paths)


class ImportDialog(DatasetDialog):
    """Stores the chosen recordings in the open project, or in a new one."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Import recordings", "Import", "Choose what to import")
        open_one = [session.open_calibration] if session.writable and session.project.has_audio else []
        self.target = ComboBox([*((f"Into {one.path.name}", one) for one in open_one), ("Into a new project", None)])
        self.target.setCurrentIndex(0)
        self.target.setAccessibleName("Where to import")
        self.target.currentIndexChanged.connect(self._read_again)
        self.buttons.insertWidget(0, self.target)

    @property
    def project(self) -> Calibration | None:
        project: Calibration | None = self.target.value()
        return project

    def proceed(self, dataset: Dataset) -> None:
        project = self.project
        path = project.path if project else ask_new_path(self, self._paths[0].stem)
        if not path:
            return
        if not project and path.exists():
            self.notice.say(f"{path} exists already. Choose another name, or open it and import into it.", "bad")
            return
        before = len(project.takes) if project else 0

        def store(job: Job) -> Calibration:
            progress = self._progress_of(job)
            if project:
                project.import_files(dataset, progress=progress)
            calibration = project or Calibration.from_files(path, dataset, progress=progress)
            precompute(calibration)
            return calibration

        def stored(calibration: Calibration) -> None:
            self._session.refresh() if project else self._session.adopt(calibration)
            added = len(calibration.takes) - before
            known = len(dataset.items) - added
            ending = f", and left out {known:,} that the project had already." if known else "."
            flaws = dataset.remarks_on(calibration.takes[before:])
            more = [f"The notes of {counted(len(flaws) - 2, 'more take')} have remarks."] if len(flaws) > 2 else []
            words = [f"Imported {counted(added, 'take')}{ending}", *flaws[:2], *more]
            self._session.notify(" ".join(words), "warning" if flaws else "good")
            self.accept()

        self._start("Importing", store, stored, proceeding=True)

    def _set_busy(self, busy: bool, proceeding: bool = False) -> None:
        super()._set_busy(busy, proceeding)
        self.target.setEnabled(not proceeding)


class EvaluationDialog(DatasetDialog):
    """Locates the chosen recordings as a test set, and stores none."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Evaluate a test set", "Evaluate", "Choose labelled recordings")
        self.buttons.insertWidget(0, label("The recordings are located, and none is stored.", "muted"))

    def proceed(self, dataset: Dataset) -> None:
        session, calibration = self._session, self._session.open_calibration
        digest = calibration.status.contents.model_digest

        def show(evaluation: Evaluation) -> None:
            self.accept()
            session.test_sets[evaluation] = digest
            session.test_set_added.emit()

        self._start("Evaluating", lambda job: evaluate(calibration, dataset, None, self._progress_of(job)), show, True)
