"""The slider that previews ε, and the buttons that keep or drop the preview."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from solomic import Settings
from solomic.method.settings import EPSILON_RANGE
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.tuning import band_text
from solomic_app.gui.widgets import button, label, restyle, row, tooltip

_STEPS_PER_OCTAVE = 16


def rounded(epsilon: float) -> float:
    """As it is shown, so that what is kept is what was read."""
    return float(f"{np.clip(epsilon, *EPSILON_RANGE):.3g}")


def _step(epsilon: float) -> int:
    return round(_STEPS_PER_OCTAVE * float(np.log2(epsilon)))


class EpsilonBar(QWidget):
    dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("ε")
        self.slider.setPageStep(_STEPS_PER_OCTAVE)
        self.slider.valueChanged.connect(self._moved)
        self.state = label()
        self.state.setFixedWidth(340)
        self.automatic = button("Automatic", tip="Train again, and let training choose the band and ε")
        self.revert = button("Revert", tip="Back to the model's own ε and band")
        self.keep = button("Keep", tip="Train with the previewed ε and band. Edit ▸ Undo takes it back.")
        self.slider.setToolTip("ε moves the embedding and the diffusion map's error")
        layout = row(label("Scale ε", "heading"), self.slider, self.state, self.automatic, self.revert, self.keep)
        layout.setContentsMargins(2, 0, 0, 0)
        layout.insertSpacing(2, 6)
        self.setLayout(layout)
        self._asked: int | None = None

    def _moved(self, step: int) -> None:
        self._asked = step
        self.dragged.emit(2 ** (step / _STEPS_PER_OCTAVE))

    def show_state(self, kept: Inspection | None, preview: Inspection | None, stored: Settings, writable: bool) -> None:
        fixed = stored.epsilon is not None or stored.band_hz is not None
        self.automatic.setEnabled(fixed and writable)
        self.revert.setEnabled(preview is not None)
        self.keep.setEnabled(preview is not None and writable)
        restyle(self.keep, "primary", preview is not None)
        restyle(self.state, "tone", "info" if preview else "")
        if not (shown := preview or kept):
            self.state.setText("")
            return
        epsilon, step = shown.embedding.epsilon, _step(shown.embedding.epsilon)
        origin = "not kept" if preview else "set by you" if stored.epsilon else "tuned"
        features = f"{shown.diffusion.feature_kind}, " if shown.diffusion else ""
        self.state.setText(f"ε = {epsilon:.3g} · {features}{band_text(shown.band_hz)} · {origin}")
        self.state.setToolTip(tooltip((shown.diffusion and shown.diffusion.caveat) or ""))
        # A preview that lags behind the slider must not pull it back.
        if preview is None or self._asked is None:
            self.slider.blockSignals(True)
            self.slider.setRange(min(_step(shown.sweep.epsilons[0]), step), max(_step(shown.sweep.epsilons[-1]), step))
            self.slider.setValue(step)
            self.slider.blockSignals(False)
        if preview is None or step == self._asked:
            self._asked = None
