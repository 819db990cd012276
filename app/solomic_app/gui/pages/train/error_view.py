"""The Errors tab of the Train step."""

from solomic import Model
from solomic.results import EchoMap
from solomic_app.gui.jobs import LatestJob
from solomic_app.gui.panels.evaluation_panel import EvaluationPanel
from solomic_app.gui.panels.plot_board import PlotBoard, side_by_side
from solomic_app.gui.plots.echoes import EchoPlot, RoomPlot, read_echoes
from solomic_app.gui.plots.held_out import HeldOutPlot
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import column


class ErrorView(PlotBoard):
    """Shows where the held-out error lies, the echoes and walls of a room that has them, and test sets."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._model: Model | None = None
        self._reader = LatestJob(session.jobs, "Reading the echoes", self._show_echoes)
        self.test_sets = EvaluationPanel(session)
        self.held_out, self.echoes, self.room = HeldOutPlot(), EchoPlot(), RoomPlot()
        layout = column(self, spacing=8)
        layout.addWidget(side_by_side({self.held_out: 4, self.echoes: 4, self.room: 3}, 200), 1)
        layout.addWidget(self.test_sets)
        self.connect_plots()
        self.link_takes()

    def show_model(self, model: Model | None, inspection: Inspection | None, waiting: str) -> None:
        self.test_sets.refresh()
        plotted = inspection.plotted if inspection else None
        is_tested = plotted and plotted.validation and plotted.has_positions
        self.held_out.plot(plotted if is_tested else None, "Too few takes have labels." if plotted else waiting)
        if model is not self._model or not model:
            self._model, calibration = model, self.session.open_calibration
            self._reader.drop()
            self.restore()
            self.room.hide()
            self.echoes.plot(None, "Reading…")
            self.echoes.setVisible(bool(model and model.has_echoes))
            if model and model.has_echoes:
                self._reader.request(lambda job: read_echoes(calibration, model))

    def _show_echoes(self, echoes: EchoMap | None) -> None:
        self.echoes.plot(echoes, "Too few takes have labels.")
        self.room.plot(echoes.room if echoes else None)
        self.room.setVisible(bool(self.room.data and self.room.data.walls))
