"""The head of the Diffusion map view: the slider that previews ε, the answer that it moves, and Keep or Revert."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QSlider, QWidget

from solomic import Estimate, Settings
from solomic.data import Region
from solomic.messages import caveat_text
from solomic.models import DIFFUSION_MAP, EPSILON_RANGE
from solomic_app.gui.plots.answers import answer_text, margins_text
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.tuning import band_text
from solomic_app.gui.widgets import ElidedLabel, Metric, button, column, label, restyle, row, tooltip
from solomic_app.gui.wording import setting_words

_STEPS_PER_OCTAVE = 16


def rounded(epsilon: float) -> float:
    """Round ε to the digits that are shown, so that what is kept is what was read."""
    return float(f"{np.clip(epsilon, *EPSILON_RANGE):.3g}")


def _step(epsilon: float) -> int:
    return round(_STEPS_PER_OCTAVE * float(np.log2(epsilon)))


class EpsilonBar(QFrame):
    """The slider that previews the kernel's scale ε, with the buttons that keep or drop the preview."""

    dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("ε")
        self.slider.setPageStep(_STEPS_PER_OCTAVE)
        self.slider.valueChanged.connect(self._moved)
        self.state = ElidedLabel(role="muted")
        self.effect, self.caveat = ElidedLabel(role="muted"), label(role="muted", wrap=True)
        self.answer = Metric("")
        self.answer.setFixedWidth(250)
        self.answer.setToolTip(tooltip("The sound that the Localize step heard last, located again at this ε"))
        self.answer.hide()
        self.automatic = button("Automatic", tip="Train again, and let training choose the band and ε")
        self.revert = button("Revert", tip="Back to the model's own ε and band")
        self.keep = button("Keep", primary=True, tip="Train with the previewed ε and band. Edit ▸ Undo takes it back.")
        scale, actions = column(spacing=2), QWidget()
        scale.addLayout(line := row(label("Scale ε", "heading"), self.state))
        line.setStretchFactor(self.state, 1)
        scale.addWidget(self.slider)
        scale.addWidget(self.effect)
        scale.addWidget(self.caveat)
        self.actions_row = row(None, self.automatic, self.revert, self.keep)
        self.actions_row.setContentsMargins(0, 0, 0, 0)
        actions.setLayout(self.actions_row)
        actions.setFixedWidth(230)  # so that the slider stays under the pointer when they appear
        layout = row(scale, self.answer, actions, spacing=20)
        layout.setStretch(0, 1)
        layout.setContentsMargins(16, 6, 12, 6)
        self.setLayout(layout)
        self.setProperty("card", True)
        self._asked: int | None = None

    def _moved(self, step: int) -> None:
        self._asked = step
        self.dragged.emit(2 ** (step / _STEPS_PER_OCTAVE))

    def show_answer(self, region: Region, answer: Estimate) -> None:
        """Show where the sound that was located last comes out at the ε on show."""
        self.answer.show_value(answer_text(region, answer) or "Unknown")
        self.answer.caption.setText(", ".join(filter(None, ["Last located sound", margins_text(region, answer)])))
        self.answer.show()

    def show_state(self, kept: Inspection | None, preview: Inspection | None, stored: Settings, writable: bool) -> None:
        fixed = stored.epsilon is not None or stored.band_hz is not None
        self.automatic.setVisible(fixed and writable and not preview)
        self.revert.setVisible(preview is not None)
        self.keep.setVisible(preview is not None and writable)
        for text in (self.state, self.answer.value):
            restyle(text, "tone", "info" if preview else "")
        # The eigenvalues say so themselves when the graph has fallen apart.
        caveat = kept.diffusion.caveat if kept and kept.diffusion and kept.embedding.connected else None
        self.caveat.setText(caveat_text(caveat))
        self.caveat.setVisible(bool(caveat))
        if not (shown := preview or kept):
            self.state.setText("")
            self.effect.setText("")
            return
        epsilon, step = shown.embedding.epsilon, _step(shown.embedding.epsilon)
        origin = "preview" if preview else "set by you" if stored.epsilon else "tuned"
        features = f"{setting_words('features', shown.diffusion.feature_kind)}, " if shown.diffusion else ""
        self.state.setText(f"{epsilon:.3g} ({origin}) · {features}{band_text(shown.band_hz)}")
        if stored.answer_with != DIFFUSION_MAP:
            self.effect.setText("ε moves the answers only if you answer with the diffusion map.")
        elif preview and kept:
            self.effect.setText(f"Localize goes on with ε = {kept.embedding.epsilon:.3g} until you press Keep.")
        else:
            self.effect.setText("Drag it to see how the embedding and the answers change.")
        # A preview that lags behind the slider must not pull it back.
        if preview is None or self._asked is None:
            with QSignalBlocker(self.slider):
                self.slider.setRange(
                    min(_step(shown.sweep.epsilons[0]), step), max(_step(shown.sweep.epsilons[-1]), step)
                )
                self.slider.setValue(step)
        if preview is None or step == self._asked:
            self._asked = None
