"""The base of plots whose points are takes or segments: hover names one, and a click or a lasso selects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QPolygonF
from PySide6.QtWidgets import QToolTip

from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.dots import mapped
from solomic_app.gui.widgets import tooltip

Data = TypeVar("Data")
_REACH_PIXELS = 10


@dataclass(frozen=True)
class Selection:
    """The ids of the selected points, and of the neighbours that are marked with them."""

    ids: Sequence[int] = ()
    neighbours: Sequence[int] = ()


def dot_size(count: int) -> float:
    """Choose the dots' diameter in pixels: the more there are, the smaller."""
    return 8 if count <= 150 else 6 if count <= 1000 else 4


class TakePlot(Plot[Data]):
    """A plot whose points have ids, and can be pointed at and selected."""

    picked = Signal(list, bool)  # take ids, and whether they join the selection
    tapped = Signal(int)  # a click chose this take alone
    pointed = Signal(object)  # the id under the pointer, or None

    def __init__(self) -> None:
        super().__init__()
        self.describe: Callable[[int], str] = "Take {}".format
        self.points, self.ids = np.empty((0, 2)), np.empty(0, int)
        self._by_column = False
        self._loop: list[QPointF] = []

    def offer(self, points: np.ndarray, ids: np.ndarray, by_column: bool = False) -> None:
        """Say, last in `draw`, where the takes are. With `by_column`, a take stands for all that lies above it."""
        self.points, self.ids, self._by_column = points, ids, by_column
        self._near = self.dots(shape="dot" if by_column else "ring", size=11)
        self._rings = self.dots(shape="dot" if by_column else "ring", size=8 if by_column else 14)
        if not by_column:  # Below the dots, or a dense selection would blot them out.
            self._near.setZValue(-1)
            self._rings.setZValue(-1)
        self._lasso = self.curve((), (), self.colours.accent, 1.4, dashed=True)
        self._loop = []

    def draw_marks(self, data: Data, marks: Any) -> None:
        chosen = marks if marks and not self.paper_density else Selection()
        selected, near = (self.points[np.isin(self.ids, ids)] for ids in (chosen.ids, chosen.neighbours))
        # On an image, only white inside black shows everywhere.
        self._near.place(*((selected, "#000000") if self._by_column else (near, self.colours.warning)))
        self._rings.place(selected, "#ffffff" if self._by_column else self.colours.text)

    def takes_at(self, scene_point: QPointF) -> list[int]:
        """The nearest take within reach, and any others at the very same point."""
        if self.data is None or not len(self.ids) or not self.box.sceneBoundingRect().contains(scene_point):
            return []
        offsets = mapped(self.box.childGroup.sceneTransform(), self.points) - scene_point.toTuple()
        distances = np.nan_to_num(np.abs(offsets[:, 0]) if self._by_column else np.hypot(*offsets.T), nan=np.inf)
        reach = np.inf if self._by_column else _REACH_PIXELS
        return self.ids[(distances == distances.min()) & (distances < reach)].tolist()

    def hovered(self, scene_point: QPointF) -> None:
        ids = [] if self._loop else self.takes_at(scene_point)
        self.pointed.emit(ids[0] if ids else None)
        more = f"\nand {len(ids) - 1} more here" if len(ids) > 1 else ""
        text = tooltip(self.describe(ids[0]) + more) if ids else ""
        QToolTip.showText(self.view.mapToGlobal(self.view.mapFromScene(scene_point)), text, self.view)

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        ids, adding = self.takes_at(self.box.mapViewToScene(QPointF(x, y))), _adds(modifiers)
        self.picked.emit(ids, adding)
        if len(ids) == 1 and not adding:
            self.tapped.emit(ids[0])

    def dragged(self, event: Any) -> bool:
        if self.data is None:
            return False
        if event.isStart() or not self._loop:
            self._loop = [self.box.mapSceneToView(event.buttonDownScenePos())]
        self._loop.append(self.box.mapSceneToView(event.scenePos()))
        corners = np.array([point.toTuple() for point in (*self._loop, self._loop[0])])
        self._lasso.setData(*corners.T)
        if event.isFinish():
            if self._by_column:
                inside = (self.points[:, 0] >= corners[:, 0].min()) & (self.points[:, 0] <= corners[:, 0].max())
            else:
                loop, rule = QPolygonF(self._loop), Qt.FillRule.WindingFill
                inside = np.array([loop.containsPoint(QPointF(x, y), rule) for x, y in self.points.tolist()], bool)
                inside &= np.isfinite(self.points).all(1)
            self._loop = []
            self._lasso.setData([], [])
            self.picked.emit(self.ids[inside].tolist(), _adds(event.modifiers()))
        return True


def _adds(modifiers: Qt.KeyboardModifier) -> bool:
    return bool(modifiers & Qt.KeyboardModifier.ControlModifier)
