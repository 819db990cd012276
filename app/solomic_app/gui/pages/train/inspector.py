"""All the plots of a model, sharing the session's selection."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTabWidget

from solomic.capture.playback import play_back
from solomic.store.intake import why_unusable
from solomic_app.gui.jobs import Latest
from solomic_app.gui.pages.plot_board import PlotBoard, side_by_side, stacked
from solomic_app.gui.pages.train.echo_panel import EchoPanel
from solomic_app.gui.pages.train.embedding_panel import Choice, EmbeddingPanel, coordinate_choices, quantity_choices
from solomic_app.gui.plots.coordinate import ArccosPlot, CoordinatePlot, CoordinateView
from solomic_app.gui.plots.eigenvalues import EigenvaluePlot
from solomic_app.gui.plots.held_out import HeldOutPlot
from solomic_app.gui.plots.inspection import Inspection, describe
from solomic_app.gui.plots.spectra import (
    Affinity,
    AffinityPlot,
    SpectrumImage,
    SpectrumImagePlot,
    TakeSpectra,
    TakeSpectrumPlot,
)
from solomic_app.gui.plots.take_plot import Chosen, TakePlot
from solomic_app.gui.plots.tuning import ErrorCurvePlot, ErrorMapPlot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import column, label, row

_BREATH_MS = 30
_UNTRAINED = "Drawn when you train."


class Inspector(PlotBoard):
    chosen = Signal(float, tuple)  # an ε and a band to preview

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.inspection: Inspection | None = None
        self._settled: Inspection | None = None
        self._waiting = _UNTRAINED
        self._imaged: Inspection | None = None
        self._imager = Latest(session.jobs, "Reading the spectra", self._show_images)

        self.embedding = EmbeddingPanel(session)
        self.echoes = EchoPanel(session)
        self.curve, self.eigenvalues = ErrorCurvePlot(), EigenvaluePlot()
        self.coordinate, self.arccos = CoordinatePlot(), ArccosPlot()
        self.error_map, self.held_out = ErrorMapPlot(), HeldOutPlot()
        self.affinity, self.spectra = AffinityPlot(), SpectrumImagePlot()
        self.spectrum, self.neighbours = TakeSpectrumPlot(), QListWidget()
        self._spectrum_reader = Latest(session.jobs, "Reading the spectrum", self.spectrum.plot)
        self.which, self.against = Choice("Coordinate"), Choice("Against")
        self.neighbours.setAccessibleName("Nearest takes in the embedding")
        self.neighbours.setFixedHeight(132)

        self.tabs = QTabWidget()
        self.tabs.setStyleSheet("QTabWidget::pane { margin-top: 5px; }")
        self._images = stacked(self.affinity, self.spectra)
        self._take = stacked(self.spectrum, row(label("Nearest takes in the embedding", "muted")), self.neighbours)
        choices = row(self.which, label("against", "muted"), self.against, None)
        for title, content in (
            ("Tuning", stacked(self.curve, self.eigenvalues)),
            ("Position", stacked(choices, self.coordinate, self.arccos)),
            ("Errors", stacked(self.error_map, self.held_out)),
            ("Affinity", self._images),
            ("Echoes", self.echoes),
            ("Take", self._take),
        ):
            self.tabs.addTab(content, title)
        column(self).addWidget(side_by_side({self.embedding: 1, self.tabs: 1}))
        self.setMinimumSize(840, 380)  # what the choices above the embedding, and two plots in a tab, need
        self.attend()

        self.take_plots: list[TakePlot] = self.findChildren(TakePlot)
        for plot in self.take_plots:
            plot.describe = lambda number: describe(session.project.space, session.project.take(number))
            plot.picked.connect(self.pick)
            plot.tapped.connect(self._tap)
        for sweep in (self.curve, self.error_map):
            sweep.chosen.connect(self.chosen)
        for choice in (self.which, self.against):
            choice.activated.connect(self._draw_coordinates)
        self.tabs.currentChanged.connect(self._turn_to_tab)
        self.neighbours.itemActivated.connect(self._go_to_neighbour)
        self.neighbours.itemClicked.connect(self._go_to_neighbour)
        session.selection_changed.connect(self._show_selection)
        self._draw()

    def reset(self) -> None:
        self.inspect(None, None)
        self.echoes.follow(None)
        self.restore()
        self.tabs.setCurrentIndex(0)
        self.embedding.clouds.setChecked(False)
        for choice in self.findChildren(Choice):
            choice.by_user = False

    def inspect(self, inspection: Inspection | None, settled: Inspection | None, reading: bool = False) -> None:
        """`settled` is what a preview departs from. The coordinates on show are its own, so that they stay put."""
        waiting = "Reading the model…" if reading else _UNTRAINED
        if (inspection, settled, waiting) != (self.inspection, self._settled, self._waiting):
            self.inspection, self._settled, self._waiting = inspection, settled, waiting
            self._draw()

    def _draw(self) -> None:
        inspection, usual = self.inspection, self._settled or self.inspection
        self.embedding.inspect(inspection, usual.columns if usual else (0, 1), self._waiting)
        if inspection and inspection.diffusion is None:
            # Training competes for the interpreter, so the window gets a turn between the two halves.
            QTimer.singleShot(_BREATH_MS, self, self._draw_tabs)
        else:
            self._draw_tabs()

    def _draw_tabs(self) -> None:
        inspection = self.inspection
        for plot in (self.curve, self.eigenvalues, self.error_map):
            plot.plot(inspection, self._waiting)
        population = inspection.population if inspection else None
        tested = population if population and population.validation and population.has_positions else None
        self.held_out.plot(tested, "Measured when a model is trained on labelled takes.")
        self._draw_coordinates()
        self._read_images()
        self._show_selection()

    def _draw_coordinates(self) -> None:
        view, inspection = None, self.inspection
        if inspection:
            quantities = inspection.population.quantities
            self.which.follow(coordinate_choices(inspection), (self._settled or inspection).columns[0])
            self.against.follow(quantity_choices(inspection), CoordinateView.usual_key(inspection))
            view = CoordinateView(inspection, self.which.value(), quantities[self.against.value()])
        for plot in (self.coordinate, self.arccos):
            plot.plot(view, self._waiting)
        for choice in (self.which, self.against):
            choice.setEnabled(view is not None)

    def _turn_to_tab(self) -> None:
        self.restore()
        self._read_images()
        self._show_selection()

    def _read_images(self) -> None:
        wanted = self._settled if self.tabs.currentWidget() is self._images or self._settled is self._imaged else None
        if wanted is None or wanted is not self._imaged:
            self._imager.drop()
            for plot in (self.affinity, self.spectra):
                plot.plot(None, "Reading…" if wanted else self._waiting)
            if wanted:
                calibration = self.session.project
                self._imager.request(lambda job: (Affinity.of(wanted), SpectrumImage.of(calibration, wanted)))
        self._imaged = wanted

    def _show_images(self, images: tuple[Affinity, SpectrumImage]) -> None:
        self.affinity.plot(images[0])
        self.spectra.plot(images[1])

    def _tap(self, number: int) -> None:
        if self.sender() is self.embedding.plot and self.tabs.isVisible():
            self.tabs.setCurrentWidget(self._take)
        calibration, take = self.session.project, self.session.project.take(number)
        if calibration.has_audio and not self.session.equipment.is_held:
            # Without a loudspeaker every click would complain. The Play button says why nothing is heard.
            self.session.equipment.with_sound(
                "Playing",
                lambda job: play_back(calibration.audio(take), job.progress),
                failed=lambda _: None,
                shown=True,
            )

    def _go_to_neighbour(self, item: QListWidgetItem) -> None:
        self.session.select([item.data(Qt.ItemDataRole.UserRole)])

    def _show_selection(self) -> None:
        inspection, ids = self.inspection, self.session.selection
        near = inspection.neighbours(ids[0]) if inspection and len(ids) == 1 else []
        for plot in self.take_plots:
            plot.mark(Chosen(ids, near))
        self.embedding.show_selection()
        if self.tabs.currentWidget() is not self._take:
            return
        self.neighbours.clear()
        self._spectrum_reader.drop()
        if not inspection or len(ids) != 1 or why_unusable(self.session.project.take(ids[0])):
            self.spectrum.plot(None, "Click a take in the embedding." if inspection else self._waiting)
            return
        calibration = self.session.project
        for number in near:
            item = QListWidgetItem(describe(calibration.space, calibration.take(number)).splitlines()[0])
            item.setData(Qt.ItemDataRole.UserRole, number)
            self.neighbours.addItem(item)
        self._spectrum_reader.request(lambda job: TakeSpectra.of(calibration, [*ids, *near], inspection.band_hz[1]))
