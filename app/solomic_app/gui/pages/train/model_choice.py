"""The two models of positions with their held-out errors, and the choice of the one that answers."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QRadioButton, QWidget

from solomic import Model
from solomic.messages import HELD_OUT_ERROR
from solomic.models import DIFFUSION_MAP, GAUSSIAN_PROCESS
from solomic_app.gui.widgets import label, restyle, tooltip
from solomic_app.gui.wording import model_title

_TIPS = {
    GAUSSIAN_PROCESS: "The default. It is usually more exact in a room, and does not depend on ε.",
    DIFFUSION_MAP: "The papers' method, whose embedding is drawn below. Its answers depend on ε.",
}


class ModelChoice(QWidget):
    """A small table: for each model, the button that makes it answer and its held-out error."""

    chosen = Signal(str)  # a value of `Settings.answer_with`

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {name: QRadioButton(model_title(name)) for name in _TIPS}
        self.errors = {name: label(role="heading") for name in _TIPS}
        for error in self.errors.values():
            error.setToolTip(tooltip("The RMS error at positions that were left out of training, one at a time"))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(2)
        grid.addWidget(label("Answer with", "muted"), 0, 0)
        grid.addWidget(label(HELD_OUT_ERROR, "muted"), 0, 1, Qt.AlignmentFlag.AlignRight)
        for line, (name, option) in enumerate(self.buttons.items(), 1):
            option.setToolTip(tooltip(_TIPS[name]))
            option.clicked.connect(lambda *_, name=name: self.chosen.emit(name))
            grid.addWidget(option, line, 0)
            grid.addWidget(self.errors[name], line, 1, Qt.AlignmentFlag.AlignRight)

    def show_errors(self, model: Model | None, is_preview: bool, may_choose: bool) -> None:
        """Show a model's errors, or hide while there are none."""
        errors = model.held_out_errors if model else {}
        self.setVisible(bool(errors))
        if not model:
            return
        for name, option in self.buttons.items():
            option.setEnabled(may_choose and len(errors) > 1)
            self.errors[name].setText(model.space.format_distance(errors.get(name)))
        if model.validation and not model.validation.interpolates:  # Its error would be that of mere guesses.
            self.errors[GAUSSIAN_PROCESS].setText("unknown")
        tone = "bad" if not model.embedding.connected else "info" if is_preview else ""
        restyle(self.errors[DIFFUSION_MAP], "tone", tone)
