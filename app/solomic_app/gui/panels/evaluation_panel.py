"""How the model answered labelled recordings that it was not trained on."""

from functools import partial

from PySide6.QtWidgets import QWidget

from solomic import Evaluation
from solomic_app.gui.exchange.import_dialog import EvaluationDialog
from solomic_app.gui.file_dialogs import ask_where, save_and_say
from solomic_app.gui.panels.plot_board import side_by_side, stacked
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.confusion import ConfusionPlot
from solomic_app.gui.plots.truth import TruthPlot, evaluation_plot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Card, ComboBox, Metrics, button, column, label, restyle, row, scrolling

_MOST_FAILURES = 20


class EvaluationPanel(QWidget):
    """Shows the results on a test set, with the button that evaluates one.

    One line until there is a test set. Those of earlier models stay to choose from, for comparison.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._count = 0
        self.choice, self.metrics = ComboBox(), Metrics()
        self.choice.setAccessibleName("Test set")
        self.choice.activated.connect(self.refresh)
        self.evaluate = button("Evaluate…", lambda: EvaluationDialog(session, self.window()).begin())
        self.export = button("Export CSV…", self._export)
        self.details, self.worst = label(wrap=True), label(role="muted", wrap=True)
        self._invitation = label("Try the model on labelled recordings of your own.", "muted")
        lines = column(content := QWidget(), spacing=8)
        lines.addLayout(row(self.metrics, None))
        lines.addWidget(self.details)
        lines.addWidget(self.worst)
        lines.addStretch()
        self._results, card = scrolling(content), Card("Test set")
        card.header.insertWidget(1, self.choice)
        card.header.insertWidget(1, self._invitation)
        card.header.addWidget(self.export)
        card.header.addWidget(self.evaluate)
        card.body.addWidget(self._results)
        card.body.setContentsMargins(16, 10, 10, 10)
        self.plots: dict[type[Plot], Plot] = {kind: kind() for kind in (TruthPlot, ConfusionPlot)}
        self._pictures = stacked(*self.plots.values())
        self._halves = side_by_side({card: 3, self._pictures: 2}, 0)
        column(self).addWidget(self._halves)

    @property
    def shown(self) -> Evaluation | None:
        evaluation: Evaluation | None = self.choice.value()
        return evaluation

    def refresh(self) -> None:
        session, sets = self._session, list(self._session.test_sets)
        names = [one.name + " (earlier model)" * (not session.is_of_model(one)) for one in sets]
        chosen = sets[-1] if sets and len(sets) != self._count else self.shown
        self._count = len(sets)
        self.choice.offer(zip(names, sets, strict=True), chosen)
        self.evaluate.setEnabled(session.current_model is not None)
        self._invitation.setVisible(not sets)
        for part in (self.choice, self.export, self._results, self._pictures):
            part.setVisible(bool(sets))
        if not (tested := self.shown):
            self._halves.setFixedHeight(self.evaluate.sizeHint().height() + 22)
            return
        self._halves.setFixedHeight(250)
        self.metrics.show_values(tested.headline())
        self.details.setText(" ".join(tested.details()))
        restyle(self.details, "tone", "warning" if tested.known or tested.failures else "")
        worst = [*tested.worst(), *tested.failures[:_MOST_FAILURES]]
        self.worst.setText("\n".join(f"{one.file}: {tested.outcome(one)}" for one in worst))
        wanted, data = evaluation_plot(tested)
        for kind, plot in self.plots.items():
            plot.plot(data if kind is wanted else None)
            plot.setVisible(kind is wanted)

    def _export(self) -> None:
        if self.shown and (path := ask_where(self._session, self, "test set", {".csv": "CSV table"})):
            save_and_say(self._session, path, partial(self.shown.write_csv, path))
