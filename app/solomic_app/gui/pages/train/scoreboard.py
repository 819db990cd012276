"""The Train button, the verdict, and how well the model did beside the alternatives."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from solomic import Grade, Model, Verdict
from solomic.exchange.source import counted
from solomic.method.diffusion import Embedding
from solomic.method.diffusion.embedding import FALLEN_APART
from solomic.method.verdict import judge
from solomic.space import Space
from solomic.store.status import Status
from solomic_app.gui.widgets import Figure, button, label, restyle, row, tooltip

CAPTIONS = ("Held-out error", "Diffusion map", "Nearest neighbours")
TONES = {Grade.GOOD: "good", Grade.COARSE: "warning", Grade.NOT_USABLE: "bad", Grade.UNMEASURED: ""}


def error_text(space: Space, error: float | None) -> str:
    return "–" if error is None else space.format_distance(error)


def errors(model: Model | None) -> list[str]:
    if not model or not model.validation:
        return ["–"] * len(CAPTIONS)
    figures = model.validation.rmse, model.diffusion.held_out_rmse, model.validation.neighbours_rmse
    return [error_text(model.space, figure) for figure in figures]


@dataclass(frozen=True)
class Standing:
    """What the scoreboard shows."""

    status: Status
    model: Model | None  # None while training, too
    verdict: Verdict | None  # None until the labels and batches have been checked
    preview: Embedding | None
    training: bool
    edited: bool  # the settings

    @property
    def grade(self) -> Grade | None:
        if not self.model or self.status.model != "current":
            return None
        return (self.verdict or judge(self.model)).grade


class GradeLabel(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "figure")
        self.setAccessibleName("Verdict")

    def show_grade(self, grade: Grade | None) -> None:
        self.setText(grade.title if grade else "")
        self.setVisible(grade is not None)
        restyle(self, "tone", TONES[grade] if grade else "")


class Scoreboard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", True)
        self.button = button("Train", primary=True)
        self.button.setProperty("large", True)
        self.button.setMinimumWidth(138)
        self.grade = GradeLabel()
        self.sentence = label(wrap=True)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.figures = [Figure(caption) for caption in CAPTIONS]
        layout = row(self.button, self.grade, self.sentence, *self.figures, spacing=16)
        layout.setStretchFactor(self.sentence, 1)
        layout.setContentsMargins(14, 6, 14, 6)
        self.setLayout(layout)
        self.setMinimumHeight(4 * self.sentence.fontMetrics().lineSpacing() + 12)  # so that the plots stay put

    def show_state(self, standing: Standing, writable: bool) -> None:
        status, model, grade = standing.status, standing.model, standing.grade
        self.button.setText("Cancel" if standing.training else "Train" if status.model == "none" else "Train again")
        self.button.setEnabled(writable)
        restyle(self.button, "primary", not standing.training and (standing.edited or status.model != "current"))

        tone = TONES[grade] if grade else ""
        self.grade.show_grade(grade)
        restyle(self, "tone", tone)
        restyle(self, "notice", grade in (Grade.COARSE, Grade.NOT_USABLE))

        for figure, text in zip(self.figures, errors(model), strict=True):
            figure.show_value(text)
            figure.setEnabled(bool(grade and model and model.validation))
            figure.setToolTip(tooltip(" ".join(model.summary()[:-1]) if model else ""))
        restyle(self.figures[0].value, "tone", tone)
        self._show_preview(standing)
        text, sentence_tone = _sentence(standing)
        self.sentence.setText(text)
        restyle(self.sentence, "tone", sentence_tone)

    def _show_preview(self, standing: Standing) -> None:
        """Only the figure that ε moves stays lit."""
        final, moved, neighbours = self.figures
        preview = standing.preview
        restyle(moved.value, "tone", "" if not preview else "info" if preview.connected else "bad")
        if preview:
            moved.show_value(error_text(standing.status.contents.space, preview.rmse))
            moved.setEnabled(True)
            restyle(final.value, "tone", "")
            for unmoved in (final, neighbours):
                unmoved.setEnabled(False)


def _sentence(standing: Standing) -> tuple[str, str]:
    """With its tone."""
    status, model = standing.status, standing.model
    takes = counted(len(status.usable), "take") + f" at {counted(status.positions, 'position')}" * (
        status.positions > 0
    )
    if standing.training:
        return f"Training on {takes}. The plots show the best embedding so far.", ""
    if model and standing.preview:
        return (_what_moves(model), "info") if standing.preview.connected else (FALLEN_APART, "bad")
    if status.model == "stale":
        changed = "Out of date: the takes have changed since this model was trained. Train again before you localize."
        return changed, "warning"
    if standing.edited:
        return "The settings have been edited. Train to use them.", ""
    if model:
        reason = standing.verdict.reason if standing.verdict else "Checking the labels and the batches…"
        apart = [] if model.diffusion.embedding.connected else [FALLEN_APART]
        return " ".join([reason, *model.remarks, *apart]), ""
    ready = f"Ready to train on {takes}. Training chooses the features, the band and ε by itself."
    return ready if status.model == "none" else "", ""


def _what_moves(model: Model) -> str:
    diffusion = model.diffusion
    moves = f"Preview: ε and the band move the diffusion map's error, which was {errors(model)[1]}."
    if diffusion.held_out_rmse is None:
        return "Preview: with so few labels, the diffusion map has no error to show."
    if diffusion.pinning_rmse is not None:
        return f"{moves} The map supplies labels here, so the other two may follow once you keep it."
    return f"{moves} The other two errors, and Solomic's answer, do not depend on them."
