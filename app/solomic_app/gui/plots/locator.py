"""An answer on a dial, a ruler or a floor plan. They share one set of marks, and a click that names a position."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt, Signal

from solomic import Estimate
from solomic.data import Region
from solomic.io import estimate_header, estimate_row
from solomic_app.gui.plots.answers import AnswerMarks, answer_text, interval_ends, margins_text, position_array
from solomic_app.gui.plots.axes import plain, round_ticks
from solomic_app.gui.plots.base import Numbers, Plot, faded
from solomic_app.gui.plots.heading import Key

# A narrower arc is spread over this many degrees of the dial, so that it can be read.
_NARROWEST = 100.0
_LANE = 0.2


@dataclass(frozen=True)
class RegionView:
    """A calibrated region, seen along one or two of its axes."""

    region: Region
    axes: tuple[int, ...]


@lru_cache
def fading(colour: str, count: int) -> np.ndarray:
    """Colours for a trail, strongest last. Few shades, so that their markers are reused."""
    shades = np.array([faded(colour, opacity) for opacity in np.linspace(0.12, 0.6, 8)], object)
    return shades[np.linspace(7, 0, count).round().astype(int)[::-1]]


class Locator(Plot[RegionView]):
    """The base of the plots that mark an estimate in the calibrated region."""

    title = "Position"
    pointed = Signal(dict)  # axis name to value

    def draw_region(self, area: RegionView) -> None:
        raise NotImplementedError

    def project(self, values: np.ndarray, lane: ArrayLike = 0) -> np.ndarray:
        """Turn positions (n, shown axes) into points of the view.

        On a single axis, each kind of mark has its own lane, from −1 to 1.
        """
        raise NotImplementedError

    def outline(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The points of a curve that shows an interval."""
        raise NotImplementedError

    def pointer(self, values: np.ndarray) -> np.ndarray:
        """Pairs of points: the lines that lead the eye to the estimate."""
        raise NotImplementedError

    def is_endless(self, area: RegionView) -> bool:
        """Whether the scale is a whole circle, on which any interval fits."""
        return False

    def make_room(self, area: RegionView, values: np.ndarray) -> bool:
        """Widen the view for an answer and its mirror, which may lie far outside. True if all must be drawn anew."""
        (left, right), (bottom, top) = self._home
        x, y = self.project(values).T
        if x.min() < left or x.max() > right or y.min() < bottom or y.max() > top:
            self.frame([left, right, *x], [bottom, top, *y], margin=0.03)
        return False

    def draw(self, data: RegionView) -> None:
        self.draw_region(data)
        self._trail = self.dots(size=6)
        self._interval = self.curve((), (), faded(self.colours.accent, 0.45), 14 if len(data.axes) == 1 else 2.5)
        self._pointer = self.curve((), (), self.colours.accent, 2.5 if len(data.axes) == 1 else 1, connect="pairs")
        self._diffusion = self.dots(shape="diamond", size=12)
        self._estimate = self.dots(size=12)
        self._mirror_pointer = self.curve((), (), self.colours.accent, 2 if len(data.axes) == 1 else 1, True, "pairs")
        self._mirror = self.dots(shape="ring", size=12)
        self._truth = self.dots(shape="cross", size=10)

    def draw_marks(self, data: RegionView, marks: AnswerMarks | None) -> None:
        marked, colours, axes = marks or AnswerMarks(), self.colours, list(data.axes)
        answer = marked.answer or Estimate()
        if answer.mirror and self.make_room(
            data, position_array(data.region, [answer.position, answer.mirror])[:, axes]
        ):
            self._redraw()
            return
        estimate, diffusion, truth = position_array(
            data.region, [answer.position, answer.diffusion_position, marked.truth]
        )[:, None, axes]
        trail = position_array(data.region, [past.position for past in marked.trail])[:, axes]
        low, high = (end[0, axes] for end in interval_ends(data.region, [answer]))
        if len(axes) == 1 and not self.is_endless(data):  # The scale ends there; the readout has the whole interval.
            ends = np.concatenate([data.region.bounds[:, axes], estimate])
            low, high = np.clip([low, high], np.nanmin(ends), np.nanmax(ends))
        self._trail.place(
            self.project(trail, np.linspace(-0.25, -1, len(trail))[::-1]), fading(colours.accent, len(trail))
        )
        self._interval.setData(*(self.outline(low, high).T if answer.interval else ([], [])))
        self._pointer.setData(*(self.pointer(estimate).T if answer.position else ([], [])))
        self._diffusion.place(
            self.project(diffusion, 0.45) if answer.position and not marked.by_map else (), colours.warning
        )
        self._estimate.place(self.project(estimate), colours.accent)
        mirror = position_array(data.region, [answer.mirror])[:, axes]
        self._mirror.place(self.project(mirror), colours.accent)
        self._mirror_pointer.setData(*(self.pointer(mirror).T if answer.mirror else ([], [])))
        self._truth.place(self.project(truth, 0.9), colours.text)
        keys = [Key("answer", "dot", colours.accent)]
        if answer.mirror:
            keys.append(Key("or its mirror", "ring", colours.accent))
        if not marked.by_map:
            keys.append(Key("diffusion map", "diamond", colours.warning))
        if marked.truth:
            keys.append(Key("true", "cross", colours.text))
        figures = f"{answer_text(data.region, answer)} {margins_text(data.region, answer)}".strip()
        self.heading.say(self.title, keys, figures or answer.reason or "" if self.paper_density else "")

    def numbers(self, data: RegionView) -> Numbers:
        marked, space = self.marks or AnswerMarks(), data.region.space
        answers = [past for past in marked.trail if past is not marked.answer] + (
            [marked.answer] if marked.answer else []
        )
        return estimate_header(space), [estimate_row(space, answer) for answer in answers]

    def point_at(self, *values: float) -> None:
        assert self.data
        names = self.data.region.space.names
        self.pointed.emit({names[axis]: value for axis, value in zip(self.data.axes, values, strict=True)})


