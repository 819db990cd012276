"""The dialog in which one chooses labelled files, sees what was read, and answers what they leave open."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QStackedWidget,
    QWidget,
)

from solomic import Calibration, ImportOptions, Question, SolomicError, read_source
from solomic.io import SOURCE_SUFFIXES, Choice, Dataset, parse_channels, parse_tags, split_axes
from solomic.progress import Progress
from solomic.showing import counted, some_of
from solomic_app.gui import memory
from solomic_app.gui.exchange.preview import Preview
from solomic_app.gui.jobs import Job
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import (
    ComboBox,
    ElidedLabel,
    EmptyState,
    Folded,
    Notice,
    button,
    column,
    fit_on_screen,
    form,
    label,
    row,
)

_PATTERNS = " ".join(f"*{suffix}" for suffix in SOURCE_SUFFIXES)
_KINDS = [
    ("Recordings, unless marked", None),
    ("Recordings of a source", "recordings"),
    ("Impulse responses", "responses"),
]


class DatasetDialog(QDialog):
    """Reads and previews a dataset. A subclass says in `proceed` what becomes of it."""

    def __init__(self, session: Session, parent: QWidget, title: str, verb: str, invitation: str) -> None:
        super().__init__(parent)
        self._session = session
        self._paths: list[Path] = []
        self._answers = ImportOptions()
        self._dataset: Dataset | None = None
        self._job: Job | None = None
        self._proceeding = False
        self.setWindowTitle(title)
        fit_on_screen(self, 820, 580)

        self._chosen = ElidedLabel("", "muted")
        self.notice, self.preview = Notice(), Preview()
        self.summary = label(wrap=True)
        self.choices = QWidget()
        self._choice_list = column(self.choices, spacing=8)
        self._empty = EmptyState(
            invitation,
            "A table (CSV or xlsx), a label file (Audacity, Raven, RTTM, TextGrid or ELAN), a SOFA file, "
            "another project, or audio files with the label in their names. You get a preview first.",
        )
        self._middle = QStackedWidget()
        for page in (self._empty, self.preview, self.choices):
            self._middle.addWidget(page)
        self._inputs = QWidget()
        self._progress = QProgressBar()
        self._progress.setTextVisible(False)
        self._progress.hide()
        self.go = button(verb, lambda: self.proceed(self._dataset) if self._dataset else None, primary=True)
        self.buttons = row(None, button("Cancel", self.reject), self.go)

        inputs = column(self._inputs)
        choosing = row(button("Choose files…", self._choose_files), button("Choose a folder…", self._choose_folder))
        choosing.addWidget(self._chosen, 1)
        inputs.addLayout(choosing)
        inputs.addWidget(self.notice)
        inputs.addWidget(self._middle, 1)
        inputs.addWidget(self.summary)
        inputs.addWidget(self._options())
        layout = column(self)
        layout.setContentsMargins(20, 20, 20, 16)
        layout.addWidget(self._inputs, 1)
        layout.addWidget(self._progress)
        layout.addLayout(self.buttons)
        # Enter proceeds, but never with what has not been shown: typing in a field disables the button.
        for other in self.findChildren(QPushButton):
            other.setAutoDefault(False)
        self.go.setDefault(True)
        self._show(None)

    @property
    def project(self) -> Calibration | None:
        """The calibration whose axes the labels must have, if any."""
        return self._session.calibration

    def proceed(self, dataset: Dataset) -> None:
        """Act on the dataset when the main button is pressed."""
        raise NotImplementedError

    def begin(self, paths: Sequence[Path] = ()) -> Self:
        """Show the dialog, and read these files if there are any."""
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.open()
        if paths:
            self.read(paths)
        return self

    def _options(self) -> Folded:
        self.pattern, self.axes, self.channels, self.join = (QLineEdit() for _ in range(4))
        self.kind = ComboBox(_KINDS)
        self.audio_track = QSpinBox()
        self.audio_track.setSpecialValueText("the one that a player plays")
        self.audio_track.setKeyboardTracking(False)
        self.audio_track.valueChanged.connect(self._read_again)
        self.kind.activated.connect(self._read_again)
        fields = form()
        for title, field, hint in (
            ("Channels", self.channels, "all; or numbers counted from 1, such as 1,2"),
            ("Join files", self.join, "none; or what tells the microphones' files apart, such as mic1,mic2"),
            ("Axes", self.axes, "found by their names; or the columns to use, such as a,b"),
            (
                "Name pattern",
                self.pattern,
                "found automatically; or a pattern such as spk_{azimuth}_take{pass}, where * is any text",
            ),
        ):
            field.setPlaceholderText(hint)
            field.textEdited.connect(lambda: self.go.setEnabled(False))
            field.editingFinished.connect(partial(self._typed, field))
            fields.addRow(title, field)
        fields.addRow("Audio track", self.audio_track)
        fields.addRow("Audio files are", self.kind)
        self._folded = Folded("Channels, audio track, axes and names")
        self._folded.body.addLayout(fields)
        return self._folded

    def read(self, paths: Sequence[Path]) -> None:
        """Read other files, and forget the answers about the earlier ones."""
        self._paths, self._answers = list(paths), ImportOptions()
        self.kind.choose(None)
        self.pattern.clear()
        self.join.clear()
        with QSignalBlocker(self.audio_track):
            self.audio_track.setValue(0)
        self._chosen.setText(str(paths[0]) if len(paths) == 1 else some_of([path.name for path in paths]))
        self._read_again()

    def _choose_files(self) -> None:
        kinds = f"Tables, labels, projects, SOFA and audio files ({_PATTERNS});;All files (*)"
        if names := QFileDialog.getOpenFileNames(self, "Choose files", str(memory.usual_folder()), kinds)[0]:
            memory.remember_folder(Path(names[0]).parent)
            self.read([Path(name) for name in names])

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a folder", str(memory.usual_folder())):
            memory.remember_folder(Path(name).parent)
            self.read([Path(name)])

    def _typed(self, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            self._read_again()

    def _answer(self, choice: Choice) -> None:
        self._answers = choice.apply(self._answers)
        if field := {"pattern": self.pattern, "join": self.join, "axes": self.axes}.get(choice.option):
            field.setText(choice.typed)
        elif choice.option == "kind":
            self.kind.choose(choice.value)
        self._read_again()

    def _read_again(self) -> None:
        if not self._paths:
            return
        paths, project, channels = self._paths, self.project, self.channels.text().strip()
        options = replace(
            self._answers,
            pattern=self.pattern.text().strip() or None,
            axes=split_axes(self.axes.text().strip()) or None,
            join=parse_tags(self.join.text()) or None,
            kind=self.kind.value(),
            audio_track=self.audio_track.value() or None,
        )

        def read(job: Job) -> tuple[Dataset, str]:
            chosen = replace(options, channels=parse_channels(channels) if channels else None)
            dataset = read_source(paths, chosen, project.space if project else None)
            first = dataset.items[0].load()
            return dataset, f"The first has {counted(first.channels, 'channel')}. {first.remark}".rstrip()

        self._start("Reading", read, lambda found: self._show(*found))

    def _start(
        self, title: str, work: Callable[[Job], Any], done: Callable[[Any], None], proceeding: bool = False
    ) -> None:
        """Start a job, and ignore the results of those before it."""

        def if_latest(slot: Callable[..., None]) -> Callable[..., None]:
            return lambda *arguments: slot(*arguments) if self._job is job else None

        self._set_busy(True, proceeding)
        self._job = job = self._session.jobs.start(
            title,
            work,
            if_latest(done),
            if_latest(self._refuse),
            if_latest(partial(self._set_busy, False)),
            shown=False,
        )

    def _set_busy(self, busy: bool, proceeding: bool = False) -> None:
        self._proceeding = proceeding
        self._progress.setRange(0, 100 if proceeding else 0)
        self._progress.setValue(0)
        self._progress.setVisible(busy)
        self._inputs.setEnabled(not proceeding)
        self.go.setEnabled(not busy and self._dataset is not None)
        if not busy:
            self._job = None

    def _progress_of(self, job: Job) -> Progress:
        def progress(stage: str, share: float) -> None:
            job.progress(stage, share)
            job.post_latest(self._advance, share)

        return progress

    def _advance(self, share: float) -> None:
        self._progress.setValue(round(100 * share))

    def _show(self, dataset: Dataset | None, heard: str = "") -> None:
        self._dataset = dataset
        self.notice.say("")
        self.preview.show_dataset(dataset)
        self.summary.setText(" ".join([dataset.summary(), heard, *dataset.remarks]) if dataset else "")
        self._middle.setCurrentWidget(self.preview if dataset else self._empty)
        self.go.setEnabled(dataset is not None)

    def _refuse(self, error: SolomicError) -> None:
        self._show(None)
        if not isinstance(error, Question):
            self.notice.say(str(error), "bad")
            self._folded.toggle.setChecked(True)  # The remedy is often one of the options.
            return
        self.notice.say(error.text, "warning")
        while item := self._choice_list.takeAt(0):
            if widget := item.widget():
                widget.setParent(None)
                widget.deleteLater()
        for choice in error.choices:
            answer = button(choice.text.replace("&", "&&"), partial(self._answer, choice))
            answer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            answer.setAutoDefault(False)
            self._choice_list.addWidget(answer)
        self._choice_list.addStretch()
        self._middle.setCurrentWidget(self.choices)
        if error.takes_pattern:
            self._folded.toggle.setChecked(True)

    def reject(self) -> None:
        """Close the dialog or, while it proceeds, stop that and stay open. Nothing has been changed then."""
        if self._job and self._proceeding:
            self._job.cancel()
        else:
            super().reject()

    def done(self, result: int) -> None:
        self._job = None
        super().done(result)
