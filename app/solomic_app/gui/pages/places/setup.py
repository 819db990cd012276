"""Step 2 for named places: a microphone is all that is needed."""

from solomic_app.gui.pages.setup.page import SetupPage
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Notice


class PlaceSetupPage(SetupPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.hint = Notice()
        self.hint.say(
            "Choose the microphone, and see the level move as you talk. Put it where it can stay: off the middle of "
            "the room, and with its noise suppression turned off. A loudspeaker is needed only if you would rather "
            "carry one than talk."
        )
        self.body.insertWidget(0, self.hint)

    def refresh(self) -> None:
        super().refresh()
        equipment = self.session.equipment
        self.turntable.hide()
        for card in (self.excitation, self.test_card):
            card.setVisible(bool(equipment.preferences.output and not equipment.virtual))
