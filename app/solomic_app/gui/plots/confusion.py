"""Which places were taken for which, as a table of shaded counts."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsRectItem

from solomic.validation import Confusion
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.heading import Key

# With more places, only every few are named and the counts are left to the shades.
_MOST_WRITTEN = 16
_LONGEST_COLUMN_NAME = 3


def shortened(name: str, letters: int = 16) -> str:
    """Cut a long name short, with an ellipsis."""
    return name if len(name) <= letters else f"{name[: letters - 1]}…"


class ConfusionPlot(Plot[Confusion]):
    """Shows the confusion matrix of the places.

    The columns go by the rows' numbers, unless the names are short enough to fit under them.
    """

    title = "Confusion"

    def draw(self, data: Confusion) -> None:
        colours, count, titles = self.colours, len(data.names), [str(row[0]) for row in data.rows()]
        for row, column in zip(*np.nonzero(data.counts), strict=True):
            ink = colours.accent if row == column else colours.warning if column == count else colours.bad
            cell = self.add(QGraphicsRectItem(QRectF(column - 0.48, -row - 0.47, 0.96, 0.94)))
            cell.setBrush(QColor(colours.tint(ink, 0.15 + 0.45 * data.shares[row, column])))
            cell.setPen(Qt.PenStyle.NoPen)
            if count <= _MOST_WRITTEN:
                self.text(column, -row, str(data.counts[row, column])).setColor(colours.text)
        numbered = range(0, count, -(-count // _MOST_WRITTEN))
        is_short = max(map(len, data.names)) <= _LONGEST_COLUMN_NAME
        columns = [titles[row] if is_short else str(row + 1) for row in numbered]
        rows = {-row: titles[row] if is_short else f"{shortened(titles[row])}  {row + 1}" for row in numbered}
        rows |= {-count: titles[count]} if len(titles) > count else {}
        self.across.describe("answer")
        self.across.name_ticks([*numbered, count], [*columns, "?"])
        self.up.describe("true place")
        self.up.name_ticks(list(rows), list(rows.values()))
        self.frame((-0.5, count + 0.5), (0.5 - len(titles), 0.5), margin=0)
        inks = {"right": colours.accent, "wrong": colours.bad, "unknown (?)": colours.warning}
        self.heading.say(self.title, [Key(text, "patch", colours.tint(ink, 0.5)) for text, ink in inks.items()])

    def numbers(self, data: Confusion) -> Numbers:
        return data.header(), data.rows()
