"""The Result view: the verdict, where the error lies, the room's echoes, and test sets."""

from solomic import Model
from solomic.method.echoes.echo_map import EchoMap
from solomic_app.gui.jobs import Latest
from solomic_app.gui.pages.evaluation_panel import EvaluationPanel
from solomic_app.gui.pages.plot_board import PlotBoard, side_by_side
from solomic_app.gui.pages.verdict import VerdictCard
from solomic_app.gui.plots.echoes import EchoPlot, RoomPlot, read_echoes
from solomic_app.gui.plots.held_out import HeldOutPlot
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import column


class ResultView(PlotBoard):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._model: Model | None = None
        self._reader = Latest(session.jobs, "Reading the echoes", self._show_echoes)
        self.verdict, self.test_sets = VerdictCard(session), EvaluationPanel(session)
        self.held_out, self.echoes, self.room = HeldOutPlot(), EchoPlot(), RoomPlot()
        layout = column(self, spacing=8)
        layout.addWidget(self.verdict)
        layout.addWidget(side_by_side({self.held_out: 4, self.echoes: 4, self.room: 3}, 200), 1)
        layout.addWidget(self.test_sets)
        self.room.hide()
        self.attend()
        self.link_takes()

    def show_model(self, model: Model | None, inspection: Inspection | None, waiting: str) -> None:
        self.verdict.refresh()
        self.test_sets.refresh()
        population = inspection.population if inspection else None
        is_tested = population and population.validation and population.has_positions
        self.held_out.plot(population if is_tested else None, "Too few takes have labels." if population else waiting)
        if model is not self._model or not model:
            self._model, calibration = model, self.session.project
            self._reader.drop()
            self.restore()
            self.room.hide()
            self.echoes.plot(None, "Reading…" if model else waiting)
            if model:
                self._reader.request(lambda job: read_echoes(calibration, model))

    def _show_echoes(self, echoes: EchoMap | None) -> None:
        self.echoes.plot(echoes, "Too few takes have labels.")
        self.room.plot(echoes.room if echoes else None)
        self.room.setVisible(bool(self.room.data and self.room.data.walls))
