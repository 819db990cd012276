"""What the pages of the steps have in common."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QDropEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from solomic_app.gui.exchange.import_dialog import import_recordings
from solomic_app.gui.jobs import Job
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import column


def dropped_files(event: QDropEvent) -> list[Path]:
    """List the local files that a drag carries."""
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


class Page(QWidget):
    """A step's page, built when it is first visited. The window gives it its margins. Fill `body`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.body = column(self)
        session.opened.connect(self.reset)
        session.changed.connect(self._refresh_if_visible)
        session.equipment.changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        """Show the session's state. Called when the page comes into view, and on every change while it is."""

    def reset(self) -> None:
        """Forget the last project. Its jobs have been abandoned, and none of their callbacks will come."""

    def left(self) -> None:
        """Stop what should not go on once the user has gone to another step."""

    def take_files(self, paths: Sequence[Path]) -> None:
        """Use files that were dropped on the window and are no project. By default they are imported."""
        import_recordings(self.session, self.window(), paths)

    def offers_to_cancel(self, job: Job) -> bool:
        """Whether the page has its own Cancel for a job, so that the window need not show another."""
        return False

    def heightForWidth(self, width: int) -> int:
        """Give the least height that will do, or the scroll area would scroll a page that can shrink to fit."""
        return max(self.body.minimumHeightForWidth(width), self.body.minimumSize().height())

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.left()

    def _refresh_if_visible(self) -> None:
        if self.isVisible() and not self.session.is_switching:
            self.refresh()
