"""The Teach step: type a name, go there, and talk. The session trains after each change."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QProgressBar, QStackedWidget, QWidget

import solomic_resources
from solomic import Grade, PlaceModel, SolomicError, limits
from solomic.capture import (
    WALK_SECONDS,
    PlaceCheck,
    PlaceCheckResult,
    PlaceTry,
    Rig,
    TeachingPhase,
    TeachingState,
    microphone_warning,
    teach,
    why_unrecordable,
)
from solomic.messages import place_standing
from solomic.results import Limit
from solomic.simulation import GUEST, SPOTS, TEACHER, LivingRoom, Voice
from solomic_app.gui.jobs import Job
from solomic_app.gui.pages.base import Page
from solomic_app.gui.pages.places.details import PlaceDetails
from solomic_app.gui.pages.places.microphone_box import MicrophoneBox
from solomic_app.gui.pages.places.place_list import PlaceList
from solomic_app.gui.panels.level_meter import LevelMeter
from solomic_app.gui.panels.plot_board import side_by_side
from solomic_app.gui.panels.verdict import VerdictCard
from solomic_app.gui.session import Session, precompute
from solomic_app.gui.theme import Tone
from solomic_app.gui.widgets import (
    Card,
    ComboBox,
    LargeType,
    Notice,
    NumberBox,
    agrees,
    button,
    column,
    field_label,
    label,
    link,
    restyle,
    row,
    scrolling,
    sections,
)

_HOW = "Name a seat, press Record, go there, and talk for about a minute. Shift, lean and turn as you would there."
_TRY = "Let someone else talk for a few seconds at up to three places, or sit otherwise yourself. Nothing is stored."


def _at(seat: str, rig: Rig, job: Job, voice: Voice = TEACHER) -> Rig:
    """Give the rig to record with. In the simulated room the talker goes to the seat, and the minute passes at once."""
    if isinstance(rig, LivingRoom):
        job.on_cancel((rig := LivingRoom(paced=False)).stop)
        rig.voice = voice
        rig.sit(seat)
    return rig


class TeachPage(Page):
    """The page that records talk at a named place. Its Record button calls `_record_or_stop`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._job: Job | None = None
        self._texts_to_read = (
            (solomic_resources.FOLDER / "reading.txt").read_text(encoding="utf-8").strip().split("\n\n")
        )
        self.places, self.details, self.verdict = PlaceList(session), PlaceDetails(session), VerdictCard(session)
        self.merge = button("Merge them", self._merge, tip="Edit ▸ Undo takes it back")
        self.verdict.line.insertWidget(2, self.merge)
        self.try_other = button("Try another person or posture", lambda: self._check(is_try=True), tip=_TRY)
        self.verdict.line.insertWidget(2, self.try_other)
        self.check = link(
            "Has the microphone moved?",
            lambda: self._check(is_try=False),
            "Talk for a few seconds at up to three places, to see",
        )
        self.places.header.addWidget(self.check)
        halves = side_by_side({self._card(): 11, self.places: 9}, 380)
        halves.setMinimumWidth(880)
        self.tabs = sections({"Places": halves, "Details": self.details})
        self.body.setSpacing(8)
        self.body.addWidget(self.tabs, 1)
        self.body.addWidget(self.verdict)

        self.name.returnPressed.connect(self.record.click)
        self.name.textChanged.connect(self._name_typed)
        self.seat.activated.connect(lambda: self.name.setText(self.name.text() or self.seat.value()))
        self.places.top_up_requested.connect(self._top_up)
        self.reset()

    def _card(self) -> Card:
        self.microphone = MicrophoneBox(self.session)
        self.name = QLineEdit(placeholderText="Such as sofa", maxLength=limits.MAX_NAME_LETTERS)
        self.name.setAccessibleName("The place's name")
        self.record = button("Record", self._record_or_stop, primary=True, tip="Esc stops, and keeps what was heard")
        self.record.setMinimumWidth(100)
        self.delay = NumberBox(WALK_SECONDS, 0, 120, "s", decimals=0)
        self.delay.setAccessibleName("Time to get there")
        self.delay.setToolTip("Time to get there")
        self.delay.setPrefix("in ")
        self.seat = ComboBox((f"At the {spot}", spot) for spot in SPOTS)
        self.seat.setCurrentIndex(0)
        self.seat.setAccessibleName("Where the simulated talker is")
        self.large, self.meter, self.message, self.sound = LargeType(), LevelMeter(), Notice(), QProgressBar()
        self.sound.setAccessibleName("Usable sound")
        self.sound.setTextVisible(False)
        self.counter, self.text_to_read = label(role="muted"), label(role="reading", wrap=True)
        self.text_to_read.setAlignment(Qt.AlignmentFlag.AlignTop)
        lines = column(reading := QWidget(), spacing=4)
        lines.addWidget(label("Something to read aloud. Any talk will do, in any language.", "muted"))
        lines.addWidget(scrolling(self.text_to_read), 1)
        self._stage = QStackedWidget()
        self._stage.addWidget(reading)
        self._stage.addWidget(self.large)
        self._progress = QWidget()
        progress = column(self._progress, spacing=8)
        progress.addWidget(self.sound)
        progress.addLayout(foot := row(self.meter, self.counter))
        foot.setStretchFactor(self.meter, 1)
        foot.setAlignment(self.counter, Qt.AlignmentFlag.AlignTop)
        card = Card()
        card.body.addWidget(self.microphone)
        card.body.addLayout(row(field_label("Place"), self.name, self.seat, self.record, self.delay))
        card.body.addWidget(self.message)
        card.body.addSpacing(4)
        card.body.addWidget(self._stage, 1)
        card.body.addWidget(self._progress)
        return card

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.name.setFocus()

    def reset(self) -> None:
        self._job = None
        self.name.clear()
        self.places.show_status(None)
        self.tabs.setCurrentIndex(0)
        self._rest(_HOW, "info")

    def refresh(self) -> None:
        session, equipment, calibration = self.session, self.session.equipment, self.session.open_calibration
        self.microphone.refresh()
        self.places.show_status(calibration.status)
        self.details.refresh()
        self.verdict.refresh()
        self.verdict.setVisible(bool(calibration.status.places))
        self.tabs.tabBar().setVisible(bool(calibration.status.places))
        self.merge.setVisible(bool(self._confused and session.writable))
        problem = self._problem()
        if problem or self.message.property("obstacle"):
            self.message.say(problem or _HOW, "warning" if problem else "info")
        self.message.setProperty("obstacle", bool(problem))
        self.record.setText("Stop" if self._job else "Record")
        self.record.setEnabled(bool(self._job or (self.name.text().strip() and equipment.rig and not problem)))
        restyle(self.record, "primary", not self._job)
        for part in (self.microphone, self.name, self.delay, self.seat):
            part.setEnabled(not self._job)
        for test in (self.check, self.try_other):
            test.setEnabled(bool(session.current_model and equipment.rig and not self._job))
        self.try_other.setVisible(bool(session.audit.verdict and session.audit.verdict.grade is Grade.GOOD))
        self.seat.setVisible(bool(equipment.virtual))
        self.delay.setVisible(not equipment.virtual)
        if not self._job:
            self.text_to_read.setText(self._texts_to_read[len(calibration.takes) % len(self._texts_to_read)])

    def _problem(self) -> str:
        equipment = self.session.equipment
        if not equipment.virtual and (problem := equipment.problem("input")):
            return problem
        if not equipment.rig and self.session.writable:
            return "" if equipment.connected is None else "Choose the microphone."
        return str(why_unrecordable(self.session.open_calibration, equipment.rig) or "")

    def offers_to_cancel(self, job: Job) -> bool:
        return job is self._job

    def show_test_set(self) -> None:
        self.tabs.setCurrentWidget(self.details)
        self.refresh()

    @property
    def _confused(self) -> tuple[str, str] | None:
        """The two places that the model mixes up, unless a faulty batch explains it."""
        model, verdict = self.session.model_of(PlaceModel), self.session.audit.verdict
        is_cause = verdict and verdict.cause is Limit.PLACES
        return model.validation.confused_pair if model and self.session.current_model and is_cause else None

    def _merge(self) -> None:
        if pair := self._confused:
            self.session.edit(lambda calibration: calibration.rename_place(pair[1], pair[0]))

    def _name_typed(self, text: str) -> None:
        self.seat.choose(text.strip().lower())
        self._refresh_if_visible()

    def _top_up(self, name: str) -> None:
        self.name.setText(name)
        self.record.click()

    def _record_or_stop(self) -> None:
        if self._job:
            self._job.cancel()
            return
        calibration, name, delay, seat = (
            self.session.open_calibration,
            self.name.text(),
            self.delay.value(),
            self.seat.value(),
        )
        if not self._accepts_microphone():
            return
        before, errors = len(calibration.takes), list[SolomicError]()

        def work(job: Job, rig: Rig) -> None:
            try:
                teach(calibration, _at(seat, rig, job), name, self._watch(job), delay=delay, accepts_microphone=True)
            finally:
                precompute(calibration)

        def ended() -> None:
            self._ended(calibration.takes[-1].place if len(calibration.takes) > before else "", errors)

        self._start("Recording a place", work, None, errors.append, ended)

    def _check(self, is_try: bool) -> None:
        """Test the model on a few seconds of talk at up to three places: as taught, or in a try otherwise."""
        calibration, delay, seat = self.session.open_calibration, self.delay.value(), self.seat.value()

        def work(job: Job, rig: Rig) -> PlaceCheckResult:
            with (PlaceTry if is_try else PlaceCheck)(calibration) as check:
                for place in check.places:
                    there = _at(place if place in SPOTS else seat, rig, job, GUEST if is_try else TEACHER)
                    check.record(there, place, self._watch(job), delay)
                result = check.result()
                if not (is_try or calibration.project.read_only) and rig.simulation == calibration.simulation:
                    check.keep(result, calibration)
                return result

        def show(result: PlaceCheckResult) -> None:
            self._rest(result.verdict, "good" if result.passed else "warning" if is_try else "bad")

        def ended() -> None:
            if not self._progress.isHidden():
                self._rest(_HOW, "info")

        self._start("The check", work, show, lambda error: self._rest(str(error), "bad"), ended)

    def _start(
        self,
        title: str,
        work: Callable[[Job, Rig], Any],
        done: Callable[[Any], None] | None,
        failed: Callable[[SolomicError], None],
        ended: Callable[[], None],
    ) -> None:
        def finished() -> None:
            self._job = None
            if not self.session.equipment.virtual:
                QApplication.beep()  # The talker may not see the screen from there.
            ended()
            self.session.refresh()

        self._job = self.session.equipment.with_rig(title, work, done, failed, finished, shown=True, hold=True)
        self.refresh()

    def _watch(self, job: Job) -> Callable[[TeachingState], None]:
        def watch(lesson: TeachingState) -> None:
            job.progress(f"Recording {lesson.place}", lesson.share)
            job.post_latest(self._show_lesson, lesson)

        return watch

    def _accepts_microphone(self) -> bool:
        rig = self.session.equipment.rig
        question = rig and microphone_warning(self.session.open_calibration, rig)
        return not question or agrees(self, "Another microphone?", question, "It is the same")

    def _show_lesson(self, lesson: TeachingState) -> None:
        if not self._job:
            return
        walking = lesson.phase is TeachingPhase.WALKING
        self.large.say([("", lesson.place), ("", str(math.ceil(lesson.seconds_to_start)))])
        self._stage.setCurrentIndex(walking)
        self._progress.show()
        self.counter.setText(f"{lesson.sound_seconds:.0f} of {lesson.wanted_seconds:.0f} s")
        self.sound.setValue(round(100 * lesson.share))
        self.meter.show_levels(lesson.levels_db, lesson.peak_db)
        self.message.say(lesson.advice, "info" if walking or lesson.phase is TeachingPhase.SOUNDING else "warning")

    def _ended(self, recorded: str, errors: list[SolomicError]) -> None:
        places = self.session.project.status.places
        if not recorded:
            nothing = "Stopped before there was enough sound to keep."
            self._rest(str(errors[0]) if errors else nothing, "bad" if errors else "warning")
        elif errors or not places[recorded].has_enough:
            words = [
                *map(str, errors),
                f"“{recorded}” has {place_standing(places[recorded])}. Press Record to top it up.",
            ]
            self._rest(" ".join(words), "warning")
        else:
            self._rest(f"“{recorded}” has enough. Type the next name, or go on to Listen.", "good")
            self.name.clear()
        self.name.setEnabled(True)
        self.name.setFocus()

    def _rest(self, message: str, tone: Tone) -> None:
        self.message.say(message, tone)
        self._stage.setCurrentIndex(0)
        self._progress.hide()
