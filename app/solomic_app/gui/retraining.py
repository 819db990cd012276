"""From a model that is out of date to listening, in one click."""

from solomic_app.gui.jobs import Job
from solomic_app.gui.session import Session, warm

_TITLE = "Training to listen"


def may_train_and_listen(session: Session) -> bool:
    status = session.status
    return session.writable and bool(status and status.model == "stale" and status.usable)


def train_and_listen(session: Session) -> None:
    """With the stored settings. A second click while it trains does nothing."""
    calibration = session.project

    def train(job: Job) -> None:
        calibration.train(progress=job.progress)
        warm(calibration)

    def listen(_: None) -> None:
        session.refresh()
        session.listening_requested.emit()

    if all(job.title != _TITLE for job in session.jobs.running):
        session.jobs.start(_TITLE, train, listen)
