"""A timeline on which a turn is selected, and dragged to another lane or by its ends. It only asks for the changes."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QPoint, QPointF, Qt, Signal

from solomic import Turn
from solomic_app.gui.plots.places import Highlight
from solomic_app.gui.plots.timeline import Timeline, TimelinePlot

_GRIP_PIXELS = 6
_SHORTEST_SECONDS = 0.1


class EditableTimelinePlot(TimelinePlot):
    """A drag up or down takes a turn along, a drag on an end of the selected turn moves that, and any other pans."""

    dropped = Signal(Turn, Turn)  # a turn, and what the drag has made of it
    menu_requested = Signal(float, Turn, QPoint)  # the moment and the turn under a right click, and where on the screen

    def __init__(self) -> None:
        super().__init__()
        self.is_editable = False
        self.selected: Turn | None = None
        self._grip: tuple[Turn, str] | None = None  # the turn being dragged, and its field that follows the pointer
        self._preview: Turn | None = None

    def select(self, turn: Turn | None) -> None:
        self.selected = turn
        self.mark(self.marks)

    def draw(self, data: Timeline) -> None:
        super().draw(data)
        self._frame, self._ghost = (
            self.curve((), (), self.colours.text, 2.5),
            self.curve((), (), self.colours.text, 1.5, True),
        )

    def draw_marks(self, data: Timeline, marks: Highlight | None) -> None:
        super().draw_marks(data, marks)
        self._frame.setData(*self.outline_of(self.selected))
        self._ghost.setData(*self.outline_of(self._preview))

    def hovered(self, scene_point: QPointF) -> None:
        if self.data and not self._grip:
            super().hovered(scene_point)
            is_on_end = self._end_at(self.box.mapSceneToView(scene_point))
            self.view.viewport().setCursor(Qt.CursorShape.SizeHorCursor if is_on_end else Qt.CursorShape.ArrowCursor)

    def right_clicked(self, scene_point: QPointF, on_screen: QPoint) -> None:
        point = self.box.mapSceneToView(scene_point)
        if self.is_editable and (turn := self.under(point.x(), point.y()).turn):
            self.menu_requested.emit(point.x(), turn, on_screen)
        else:
            super().right_clicked(scene_point, on_screen)

    def dragged(self, event: Any) -> bool:
        if event.isStart():
            self._grip = self._gripped(event.buttonDownScenePos(), event.scenePos())
        if not self._grip:
            return False
        turn, moved = self._grip[0], self._moved(*self._grip, self.box.mapSceneToView(event.scenePos()))
        self._preview = moved
        if event.isFinish():
            self._grip = self._preview = None
            if moved != turn:
                self.dropped.emit(turn, moved)
        self.mark(self.marks)
        return True

    def _gripped(self, pressed: QPointF, now: QPointF) -> tuple[Turn, str] | None:
        if not self.data or not self.is_editable:
            return None
        point, way = self.box.mapSceneToView(pressed), now - pressed
        if abs(way.y()) > abs(way.x()):
            turn = self.under(point.x(), point.y()).turn
            return (turn, "place") if turn else None
        end = self._end_at(point)
        return (self.selected, end) if self.selected and end else None

    def _end_at(self, point: QPointF) -> str:
        """Name the end of the selected turn that is under a point: "start", "end" or ""."""
        turn = self.selected
        if not (turn and self.is_editable and self.data) or self.lane_at(point.y()) != [turn.place]:
            return ""
        distance, end = min((abs(point.x() - getattr(turn, end)), end) for end in ("start", "end"))
        return end if distance <= _GRIP_PIXELS * self.box.viewPixelSize()[0] else ""

    def _moved(self, turn: Turn, field: str, point: QPointF) -> Turn:
        assert self.data
        if field == "start":
            return replace(turn, start=min(max(point.x(), self.data.span[0]), turn.end - _SHORTEST_SECONDS))
        if field == "end":
            return replace(turn, end=max(min(point.x(), self.data.span[1]), turn.start + _SHORTEST_SECONDS))
        return replace(turn, place=next(iter(self.lane_at(point.y())), turn.place))
