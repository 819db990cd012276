"""Two training runs side by side, sharing the session's selection."""

from dataclasses import fields, replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from solomic import Settings
from solomic.messages import FALLEN_APART
from solomic.project import MOST_RUNS, TrainingRun
from solomic_app.gui.jobs import LatestJob
from solomic_app.gui.pages.train.embedding_panel import AutoComboBox, quantity_choices
from solomic_app.gui.panels.plot_board import PlotBoard, side_by_side
from solomic_app.gui.plots.embedding import EmbeddingPlot, EmbeddingView
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import ComboBox, Metrics, button, column, label, row
from solomic_app.gui.wording import setting_title, setting_words


def differences(run: TrainingRun, other: TrainingRun) -> str:
    """The settings of one run that the other does not share."""
    names = (field.name for field in fields(Settings))
    own = [(name, getattr(run.settings, name)) for name in names]
    differing = [(name, value) for name, value in own if value != getattr(other.settings, name)]
    return " · ".join(f"{setting_title(name)}: {setting_words(name, value)}" for name, value in differing)


class ComparedRun(QWidget):
    """One side of the comparison: a choice of training run, its embedding and its errors."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.inspection: Inspection | None = None
        self.choice = ComboBox()
        self.choice.setAccessibleName(name)
        self.use = button("Use these settings", tip="Train the present takes with this run's settings")
        self.plot = EmbeddingPlot()
        self.metrics = Metrics()
        self.details = label("", "muted", wrap=True)
        self.details.setMinimumHeight(3 * self.details.fontMetrics().lineSpacing())
        top = row(self.choice, self.use)
        top.setStretchFactor(self.choice, 1)
        layout = column(self, spacing=6)
        layout.addLayout(top)
        layout.addWidget(self.plot, 1)
        layout.addLayout(row(self.metrics, None))
        layout.addWidget(self.details)


class Comparison(PlotBoard):
    """Shows the embeddings of two training runs in the same colours."""

    settings_chosen = Signal(Settings)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._runs: tuple[TrainingRun, ...] = ()
        self._reader = LatestJob(session.jobs, "Reading the runs", self._show)
        self.panels = ComparedRun("Left run"), ComparedRun("Right run")
        self.colour = AutoComboBox("Colour by")
        self.colour.activated.connect(self._draw)
        kept = label(f"The last {MOST_RUNS} runs are kept. Select takes in one to find them in the other.", "muted")
        layout = column(self, spacing=6)
        layout.addLayout(row(kept, None, label("Colour", "muted"), self.colour))
        layout.addWidget(side_by_side(dict.fromkeys(self.panels, 1), 340), 1)
        self.connect_plots()
        self.link_takes()
        for panel in self.panels:
            panel.choice.activated.connect(self._read)
            panel.use.clicked.connect(lambda *_, panel=panel: self.settings_chosen.emit(panel.choice.value().settings))

    def refresh(self) -> None:
        """List the runs again. A new one goes to the right, and the one before it to the left."""
        calibration = self.session.open_calibration
        recent, present = calibration.status.contents.runs, calibration.status.run
        choices = [(run.name + " (present)" * (run == present), run) for run in reversed(calibration.runs)]
        chosen = recent[-2:] if recent != self._runs else [panel.choice.value() for panel in self.panels]
        self._runs = recent
        for panel, run in zip(self.panels, chosen, strict=True):
            panel.choice.offer(choices, run)
        self._read()

    def reset(self) -> None:
        self._reader.drop()
        self.restore()
        self._runs, self.colour.by_user = (), False
        for panel in self.panels:
            panel.inspection = None
            panel.plot.plot(None, "Reading…")

    def _read(self) -> None:
        calibration, runs = self.session.open_calibration, [panel.choice.value() for panel in self.panels]
        self._reader.request(lambda job: [(run, Inspection.of_run(calibration, run)) for run in runs])

    def _show(self, read: list[tuple[TrainingRun, Inspection]]) -> None:
        calibration = self.session.open_calibration
        for panel, (run, inspection), (other, _) in zip(self.panels, read, read[::-1], strict=True):
            panel.inspection = inspection
            errors = {"Held-out error": run.rmse, "Diffusion map": run.diffusion_rmse}
            panel.metrics.show_values(
                (name, calibration.space.format_distance(error)) for name, error in errors.items()
            )
            apart = "" if inspection.embedding.connected else FALLEN_APART
            settings = differences(run, other) or "The settings are the same."
            panel.details.setText("\n".join(filter(None, [run.choices, settings, apart])))
            panel.use.setEnabled(self.session.writable and run.settings != calibration.project.settings)
        self._draw()

    def _draw(self) -> None:
        left, right = (panel.inspection for panel in self.panels)
        if not left or not right:
            return
        shared = [choice for choice in quantity_choices(left) if choice[1] in right.plotted.quantities]
        self.colour.follow(shared, shared[0][1])
        for panel, inspection in zip(self.panels, (left, right), strict=True):
            quantity = inspection.plotted.quantities[self.colour.value()]
            # One colour is one value on both sides.
            both = [one.plotted.quantities[self.colour.value()].colouring for one in (left, right)]
            low, high = min(one.low for one in both), max(one.high for one in both)
            quantity = replace(quantity, colouring=replace(quantity.colouring, low=low, high=high))
            panel.plot.plot(EmbeddingView(inspection, inspection.columns, quantity))
        self.show_selection()
