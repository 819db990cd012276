"""Who spoke where, with a lane for each place: through a recording, or through the day so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem, QToolTip

from solomic import Discovery, Turn
from solomic.showing import clock_text
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.confusion import shortened
from solomic_app.gui.plots.places import Highlight, place_colour
from solomic_app.gui.widgets import tooltip

_MOST_EMPTY_LANES = 8
_THICKNESS = 0.62  # of a lane
_REACH_PIXELS = 4
_TOUCHING_SECONDS = 0.01  # The two halves of a split turn get a seam.
_CLOSEST_ZOOM_SECONDS = 5


@dataclass(frozen=True, eq=False)
class Timeline:
    """What a timeline plot draws. Turns of different places may overlap."""

    places: tuple[str, ...]  # in the order of their colours
    turns: Sequence[Turn]
    span: tuple[float, float]  # seconds
    began: datetime | None = None  # the clock at 0 s, if this is a day
    has_lane_for_none: bool = False  # even if it is empty, so that a turn can be dragged there

    @classmethod
    def of_recording(cls, found: Discovery, taught: Iterable[str]) -> "Timeline":
        """Make the timeline of a discovery. The `taught` places come first, so that each has one colour everywhere."""
        return cls(tuple(dict.fromkeys([*taught, *found.places])), found.timeline, (0, found.seconds))

    @cached_property
    def lanes(self) -> dict[str | None, list[Turn]]:
        """The turns of each place from the top, and last those from none. A day keeps a few silent places' lanes."""
        is_fixed = self.began and len(self.places) <= _MOST_EMPTY_LANES
        heard = {turn.place for turn in self.turns}
        lanes: dict[str | None, list[Turn]] = {name: [] for name in self.places if is_fixed or name in heard}
        for turn in sorted(self.turns, key=lambda turn: turn.place is None):
            lanes.setdefault(turn.place, []).append(turn)
        return lanes | {None: lanes.get(None, [])} if self.has_lane_for_none else lanes

    def when(self, seconds: float) -> str:
        """Give a time as the axis shows it."""
        return f"{self.began + timedelta(seconds=seconds):%H:%M:%S}" if self.began else clock_text(seconds)


