"""Erasing audio or a batch for good, once the user has agreed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from solomic.data import Batch
from solomic.messages import erase_audio_question, erase_batch_question
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import agrees


def has_audio_to_erase(session: Session, batch: Batch | None = None) -> bool:
    """Tell whether the batch, or else the open project, holds any audio and may be changed."""
    if not (session.writable and session.project.has_audio):
        return False
    return any(take.has_audio for take in (batch or session.project).takes)


def erase_audio(session: Session, parent: QWidget, batch: Batch | None = None) -> None:
    """Ask, and erase the audio of one batch or of all."""
    question = erase_audio_question((batch or session.project).takes)
    erase = partial(session.open_calibration.erase_audio, batch.number if batch else None)
    _ask_and_erase(session, parent, question, erase, "The audio is erased.")


def erase_batch(session: Session, parent: QWidget, batch: Batch) -> None:
    """Ask, and erase a batch with all that was made from it."""
    erase = partial(session.open_calibration.erase_batch, batch.number)
    _ask_and_erase(session, parent, erase_batch_question(batch), erase, f"Batch {batch.number} is erased.")


def _ask_and_erase(session: Session, parent: QWidget, question: str, erase: Callable[..., None], said: str) -> None:
    if session.equipment.refuse_if_held() or not agrees(parent, "Erase for good?", question, "Erase"):
        return
    session.select(())
    session.jobs.start(
        "Erasing", lambda job: erase(job.progress), lambda _: session.notify(said, "good"), finished=session.refresh
    )
