"""The kernel's eigenvalues, with the gap and the number of dimensions that it suggests."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsRectItem

from solomic.messages import no_gap
from solomic.showing import counted
from solomic.validation import USABLE_SHARE
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import Inspection


def gap_remark(inspection: Inspection) -> str:
    """Say in words how the spectral gap compares with the project's number of axes."""
    if not inspection.embedding.gap:
        return no_gap(inspection.embedding)
    error, tested = inspection.embedding.rmse, inspection.plotted.validation
    if error and tested and error >= USABLE_SHARE * tested.chance_rmse:
        return "The map does not follow the positions, so this gap says nothing of their dimensions."
    gap, region = inspection.embedding.gap, inspection.plotted.region
    axes = max(1, int(region.varying.sum())) if region else len(inspection.plotted.space)
    circle = bool(region and region.closed)
    suggests, project = f"The gap suggests {counted(gap, 'dimension')}", f"{axes} {'axis' if axes == 1 else 'axes'}"
    ring = "a full circle" if axes == 1 else f"a full circle with {project}"
    if gap == axes + circle:
        return f"{suggests}, as {ring} needs." if circle else f"{suggests}, which matches the project's {project}."
    expected = f"{ring} needs {axes + 1} to form a ring" if circle else f"the project has {project}"
    fewer = "A coarse step can break the ring up." if circle else "One direction changes the sound less."
    cause = fewer if gap < axes + circle else "Something else varies too, or the step is coarse."
    return f"{suggests}, but {expected}. {cause}"


def _stretched(eigenvalues: np.ndarray) -> np.ndarray:
    """Turn eigenvalues into heights on the scale −log₁₀(−log λ).

    The gap is a jump in the ratios of −log λ, which a plain scale hides: there all of them crowd below 1.
    """
    return -np.log10(np.maximum(-np.log(eigenvalues), 1e-9))


def _ticks(low: float, high: float) -> np.ndarray:
    """Choose round eigenvalues that are about evenly spread between two heights."""
    decades = 10.0 ** -np.arange(1, 10)
    roundest = np.concatenate([1 - decades, [0.5, 0.1], 1 - 3 * decades, decades, np.outer(decades, [2, 5, 7]).ravel()])
    ticks: list[float] = []
    for value in np.concatenate([roundest, 1 - np.outer(decades, [2, 5, 7]).ravel()]):
        height = _stretched(value)
        if low <= height <= high and all(
            abs(height - _stretched(np.array(other))) > (high - low) / 6 for other in ticks
        ):
            ticks.append(value)
    return np.array(ticks)


class EigenvaluePlot(Plot[Inspection]):
    """Shows the diffusion map's eigenvalues, and shades the spectral gap."""

    title = "Eigenvalues"

    def draw(self, data: Inspection) -> None:
        heights, gap, colours = _stretched(data.embedding.eigenvalues[1:]), data.embedding.gap, self.colours
        connected = data.embedding.connected
        shows_gap = gap > 0
        numbers = np.arange(1, len(heights) + 1)
        shade = colours.tint(colours.accent, 0.18)
        band = self.add(QGraphicsRectItem(QRectF(gap + 0.2, -20, 0.6, 40)))
        band.setBrush(QColor(shade))
        band.setPen(Qt.PenStyle.NoPen)
        band.setVisible(shows_gap)
        self.curve(numbers, heights, colours.disabled, 1)
        inks = np.where(numbers <= gap, colours.accent, colours.disabled) if connected else colours.bad
        self.dots(np.column_stack([numbers, heights]), inks, size=8)
        self.across.describe("number j")
        self.across.name_ticks(numbers, list(map(str, numbers)))
        self.up.describe("λⱼ")
        spare = max(0.1 * float(np.ptp(heights)), 0.15)
        low, high = heights.min() - spare, heights.max() + spare
        ticks = _ticks(low, high)
        self.up.name_ticks(_stretched(ticks), [f"{tick:.9g}" for tick in ticks])
        self.frame((0.5, len(heights) + 0.5), (low, high), margin=0)
        keys = [Key("gap", "patch", colours.tint(colours.accent, 0.35))] * shows_gap
        self.heading.say(self.title, keys, gap_remark(data))

    def numbers(self, data: Inspection) -> Numbers:
        rows = [(j, value, 0 < j <= data.embedding.gap) for j, value in enumerate(data.embedding.eigenvalues)]
        return ["j", "eigenvalue", "before_gap"], rows