class TimelinePlot(Plot[Timeline]):
    """Draws turns as bars, in a lane for each place. The wheel zooms in time, and a drag pans."""

    title = "Timeline"
    zooms_upwards = False
    pointed = Signal(Highlight)
    moment_chosen = Signal(float, object)  # by a click, with the `Turn` that is there, or None

    def __init__(self) -> None:
        super().__init__()
        self.playhead: float | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_playhead(self, time: float | None) -> None:
        """Move the playhead, or with None hide it. A zoomed view turns the page when the playhead leaves it."""
        self.playhead, (left, right) = time, self.box.viewRange()[0]
        if time is not None and not left <= time <= right:
            self.box.translateBy(x=time - left - 0.1 * (right - left))
        self.mark(self.marks)

    def zoom(self, factor: float) -> None:
        """Scale the span in view, around the playhead if that is in sight and has left the start."""
        left, right = self.box.viewRange()[0]
        centre = self.playhead if self.playhead and left <= self.playhead <= right else (left + right) / 2
        self.box.scaleBy(x=factor, center=QPointF(centre, 0))
        self.box.sigRangeChangedManually.emit([True, False])

    def draw(self, data: Timeline) -> None:
        colours, (start, end), began = self.colours, data.span, data.began
        self._lanes: dict[str | None, QGraphicsPathItem] = {}
        for lane, (name, turns) in enumerate(data.lanes.items()):
            ink = place_colour(data.places.index(name)) if name in data.places else colours.disabled
            self._bars([(start, end)], lane, colours.window)
            self._lanes[name] = self._bars([(turn.start, turn.end) for turn in turns], lane, ink)
            seams = [later.start for turn, later in pairwise(turns) if later.start - turn.end < _TOUCHING_SECONDS]
            ends = np.tile([-lane - _THICKNESS / 2, -lane + _THICKNESS / 2], len(seams))
            self.curve(np.repeat(seams, 2), ends, colours.surface, 1.5, connect="pairs")
        self._playhead = self.rule(colours.text, dashed=False)
        self._playhead.setZValue(1)
        self._outline = self.curve((), (), colours.text, 1.5)
        self._ticks = self.curve((), (), colours.text, 1, connect="pairs")
        self.across.describe("time of day" if began else "time (h:min:s)" if end >= 3600 else "time (min:s)")
        # Never quite 0, which stands for a recording.
        self.across.clock = (
            (began - began.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds() + 1e-6 if began else 0
        )
        self.up.name_ticks(-np.arange(len(data.lanes)), [shortened(name or "(no place)") for name in data.lanes])
        self.box.setLimits(xMin=start, xMax=end, minXRange=min(_CLOSEST_ZOOM_SECONDS, end - start))
        lanes = (0.5 - max(len(data.lanes), 1), 0.5)
        self.frame(data.span, lanes, margin=0)
        self.box.setYRange(*lanes, padding=0)  # even if zoomed, since lanes come and go
        self.heading.say("The day so far" if began else self.title)

    def _bars(self, spans: Sequence[tuple[float, float]], lane: int, ink: str) -> QGraphicsPathItem:
        """Draw spans in a lane. Their outline keeps a short turn in sight, however long the whole."""
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for start, end in spans:
            path.addRect(QRectF(start, -lane - _THICKNESS / 2, end - start, _THICKNESS))
        item = self.add(QGraphicsPathItem(path))
        item.setBrush(QColor(ink))
        item.setPen(self.pen(ink))
        return item

    def draw_marks(self, data: Timeline, marks: Highlight | None) -> None:
        lit, names = marks if marks and not self.paper_density else Highlight(), list(data.lanes)
        for name, item in self._lanes.items():
            item.setOpacity(0.3 if lit.place and name != lit.place else 1)
        self._outline.setData(*self.outline_of(lit.turn))
        self._playhead.setVisible(self.playhead is not None)
        self._playhead.setValue(self.playhead or 0)
        lanes = np.array([-names.index(name) if name in names else 0.5 - len(names) for _, name in lit.moments], float)
        self._ticks.setData(np.repeat([time for time, _ in lit.moments], 2), np.add.outer(lanes, (0.32, 0.48)).ravel())

    def outline_of(self, turn: Turn | None) -> tuple[list[float], list[float]]:
        """Give the x and the y of a frame around a turn, which are empty if it has no lane."""
        names = list(self.data.lanes) if self.data else []
        if not turn or turn.place not in names:
            return [], []
        top, bottom = (-names.index(turn.place) + edge for edge in (0.42, -0.42))
        return [turn.start, turn.end, turn.end, turn.start, turn.start], [top, top, bottom, bottom, top]

    def lane_at(self, y: float) -> list[str | None]:
        """Give the place of the lane at a height, in a list that is empty above and below the lanes."""
        return [name for lane, name in enumerate(self.data.lanes if self.data else ()) if lane == round(-y)]

    def under(self, x: float, y: float) -> Highlight:
        """Give the place and the turn that are at a point, or within a few pixels."""
        if not self.data or not (lane := self.lane_at(y)):
            return Highlight()
        name, turns, reach = lane[0], self.data.lanes[lane[0]], _REACH_PIXELS * self.box.viewPixelSize()[0]
        near = [turn for turn in turns if turn.start - reach <= x <= turn.end + reach]
        return Highlight(name, min(near, key=lambda turn: max(turn.start - x, x - turn.end), default=None))

    def hovered(self, scene_point: QPointF) -> None:
        if not self.data:
            return
        is_inside = self.box.sceneBoundingRect().contains(scene_point)
        point = self.box.mapSceneToView(scene_point)
        lit, when = self.under(point.x(), point.y()) if is_inside else Highlight(), self.data.when
        text = f"{lit.turn.place or 'No place'}: {when(lit.turn.start)} to {when(lit.turn.end)}" if lit.turn else ""
        QToolTip.showText(self.view.mapToGlobal(self.view.mapFromScene(scene_point)), tooltip(text), self.view)
        self.pointed.emit(lit)

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.setFocus()
        self.moment_chosen.emit(x, self.under(x, y).turn)

    def numbers(self, data: Timeline) -> Numbers:
        if began := data.began:
            clock = [
                [(began + timedelta(seconds=at)).isoformat(timespec="seconds") for at in (one.start, one.end)]
                for one in data.turns
            ]
            rows = zip(clock, data.turns, strict=True)
            return ["start", "end", "seconds", "place"], [(*at, round(one.seconds, 1), one.place) for at, one in rows]
        return ["start_s", "end_s", "place"], [
            (round(one.start, 2), round(one.end, 2), one.place) for one in data.turns
        ]
