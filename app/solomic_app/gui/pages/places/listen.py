"""The Listen step: the place in large type, the tiles, and the day so far."""

import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFrame

from solomic import Estimate, Recording, Turn
from solomic.io import audio_info, locate_turns, read_audio
from solomic.live import DAY_SECONDS, Reading
from solomic.results import AnyModel
from solomic.simulation import GUEST, SPOTS, TEACHER, LivingRoom, Voice
from solomic_app.gui.jobs import Job
from solomic_app.gui.pages.answering import AnsweringPage
from solomic_app.gui.pages.places.learning import Learning
from solomic_app.gui.pages.places.tiles import Tiles
from solomic_app.gui.pages.places.timeline import TimelineView
from solomic_app.gui.panels.file_table import PLACE_COLUMNS, FileTable, file_of
from solomic_app.gui.panels.plot_board import PlotBoard, side_by_side
from solomic_app.gui.plots.timeline import Timeline
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step
from solomic_app.gui.widgets import ComboBox, Notice, column, label, row, tooltip

_VOICES = (("A guest's voice", GUEST), ("The voice that taught it", TEACHER), ("A high voice", Voice.from_seed(4)))
_SHORTEST_DAY_SECONDS = 60
_MOVED = "Hardly any of the talk is recognised. If the microphone has moved, put it back, or teach the places again."


