"""What the Train step shows: the stored model, one in the making, or a preview at another ε or band."""

import time
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QFocusEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from solomic import Model, Recording, Settings
from solomic.features import prepared
from solomic.models import DIFFUSION_MAP
from solomic.models.diffusion import Tuning, fit
from solomic.project import Status
from solomic_app.gui.jobs import Job, LatestJob
from solomic_app.gui.pages.base import Page
from solomic_app.gui.pages.train.comparison import Comparison
from solomic_app.gui.pages.train.epsilon_bar import EpsilonBar, rounded
from solomic_app.gui.pages.train.error_view import ErrorView
from solomic_app.gui.pages.train.inspector import Inspector
from solomic_app.gui.pages.train.model_choice import ModelChoice
from solomic_app.gui.panels.verdict import VerdictCard
from solomic_app.gui.plots.inspection import Inspection, PlottedTakes
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step
from solomic_app.gui.widgets import EmptyState, button, column, restyle, sections

_SECONDS_BETWEEN_PICTURES = 0.25
_WIDTH_FOR_FIGURES = 960  # On a narrower page, the verdict's sentence needs their room.


class TrainPage(Page):
    """The page that trains a model of positions: its verdict, and under that the tabs Diffusion map and Errors."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model: Model | None = None
        self.kept: Inspection | None = None
        self.preview: Inspection | None = None
        self._previewed_model: Model | None = None  # `model` with the preview's diffusion map
        self._previewed_map: Inspection | None = None  # of another band than the model's
        self._seen: tuple[Status, Model | None] | None = None
        self._compared: Status | None = None
        self._entered_for: Settings | None = None
        self._loader = LatestJob(session.jobs, "Reading the model", self._loaded)
        self._previewer = LatestJob(session.jobs, "Previewing", self._previewed)
        self._band_previewer = LatestJob(session.jobs, "Previewing another band", self._band_previewed, shown=True)
        self._located: tuple[Model | None, Recording | None] = None, None
        self._locator = LatestJob(session.jobs, "Locating the last sound", lambda got: self.epsilon.show_answer(*got))

        self.button = button("Train", self._train_or_cancel, primary=True)
        self.button.setStyleSheet("min-width: 90px")  # The tabs' corner goes by the size hint, which only this moves.
        self.verdict, self.models = VerdictCard(session), ModelChoice()
        self.verdict.line.addWidget(self.models, alignment=Qt.AlignmentFlag.AlignVCenter)
        self.errors, self.inspector, self.comparison = ErrorView(session), Inspector(session), Comparison(session)
        self.settings, self.epsilon = self.inspector.settings, EpsilonBar()
        self.compare = button("Compare runs", tip="Show two trainings side by side")
        self.compare.setCheckable(True)
        self.epsilon.actions_row.addWidget(self.compare)
        layout = column(diffusion := QWidget(), spacing=8)
        layout.addWidget(self.epsilon)
        layout.addWidget(self.inspector, 1)
        layout.addWidget(self.comparison, 1)
        self.comparison.hide()
        self.tabs = sections({"Diffusion map": diffusion, "Errors": self.errors}, self.button)
        self.empty = EmptyState(
            "No takes to train on",
            "Record a calibration, or import recordings from the File menu.",
            button("Go to Record", lambda: session.go_to(Step.RECORD), primary=True),
        )
        self.empty.hide()
        self.body.addWidget(self.empty, 1)
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.tabs, 1)
        self.body.setSpacing(6)

        for signal in (self.settings.edited, self.compare.toggled, self.errors.test_sets.choice.activated):
            signal.connect(self._show_state)
        self.models.chosen.connect(self._answer_with)
        self.inspector.chosen.connect(self.try_out)
        self.epsilon.dragged.connect(self.try_out)
        self.epsilon.keep.clicked.connect(lambda: self._keep(session.project.settings.answer_with))
        self.epsilon.revert.clicked.connect(self._revert)
        self.epsilon.automatic.clicked.connect(self._tune_again)
        self.comparison.settings_chosen.connect(self.train)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.button.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.verdict.metrics.setVisible(self.width() >= _WIDTH_FOR_FIGURES)

    def reset(self) -> None:
        self.model = self.kept = self._seen = self._compared = self._entered_for = None
        self._forget_preview()
        self.inspector.reset()
        self.comparison.reset()
        self.tabs.setCurrentIndex(0)
        with QSignalBlocker(self.compare):
            self.compare.setChecked(False)

    def refresh(self) -> None:
        calibration, model = self.session.open_calibration, self.session.model_of(Model)
        if self._entered_for != calibration.project.settings:
            self._entered_for = calibration.project.settings
            self.settings.show_settings(calibration.project.settings)
        is_seen = self._seen and self._seen[0] is calibration.status and self._seen[1] is model
        if not is_seen and not self.session.training:
            self._seen = calibration.status, model
            self._loader.request(lambda job: (model, model and Inspection.of_model(calibration, model)))
        self.session.audit.start()  # The verdict waits for it.
        self._show_state()

    def offers_to_cancel(self, job: Job) -> bool:
        return job is self.session.training

    def show_test_set(self) -> None:
        self.tabs.setCurrentWidget(self.errors)

    def _loaded(self, loaded: tuple[Model | None, Inspection | None]) -> None:
        self.model, self.kept = loaded
        self._revert()

    def _show_state(self) -> None:
        session, training = self.session, self.session.training is not None
        status, writable = session.project.status, session.writable
        self.empty.setVisible(not status.usable and status.model == "none")
        for part in (self.verdict, self.tabs):
            part.setVisible(self.empty.isHidden())
        self.button.setText("Cancel" if training else "Train" if status.model == "none" else "Train again")
        self.button.setEnabled(writable)
        restyle(self.button, "primary", not training and (self.settings.changed or status.model != "current"))

        self.compare.setVisible(len(status.contents.runs) > 1 and not (training or self.preview))
        comparing = self.compare.isChecked() and not self.compare.isHidden()
        self.inspector.setVisible(not comparing)
        self.comparison.setVisible(comparing)
        if comparing and status is not self._compared:
            self._compared = status
            self.comparison.refresh()

        waiting = (
            "Training…" if training else "Drawn when you train." if status.model == "none" else "Reading the model…"
        )
        model, kept, preview = (None, None, None) if training else (self.model, self.kept, self.preview)
        self._show_models()
        self.errors.show_model(model, kept, waiting)
        self.settings.setEnabled(writable and not training)
        self.epsilon.slider.setEnabled(kept is not None and not comparing)
        self.epsilon.show_state(kept, preview, status.contents.settings, writable and not training)
        if not training and (kept or status.model == "none" or not self.inspector.inspection):
            test_set = self.errors.test_sets.shown
            is_drawn = test_set and session.is_of_model(test_set) and model is session.model and not preview
            self.inspector.inspect(
                preview or kept, self._previewed_map or kept, waiting, test_set if is_drawn else None
            )

    def _show_models(self) -> None:
        """Show the verdict, both models' errors and the last sound's answer, as they are or as a preview has them."""
        session, previewed = self.session, self._previewed_model
        shown = previewed or session.model_of(Model)
        self.verdict.refresh(previewed if previewed and previewed.answers_with == DIFFUSION_MAP else None)
        self.models.show_errors(shown, previewed is not None, session.writable and not session.training)
        if not (session.is_saving or session.training):  # or a choice would spring back until it is stored
            self.models.buttons[session.project.settings.answer_with].setChecked(True)
        model, sound = shown if session.current_model else None, session.last_located
        if model is self._located[0] and sound is self._located[1]:
            return
        self._located = model, sound
        if model and model.region and sound:
            self._locator.request(lambda job: (model.region, model.locate(sound)))
        elif not sound or session.project.status.model != "current":
            self._locator.drop()
            self.epsilon.answer.hide()

    def _answer_with(self, name: str) -> None:
        """Let a model answer. That needs training only if the model is out of date, or a preview is to be kept."""
        if self.preview:
            self._keep(name)
        elif self.session.project.status.model == "current":
            self.session.edit(lambda calibration: calibration.answer_with(name))
        else:
            self.train(replace(self.session.project.settings, answer_with=name))

    def _train_or_cancel(self) -> None:
        if self.session.training:
            self.session.training.cancel()
        elif settings := self.settings.entered():
            self.train(settings)
        else:
            self.tabs.setCurrentIndex(0)
            self.inspector.show_settings.setChecked(True)

    def train(self, settings: Settings) -> None:
        session, status = self.session, self.session.project.status
        plotted: PlottedTakes | None = None
        due = 0.0

        def watch(tuning: Tuning) -> None:
            nonlocal plotted, due
            if plotted is None:
                plotted = PlottedTakes(status.contents.space, [status.usable[row] for row in tuning.rows])
                _ = plotted.quantities  # worked out here, off the event loop
            if time.monotonic() > due and (job := session.training):
                due = time.monotonic() + _SECONDS_BETWEEN_PICTURES
                job.post_latest(self.inspector.inspect, Inspection.of_tuning(plotted, tuning), None, "Training…")

        self._loader.drop()
        self._forget_preview()
        self.model = self.kept = self._seen = None
        session.notify("")
        session.train(settings, watch)

    def try_out(self, epsilon: float, band: tuple[float, float] | None = None) -> None:
        """Preview an ε, and perhaps another band. Nothing is stored."""
        calibration, base, epsilon = self.session.open_calibration, self._previewed_map or self.kept, rounded(epsilon)
        if self.session.training or not base or not self.kept or not self.model:
            return
        if band == self.kept.band_hz:
            base, self._previewed_map = self.kept, None
        self._band_previewer.drop()
        if band in (None, base.band_hz):
            self._previewer.request(lambda job: base.at(epsilon))
            return
        settings = replace(self.model.settings, epsilon=epsilon, band_hz=band)

        def work(job: Job) -> Inspection:
            inputs, data = prepared(calibration.project.training_set(calibration.status.usable))
            return Inspection.of_map(calibration, fit(data, settings, job.progress), data.ids, inputs, None)

        self._previewer.drop()
        self._band_previewer.request(work)

    def _band_previewed(self, inspection: Inspection) -> None:
        assert self.kept
        self._previewed_map = replace(inspection, sweep=self.kept.sweep)
        self._previewed(self._previewed_map)

    def _previewed(self, inspection: Inspection) -> None:
        assert self.model and inspection.diffusion
        self.preview, self._previewed_model = inspection, replace(self.model, diffusion=inspection.diffusion)
        self._show_state()

    def _keep(self, answer_with: str) -> None:
        if self.preview and self.model:
            epsilon, band = self.preview.embedding.epsilon, self.preview.band_hz
            self.train(replace(self.model.settings, epsilon=epsilon, band_hz=band, answer_with=answer_with))

    def _tune_again(self) -> None:
        self.train(replace(self.session.project.settings, epsilon=None, band_hz=None))

    def _forget_preview(self) -> None:
        self._previewer.drop()
        self._band_previewer.drop()
        self.preview = self._previewed_map = self._previewed_model = None

    def _revert(self) -> None:
        self._forget_preview()
        self._show_state()
