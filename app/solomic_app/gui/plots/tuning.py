"""The diffusion map's error against ε, for the chosen band and as a map of all bands. A click chooses."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal

from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.colouring import Colouring
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import Inspection, with_unit


def band_text(band: tuple[float, float]) -> str:
    """Write a band, as in '100–2000 Hz'."""
    return f"{band[0]:g}–{band[1]:g} Hz"


class _SweepPlot(Plot[Inspection]):
    chosen = Signal(float, tuple)  # ε, and the band

    @staticmethod
    def _label(data: Inspection) -> str:
        return with_unit("error", data.plotted.space) if data.sweep.criterion == "held-out" else "validation error"

    @staticmethod
    def _log_errors(data: Inspection) -> np.ndarray:
        return np.log10(np.maximum(data.sweep.errors, 1e-9))

    @staticmethod
    def _row(data: Inspection) -> int:
        return int(np.abs(data.sweep.bands - data.band_hz).sum(1).argmin())

    def numbers(self, data: Inspection) -> Numbers:
        sweep = data.sweep
        return ["band_low_hz", "band_high_hz", "epsilon", f"{sweep.criterion} error"], [
            (*band, epsilon, error)
            for band, errors in zip(sweep.bands, sweep.errors, strict=True)
            for epsilon, error in zip(sweep.epsilons, errors, strict=True)
        ]


class ErrorCurvePlot(_SweepPlot):
    """Shows the error against ε for the chosen band, with the other bands behind it."""

    title = "Error against ε"

    def draw(self, data: Inspection) -> None:
        scales, errors, colours = np.log10(data.sweep.epsilons), self._log_errors(data), self.colours
        own, epsilon = errors[self._row(data)], np.log10(data.embedding.epsilon)
        apart = np.pad(errors, ((0, 0), (0, 1)), constant_values=np.nan)
        self.curve(np.tile(np.append(scales, np.nan), len(errors)), apart.ravel(), colours.border, 1)
        self.curve(scales, own, colours.accent, 2)
        self.dots(np.column_stack([scales, own]), colours.accent, size=5)
        self.rule(colours.text, epsilon)
        self.across.describe("ε", logarithmic=True)
        self.up.describe(self._label(data), logarithmic=True)
        self.frame(np.append(scales, epsilon), errors)
        others = [Key("other bands", "line", colours.border)] if len(errors) > 1 else []
        self.heading.say(self.title, [Key(band_text(data.band_hz), "line", colours.accent), *others])

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        assert self.data
        self.chosen.emit(10**x, self.data.band_hz)


class ErrorMapPlot(_SweepPlot):
    """Shows the error as an image of band against ε."""

    title = "Error against ε and band"

    def draw(self, data: Inspection) -> None:
        scales, errors, bands = np.log10(data.sweep.epsilons), self._log_errors(data), data.sweep.bands
        step = scales[1] - scales[0]
        area = QRectF(scales[0] - step / 2, -0.5, step * len(scales), len(bands))
        scale = Colouring.spanning(self._label(data), errors)
        self.image(errors.T, Colouring(scale.label, scale.low, scale.high, "image", logarithmic=True), area)
        here = [(np.log10(data.embedding.epsilon), self._row(data))]
        self.dots(here, "#000000", size=12)
        self.dots(here, "#ffffff", size=9)
        self.across.describe("ε", logarithmic=True)
        tops_differ = len(set(bands[:, 1])) == len(bands)
        self.up.describe("band's top (Hz)" if tops_differ else "band (Hz)")
        rows = np.arange(len(bands))[:: 1 + len(bands) // 7]
        self.up.name_ticks(rows, [f"{top:g}" if tops_differ else f"{low:g}–{top:g}" for low, top in bands[rows]])
        self.frame((area.left(), area.right()), (area.top(), area.bottom()), margin=0)

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        assert self.data
        sweep = self.data.sweep
        epsilon = sweep.epsilons[np.abs(np.log10(sweep.epsilons) - x).argmin()]
        self.chosen.emit(float(epsilon), tuple(sweep.bands[np.clip(round(y), 0, len(sweep.bands) - 1)].tolist()))
