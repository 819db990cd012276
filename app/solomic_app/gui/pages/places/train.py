"""Step 4 for named places: how well they are told apart, and what to do about the worst pair."""

from solomic import PlaceModel
from solomic.method.places.model import MIN_PLACES
from solomic.method.verdict import judge
from solomic_app.gui.jobs import Job, Latest
from solomic_app.gui.page import Page
from solomic_app.gui.pages.plot_board import PlotBoard, side_by_side, stacked
from solomic_app.gui.pages.train.scoreboard import GradeLabel
from solomic_app.gui.plots.confusion import ConfusionPlot
from solomic_app.gui.plots.places import PlaceEigenvaluePlot, PlaceEmbeddingPlot, PlaceView
from solomic_app.gui.session import Session, warm
from solomic_app.gui.steps import Step
from solomic_app.gui.widgets import Card, ComboBox, EmptyState, Figure, Notice, button, column, label, restyle, row
from solomic_app.gui.wording import held_out_figures


class PlaceTrainPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model: PlaceModel | None = None
        self._digest: str | None = None
        self._training: Job | None = None
        self._loader = Latest(session.jobs, "Reading the model", self._loaded)
        self.button = button("Train", self.train, primary=True)
        self.button.setProperty("large", True)
        self.grade = GradeLabel()
        self.figures = {caption: Figure(caption) for caption, _ in held_out_figures(None)}
        self.advice, self.caution = Notice(), label(role="muted", wrap=True)
        self.merge = button("Merge them", self._merge, tip="Edit ▸ Undo takes it back")
        self.to_record = button("Go to Record", lambda: session.go_to(Step.RECORD))
        self.advice.line.addWidget(self.merge)
        self.advice.line.addWidget(self.to_record)
        self._scores = Card()
        self._scores.body.addLayout(row(self.button, self.grade, *self.figures.values(), None, spacing=36))
        self._scores.body.addWidget(self.caution)
        self._scores.body.addWidget(self.advice)

        self.embedding, self.eigenvalues, self.confusion = PlaceEmbeddingPlot(), PlaceEigenvaluePlot(), ConfusionPlot()
        self.columns = ComboBox()
        self.columns.setAccessibleName("The embedding's coordinates")
        self.columns.currentIndexChanged.connect(self._show_embedding)
        self.embedding.body.addLayout(row(None, self.columns))
        self.board = PlotBoard(session)
        beside = stacked(self.confusion, self.eigenvalues)
        column(self.board).addWidget(side_by_side({self.embedding: 1, beside: 1}, least_height=380))
        self.board.attend()
        self.empty = EmptyState(
            "Too few places yet",
            f"Record or import at least {MIN_PLACES}. Training then takes a second or two.",
            button("Go to Record", lambda: session.go_to(Step.RECORD), primary=True),
        )
        for part in (self.empty, self._scores, self.board):
            self.body.addWidget(part, stretch=int(part is not self._scores))
        self.setFocusProxy(self.button)
        self.reset()

    def reset(self) -> None:
        self._loader.drop()
        self._digest = self._training = None
        self._loaded(None)

    def refresh(self) -> None:
        calibration = self.session.calibration
        if not calibration:
            return
        status = calibration.status
        if self._digest != status.contents.model_digest:
            self._digest = status.contents.model_digest
            self._loader.request(lambda job: calibration.stored_model)
        too_few = len(status.places) < MIN_PLACES
        self.empty.setVisible(too_few)
        for part in (self._scores, self.board):
            part.setVisible(not too_few)
        self.button.setText("Cancel" if self._training else "Train" if status.model == "none" else "Train again")
        self.button.setEnabled(self.session.writable)
        restyle(self.button, "primary", status.model != "current" and not self._training)
        model = self.model if status.model == "current" else None
        self.grade.show_grade(judge(model).grade if model else None)
        for caption, text in held_out_figures(model):
            self.figures[caption].show_value(text)
        self.caution.setText(model.validation.caution if model else "")
        self.caution.setVisible(model is not None)
        self.merge.setVisible(bool(model and model.validation.confused_pair and self.session.writable))
        self.to_record.setVisible(bool(model and not model.validation.is_sound))
        if model:
            is_fine = model.validation.is_sound and not model.remarks
            self.advice.say(" ".join([*model.remarks, model.validation.advice]), "good" if is_fine else "warning")
        else:
            stale = "The places have changed since these pictures were made. Train again."
            self.advice.say(stale if status.model == "stale" else "", "warning")

    def offers_to_cancel(self, job: Job) -> bool:
        return job is self._training

    def train(self) -> None:
        calibration = self.session.project

        def work(job: Job) -> None:
            calibration.train(progress=job.progress)
            warm(calibration)

        def finished() -> None:
            self._training = self._digest = None
            self.session.refresh()

        if self._training:
            self._training.cancel()
        else:
            self._training = self.session.jobs.start("Training", work, finished=finished)
            self.refresh()

    def _merge(self) -> None:
        if self.model and (pair := self.model.validation.confused_pair):
            self.session.edit(lambda calibration: calibration.rename_place(pair[1], pair[0]), self._merged)

    def _merged(self) -> None:
        if len(self.session.project.status.places) >= MIN_PLACES:
            self.train()

    def _loaded(self, model: PlaceModel | None) -> None:
        self.model = model
        count = min(len(model.places) - 1, model.embedding.coordinates.shape[1]) if model else 0
        pairs = [(f"Coordinates {first + 1} and {first + 2}", first) for first in range(0, max(count, 1), 2)]
        self.columns.offer(pairs, 0)
        self.columns.setVisible(len(pairs) > 1)
        self._show_embedding()
        self.eigenvalues.plot(model)
        self.confusion.plot(model.validation.confusion if model else None)
        self._refresh_if_visible()

    def _show_embedding(self) -> None:
        view = PlaceView(self.model, self.columns.value()) if self.model else None
        self.embedding.plot(view, "" if view else "Press Train.")
