"""The plots of a diffusion map, sharing the session's selection, and its settings."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget

from solomic import Evaluation
from solomic.project import why_unusable
from solomic_app.gui.jobs import LatestJob
from solomic_app.gui.pages.train.embedding_panel import AutoComboBox, EmbeddingPanel
from solomic_app.gui.pages.train.settings_form import SettingsForm
from solomic_app.gui.panels.plot_board import PlotBoard, side_by_side, stacked
from solomic_app.gui.plots.coordinate import ArccosPlot, CoordinatePlot, CoordinateView
from solomic_app.gui.plots.eigenvalues import EigenvaluePlot
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.spectra import (
    Affinity,
    AffinityPlot,
    SpectrumImage,
    SpectrumImagePlot,
    TakeSpectra,
    TakeSpectrumPlot,
)
from solomic_app.gui.plots.tuning import ErrorCurvePlot, ErrorMapPlot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import ComboBox, button, label, row, scrolling

_BREATH_MS = 30
_SETTINGS_WIDTH = 330


class Inspector(PlotBoard):
    """The Diffusion map tab's plots: the embedding, the eigenvalues, and one more of the user's choice."""

    chosen = Signal(float, tuple)  # an ε and a band to preview

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.inspection: Inspection | None = None
        self._settled: Inspection | None = None
        self._shown: object = None
        self._waiting = ""
        self._reader = LatestJob(session.jobs, "Reading the spectra", lambda read: read[0].plot(read[1]))
        self.embedding, self.eigenvalues, self.settings = EmbeddingPanel(session), EigenvaluePlot(), SettingsForm()
        self.curve, self.error_map = ErrorCurvePlot(), ErrorMapPlot()
        self.coordinate, self.arccos = CoordinatePlot(), ArccosPlot()
        self.affinity, self.spectra, self.spectrum = AffinityPlot(), SpectrumImagePlot(), TakeSpectrumPlot()
        others = self.curve, self.error_map, self.coordinate, self.arccos, self.affinity, self.spectra, self.spectrum
        self.other, self._others = ComboBox((plot.title, plot) for plot in others), QStackedWidget()
        self.other.setAccessibleName("The plot above the eigenvalues")
        self.other.setCurrentIndex(0)
        for plot in others:
            self._others.addWidget(plot)
        self.show_settings = button("Settings")
        self.show_settings.setCheckable(True)
        self._settings_area = scrolling(self.settings)
        self._settings_area.setFixedWidth(_SETTINGS_WIDTH)
        self._settings_area.hide()
        choices = row(label("Show", "muted"), self.other, None, self.show_settings)
        plots = side_by_side({self.embedding: 6, stacked(choices, self._others, self.eigenvalues): 5})
        plots.setMinimumSize(690, 340)  # what the choices above the embedding, and two plots beside it, need
        layout = row(plots, self._settings_area)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.connect_plots()
        self.link_takes()

        for sweep in (self.curve, self.error_map):
            sweep.chosen.connect(self.chosen)
        self.embedding.drawn.connect(self._draw_coordinates)
        self.other.currentIndexChanged.connect(self._turn_to_plot)
        self.show_settings.toggled.connect(self._settings_area.setVisible)

    def reset(self) -> None:
        self.inspect(None, None, "")
        self.restore()
        self.other.setCurrentIndex(0)
        for box in (self.show_settings, self.embedding.clouds):
            box.setChecked(False)
        for choice in self.findChildren(AutoComboBox):
            choice.by_user = False

    def inspect(
        self,
        inspection: Inspection | None,
        settled: Inspection | None,
        waiting: str,
        test_set: Evaluation | None = None,
    ) -> None:
        """Draw a diffusion map, or with None the `waiting` text.

        `settled` is what a preview departs from. The coordinates on show are its own, so that they stay put.
        """
        if self._shown == (shown := (inspection, settled, waiting, test_set, self.session.audit.findings)):
            return
        is_another, usual = settled is not self._settled or not settled, settled or inspection
        self._shown, self.inspection, self._settled, self._waiting = shown, inspection, settled, waiting
        self.embedding.inspect(inspection, usual.columns if usual else (0, 1), waiting, test_set)
        if inspection and inspection.diffusion is None:
            # Training competes for the interpreter, so the window gets a turn between the two halves.
            QTimer.singleShot(_BREATH_MS, self, self._draw_tuning)
        else:
            self._draw_tuning()
        if is_another:
            self._read()
        self.show_selection()

    def _draw_tuning(self) -> None:
        for plot in (self.curve, self.eigenvalues, self.error_map):
            plot.plot(self.inspection, self._waiting)

    def _draw_coordinates(self) -> None:
        """Draw the embedding's first coordinate against what colours it."""
        view, shown = None, self.embedding.plot.data
        if shown:
            usual = shown.inspection.plotted.quantities[CoordinateView.usual_key(shown.inspection)]
            against = shown.colour if self.embedding.colour.by_user else usual
            view = CoordinateView(shown.inspection, shown.columns[0], against, shown.test_set)
        for plot in (self.coordinate, self.arccos):
            plot.plot(view, self._waiting)

    def _turn_to_plot(self) -> None:
        self._others.setCurrentWidget(self.other.value())
        self._read()

    def _near(self) -> list[int]:
        ids = self.session.selection
        return self.inspection.neighbours(ids[0]) if self.inspection and len(ids) == 1 else []

    def show_selection(self, neighbours: Sequence[int] = ()) -> None:
        super().show_selection(self._near())
        self.embedding.show_selection()
        if self.other.value() is self.spectrum:
            self._read()

    def _read(self) -> None:
        """Load the chosen plot's data in the background, if it is one of those that read the takes' spectra."""
        plot, settled, calibration, ids = (
            self.other.value(),
            self._settled,
            self.session.calibration,
            self.session.selection,
        )
        self._reader.drop()
        if plot not in (self.affinity, self.spectra, self.spectrum):
            return
        if not settled or not calibration:
            plot.plot(None, self._waiting)
        elif plot is not self.spectrum:
            plot.plot(None, "Reading…")
            is_kernel = plot is self.affinity
            self._reader.request(
                lambda job: (plot, Affinity.of(settled) if is_kernel else SpectrumImage.of(calibration, settled))
            )
        elif len(ids) != 1 or why_unusable(calibration.project.take(ids[0])):
            plot.plot(None, "Click a take in the embedding.")
        else:
            takes = [*ids, *self._near()]
            self._reader.request(lambda job: (plot, TakeSpectra.of(calibration, takes, settled.band_hz[1])))
