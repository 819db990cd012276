"""The kernel's eigenvalues, with the gap and the number of dimensions that it suggests."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsRectItem

from solomic.exchange.source import counted
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import Inspection


def gap_remark(inspection: Inspection) -> str:
    gap, region = inspection.embedding.gap, inspection.population.region
    axes = max(1, int(region.varying.sum())) if region else len(inspection.population.space)
    circle = bool(region and region.closed)
    suggests, project = f"The gap suggests {counted(gap, 'dimension')}", f"{axes} {'axis' if axes == 1 else 'axes'}"
    if gap == axes + circle:
        return f"{suggests}: {project}, and one more for the full circle." if circle else f"{suggests}, for {project}."
    needs = f" and, as a full circle, needs {axes + 1}" if circle else ""
    fewer, more = "One direction changes the sound less.", "Something else varies too, or the step is coarse."
    return f"{suggests}, but the project has {project}{needs}. {fewer if gap < axes + circle else more}"


class EigenvaluePlot(Plot[Inspection]):
    title = "Eigenvalues"

    def draw(self, data: Inspection) -> None:
        values, gap, colours = data.embedding.eigenvalues, data.embedding.gap, self.colours
        numbers = np.arange(len(values))
        shade = colours.tint(colours.accent, 0.18)
        band = self.add(QGraphicsRectItem(QRectF(gap + 0.2, -1, 0.6, 3)))
        band.setBrush(QColor(shade))
        band.setPen(self.pen(shade))
        self.curve(numbers, values, colours.border, 1.4)
        inks = np.where((numbers > 0) & (numbers <= gap), colours.accent, colours.disabled)
        self.dots(np.column_stack([numbers, values]), inks, size=8)
        self.across.describe("number j", whole=True)
        self.up.describe("λⱼ")
        self.frame(numbers, values, margin=0.08)
        self.heading.say(self.title, [Key("gap", "patch", colours.tint(colours.accent, 0.35))], gap_remark(data))

    def numbers(self, data: Inspection) -> Numbers:
        rows = [(j, value, 0 < j <= data.embedding.gap) for j, value in enumerate(data.embedding.eigenvalues)]
        return ["j", "eigenvalue", "before_gap"], rows
