"""The Localize step's controls, and the work behind them: listening, locating files, and tracking a long one."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QSizePolicy, QWidget

from solomic import Estimate, InputError, Recording
from solomic.capture.rig import Rig
from solomic.exchange.audio import SUFFIXES, parse_channels
from solomic.exchange.estimates import estimate_header, estimate_row
from solomic.exchange.merging import PROJECT_SUFFIXES
from solomic.exchange.writing import write_csv
from solomic.live import Listener, Source
from solomic.method.training import AnyModel
from solomic.outputs import OutputSettings
from solomic.space import Position
from solomic_app.gui import memory
from solomic_app.gui.jobs import Job, Latest
from solomic_app.gui.page import Page
from solomic_app.gui.pages.level_meter import LevelMeter
from solomic_app.gui.pages.localize.display import Display, PositionDisplay
from solomic_app.gui.pages.localize.files import FileViewer
from solomic_app.gui.pages.localize.fresh import example_stops, locate_fresh
from solomic_app.gui.pages.localize.hidden_source import HiddenSource
from solomic_app.gui.pages.localize.listening import Log
from solomic_app.gui.pages.localize.outputs_dialog import OutputsDialog
from solomic_app.gui.plots.answers import TRAIL_LENGTH, Sight
from solomic_app.gui.saving import ask_where
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step, is_unusable
from solomic_app.gui.widgets import EmptyState, button, restyle, row

# The likelihood costs several estimates, so while listening it gets no more than this share of the time.
_LIKELIHOOD_SHARE = 0.15
# The time plot is drawn between two answers, so that no one frame has to draw every plot.
_TRACK_DELAY_MS = 45
_READY = ("Ready", "Press Listen, or drop recordings here.")
_UNUSABLE = ("The model is not usable", "The Train step names the cause and the remedy.")
_NOT_READY = {
    "current": ("", "Reading the model…"),
    "none": ("No model yet", "Train on the takes first. Then listen, or drop recordings here."),
    "stale": ("The model is out of date", "The takes have changed since it was trained. Train again to localize."),
}


class LocalizePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model: AnyModel | None = None
        self.answer: Estimate | None = None  # the latest one heard
        self._digest: str | None = None
        self._log: Log | None = None
        self._listening: Job | None = None
        self._listen_when_ready = False
        self._likelihood_due = 0.0
        self._heading = ""  # of the readout while listening
        self._track_later = QTimer(self, singleShot=True, interval=_TRACK_DELAY_MS)
        self._track_later.timeout.connect(self._show_track)
        self._loader = Latest(session.jobs, "Reading the model", self._loaded)

        self.listen = button("Listen", self._toggle_listening, primary=True, tip="Esc stops")
        self.listen.setProperty("large", True)
        self.listen.setMinimumWidth(138)
        self.noise = QCheckBox("Play the test noise")
        self.noise.clicked.connect(self._restart)
        self.meter = LevelMeter()
        self.meter.setMaximumWidth(340)
        self.open = button("Open files…", self._choose_files, tip="Or drop them on this page")
        self.channels = QLineEdit(placeholderText="all channels")
        self.channels.setFixedWidth(104)
        self.channels.setAccessibleName("The files' channels")
        self.channels.setToolTip("The files' channels that hold the calibrated microphones, such as 2 or 1,3")
        self.export = button("Export CSV…", self._export)
        self.outputs = button("Outputs…", self.ask_outputs, tip="Send the answers to other programs, by OSC or MQTT")
        self.fresh = button("Try a fresh recording", self._try_fresh, tip="Simulated at random, as this example was")
        self.fresh.hide()  # It takes the noise's place; with both, the window would grow.
        self._controls = QWidget()
        files = row(self.open, self.channels, spacing=4)
        controls = row(
            self.listen, self.fresh, self.noise, self.meter, None, files, self.export, self.outputs, spacing=12
        )
        self.open.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        controls.setStretchFactor(self.meter, 3)
        controls.setContentsMargins(0, 0, 0, 0)
        self._controls.setLayout(controls)
        self.display, self.hidden = self.make_parts()
        self.hidden.moved.connect(self._show_hidden_source)
        self.files = FileViewer(session, self.display)
        self.channels.returnPressed.connect(lambda: self.locate_files(self.files.paths))
        self.files.changed.connect(self._show_controls)
        self.files.level_shown.connect(self.meter.show_levels)
        self._likelihood = Latest(session.jobs, "Drawing the likelihood", self.display.show_likelihood)
        self._fresh = Latest(session.jobs, "Simulating", self._show_fresh, shown=True)
        self._to_train = button("Go to Train", lambda: session.go_to(Step.TRAIN), primary=True)
        self.train_and_listen = button(
            "Train and listen", lambda: session.train(then=session.listening_requested.emit), primary=True
        )
        self.empty = EmptyState("", "", self.train_and_listen, self._to_train)
        self.body.setSpacing(8)
        for part in (self.empty, self._controls, self.hidden, self.display):
            self.body.addWidget(part, stretch=int(part in (self.empty, self.display)))
        self.setAcceptDrops(True)
        self.setFocusProxy(self.listen)
        self._forget_model()

    def make_parts(self) -> tuple[Display, Any]:
        """The display, and the controls of the virtual room's source."""
        display, hidden = PositionDisplay(self.session), HiddenSource()
        display.pointed.connect(hidden.move_to)
        return display, hidden

    def reset(self) -> None:
        self._listening, self._listen_when_ready = None, False
        self.noise.setChecked(False)
        self.channels.clear()
        self._forget_model()

    def left(self) -> None:
        self.stop_listening()
        self.hidden.release()

    def refresh(self) -> None:
        calibration, status = self.session.calibration, self.session.status
        if not calibration or not status:
            return
        ready = status.model == "current"
        if self._digest != (digest := status.digest if ready else None):
            self._forget_model()
            self._digest = digest
            if ready:
                self._loader.request(lambda job: self.display.load(calibration))
        self._listen_when_ready &= ready
        self.empty.say(*_NOT_READY[status.model])
        self.empty.setVisible(self.model is None)
        self._to_train.setVisible(not ready)
        self.train_and_listen.setVisible(self.session.writable and status.model == "stale" and bool(status.usable))
        restyle(self._to_train, "primary", self.train_and_listen.isHidden())
        for part in (self._controls, self.display):
            part.setVisible(self.model is not None)
        is_example = example_stops(calibration) is not None
        self.fresh.setVisible(is_example)
        self.noise.setVisible(not is_example and not calibration.space.is_places)
        self.hidden.attach(self.session.equipment.virtual, self.model.region if self.model else None)
        self._show_controls()

    def _forget_model(self) -> None:
        """Answers do not outlive the model that gave them."""
        self._loader.drop()
        self.model = self._digest = None
        self._clear()
        self.hidden.attach(None, None)
        self.display.prepare(None, None)
        self.display.hide()

    def _loaded(self, loaded: tuple[AnyModel, Any]) -> None:
        self.model = loaded[0]
        self.display.prepare(*loaded)
        self._clear()
        if self.isVisible():
            self.refresh()
            if self.hasFocus() or not self.window().focusWidget():
                self.listen.setFocus()
            if self._listen_when_ready:
                self.start_listening()

    def _clear(self) -> None:
        if self._listening:
            self._listening.cancel()
        if self._log:
            self._log.close()
        self._listening = self._log = self.answer = None
        self._likelihood.drop()
        self._fresh.drop()
        self.files.clear()
        self.meter.show_levels()
        self.display.arrange(table=False, track=True, scrubber=False)
        status = self.session.status
        self.display.readout.show_answer(None, None, *(_UNUSABLE if status and is_unusable(status) else _READY))
        self.display.show_sight(Sight(truth=self._truth))
        self.display.show_likelihood(None)
        self.display.track.mark(None)

    def _show_controls(self) -> None:
        rig = self.session.equipment.rig
        self.listen.setText("Stop" if self._listening else "Listen")
        restyle(self.listen, "primary", not self._listening)
        self.noise.setEnabled(rig is not None and rig.excitation.kind != "external")
        self.open.setEnabled(self.model is not None)
        self.export.setEnabled(bool(self.answer or self.files.answers))

    def _toggle_listening(self) -> None:
        self.stop_listening() if self._listening else self.start_listening()

    def _restart(self) -> None:
        if self._listening:
            self.start_listening()

    def start_listening(self) -> None:
        model, virtual = self.model, self.session.equipment.virtual
        play = self.noise.isEnabled() and self.noise.isChecked()
        self._listen_when_ready = model is None and self._digest is not None
        if model is None:
            return
        log, calibration = Log(model.space), self.session.project
        self.session.notify("")
        settings = self._output_settings()

        def work(job: Job, rig: Rig) -> None:
            def report(news: str, is_problem: bool) -> None:
                job.post(self.session.notify, news, "warning" if is_problem else "good")

            listener = Listener(calibration, Source.of_rig(rig, play), report, settings)
            job.on_cancel(listener.stop)
            with closing(listener.readings()) as readings:
                for reading in readings:
                    job.check()
                    estimate, heard = reading.estimate, reading.heard
                    truth = _as_labelled(model, virtual.hidden_position if virtual else None)
                    log.add(replace(estimate, truth=truth, true_place=virtual.spot if virtual else None))
                    job.post_latest(self._heard, log, heard)

        def finished() -> None:
            if self._listening is job:
                self._stopped()

        job = self.session.equipment.with_rig("Listening", work, finished=finished)
        if job:
            self._clear()
            self._listening, self._log = job, log
            self._heading = "Listening and sending" if settings.summary else "Listening"
            self.display.readout.show_answer(None, None, self._heading)
        else:
            log.close()
        self._show_controls()

    def ask_outputs(self) -> OutputsDialog:
        dialog = OutputsDialog(self.session, self)
        dialog.accepted.connect(self._restart)
        dialog.show()
        return dialog

    def _output_settings(self) -> OutputSettings:
        """Settings that cannot be read send nothing, and do not keep the user from listening."""
        try:
            return OutputSettings.load()
        except InputError as error:
            self.session.notify(str(error), "warning")
            return OutputSettings()

    def stop_listening(self) -> None:
        self._listen_when_ready = False
        if self._listening:
            self._listening.cancel()
            self._stopped()

    def _stopped(self) -> None:
        self._listening = None
        self.meter.show_levels()
        self.display.readout.fade("Stopped; last heard" if self.answer else "Stopped")
        self._show_controls()

    def _heard(self, log: Log, heard: Recording | None) -> None:
        model = self.model
        if log is not self._log or not self._listening or not model:
            return
        track, first = log.track(), self.answer is None
        self.answer = track.answers[-1]
        if heard is None:
            self.meter.show_levels()
        else:
            self.meter.show_levels(heard.channel_levels_db.tolist(), 20 * np.log10(np.abs(heard.samples).max() + 1e-10))
        self.hidden.follow()
        self.display.readout.show_answer(model.region, self.answer, self._heading)
        self.display.show_sight(Sight(self.answer, track.answers[-TRAIL_LENGTH:], self._truth))
        if not self._track_later.isActive():
            self._track_later.start()
        if first:  # This frame is the slowest, and should not share the interpreter with the likelihood.
            self._show_controls()
        elif heard is not None and not self._likelihood.busy and time.monotonic() > self._likelihood_due:

            def work(job: Job) -> object:
                start = time.monotonic()
                likelihood = model.likelihood(heard)
                self._likelihood_due = start + (time.monotonic() - start) / _LIKELIHOOD_SHARE
                return likelihood

            self._likelihood.request(work)

    def _show_track(self) -> None:
        if self._log:
            self.display.track.mark(self._log.track())

    @property
    def _truth(self) -> dict[str, float] | None:
        return _as_labelled(self.model, self.hidden.truth) if self.model else None

    def _show_hidden_source(self) -> None:
        if not self._listening and not self.files.answers:
            self.display.show_sight(Sight(self.answer, truth=self._truth))

    def _try_fresh(self) -> None:
        model, stops = self.model, example_stops(self.session.project)
        if model and stops:
            self._clear()
            self._show_controls()
            self._fresh.request(lambda job: locate_fresh(stops, model))

    def _show_fresh(self, located: tuple[Estimate, Recording]) -> None:
        (answer, recording), model = located, self.model
        assert model
        self.display.readout.show_answer(model.region, answer, "A fresh recording")
        self.display.show_sight(Sight(answer, truth=answer.truth))
        self._likelihood.request(lambda job: model.likelihood(recording))

    def locate_files(self, paths: Sequence[Path]) -> None:
        """A folder stands for the recordings in it."""
        try:
            channels = parse_channels(self.channels.text()) if self.channels.text().strip() else None
        except InputError as error:
            self.session.notify(str(error), "bad")
            return
        if self.model and paths:
            self._clear()
            self.files.open(self.model, paths, channels)
            self._show_controls()

    def _choose_files(self) -> None:
        kinds = f"Recordings ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(self, "Recordings to locate", str(memory.usual_folder()), kinds)
        if names:
            memory.remember_folder(Path(names[0]).parent)
            self.locate_files(list(map(Path, names)))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if self.model:
            self.locate_files(_dropped(event))
        else:
            self.session.notify("Train the model first; then these files can be located.", "warning")

    def _export(self) -> None:
        model, log, answers = self.model, self._log, list(self.files.answers)
        if model and (
            path := ask_where(
                self.session, self, "places" if model.space.is_places else "positions", ".csv", "CSV table"
            )
        ):
            rows = log.rows() if log else (estimate_row(model.space, answer) for answer in answers)
            self.session.jobs.start(
                "Saving the answers",
                lambda job: write_csv(path, estimate_header(model.space), rows),
                lambda _: self.session.notify(f"Saved {path.name}.", "good"),
            )


def _as_labelled(model: AnyModel, position: Position | None) -> dict[str, float] | None:
    return model.space.named(model.region.as_labelled(np.array(position))) if position and model.region else None


def _dropped(event: QDropEvent) -> list[Path]:
    """A project is left to the window, which opens it."""
    paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
    return [] if any(path.suffix.lower() in PROJECT_SUFFIXES for path in paths) else paths
