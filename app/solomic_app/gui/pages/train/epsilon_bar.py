"""The head of the Diffusion map view: the slider that previews ε, the error that it moves, and Keep or Revert."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QSlider, QWidget

from solomic import Settings
from solomic.messages import caveat_text
from solomic.models import EPSILON_RANGE
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.tuning import band_text
from solomic_app.gui.widgets import ElidedLabel, Metric, button, column, label, restyle, row, tooltip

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
        self.caveat = label(role="muted", wrap=True)
        self.error = Metric("The map's own error")
        self.error.setToolTip(tooltip("The papers' estimate, with whole positions held out"))
        self.automatic = button("Automatic", tip="Train again, and let training choose the band and ε")
        self.revert = button("Revert", tip="Back to the model's own ε and band")
        self.keep = button("Keep", primary=True, tip="Train with the previewed ε and band. Edit ▸ Undo takes it back.")
        scale, actions = column(spacing=2), QWidget()
        scale.addLayout(line := row(label("Scale ε", "heading"), self.state))
        line.setStretchFactor(self.state, 1)
        scale.addWidget(self.slider)
        scale.addWidget(self.caveat)
        self.actions_row = row(None, self.automatic, self.revert, self.keep)
        self.actions_row.setContentsMargins(0, 0, 0, 0)
        actions.setLayout(self.actions_row)
        actions.setFixedWidth(300)  # so that the slider stays under the pointer when they appear
        layout = row(self.error, scale, actions, spacing=24)
        layout.setStretch(1, 1)
        layout.setContentsMargins(16, 6, 12, 6)
        self.setLayout(layout)
        self.setProperty("card", True)
        self._asked: int | None = None

    def _moved(self, step: int) -> None:
        self._asked = step
        self.dragged.emit(2 ** (step / _STEPS_PER_OCTAVE))

    def show_state(self, kept: Inspection | None, preview: Inspection | None, stored: Settings, writable: bool) -> None:
        fixed = stored.epsilon is not None or stored.band_hz is not None
        self.automatic.setVisible(fixed and writable and not preview)
        self.revert.setVisible(preview is not None)
        self.keep.setVisible(preview is not None and writable)
        restyle(self.state, "tone", "info" if preview else "")
        # The eigenvalues say so themselves when the graph has fallen apart.
        caveat = kept.diffusion.caveat if kept and kept.diffusion and kept.embedding.connected else None
        self.caveat.setText(caveat_text(caveat))
        self.caveat.setVisible(bool(caveat))
        if not (shown := preview or kept):
            self.state.setText("")
            self.error.show_value("–")
            return
        epsilon, step = shown.embedding.epsilon, _step(shown.embedding.epsilon)
        self.error.show_value(shown.plotted.space.format_distance(shown.embedding.rmse))
        restyle(self.error.value, "tone", "bad" if not shown.embedding.connected else "info" if preview else "")
        origin = "not kept" if preview else "set by you" if stored.epsilon else "tuned"
        features = f"{shown.diffusion.feature_kind}, " if shown.diffusion else ""
        self.state.setText(f"ε = {epsilon:.3g} · {features}{band_text(shown.band_hz)} · {origin}")
        # A preview that lags behind the slider must not pull it back.
        if preview is None or self._asked is None:
            with QSignalBlocker(self.slider):
                self.slider.setRange(
                    min(_step(shown.sweep.epsilons[0]), step), max(_step(shown.sweep.epsilons[-1]), step)
                )
                self.slider.setValue(step)
        if preview is None or step == self._asked:
            self._asked = None
