"""What the Localize and the Listen step share: the controls, the model in use, and answers to files."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from solomic import Estimate, InputError
from solomic.io import (
    audio_info,
    estimate_header,
    estimate_row,
    left_out_remarks,
    list_recordings,
    locate_file,
    parse_channels,
    write_csv,
)
from solomic.live import Reading
from solomic.results import AnyModel
from solomic_app.gui.exchange.audio_tracks import ask_audio_track
from solomic_app.gui.file_dialogs import ask_recordings, ask_where
from solomic_app.gui.jobs import Job, LatestJob
from solomic_app.gui.listening import ListeningState
from solomic_app.gui.pages.base import Page
from solomic_app.gui.panels.file_table import FileTable, file_of
from solomic_app.gui.panels.level_meter import LevelMeter
from solomic_app.gui.panels.outputs_dialog import OutputsDialog
from solomic_app.gui.panels.readout import Readout
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step, is_unusable
from solomic_app.gui.widgets import EmptyState, button, restyle, row

# One file that is longer than this is followed through time without being asked.
_LONG_FILE_SECONDS = 5.0
_NOT_READY = {
    "current": ("", "Reading the model…"),
    "none": ("No model yet", "After training, you can listen here, or drop recordings on this page."),
    "stale": ("The model is out of date", "The takes have changed since it was trained."),
}
_NOT_LISTENING = {
    ListeningState.WAITING_FOR_DEVICES: "Listening waits until the microphone is free",
    ListeningState.WAITING_FOR_TRAINING: "Listening waits for training",
    ListeningState.PAUSED: "Listening is paused",
    None: "Stopped; last heard",
}


class AnsweringPage(Page):
    """The base of the Localize and Listen pages, which answer the microphone or files.

    A subclass puts `readout` and `table` into its `display`, and its own controls into `options`.
    """

    display: QWidget

    def __init__(self, session: Session, table: FileTable, source_step: Step) -> None:
        super().__init__(session)
        self.model: AnyModel | None = None
        self.answer: Estimate | None = None  # the latest one heard
        self.paths: Sequence[Path] = ()
        self.file_channels: tuple[int, ...] | None = None
        self.audio_track: int | None = None  # of the files
        self._source_step, self._listen_when_ready = source_step, False
        self._file_jobs: list[Job] = []
        self.likelihood = LatestJob(session.jobs, "Drawing the likelihood", self.show_likelihood)

        self.readout, self.table, self.meter = Readout(), table, LevelMeter()
        self.meter.setMaximumWidth(300)
        self.listen = button("Listen", self._toggle, primary=True)
        self.listen.setProperty("large", True)
        self.listen.setMinimumWidth(124)
        self.open = button("Open files…", self._choose_files, tip="Or drop them on this page")
        self.channels = QLineEdit(placeholderText="all channels")
        self.channels.setFixedWidth(104)
        self.channels.setAccessibleName("The files' channels")
        self.channels.setToolTip("The files' channels that hold the calibrated microphones, such as 2 or 1,3")
        self.export = button("Export CSV…", self._export)
        self.outputs = button("Outputs…", self.ask_outputs, tip="Send the answers to Home Assistant or other programs")
        self.options, self._controls = row(spacing=12), QWidget()
        controls = row(
            self.listen,
            self.meter,
            self.options,
            None,
            row(self.channels, self.export, self.open, self.outputs),
            spacing=14,
        )
        controls.setStretchFactor(self.meter, 3)
        controls.setContentsMargins(0, 0, 0, 0)
        self._controls.setLayout(controls)
        self._go_back = button(f"Go to {source_step.value}", lambda: session.go_to(source_step))
        self.train_and_listen = button(
            "Train and listen", lambda: session.train(then=session.listening_requested.emit), primary=True
        )
        self.empty = EmptyState("", "", self.train_and_listen, self._go_back)
        self.body.setSpacing(8)
        self.body.addWidget(self.empty, 1)
        self.body.addWidget(self._controls)
        self.setFocusProxy(self.listen)

        self.channels.returnPressed.connect(lambda: self.locate_files(self.paths))
        table.answer_chosen.connect(self.show_file)
        table.track_requested.connect(lambda answer: self.follow(file_of(answer)))
        session.listening.changed.connect(self._refresh_if_visible)
        session.listening.heard.connect(self._heard)

    def show_model(self, model: AnyModel | None) -> None:
        raise NotImplementedError

    def show_reading(self, reading: Reading) -> None:
        raise NotImplementedError

    def show_file(self, answer: Estimate) -> None:
        raise NotImplementedError

    def show_likelihood(self, likelihood: Any) -> None:
        """Draw what the model's `likelihood` returned."""
        raise NotImplementedError

    def follow(self, path: Path) -> None:
        """Show one file through time."""
        raise NotImplementedError

    def exported_rows(self, model: AnyModel) -> Iterable[Sequence[object]]:
        return [estimate_row(model.space, answer) for answer in self.table.rows.answers]

    def reset(self) -> None:
        self._listen_when_ready = False
        self.channels.clear()
        self._use(None)

    def refresh(self) -> None:
        session, status, listening = self.session, self.session.project.status, self.session.listening
        # Listening goes on with the last model, and places are trained again within a moment.
        is_bridged = listening.is_wanted or session.training or status.model == "current"
        if (model := session.current_model or (self.model if is_bridged else None)) is not self.model:
            self._use(model)
        self.empty.say(*(("", "Training…") if session.training else _NOT_READY[status.model]))
        self.empty.setVisible(model is None)
        self._go_back.setVisible(status.model != "current" and not session.training)
        self.train_and_listen.setVisible(
            self._go_back.isVisibleTo(self.empty) and session.writable and bool(status.usable)
        )
        restyle(self._go_back, "primary", self.train_and_listen.isHidden())
        for part in (self._controls, self.display):
            part.setVisible(model is not None)
        self.listen.setText("Resume" if listening.is_paused else "Stop" if listening.is_wanted else "Listen")
        restyle(self.listen, "primary", listening.is_paused or not listening.is_wanted)
        self.channels.setVisible(bool(self.paths))
        self.export.setVisible(bool(self.paths))
        if not listening.is_on and (self.answer or listening.is_wanted):
            self.meter.show_levels()
            self.readout.fade(_NOT_LISTENING[listening.state])
        if self._listen_when_ready and session.current_model:
            self.start_listening()

    def _use(self, model: AnyModel | None) -> None:
        """Show another model. Answers to files do not outlive the model that gave them."""
        self.model = model
        self.show_model(model)
        if not self.session.listening.is_wanted:
            self.clear()

    def clear(self) -> None:
        for job in self._file_jobs:
            job.cancel()
        self.answer, self.paths, self._file_jobs = None, (), []
        self.likelihood.drop()
        self.show_likelihood(None)
        self.table.start(self.model.region if self.model else None)
        self.table.hide()
        self.meter.show_levels()
        status = self.session.status
        if status and is_unusable(status):
            self.readout.show_answer(
                None, None, "The model is not usable", f"The {self._source_step.value} step names the cause."
            )
        else:
            self.readout.show_answer(None, None, "Ready", "Press Listen, or drop recordings here.")

    def _toggle(self) -> None:
        self.session.listening.toggle() if self.session.listening.is_wanted else self.start_listening()

    def start_listening(self) -> None:
        session = self.session
        self._listen_when_ready = (
            self.model is None or self.model is not session.current_model or not self.is_equipped()
        )
        if not self._listen_when_ready and not session.listening.is_wanted:
            session.notify("")
            self.clear()
            self.readout.show_answer(None, None, "Listening")
            self.begin_listening()

    def is_equipped(self) -> bool:
        """Whether it is known by now which microphone there is, if any."""
        return True

    def begin_listening(self) -> None:
        self.session.listening.start()

    def _heard(self, reading: Reading) -> None:
        if self.isVisible() and self.model:
            is_first, self.answer = self.answer is None, reading.estimate
            self.meter.show_sound(reading.heard)
            if not reading.paused:
                self.show_reading(reading)
            if is_first:
                self.refresh()

    @property
    def heading(self) -> str:
        """The readout's heading while listening."""
        listener = self.session.listening.listener
        return "Listening and sending" if listener and listener.outputs.summary else "Listening"

    def ask_outputs(self) -> OutputsDialog:
        dialog = OutputsDialog(self.session, self)
        dialog.show()
        return dialog

    def start_file_job(
        self, title: str, work: Callable[[Job], Any], done: Callable[[Any], object] | None = None
    ) -> Job:
        """Start work on the open files. Its result is dropped once others, or the microphone, replace them."""

        def deliver(result: Any) -> None:
            if done and not job.cancelling.is_set():
                done(result)

        self._file_jobs.append(job := self.session.jobs.start(title, work, deliver))
        return job

    def _choose_files(self) -> None:
        self.locate_files(ask_recordings(self, "Recordings to locate"))

    def take_files(self, paths: Sequence[Path]) -> None:
        self.locate_files(paths)

    def locate_files(self, paths: Sequence[Path]) -> None:
        """Answer each file in a row of the table. A folder stands for the recordings in it."""
        session, model = self.session, self.session.current_model
        try:
            channels = parse_channels(self.channels.text()) if self.channels.text().strip() else None
        except InputError as error:
            session.notify(str(error), "bad")
            return
        if paths and not model:
            session.notify("Train the model first; then these files can be located.", "warning")
        if not paths or not model:
            return
        track, go_on = (self.audio_track, True) if paths is self.paths else ask_audio_track(self, paths)
        if not go_on:
            return
        if session.listening.is_wanted:
            session.listening.stop()
            session.notify("Listening has stopped, to show the files. Press Listen to go on.", "warning")
        self.clear()
        self.paths, self.file_channels, self.audio_track = paths, channels, track
        self.table.show()
        self.refresh()

        def work(job: Job) -> Path | None:
            listing = list_recordings(paths)
            files = listing.paths
            if remarks := left_out_remarks(listing.left_out):
                job.post_unless_cancelled(session.notify, " ".join(remarks))
            for done, path in enumerate(files):
                job.progress("Locating", done / len(files))
                job.post_unless_cancelled(self.table.add, locate_file(model, path, str(path), channels, track))
            with suppress(InputError):  # its row says why
                if len(files) == 1 and audio_info(files[0], channels, track).seconds > _LONG_FILE_SECONDS:
                    return files[0]
            return None

        def located(long_file: Path | None) -> None:
            self.table.fit_columns()
            if long_file:
                self.follow(long_file)

        self.start_file_job("Locating", work, located)

    def _export(self) -> None:
        model = self.model
        if model and (path := ask_where(self.session, self, "answers", {".csv": "CSV table"})):
            rows = self.exported_rows(model)
            self.session.jobs.start(
                "Saving the answers",
                lambda job: write_csv(path, estimate_header(model.space), rows),
                lambda _: self.session.notify(f"Saved {path}.", "good"),
            )
