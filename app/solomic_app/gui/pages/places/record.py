"""Step 3 for named places: type a name, go there, and talk."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QProgressBar

from solomic import SolomicError, limits
from solomic.capture.rig import Rig
from solomic.capture.run import obstacle
from solomic.capture.teaching import WALK_SECONDS, Lesson, Phase, teach
from solomic.method.places.model import MIN_PLACES
from solomic.simulation.living_room import SPOTS, LivingRoom
from solomic_app.gui.jobs import Job
from solomic_app.gui.page import Page
from solomic_app.gui.pages.level_meter import LevelMeter
from solomic_app.gui.pages.places.place_list import PlaceList
from solomic_app.gui.pages.record.large_text import LargeText
from solomic_app.gui.session import Session, warm
from solomic_app.gui.theme import Tone
from solomic_app.gui.widgets import GAP, Card, ComboBox, Notice, NumberBox, button, label, restyle, row

_HOW = (
    "Type a name, press Record, and go there. Talk for about a minute, and shift, lean and turn as you would there. "
    "Pauses do not count, and the recording ends by itself."
)


class PlaceRecordPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._job: Job | None = None
        self.name = QLineEdit(placeholderText="The place's name, such as sofa", maxLength=limits.MAX_NAME_LETTERS)
        self.name.setAccessibleName("The place's name")
        self.record = button("Record", self._toggle, primary=True, tip="Esc stops, and keeps what was heard")
        self.record.setProperty("large", True)
        self.record.setMinimumWidth(120)
        self.delay = NumberBox(WALK_SECONDS, 0, 120, "s", decimals=0)
        self.delay.setAccessibleName("Time to get there")
        self.play = QCheckBox("Carry the loudspeaker instead")
        self.seat = ComboBox((f"Simulated talker: {spot}", spot) for spot in SPOTS)
        self.seat.setCurrentIndex(0)
        self.seat.setAccessibleName("Where the simulated talker is")
        self.large, self.meter, self.message, self.sound = LargeText(), LevelMeter(), Notice(), QProgressBar()
        self.sound.setAccessibleName("Usable sound")
        self.sound.setTextVisible(False)
        self.counter = label(role="muted")
        self.counter.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.places = PlaceList(session)

        card = Card("Record a place")
        card.body.addLayout(row(self.name, self.record))
        card.body.addLayout(row(label("Time to get there", "muted"), self.delay, None, self.play, self.seat))
        card.body.addWidget(self.large, 1)
        for part in (self.counter, self.sound, self.meter, self.message):
            card.body.addWidget(part)
        halves = row(spacing=GAP)
        halves.addWidget(card, 1)
        halves.addWidget(self.places, 1)
        self.body.addLayout(halves)

        self.name.returnPressed.connect(self.record.click)
        self.name.textChanged.connect(self._name_typed)
        self.seat.activated.connect(lambda: self.name.setText(self.name.text() or self.seat.value()))
        self.places.top_up_requested.connect(self._top_up)
        self.setFocusProxy(self.name)
        self.reset()

    def reset(self) -> None:
        self._job = None
        self.name.clear()
        self.places.show_status(None)
        self._rest("Ready", _HOW, "info")

    def refresh(self) -> None:
        calibration, equipment = self.session.calibration, self.session.equipment
        if not calibration:
            return
        self.places.show_status(calibration.status)
        problem = obstacle(calibration, equipment.rig)
        if problem or self.message.property("obstacle"):
            text = "Choose the microphone in Set-up first." if self.session.writable and not equipment.rig else problem
            self.message.say(str(text) if problem else _HOW, "warning" if problem else "info")
        self.message.setProperty("obstacle", bool(problem))
        self.record.setText("Stop" if self._job else "Record")
        self.record.setEnabled(bool(self._job or (self.name.text().strip() and not problem)))
        restyle(self.record, "primary", not self._job)
        for part in (self.name, self.delay, self.play, self.seat):
            part.setEnabled(not self._job)
        self.seat.setVisible(bool(equipment.virtual))
        chosen = equipment.preferences
        self.play.setVisible(bool(chosen.output and chosen.excitation.kind != "external" and not equipment.virtual))

    def offers_to_cancel(self, job: Job) -> bool:
        return job is self._job

    def _name_typed(self, text: str) -> None:
        self.seat.choose(text.strip().lower())
        self._refresh_if_visible()

    def _top_up(self, name: str) -> None:
        self.name.setText(name)
        self.record.click()

    def _toggle(self) -> None:
        if self._job:
            self._job.cancel()
            return
        calibration, name, delay, seat = self.session.project, self.name.text(), self.delay.value(), self.seat.value()
        play, before, errors = (
            self.play.isVisible() and self.play.isChecked(),
            len(calibration.takes),
            list[SolomicError](),
        )

        def work(job: Job, rig: Rig) -> None:
            def watch(lesson: Lesson) -> None:
                job.progress(f"Recording {lesson.place}", lesson.share)
                job.post_latest(self._show_lesson, lesson)

            if isinstance(rig, LivingRoom):  # Nobody has to wait for a simulated minute.
                job.on_cancel((rig := LivingRoom(paced=False)).stop)
                rig.sit(seat)
            try:
                teach(calibration, rig, name, watch, delay=delay, play=play)
            finally:
                warm(calibration)

        def finished() -> None:
            self._job = None
            self._ended(calibration.takes[-1].place if len(calibration.takes) > before else "", errors)
            self.session.refresh()

        self._job = self.session.equipment.with_rig(
            "Recording a place", work, None, errors.append, finished, shown=True, hold=True
        )
        self.refresh()

    def _show_lesson(self, lesson: Lesson) -> None:
        if not self._job:
            return
        walking = lesson.phase is Phase.WALKING
        self.large.show_word(f"Go there: {math.ceil(lesson.seconds_to_start)}" if walking else lesson.place)
        self.counter.setText(f"{lesson.sound_seconds:.0f} of {lesson.wanted_seconds:.0f} s of sound")
        self.sound.setValue(round(100 * lesson.share))
        self.meter.show_levels(lesson.levels_db, lesson.peak_db)
        self.message.say(lesson.phase.value, "info" if walking or lesson.phase is Phase.SOUNDING else "warning")

    def _ended(self, recorded: str, errors: list[SolomicError]) -> None:
        places = self.session.project.status.places
        if not self.session.equipment.virtual:
            QApplication.beep()  # The talker may not see the screen from there.
        if not recorded:
            nothing = "Stopped before there was enough sound to keep."
            self._rest("Not recorded", str(errors[0]) if errors else nothing, "bad" if errors else "warning")
        elif errors or not places[recorded].has_enough:
            words = [*map(str, errors), f"“{recorded}” has {places[recorded].standing}. Press Record to top it up."]
            self._rest("Stopped", " ".join(words), "warning")
        else:
            then = "Type the next name" + (", or go on to Train." if len(places) >= MIN_PLACES else ".")
            self._rest("Enough", f"“{recorded}” has enough. {then}", "good")
            self.name.clear()
        self.name.setEnabled(True)
        self.name.setFocus()

    def _rest(self, word: str, message: str, tone: Tone) -> None:
        self.large.show_word(word)
        self.message.say(message, tone)
        self.counter.clear()
        self.sound.setValue(100 * (tone == "good"))
        self.meter.show_levels()
