"""The Localize step: a position from the microphone, from files, or along one long file."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox

from solomic import Estimate, Model, Recording
from solomic.data import Position
from solomic.io import audio_info, estimate_row, read_audio
from solomic.live import READINGS_PER_SECOND, SHORT_SECONDS, Reading, follow_file
from solomic.models import LikelihoodMap
from solomic.results import AnyModel
from solomic_app.gui.jobs import Job, LatestJob
from solomic_app.gui.pages.answering import AnsweringPage
from solomic_app.gui.pages.localize.display import Display
from solomic_app.gui.pages.localize.log import AnswerLog
from solomic_app.gui.pages.localize.simulated import HiddenSource, example_stops, locate_fresh
from solomic_app.gui.panels.file_table import FileTable, file_of
from solomic_app.gui.plots.answers import TRAIL_LENGTH, AnswerMarks
from solomic_app.gui.plots.embedding import EmbeddingView
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.track import Track
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step
from solomic_app.gui.widgets import button

# The likelihood costs several estimates, so while listening it gets no more than this share of the time.
_LIKELIHOOD_SHARE = 0.15
# The time plot is drawn between two answers, so that no one frame has to draw every plot.
_TRACK_DELAY_MS = 45


class LocalizePage(AnsweringPage):
    """The page that shows a source's position."""

    display: Display

    def __init__(self, session: Session) -> None:
        super().__init__(session, FileTable(), Step.TRAIN)
        self.track: list[Estimate] = []  # through one file
        self._seconds, self._cursor = 0.0, False  # that file's length, and whether a moment of it is shown
        self._tracking: Job | None = None
        self._log: AnswerLog | None = None
        self._likelihood_due = 0.0
        self._track_later = QTimer(self, singleShot=True, interval=_TRACK_DELAY_MS)
        self._track_later.timeout.connect(lambda: self._log and self.display.track.mark(self._log.track()))
        self.display, self.hidden = Display(session, self.readout, self.table), HiddenSource()
        self._inspector = LatestJob(session.jobs, "Reading the model", self.display.embedding.plot)
        self.noise = QCheckBox("Play the test noise")
        self.fresh = button("Try a fresh recording", self._try_fresh, tip="Simulated at random, as this example was")
        for option in (self.fresh, self.noise):
            option.hide()  # One takes the other's place; with both, the window would grow.
            self.options.addWidget(option)
        self.body.addWidget(self.hidden)
        self.body.addWidget(self.display, 1)

        self.noise.toggled.connect(self._play_noise)
        self.hidden.moved.connect(self._show_hidden_source)
        self.display.pointed.connect(self.hidden.move_to)
        self.display.scrubber.setPageStep(READINGS_PER_SECOND)
        self.display.scrubber.valueChanged.connect(self._scrub)
        self.display.track.time_chosen.connect(self._go_to)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.noise.setChecked(False)
        self.hidden.attach(None, None)

    def left(self) -> None:
        self.noise.setChecked(False)
        self.hidden.release()

    def refresh(self) -> None:
        super().refresh()
        rig, is_example = self.session.equipment.rig, example_stops(self.session.open_calibration) is not None
        self.fresh.setVisible(is_example)
        self.noise.setVisible(not is_example and rig is not None and rig.excitation.kind != "external")
        self.export.setVisible(bool(self.paths or self.answer))
        self.hidden.attach(self.session.equipment.virtual, self.model.region if self.model else None)

    def show_model(self, model: AnyModel | None) -> None:
        self._inspector.drop()
        self.display.prepare(model.region if model else None)
        if isinstance(model, Model):
            self.readout.name_model(model)
            calibration = self.session.open_calibration
            self._inspector.request(lambda job: EmbeddingView.usual(Inspection.of_model(calibration, model)))

    def clear(self) -> None:
        super().clear()
        if self._log:
            self._log.close()
        self._log = None
        self._drop_track()
        self.display.arrange(table=False, track=True, scrubber=False)
        self.display.mark_answer(AnswerMarks(truth=self._as_labelled(self.hidden.truth)))
        self.display.track.mark(None)

    def show_likelihood(self, likelihood: LikelihoodMap | None) -> None:
        self.display.likelihood.mark(likelihood)

    def exported_rows(self, model: AnyModel) -> Iterable[Sequence[object]]:
        """Give the rows of the CSV export: what was heard, the track of one file, or the table of several."""
        if self._log:
            return self._log.rows()
        if self.track and len(self.table.rows.answers) == 1:
            return [estimate_row(model.space, answer) for answer in self.track]
        return super().exported_rows(model)

    def _play_noise(self, wanted: bool) -> None:
        self.session.listening.plays_noise = wanted
        self.session.listening.restart()

    def begin_listening(self) -> None:
        self._log = log = AnswerLog(self.session.project.space)
        equipment = self.session.equipment

        def keep(reading: Reading) -> None:
            truth = equipment.virtual.hidden_position if equipment.virtual else None
            log.add(replace(reading.estimate, truth=self._as_labelled(truth)))

        self.session.listening.keep = keep
        super().begin_listening()

    def show_reading(self, reading: Reading) -> None:
        model, heard = self.model, reading.heard
        if not (model and self._log):
            return
        answers = self._log.track().answers
        self.answer = answers[-1]
        if heard and self.answer.state == "ok":
            self.session.last_located = heard
        self.hidden.follow()
        self.readout.show_answer(model.region, self.answer, self.heading)
        self.display.mark_answer(
            AnswerMarks(self.answer, answers[-TRAIL_LENGTH:], self._as_labelled(self.hidden.truth))
        )
        if not self._track_later.isActive():
            self._track_later.start()

        def work(job: Job) -> object:
            start = time.monotonic()
            likelihood = model.likelihood(heard) if heard else None
            self._likelihood_due = start + (time.monotonic() - start) / _LIKELIHOOD_SHARE
            return likelihood

        # The first frame is the slowest, and should not share the interpreter with the likelihood.
        if len(answers) > 1 and not self.likelihood.busy and time.monotonic() > self._likelihood_due:
            self.likelihood.request(work)

    def _as_labelled(self, position: Position | None) -> dict[str, float] | None:
        region = self.model.region if self.model else None
        return region.space.named(region.as_labelled(np.array(position))) if position and region else None

    def _show_hidden_source(self) -> None:
        if not self.session.listening.is_on and not self.paths:
            self.display.mark_answer(AnswerMarks(self.answer, truth=self._as_labelled(self.hidden.truth)))

    def _try_fresh(self) -> None:
        model, stops = self.model, example_stops(self.session.open_calibration)
        if not (model and stops):
            return

        def show(located: tuple[Estimate, Recording]) -> None:
            answer, recording = located
            self.session.last_located = recording
            self.readout.show_answer(model.region, answer, "A fresh recording")
            self.display.mark_answer(AnswerMarks(answer, truth=answer.truth))
            self.likelihood.request(lambda job: model.likelihood(recording))

        self.session.listening.stop()
        self.clear()
        self.start_file_job("Simulating", lambda job: locate_fresh(stops, model), show)

    def show_file(self, answer: Estimate) -> None:
        if not self.track or self.track[0].file != answer.file:
            self._drop_track()
            self.display.arrange(table=True, track=False, scrubber=False)
        self._show(answer, file_of(answer).name, ())

    def _drop_track(self) -> None:
        if self._tracking:
            self._tracking.cancel()
        self._tracking, self.track, self._cursor = None, [], False

    def follow(self, path: Path) -> None:
        model, channels, audio_track = self.model, self.file_channels, self.audio_track
        assert model
        self._drop_track()

        def work(job: Job) -> None:
            seconds, batch = audio_info(path, channels, audio_track).seconds, []
            for answer in follow_file(model, path, job.progress, channels, audio_track):
                batch.append(answer)
                if len(batch) == 2 * READINGS_PER_SECOND:
                    job.post_unless_cancelled(self._extend_track, batch, seconds)
                    batch = []
            job.post_unless_cancelled(self._extend_track, batch, seconds)

        self._tracking = self.start_file_job(f"Tracking {path.name}", work)

    def _extend_track(self, answers: list[Estimate], seconds: float) -> None:
        display, whole = self.display, self.table.rows.answers
        with QSignalBlocker(display.scrubber):
            display.scrubber.setRange(0, int(seconds * READINGS_PER_SECOND))
            if not self.track:
                display.scrubber.setValue(0)
                display.arrange(table=len(whole) > 1, track=True, scrubber=True)
        self.track += answers
        self._seconds = seconds
        cursor = display.scrubber.value() / READINGS_PER_SECOND if self._cursor else None
        display.track.mark(Track(self.track, (0, seconds), cursor))
        # A source that moves has no one position. A lone file that has one keeps it: no table shows it.
        if not self._cursor and not (len(whole) == 1 and whole[0].state == "ok"):
            located = (answer.time for answer in answers if answer.state == "ok" and answer.time)
            if moment := next((time for time in located if time >= SHORT_SECONDS), None):
                self._go_to(moment)

    def _go_to(self, seconds: float) -> None:
        if self.track:
            self.display.scrubber.setValue(round(seconds * READINGS_PER_SECOND))

    def _scrub(self, tick: int) -> None:
        if not self.track:
            return
        index = min(max(tick - round((self.track[0].time or 0) * READINGS_PER_SECOND), 0), len(self.track) - 1)
        answer, self._cursor = self.track[index], True
        self.display.track.mark(Track(self.track, (0, self._seconds), answer.time))
        trail = self.track[max(index - TRAIL_LENGTH, 0) : index + 1]
        self._show(answer, f"{file_of(answer).name} at {answer.time:.1f} s", trail)

    def _show(self, answer: Estimate, source: str, trail: Sequence[Estimate]) -> None:
        model, channels, audio_track = self.model, self.file_channels, self.audio_track
        assert model
        self.readout.show_answer(model.region, answer, source)
        self.display.mark_answer(AnswerMarks(answer, trail))
        self.meter.show_levels([] if answer.level_db is None else [answer.level_db])

        def work(job: Job) -> object:
            span = None
            if answer.time is not None:
                rate = audio_info(file_of(answer), channels, audio_track).rate
                span = max(round((answer.time - SHORT_SECONDS) * rate), 0), round(answer.time * rate)
            if answer.failed:
                return None
            recording = read_audio(file_of(answer), channels, span, audio_track)
            job.post_unless_cancelled(setattr, self.session, "last_located", recording)
            return model.likelihood(recording)

        self.likelihood.request(work)
