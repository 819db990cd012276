"""For those who ask: which places are taken for which, their diffusion map then and now, and test sets."""

from dataclasses import replace

from solomic import PlaceModel
from solomic_app.gui.jobs import LatestJob
from solomic_app.gui.panels.evaluation_panel import EvaluationPanel
from solomic_app.gui.panels.plot_board import PlotBoard, side_by_side
from solomic_app.gui.plots.confusion import ConfusionPlot
from solomic_app.gui.plots.inspection import psi
from solomic_app.gui.plots.places import PlaceEigenvaluePlot, PlaceEmbeddingPlot, PlaceMap
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import ComboBox, column, row


class MapPlots:
    """The embedding with a choice of its coordinates, and the eigenvalues. Controls may join the choice in `foot`."""

    def __init__(self) -> None:
        self.embedding, self.eigenvalues, self.columns = PlaceEmbeddingPlot(), PlaceEigenvaluePlot(), ComboBox()
        self.columns.setAccessibleName("The embedding's coordinates")
        self.columns.activated.connect(lambda: self.show(self.eigenvalues.data, stay=True))
        self.foot = row(self.columns, spacing=6)
        self.foot.setContentsMargins(9, 2, 6, 6)
        self.embedding.body.addLayout(self.foot)

    def show(self, segments: PlaceMap | None, waiting: str = "", stay: bool = False) -> None:
        """Draw a diffusion map. With `stay`, keep the coordinates that are chosen now."""
        self.eigenvalues.plot(segments, waiting)
        if segments:
            segments = replace(segments, chosen_columns=self.columns.value() if stay else None)
            pairs = dict.fromkeys([*segments.pairs, segments.columns])
            self.columns.offer(
                [(f"{psi(first)} and {psi(second)}", (first, second)) for first, second in pairs], segments.columns
            )
        self.columns.setVisible(segments is not None and self.columns.count() > 1)
        is_same = bool(segments and self.embedding.data and segments.columns == self.embedding.data.columns)
        self.embedding.plot(segments, waiting, keep_zoom=stay and is_same)


class PlaceDetails(PlotBoard):
    """The Teach step's Details tab: the confusion matrix, the diffusion map and test sets."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._model: PlaceModel | None = None
        self.confusion, self.map, self.test_sets = ConfusionPlot(), MapPlots(), EvaluationPanel(session)
        self.map.embedding.describe = self._describe
        self.runs = ComboBox()
        self.runs.setAccessibleName("The training that is shown")
        self.runs.activated.connect(self._read_run)
        self.map.foot.addWidget(self.runs)
        self.map.foot.addStretch()
        self._reader = LatestJob(session.jobs, "Reading the run", self.map.show)
        layout = column(self, spacing=8)
        layout.addWidget(side_by_side({self.confusion: 6, self.map.embedding: 6, self.map.eigenvalues: 5}, 240), 1)
        layout.addWidget(self.test_sets)
        self.connect_plots()

    def refresh(self) -> None:
        model = self.session.model_of(PlaceModel)
        self.test_sets.refresh()
        if model is not self._model or not model:
            self._model, waiting = model, "Drawn once a place is taught."
            self.confusion.plot(model.validation.confusion if model else None, waiting)
            self._reader.drop()
            self.map.show(PlaceMap.of_model(model) if model else None, waiting)
            runs = self.session.open_calibration.runs[::-1]
            rights = ("" if run.right is None else f": {run.right:.0%} right" for run in runs)
            self.runs.offer(
                [(f"Run {run.number}{right}", run) for run, right in zip(runs, rights, strict=True)],
                self.session.project.status.run or (runs and runs[0]),
            )
            self.runs.setVisible(len(runs) > 1)

    def _read_run(self) -> None:
        calibration, run = self.session.open_calibration, self.runs.value()
        self._reader.request(lambda job: PlaceMap.of_run(calibration, run))

    def _describe(self, segment: int) -> str:
        assert self.map.embedding.data
        take = self.session.project.take(self.map.embedding.data.origin[1][segment])
        return f"Take {take.id}: {take.place}"
