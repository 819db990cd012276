"""The position to record, readable from across the room, and the controls of a run."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QProgressBar, QWidget

from solomic import Calibration
from solomic.capture import next_trajectory
from solomic.data import Stop
from solomic.showing import counted
from solomic_app.gui.pages.record.recorder import Recorder
from solomic_app.gui.pages.record.stepping_box import SteppingBox
from solomic_app.gui.panels.level_meter import LevelMeter
from solomic_app.gui.panels.relabel import PositionBox
from solomic_app.gui.session import Session
from solomic_app.gui.theme import Tone
from solomic_app.gui.widgets import GAP, Card, ElidedLabel, LargeType, Notice, button, column, label, restyle, row
from solomic_app.gui.wording import decibels_text, duration_text

_STEPS = 1000
# Page Down is what a presenter's remote control sends.
_RECORD_KEYS = ("Space", "PgDown")
_WAITING = {"reconnecting": "Waiting for the device", "saving": "Waiting for the disk"}


class RunPanel(QWidget):
    """Shows the position to record in large type, beside the Record button and the run's other controls.

    With `free`, stops may be skipped and any position typed; a pilot or a check needs exactly its own.
    """

    def __init__(self, session: Session, free: bool) -> None:
        super().__init__()
        self._session, self._free = session, free
        self.recorder = Recorder(session, self)
        self.verdict = Notice()
        layout = column(self)
        cards = row(self._stage(), self._controls(), spacing=GAP)
        cards.setStretch(0, 1)
        layout.addLayout(cards, 1)
        layout.addWidget(self.verdict)
        self.setFocusProxy(self.record)
        shortcut = QShortcut(self)
        shortcut.setKeys([QKeySequence(key) for key in _RECORD_KEYS])
        shortcut.setAutoRepeat(False)
        shortcut.activated.connect(self._press_record)
        self.recorder.progressed.connect(self.refresh)
        self.recorder.ended.connect(self._ended)
        self.stepping.changed.connect(self.refresh)

    def _stage(self) -> Card:
        card = Card()
        self.phase, self.left = ElidedLabel(role="title"), label(role="muted")
        self.position, self.meter = LargeType(), LevelMeter()
        self.bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self.bar.setAccessibleName("Progress of this take")
        card.body.addWidget(self.phase)
        card.body.addWidget(self.bar)
        card.body.addWidget(self.position, 1)
        self.meter.setMaximumWidth(300)
        self.left.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
        foot = row(self.meter, None, self.left)
        foot.setStretch(0, 1)
        card.body.addLayout(foot)
        return card

    def _controls(self) -> Card:
        card = Card()
        card.setFixedWidth(320)
        self.record = button("Record", self._press_record, primary=True, tip="Space, or Page Down on a remote control")
        self.record.setProperty("large", True)
        self.stop = button("Stop", self._session.equipment.stop, tip="Esc stops sound and motion at once")
        self.skip = button("Skip", self.recorder.skip, tip="Leave this position out of this pass")
        self.redo = button("Redo", self.recorder.redo, tip="Exclude the last take, and record its position again")
        self.stepping, self.typed = SteppingBox(self._free), PositionBox()
        self.record_here = button("Record here", self._record_typed)
        self._elsewhere = QWidget()
        elsewhere = column(self._elsewhere, spacing=4)
        elsewhere.addWidget(label("Any other position", "muted"))
        elsewhere.addLayout(row(self.typed, self.record_here, None, spacing=6))
        self.typed.entered.connect(self._record_typed)
        card.body.addWidget(self.record)
        card.body.addLayout(row(self.stop, self.skip, self.redo))
        card.body.addSpacing(4)
        card.body.addWidget(self.stepping)
        card.body.addStretch()
        card.body.addWidget(self._elsewhere)
        self.skip.setVisible(self._free)
        self._elsewhere.setVisible(self._free)
        return card

    def work_on(self, calibration: Calibration | None) -> None:
        self.recorder.work_on(calibration)
        if calibration:
            self.typed.set_space(calibration.space)
            self.record_here.setText("Record here" if len(calibration.space) < 3 else "Go")

    def refresh(self) -> None:
        session, calibration = self._session, self.recorder.calibration
        if not calibration or not session.calibration:
            return
        self.stepping.offer_for(session.equipment.rig, calibration, session.equipment.virtual is not None)
        self._show_stage(calibration)
        self._show_controls(calibration)
        self.verdict.say(*self._verdict(calibration))

    def _show_stage(self, calibration: Calibration) -> None:
        state, stop, plan = self.recorder.state, self.recorder.next_stop, calibration.plan
        phase = state.phase if state else None
        stepping = self.stepping.stepping()
        way = None if state or self.recorder.target else next_trajectory(calibration, stepping)
        if position := way.at(0) if way else stop and stop.position:
            space = calibration.space
            names = [""] if len(space) == 1 and space.is_room else [axis.title for axis in space.axes]
            values = [axis.format(value).replace("-", "−") for axis, value in zip(space.axes, position, strict=True)]
            self.position.say(list(zip(names, values, strict=True)))
        else:
            self.position.say([("", "All recorded" if plan else "No plan")], "muted")
        doing = "Start from" if way else "Next position" if stop else ""
        if state:
            doing = _WAITING.get(state.phase, "Recording" if phase == "stored" else state.message)
        if plan and stop and plan.passes > 1 and 0 < stop.pass_number <= plan.passes:
            doing += f"  ·  pass {stop.pass_number} of {plan.passes}"
        self.phase.setText(doing)
        restyle(self.phase, "tone", "bad" if phase in _WAITING else "info" if state else "")
        self.bar.setValue(round(_STEPS * state.share) if state else 0)
        self.meter.show_levels([state.level_db] if state and state.level_db is not None else [])

        facts, remaining = [], len(calibration.status.remaining)
        if plan and remaining:
            facts.append(f"{counted(remaining, 'stop' if stepping.continuous else 'take')} left")
            if state or not self._session.equipment.virtual:  # the virtual room's pace shows only once it runs
                seconds = (
                    state.seconds_left if state else stepping.duration(remaining, plan.seconds, len(plan.positions))
                )
                facts.append(f"about {duration_text(seconds)}")
        self.left.setText("\n".join(facts))

    def _show_controls(self, calibration: Calibration) -> None:
        recorder, by_key = self.recorder, self.stepping.stepping().mode == "key"
        running, stop = recorder.job is not None, recorder.next_stop
        able = not recorder.obstacle and not running and not self._session.equipment.is_held
        if running and self._is_marking:
            text = "Mark  (Space)"
        elif running:
            text = "Recording…" if by_key else "Pausing…" if recorder.pausing else "Pause  (Space)"
        elif by_key or recorder.target:
            text = "Record  (Space)"
        else:
            text = "Resume  (Space)" if calibration.takes and stop else "Start  (Space)"
        self.record.setText(text)
        # It stays enabled through a take, so that it keeps the keyboard's focus.
        self.record.setEnabled(running or (able and stop is not None))
        restyle(self.record, "primary", not running or self._is_marking)
        self.stop.setEnabled(running)
        counting = recorder.state is not None and recorder.state.phase == "countdown" and not recorder.target
        self.skip.setEnabled(not calibration.project.read_only and stop is not None and (counting or not running))
        self.skip.setText("Cancel" if recorder.target else "Skip")
        usable = calibration.status.usable
        self.redo.setEnabled(able and bool(usable) and not usable[-1].stretch)
        for part in (self.stepping, self._elsewhere):
            part.setEnabled(able)

    def _verdict(self, calibration: Calibration) -> tuple[str, Tone]:
        recorder = self.recorder
        if recorder.state and recorder.state.phase in _WAITING:
            return recorder.state.message, "bad"
        if recorder.news[0]:
            return recorder.news
        if recorder.obstacle:
            return recorder.obstacle, "warning"
        if recorder.job and self.stepping.stepping().continuous and not recorder.target:
            return "Keep the room quiet. Every second is checked and stored at once. Esc stops.", "info"
        if take := recorder.last_take and calibration.project.take(recorder.last_take.id):
            what = f"Take {take.id} at {calibration.space.format(take.position)}"
            if take.excluded:
                return f"{what} is excluded. {take.reason}", "warning"
            return f"{what} is good: {decibels_text(take.level_db)}.", "good"
        if not recorder.next_stop:
            more = "Type a position to record more." if self._free else ""
            return (f"Every planned take is recorded. {more}" if calibration.plan else more), "info"
        if self._is_marking:
            return (
                "Press Space to start, and move the source slowly and always forwards once the first mark shows.",
                "info",
            )
        if self.stepping.stepping().continuous and not recorder.target:
            return "Press Space to start. Noise then plays while the turntable turns to the end. Esc stops it.", "info"
        if self.stepping.stepping().mode == "turntable":
            return "Press Space to start. The turntable then visits every position. Esc stops it.", "info"
        return "Put the source at the position shown, step back, and press Space. Esc stops the sound.", "info"

    @property
    def _is_marking(self) -> bool:
        return self.stepping.stepping().by_marks and not self.recorder.target

    def _press_record(self) -> None:
        """Start recording. During a run, the same button sets a mark or pauses."""
        if not self.recorder.job:
            self.record.setFocus()  # which also makes a number that is still being typed count
            self.recorder.start(self.stepping.stepping())
        elif self._is_marking:
            self.recorder.mark()
        elif self.stepping.stepping().mode != "key":
            self.recorder.pause()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Hand the keyboard back after Enter in an entry, so that Space records again."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.record.setFocus()
        else:
            super().keyPressEvent(event)

    def _record_typed(self) -> None:
        assert self.recorder.calibration
        space, position = self.recorder.calibration.space, self.typed.position()
        open_stops = self.recorder.calibration.status.remaining
        planned = next((stop for stop in open_stops if space.key(stop.position) == space.key(position)), None)
        self.recorder.aim(planned or Stop(position, 0))
        self._press_record()

    def _ended(self) -> None:
        self.refresh()
        if self.recorder.news[0] and not self.isVisible():
            self._session.notify(*self.recorder.news)