class Dial(Locator):
    """The calibrated arc with its middle at the top, or a compass for a full circle."""

    _whole_for: RegionView | None = None

    def is_endless(self, area: RegionView) -> bool:
        return self._whole_for is area or area.region.closed

    def make_room(self, area: RegionView, values: np.ndarray) -> bool:
        """Become a whole circle, true to scale, from the first mirror on, so that the dial does not jump about."""
        is_new, self._whole_for = self._whole_for is not area, area
        return is_new

    def draw_region(self, area: RegionView) -> None:
        region, axis, colours = area.region, area.axes[0], self.colours
        low, high = region.bounds[:, axis]
        span = max(high - low, 1e-9)
        is_whole = self.is_endless(area)
        self._top = 0.0 if region.closed else (low + high) / 2
        self._spread = 1.0 if is_whole else max(1.0, _NARROWEST / span)
        self.show_axes(False)
        self.box.setAspectLocked(True)

        arc, circle = np.linspace(low, high, 181), np.linspace(low, low + 360, 181)
        if is_whole:
            self.path(self._polar(circle, 1), colours.border, 1)
        self.path(self._polar(arc, 1), colours.raised, 14).setSegmentedLineMode("off")
        self.dots(self._polar(region.unwrap(region.positions)[:, axis], 1), colours.disabled, size=3)
        if is_whole:
            arc, span, high = circle, 360, low + 360 - 1e-3
        ticks = round_ticks(low, high, 13 if span > 120 else 8, angles=True)
        marks = np.stack([self._polar(ticks, 1.045), self._polar(ticks, 1.085)], 1).reshape(-1, 2)
        self.path(marks, colours.muted, 1.2, connect="pairs")
        labels = region.as_labelled(np.repeat(ticks[:, None], len(region.space), 1))[:, axis]
        for value, (x, y) in zip(labels, self._polar(ticks, 1), strict=True):
            self.text(1.1 * x, 1.1 * y, f"{plain(value)}°", anchor=(0.5 - 0.5 * x, 0.5 + 0.5 * y), pixels=12)
        self.dots([(0, 0)], colours.muted, size=9)
        x, y = self._polar(arc, 1.25).T
        self.frame(x * (1.12 if span > 120 else 1), np.append(y, -0.06), margin=0.02)

    def _polar(self, angles: np.ndarray, radius: ArrayLike) -> np.ndarray:
        turn = np.radians((angles - self._top) * self._spread)
        return np.stack([np.sin(turn) * radius, np.cos(turn) * radius], -1)

    def project(self, values: np.ndarray, lane: ArrayLike = 0) -> np.ndarray:
        inward = np.where(np.less(lane, 0), 0.2 - 0.55 * np.asarray(lane), _LANE * np.asarray(lane) + 0.03)
        return self._polar(values[:, 0], 1 - np.where(np.equal(lane, 0), 0, inward))

    def outline(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return self._polar(np.linspace(low[0], high[0], 48), 1)

    def pointer(self, values: np.ndarray) -> np.ndarray:
        return np.vstack([(0, 0), self.project(values)])

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.point_at(self._top + float(np.degrees(np.arctan2(x, y))) / self._spread)


class Ruler(Locator):
    """One axis that is no angle, as a straight scale."""

    def draw_region(self, area: RegionView) -> None:
        region, axis, colours = area.region, area.axes[0], self.colours
        low, high = region.bounds[:, axis]
        self.show_axes(False)
        self.curve((low, high), (0, 0), colours.raised, 14)
        self.dots(self.project(region.positions[:, [axis]]), colours.disabled, size=3)
        ticks = round_ticks(low, high, 6)
        self.curve(np.repeat(ticks, 2), np.tile((-0.06, -0.11), len(ticks)), colours.muted, 1.2, connect="pairs")
        for tick in ticks:
            self.text(tick, -0.11, plain(tick), anchor=(0.5, 0), pixels=12)
        self.text((low + high) / 2, -0.4, region.space.axes[axis].label, pixels=12)
        self.frame((low, high), (-0.7, 0.9))

    def project(self, values: np.ndarray, lane: ArrayLike = 0) -> np.ndarray:
        height = np.where(np.less(lane, 0), 0.15 - 0.75 * np.asarray(lane), 0.26 * np.asarray(lane))
        return np.column_stack([values[:, 0], np.broadcast_to(height, len(values))])

    def outline(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return self.project(np.array([low, high]))

    def pointer(self, values: np.ndarray) -> np.ndarray:
        return np.array([(values[0, 0], 0), (values[0, 0], 0.34)])

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.point_at(x)


def frame_region(plot: Plot, area: RegionView, margin: float = 0.08) -> None:
    """Name and frame two axes of a region, to scale if they have one unit."""
    across, up = (area.region.space.axes[axis] for axis in area.axes)
    bounds = area.region.bounds[:, list(area.axes)]
    plot.across.describe_position(across)
    plot.up.describe_position(up)
    plot.box.setAspectLocked(across.unit == up.unit != "")
    plot.frame(bounds[:, 0], bounds[:, 1], margin)


class FloorPlan(Locator):
    """Two axes of the region, seen from above or from the side."""

    def draw_region(self, area: RegionView) -> None:
        region = area.region
        frame_region(self, area)
        self.dots(region.unwrap(region.positions)[:, list(area.axes)], self.colours.disabled, size=3)

    def project(self, values: np.ndarray, lane: ArrayLike = 0) -> np.ndarray:
        return values

    def outline(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.array([low, (high[0], low[1]), high, (low[0], high[1]), low])

    def pointer(self, values: np.ndarray) -> np.ndarray:
        (x, y), ((left, right), (bottom, top)) = values[0], self.box.viewRange()
        return np.array([(left, y), (right, y), (x, bottom), (x, top)])

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.point_at(x, y)
