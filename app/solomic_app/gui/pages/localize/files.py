"""Recordings from files: an answer for each, and a track through a long one to scrub along."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from solomic import Estimate, InputError
from solomic.exchange.audio import audio_info, read_audio
from solomic.exchange.listing import list_recordings
from solomic.exchange.locating import locate_file
from solomic.exchange.source import left_out_remarks
from solomic.live import follow_file
from solomic.live.following import READINGS_PER_SECOND, SHORT_SECONDS
from solomic.method.training import AnyModel
from solomic_app.gui.jobs import Job, Latest
from solomic_app.gui.pages.localize.display import Display
from solomic_app.gui.pages.localize.file_table import file_of
from solomic_app.gui.plots.answers import TRAIL_LENGTH, Sight
from solomic_app.gui.plots.track import Track
from solomic_app.gui.session import Session

# One file that is longer than this gets a track without being asked.
_LONG_FILE_SECONDS = 5.0
Channels = tuple[int, ...] | None


class FileViewer(QObject):
    changed = Signal()
    level_shown = Signal(list)

    def __init__(self, session: Session, display: Display) -> None:
        super().__init__(display)
        self._session, self._display = session, display
        self._model: AnyModel | None = None
        self._locating: Job | None = None
        self._tracking: Job | None = None
        self._likelihood = Latest(session.jobs, "Drawing the likelihood", display.show_likelihood)
        self.track: list[Estimate] = []
        self.paths: Sequence[Path] = ()
        self._channels: Channels = None
        self._seconds = 0.0
        self._cursor: float | None = None
        display.table.answer_chosen.connect(self._show_file)
        display.table.track_requested.connect(lambda answer: self.follow(file_of(answer)))
        display.scrubber.valueChanged.connect(self._scrub)
        display.scrubber.setPageStep(READINGS_PER_SECOND)
        display.track.time_chosen.connect(self._go_to)

    @property
    def answers(self) -> list[Estimate]:
        """The table of several files, or the track of one."""
        table = self._display.table.rows.answers
        return self.track if self.track and len(table) == 1 else table

    def clear(self) -> None:
        if self._locating:
            self._locating.cancel()
        self._drop_track()
        self._likelihood.drop()
        self._model, self._locating, self.paths = None, None, ()
        self._display.table.start(None)

    def _drop_track(self) -> None:
        if self._tracking:
            self._tracking.cancel()
        self._tracking, self.track, self._cursor = None, [], None

    def open(self, model: AnyModel, paths: Sequence[Path], channels: Channels) -> None:
        self._model, self.paths, self._channels = model, paths, channels
        self._display.table.start(model.region)
        self._display.arrange(table=True, track=False, scrubber=False)

        def work(job: Job) -> Path | None:
            listing = list_recordings(paths)
            files = listing.paths
            if remarks := left_out_remarks(listing.left_out):
                job.post(_unless_cancelled, job, self._session.notify, " ".join(remarks))
            for done, path in enumerate(files):
                job.progress("Locating", done / len(files))
                job.post(_unless_cancelled, job, self._add_file, locate_file(model, path, str(path), channels))
            with suppress(InputError):  # its row says why
                if len(files) == 1 and audio_info(files[0], channels).seconds > _LONG_FILE_SECONDS:
                    return files[0]
            return None

        def located(long_file: Path | None) -> None:
            if self._locating is job:
                self._display.table.fit_columns()
                if long_file:
                    self.follow(long_file)

        self._locating = job = self._session.jobs.start("Locating", work, located)

    def _add_file(self, answer: Estimate) -> None:
        self._display.table.add(answer)
        self.changed.emit()

    def _show_file(self, answer: Estimate) -> None:
        if self.track and self.track[0].file != answer.file:
            self._drop_track()
            self._display.arrange(table=True, track=False, scrubber=False)
        self._show(answer, file_of(answer).name, ())

    def follow(self, path: Path) -> None:
        model, channels = self._model, self._channels
        assert model
        self._drop_track()

        def work(job: Job) -> None:
            seconds, batch = audio_info(path, channels).seconds, []
            for answer in follow_file(model, path, job.progress, channels):
                batch.append(answer)
                if len(batch) == 2 * READINGS_PER_SECOND:
                    job.post(_unless_cancelled, job, self._extend_track, batch, seconds)
                    batch = []
            job.post(_unless_cancelled, job, self._extend_track, batch, seconds)

        self._tracking = self._session.jobs.start(f"Tracking {path.name}", work)

    def _extend_track(self, answers: list[Estimate], seconds: float) -> None:
        display, first = self._display, not self.track
        self.track += answers
        self._seconds = seconds
        display.scrubber.blockSignals(True)
        display.scrubber.setRange(0, int(seconds * READINGS_PER_SECOND))
        if first:
            display.scrubber.setValue(0)
            display.arrange(table=len(display.table.rows.answers) > 1, track=True, scrubber=True)
        display.scrubber.blockSignals(False)
        display.track.mark(Track(self.track, (0, seconds), self._cursor))
        # A source that moves has no one position. A lone file that has one keeps it: no table shows it.
        whole = display.table.rows.answers
        if self._cursor is None and not (len(whole) == 1 and whole[0].state == "ok"):
            located = (answer.time for answer in answers if answer.state == "ok" and answer.time)
            if moment := next((time for time in located if time >= SHORT_SECONDS), None):
                self._go_to(moment)
        self.changed.emit()

    def _go_to(self, seconds: float) -> None:
        if self.track:
            self._display.scrubber.setValue(round(seconds * READINGS_PER_SECOND))

    def _scrub(self, tick: int) -> None:
        if not self.track:
            return
        index = min(max(tick - round((self.track[0].time or 0) * READINGS_PER_SECOND), 0), len(self.track) - 1)
        answer = self.track[index]
        self._cursor = answer.time
        self._display.track.mark(Track(self.track, (0, self._seconds), answer.time))
        trail = self.track[max(index - TRAIL_LENGTH, 0) : index + 1]
        self._show(answer, f"{file_of(answer).name} at {answer.time:.1f} s", trail)

    def _show(self, answer: Estimate, source: str, trail: Sequence[Estimate]) -> None:
        model, channels = self._model, self._channels
        assert model
        self._display.readout.show_answer(model.region, answer, source)
        self._display.show_sight(Sight(answer, trail))
        self.level_shown.emit([] if answer.level_db is None else [answer.level_db])

        def work(job: Job) -> object:
            span = None
            if answer.time is not None:
                rate = audio_info(file_of(answer), channels).rate
                span = max(round((answer.time - SHORT_SECONDS) * rate), 0), round(answer.time * rate)
            return None if answer.failed else model.likelihood(read_audio(file_of(answer), channels, span))

        self._likelihood.request(work)


def _unless_cancelled(job: Job, slot: Callable[..., None], *arguments: object) -> None:
    if not job.cancelling.is_set():
        slot(*arguments)
