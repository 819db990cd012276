"""The Train button, and how well the model did beside the alternatives."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from solomic import Model
from solomic.exchange.source import counted
from solomic.store.status import Status
from solomic_app.gui.widgets import Figure, button, label, restyle, row, tooltip

CAPTIONS = ("Held-out error", "Diffusion map", "Nearest neighbours")


def errors(model: Model | None) -> list[str]:
    if not model or not model.validation:
        return ["–"] * len(CAPTIONS)
    figures = model.validation.rmse, model.diffusion.held_out_rmse, model.validation.neighbours_rmse
    return ["–" if figure is None else model.space.format_distance(figure) for figure in figures]


class Scoreboard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", True)
        self.button = button("Train", primary=True)
        self.button.setProperty("large", True)
        self.button.setMinimumWidth(138)
        self.figures = [Figure(caption) for caption in CAPTIONS]
        self.sentence = label(wrap=True)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self.button, *self.figures, self.sentence, spacing=22)
        layout.setStretchFactor(self.sentence, 1)
        layout.setContentsMargins(14, 8, 14, 8)
        self.setLayout(layout)

    def show_state(self, status: Status, model: Model | None, training: bool, writable: bool, edited: bool) -> None:
        current = status.model == "current"
        self.button.setText("Cancel" if training else "Train" if status.model == "none" else "Train again")
        self.button.setEnabled(writable)
        restyle(self.button, "primary", not training and (edited or not current))

        tested = None if training or not model else model.validation
        for figure, text in zip(self.figures, errors(None if training else model), strict=True):
            figure.show_value(text)
            figure.setEnabled(current and tested is not None)
            figure.setToolTip(tooltip(" ".join(model.summary()[:-1]) if model and tested else ""))
        restyle(self.figures[0].value, "tone", "info" if current and tested else "")

        takes = f"{counted(len(status.usable), 'take')}" + (
            f" at {counted(status.positions, 'position')}" * (status.positions > 0)
        )
        warns = status.model == "stale" or bool(tested and not tested.interpolates)
        if training:
            text, warns = f"Training on {takes}. The plots show the best embedding so far.", False
        elif status.model == "stale":
            text = "Out of date: the takes have changed since this model was trained. Train again before you localize."
        elif edited:
            text = "The settings have been edited. Train to use them."
        elif model and tested:
            text = f"{tested.advice} The errors are for positions left out whole, so they are cautious."
        elif model:
            text = " ".join(model.summary())
        else:
            text = f"Ready to train on {takes}. Training chooses the band and ε by itself." if not current else ""
        self.sentence.setText(text)
        restyle(self.sentence, "tone", "warning" if warns else "")
