"""What the Train step shows: the stored model, one in the making, or a preview at another ε or band."""

import time
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker

from solomic import Calibration, Model, Settings
from solomic.method.diffusion import Tuning, fit
from solomic.method.training import prepared
from solomic.store.status import Status
from solomic_app.gui.jobs import Job, Latest
from solomic_app.gui.page import Page
from solomic_app.gui.pages.train.comparison import Comparison
from solomic_app.gui.pages.train.epsilon_bar import EpsilonBar, rounded
from solomic_app.gui.pages.train.inspector import Inspector
from solomic_app.gui.pages.train.scoreboard import Scoreboard, Standing
from solomic_app.gui.pages.train.settings_form import SettingsForm
from solomic_app.gui.plots.inspection import Inspection, Population
from solomic_app.gui.session import Session, warm
from solomic_app.gui.steps import Step
from solomic_app.gui.widgets import EmptyState, button, row, scrolling

_SECONDS_BETWEEN_PICTURES = 0.25
_Loaded = tuple[Model | None, Inspection | None]


class TrainPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model: Model | None = None
        self.kept: Inspection | None = None
        self.preview: Inspection | None = None
        self._previewed_map: Inspection | None = None  # of another band than the model's
        self._seen: Status | None = None
        self._compared: Status | None = None
        self._training: Job | None = None
        self._loader = Latest(session.jobs, "Reading the model", self._loaded)
        self._previewer = Latest(session.jobs, "Previewing", self._previewed)
        self._band_previewer = Latest(session.jobs, "Previewing another band", self._band_previewed, shown=True)

        self.scoreboard = Scoreboard()
        self.scoreboard.button.clicked.connect(self._train_or_cancel)
        self.settings = SettingsForm()
        self.settings.edited.connect(self._show_state)
        self.inspector = Inspector(session)
        self.inspector.tabs.addTab(scrolling(self.settings), "Settings")
        self.inspector.chosen.connect(self.try_out)
        self.epsilon = EpsilonBar()
        self.epsilon.dragged.connect(self.try_out)
        self.epsilon.keep.clicked.connect(self._keep)
        self.epsilon.revert.clicked.connect(self._revert)
        self.epsilon.automatic.clicked.connect(self._tune_again)
        self.comparison = Comparison(session)
        self.comparison.settings_chosen.connect(self.train)
        self.compare = button("Compare runs", tip="Show two trainings side by side, once there are two")
        self.compare.setCheckable(True)
        self.compare.toggled.connect(self._show_state)
        self.empty = EmptyState(
            "No takes to train on",
            "Record a calibration, or import recordings from the File menu.",
            button("Go to Record", lambda: session.go_to(Step.RECORD), primary=True),
        )
        self.body.setSpacing(8)
        for part in (self.empty, self.scoreboard, self.inspector, self.comparison):
            self.body.addWidget(part, stretch=int(part is not self.scoreboard))
        foot = row(self.epsilon, None, self.compare)
        foot.setStretchFactor(self.epsilon, 1)
        self.body.addLayout(foot)
        self.empty.hide()
        self.comparison.hide()
        self.setFocusProxy(self.scoreboard.button)

    def reset(self) -> None:
        self.model = self.kept = self._seen = self._training = None
        self._forget_preview()
        self.inspector.reset()
        self.comparison.reset()
        self._compared = None
        with QSignalBlocker(self.compare):
            self.compare.setChecked(False)

    def refresh(self) -> None:
        calibration, status = self.session.calibration, self.session.status
        if not calibration or not status:
            return
        if status is not self._seen and not self._training:
            if self._seen is None or self._seen.contents.settings != status.contents.settings:
                self.settings.show_settings(status.contents.settings)
            self._seen = status
            self._loader.request(lambda job: _inspect(calibration))
        if self.isVisible():
            self.session.audit.start()  # The verdict waits for it.
        self._show_state()

    def offers_to_cancel(self, job: Job) -> bool:
        return job is self._training

    def _loaded(self, loaded: _Loaded) -> None:
        self.model, self.kept = loaded
        self._revert()

    def _show_state(self) -> None:
        status, writable, training = self.session.status, self.session.writable, self._training is not None
        if not status:
            return
        empty = not status.usable and status.model == "none"
        self.empty.setVisible(empty)
        self.compare.setEnabled(len(status.contents.runs) > 1 and not training)
        comparing = self.compare.isChecked() and self.compare.isEnabled()
        self.compare.setText("Back to the model" if comparing else "Compare runs")
        self.scoreboard.setVisible(not empty)
        self.compare.setVisible(not empty)
        for part in (self.inspector, self.epsilon):
            part.setVisible(not empty and not comparing)
        self.comparison.setVisible(comparing)
        if comparing and status is not self._compared:
            self._compared = status
            self.comparison.refresh()
        preview = self.preview.embedding if self.preview and not comparing else None
        model, verdict = None if training else self.model, self.session.audit.verdict
        self.scoreboard.show_state(Standing(status, model, verdict, preview, training, self.settings.changed), writable)
        self.inspector.echoes.follow(model)
        self.settings.setEnabled(writable and not training)
        self.epsilon.setEnabled(self.kept is not None and not training)
        shown = (None, None) if training else (self.kept, self.preview)
        self.epsilon.show_state(*shown, status.contents.settings, writable)
        if not training:
            reading = status.model != "none" and self._loader.busy and not self.kept
            self.inspector.inspect(self.preview or self.kept, self._previewed_map or self.kept, reading)

    def _train_or_cancel(self) -> None:
        if self._training:
            self._training.cancel()
        elif settings := self._entered():
            self.train(settings)

    def _entered(self) -> Settings | None:
        settings = self.settings.entered()
        if settings is None:
            self.inspector.tabs.setCurrentIndex(self.inspector.tabs.count() - 1)
        return settings

    def train(self, settings: Settings) -> None:
        calibration = self.session.project

        def work(job: Job) -> tuple[Status, _Loaded]:
            takes = calibration.status.usable
            population: Population | None = None
            due = 0.0

            def watch(tuning: Tuning) -> None:
                nonlocal population, due
                if population is None:
                    population = Population(calibration.space, [takes[row] for row in tuning.rows])
                    _ = population.quantities  # worked out here, off the event loop
                if time.monotonic() > due:
                    due = time.monotonic() + _SECONDS_BETWEEN_PICTURES
                    job.post_latest(self._show_progress, Inspection.of_tuning(population, tuning))

            calibration.train(settings, job.progress, watch)
            warm(calibration)
            return calibration.status, _inspect(calibration)

        def trained(result: tuple[Status, _Loaded]) -> None:
            self._seen = result[0]
            self.settings.show_settings(settings)
            self._loaded(result[1])

        if self._loader.busy:
            self._seen = None  # read it after all, should training fail
        self._loader.drop()
        self._previewer.drop()
        self._band_previewer.drop()
        self.session.notify("")
        self._training = self.session.jobs.start("Training", work, trained, finished=self._training_ended)
        self._show_state()

    def _show_progress(self, inspection: Inspection) -> None:
        if self._training:
            self.inspector.inspect(inspection, None)

    def _training_ended(self) -> None:
        self._training = None
        self.session.refresh()

    def try_out(self, epsilon: float, band: tuple[float, float] | None = None) -> None:
        """Preview an ε, and perhaps another band. Nothing is stored."""
        calibration, base, epsilon = self.session.project, self._previewed_map or self.kept, rounded(epsilon)
        if self._training or not base or not self.kept or not self.model:
            return
        if band == self.kept.band_hz:
            base, self._previewed_map = self.kept, None
        self._band_previewer.drop()
        if band in (None, base.band_hz):
            self._previewer.request(lambda job: base.at(epsilon))
            return
        settings = replace(self.model.settings, epsilon=epsilon, band_hz=band)

        def work(job: Job) -> Inspection:
            inputs, data = prepared(calibration.training_set(calibration.status.usable))
            return Inspection.of_map(calibration, fit(data, settings, job.progress), data.ids, inputs, None)

        self._previewer.drop()
        self._band_previewer.request(work)

    def _band_previewed(self, inspection: Inspection) -> None:
        assert self.kept
        self._previewed_map = replace(inspection, sweep=self.kept.sweep)
        self._previewed(self._previewed_map)

    def _previewed(self, inspection: Inspection) -> None:
        self.preview = inspection
        self._show_state()

    def _keep(self) -> None:
        if self.preview and self.model:
            epsilon, band = self.preview.embedding.epsilon, self.preview.band_hz
            self.train(replace(self.model.settings, epsilon=epsilon, band_hz=band))

    def _tune_again(self) -> None:
        self.train(replace(self.session.project.settings, epsilon=None, band_hz=None))

    def _forget_preview(self) -> None:
        self._previewer.drop()
        self._band_previewer.drop()
        self.preview = self._previewed_map = None

    def _revert(self) -> None:
        self._forget_preview()
        self._show_state()


def _inspect(calibration: Calibration) -> _Loaded:
    model = calibration.stored_model
    return (model, Inspection.of_model(calibration, model)) if isinstance(model, Model) else (None, None)