class Talker(QFrame):
    """The controls that say who talks in the virtual living room, and where."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("notice", True)
        self._room: LivingRoom | None = None
        self.spot, self.voice = ComboBox([*((spot, spot) for spot in SPOTS), ("nowhere", None)]), ComboBox(_VOICES)
        for box, name in ((self.spot, "Where the simulated talker is"), (self.voice, "The simulated talker's voice")):
            box.setAccessibleName(name)
            box.setCurrentIndex(0)
            box.currentIndexChanged.connect(self._apply)
        layout = row(label("Simulated talker", "heading"), self.spot, self.voice, None)
        layout.setContentsMargins(12, 4, 6, 4)
        self.setLayout(layout)

    def attach(self, rig: object) -> None:
        self.setVisible(isinstance(rig, LivingRoom))
        if rig is not self._room:
            self._room = rig if isinstance(rig, LivingRoom) else None
            self._apply()

    def _apply(self) -> None:
        if self._room:
            self._room.voice = self.voice.value()
            self._room.sit(self.spot.value())


class ListenPage(AnsweringPage):
    """The page that shows at which place someone talks."""

    display: PlotBoard

    def __init__(self, session: Session) -> None:
        super().__init__(session, FileTable(PLACE_COLUMNS), Step.TEACH)
        self._day_due = 0.0
        self.tiles, self.timeline, self.talker, self.moved = Tiles(), TimelineView(session), Talker(), Notice()
        self.speech_only = QCheckBox("Speech only")
        self.speech_only.setToolTip(tooltip("Fans, music and clatter then get no place."))
        self.learning = Learning(session, self)
        for option in (self.speech_only, self.learning.switch, self.learning.forget):
            self.options.addWidget(option)
        self.readout.body.addLayout(row(None, self.learning.teach_spot, None))
        self.display = PlotBoard(session)
        layout = column(self.display, spacing=8)
        layout.addWidget(side_by_side({self.readout: 3, self.tiles: 7}, 190), 1)
        layout.addWidget(side_by_side({self.table: 2, self.timeline.plot: 3}, 190), 1)
        self.display.connect_plots()
        self.body.addWidget(self.talker)
        self.body.addWidget(self.moved)
        self.body.addWidget(self.learning.offer)
        self.body.addWidget(self.display, 1)
        self.tiles.claimed.connect(self.learning.teach)
        self.speech_only.clicked.connect(self._choose_sounds)
        self.timeline.plot.pointed.connect(self.timeline.plot.mark)
        self.reset()

    def refresh(self) -> None:
        super().refresh()
        session, listening, status = self.session, self.session.listening, self.session.project.status
        ignored = [name for name, place in status.places.items() if place.ignored]
        self.tiles.show_places(tuple(status.places), ignored, may_claim=listening.is_on and session.writable)
        self.learning.refresh()
        self.talker.attach(session.equipment.virtual if self.model else None)
        if not session.is_saving:
            self.speech_only.setChecked(not listening.overrides.get("any_sound", session.project.listening.any_sound))
        self.moved.say(
            _MOVED * bool(listening.is_on and listening.reading and listening.reading.presence.moved), "warning"
        )
        if not self.paths:
            self._show_day()
            if not listening.is_on:
                self.show_likelihood(None)
                self.tiles.light()
                self.learning.teach_spot.hide()

    def is_equipped(self) -> bool:
        equipment = self.session.equipment
        if not equipment.rig:
            equipment.find_microphone()
        return equipment.rig is not None or equipment.connected is not None

    def begin_listening(self) -> None:
        self.session.listening.may_learn = True
        super().begin_listening()

    def show_model(self, model: AnyModel | None) -> None:
        self.display.restore()

    def clear(self) -> None:
        super().clear()
        self.learning.teach_spot.hide()
        self.tiles.light()
        self.timeline.show(None)

    def show_likelihood(self, likelihood: Mapping[str, float] | None) -> None:
        """Show each place's probability on its tile."""
        self.tiles.mark(likelihood)

    def _choose_sounds(self, speech_only: bool) -> None:
        if self.session.writable:
            self.session.edit(lambda calibration: calibration.project.set_listening(any_sound=not speech_only))
        else:
            self.session.listening.overrides["any_sound"] = not speech_only
            self.session.listening.restart()

    def show_reading(self, reading: Reading) -> None:
        estimate, presence, now = reading.estimate, reading.presence, time.monotonic()
        self.readout.show_answer(None, estimate, self.heading)
        if others := estimate.sounding[1:]:
            self.readout.reason.setText(f"At the same time: {', '.join(others)}")
        elif reading.status == "quiet" and presence.last_heard and not (reading.ignored or estimate.rejection):
            self.readout.reason.setText(f"Last heard at “{presence.last_place}”, {presence.last_heard:%H:%M}")
        self.tiles.light(*estimate.sounding, reading.ignored, occupied=presence.occupied)
        if reading.status != "quiet":  # It stays through the pause in which one reaches for it.
            self.learning.teach_spot.setVisible(reading.status == "unknown" and self.session.writable)
        self.show_likelihood(reading.probabilities)
        if now > self._day_due:
            self._show_day()
            self._day_due = now + min(max(self.timeline.plot.box.viewRect().width() / 1000, 1), 10)  # a pixel later

    def _show_day(self) -> None:
        listening = self.session.listening
        turns, began = listening.day.turns, listening.day.began
        if not turns and not listening.is_on:
            self.timeline.show(None)
            return
        now = (datetime.now().astimezone() - began).total_seconds() if listening.is_on else turns[-1].end
        start = max(turns[0].start if turns else now, now - DAY_SECONDS)
        span = start, max(now, start + _SHORTEST_DAY_SECONDS)
        self.timeline.show(Timeline(tuple(self.tiles.claims), turns, span, began), turns, keep_zoom=True)

    def show_file(self, answer: Estimate) -> None:
        model, channels, audio_track = self.model, self.file_channels, self.audio_track
        assert model
        self.readout.show_answer(None, answer, file_of(answer).name)
        self.tiles.light(answer.place)
        self.timeline.show(None, waiting="Double-click a file to see who spoke where in it.")
        self.likelihood.request(
            lambda job: (
                None if answer.failed else model.likelihood(read_audio(file_of(answer), channels, None, audio_track))
            )
        )

    def follow(self, path: Path) -> None:
        model, channels, audio_track = self.model, self.file_channels, self.audio_track
        assert model

        def sound(start: float, end: float) -> Recording:
            rate = audio_info(path, channels, audio_track).rate
            return read_audio(path, channels, (round(start * rate), round(end * rate)), audio_track)

        def work(job: Job) -> tuple[Estimate, list[Turn], float]:
            return *locate_turns(model, path, str(path), channels, job.progress, audio_track), audio_info(
                path, channels, audio_track
            ).seconds

        def show(followed: tuple[Estimate, list[Turn], float]) -> None:
            answer, turns, seconds = followed
            answer = replace(answer, probability=None)  # It is one moment's, and would be read as the place's share.
            self.table.replace(answer)
            self.likelihood.drop()
            self.show_likelihood(None)
            self.readout.show_answer(None, answer, f"Most of {path.name}")
            self.tiles.light(answer.place)
            self.timeline.show(Timeline(tuple(self.tiles.claims), turns, (0, seconds)), turns, sound)

        self.start_file_job(f"Following {path.name}", work, show)
