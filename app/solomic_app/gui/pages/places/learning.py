"""Places that grow with use: the switch, what was learned, the spots on offer, and teaching by a click."""

from PySide6.QtWidgets import QCheckBox, QInputDialog, QWidget

from solomic import Calibration, SolomicError
from solomic.messages import FORGET_QUESTION
from solomic.models import Offer
from solomic.project import Status
from solomic_app.gui.jobs import LatestJob
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Notice, agrees, button, link, tooltip

_ABOUT = "Talk near a place widens it, and a spot that keeps being used is offered. Spectra are kept, and never audio."
_MOST_TIMES = 4


class Learning:
    """The controls for learning from use, which the Listen page lays out."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent
        self._offers: tuple[Offer, ...] = ()
        self._read_for: Status | None = None
        self._reader = LatestJob(session.jobs, "Reading what was learned", self._show)
        self.switch, self.offer = QCheckBox("Learn"), Notice()
        self.switch.setToolTip(tooltip(_ABOUT))
        self.switch.clicked.connect(lambda wanted: setattr(session.listening, "learns", wanted))
        self.forget = link("Forget", self._forget, "Forget all that was learned. What you taught stays.")
        self.teach_spot = button("Teach this spot…", self.teach)
        self.name_offer, self.ignore_offer = button("Name it…", self._name_offer), button("Ignore", self._ignore_offer)
        for part in (self.name_offer, self.ignore_offer):
            self.offer.line.addWidget(part)
        session.opened.connect(lambda: self._show(((), False)))
        self._show(((), False))

    def refresh(self) -> None:
        session, calibration = self._session, self._session.open_calibration
        self.switch.setChecked(session.listening.learns)
        self.switch.setVisible(session.writable)
        if not (session.writable and calibration.status.places):
            self._show(((), False))
        elif session.current_model and self._read_for is not calibration.status:
            self._read_for = calibration.status
            self._reader.request(
                lambda job: (
                    calibration.offers,
                    calibration.has_learned,
                )
            )

    def _show(self, read: tuple[tuple[Offer, ...], bool]) -> None:
        """Show the first spot on offer, and Forget if anything is kept. Talk is kept long before it is offered."""
        self._offers, is_kept = read
        self.forget.setVisible(is_kept)
        times = self._offers[0].times if self._offers else ()
        latest = ", ".join(f"{time:%a %H:%M}" for time in times[-_MOST_TIMES:])
        self.offer.say(
            f"A spot without a name keeps being used: {'…, ' * (len(times) > _MOST_TIMES)}{latest}." * bool(times)
        )

    def _ask_name(self, title: str) -> str | None:
        name, accepted = QInputDialog.getText(self._parent, title, "The place's name:")
        return name if accepted else None

    def teach(self, place: str | None = None) -> None:
        """Add the latest talk to a place, asking for its name if none is given.

        The talk is taken before a name is asked for, since someone else may speak meanwhile.
        """
        if not (learner := self._session.listening.learner):
            return
        try:
            sound = learner.last_talk()
        except SolomicError as error:
            self._session.notify(str(error), "warning")
            return
        if (name := place or self._ask_name("Teach this spot")) is not None:
            said = f"The last {sound.seconds:.0f} s of talk now belong to “{name}”. Edit ▸ Undo takes it back."
            self._session.edit_and_say(lambda calibration: calibration.teach(sound, name), said)

    def _name_offer(self) -> None:
        offer = self._offers[0]
        if (name := self._ask_name("Name the spot")) is not None:
            self._session.edit_and_say(
                lambda calibration: calibration.name_offer(offer, name), f"The spot is now “{name}”."
            )

    def _ignore_offer(self) -> None:
        offer = self._offers[0]
        self._session.edit_and_say(
            lambda calibration: calibration.ignore_offer(offer), "That spot will not be offered again."
        )

    def _forget(self) -> None:
        if agrees(self._parent, "Forget for good?", FORGET_QUESTION, "Forget"):
            said = "What was learned is forgotten. What you taught stays."
            self._session.edit_and_say(Calibration.forget_learned, said)
