"""The position against time, with its interval and the moments that had no answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt, Signal

from solomic import Estimate
from solomic.data import Region
from solomic.io import estimate_header, estimate_row
from solomic_app.gui.plots.answers import interval_ends, position_array
from solomic_app.gui.plots.base import Numbers, Plot, faded
from solomic_app.gui.plots.heading import Key

_MOST_DRAWN = 1000


@dataclass(frozen=True)
class Track:
    """The estimates that `TrackPlot` marks, the span of time to show, and the moment that is chosen."""

    answers: Sequence[Estimate]
    span: tuple[float, float]  # seconds
    cursor: float | None = None


class TrackPlot(Plot[Region]):
    """Shows the estimates against time.

    Axes with one unit and similar ranges share a scale. Others are drawn as shares of their ranges.
    """

    title = "Over time"
    time_chosen = Signal(float)

    def draw(self, data: Region) -> None:
        colours, self._axes = self.colours, np.flatnonzero(data.varying)
        axes, bounds = [data.space.axes[axis] for axis in self._axes], data.bounds[:, self._axes]
        alike = data.space.is_room and len({axis.unit for axis in axes}) == 1
        shared = len(axes) == 1 or (alike and np.ptp(bounds) < 3 * np.ptp(bounds, axis=0).min())
        self._origin, self._scale = np.where(shared, 0, bounds[0]), np.where(shared, 1, 100 / np.ptp(bounds, axis=0))
        self._limits = (bounds - self._origin) * self._scale
        self.across.describe("time (s)")
        label = axes[0].label if len(axes) == 1 else f"position ({axes[0].unit})" if shared else "% of range"
        self.up.describe(label, angles=(len(axes) == 1 or shared) and axes[0].unit == "°")
        inks = (colours.accent, colours.good, colours.bad)[: len(axes)]
        self._bands = [self.curve((), (), faded(ink, 0.3), 2, connect="pairs") for ink in inks]
        self._truths = [self.curve((), (), colours.muted, 1) for _ in inks]
        self._lines = [self.curve((), (), ink) for ink in inks]
        self._mirrors = self.dots(size=3)
        self._unknown = self.dots(shape="patch", size=4)
        self._cursor = self.rule(colours.text, dashed=False)
        self._keys = [Key(axis.title, "line", ink) for axis, ink in zip(axes, inks, strict=True) if len(axes) > 1]

    def draw_marks(self, data: Region, marks: Track | None) -> None:
        track = marks or Track((), (0, 30))
        answers = track.answers[:: len(track.answers) // _MOST_DRAWN + 1]
        times = np.array([answer.time for answer in answers], float)
        found, truth = (position_array(data, [getattr(one, name) for one in answers]) for name in ("position", "truth"))
        shown = [(values[:, self._axes] - self._origin) * self._scale for values in (found, truth)]
        ends = (np.stack(interval_ends(data, answers), 1)[..., self._axes] - self._origin) * self._scale
        bounded = np.isfinite(ends).all((1, 2))
        for index, axis in enumerate(self._axes):
            self._bands[index].setData(np.repeat(times[bounded], 2), ends[bounded, :, index].ravel())
            for curves, values, raw in zip((self._lines, self._truths), shown, (found, truth), strict=True):
                # A step across the seam of a circle is no journey through every other angle.
                seams = np.flatnonzero(data.space.axes[axis].wraps & (np.abs(np.diff(raw[:, axis])) > 180)) + 1
                curves[index].setData(np.insert(times, seams, np.nan), np.insert(values[:, index], seams, np.nan))
        mirrors = ((position_array(data, [one.mirror for one in answers])[:, self._axes] - self._origin) * self._scale)[
            :, 0
        ]
        self._mirrors.place(np.column_stack([times, mirrors]), faded(self.colours.accent, 0.6))
        reach = np.concatenate([self._limits.ravel(), mirrors, shown[0][np.isfinite(mirrors), 0]])
        low, high = np.nanmin(reach), np.nanmax(reach)
        unknown = times[[answer.state == "unknown" for answer in answers]]
        foot = low - 0.04 * (high - low)
        self._unknown.place(np.column_stack([unknown, np.full(len(unknown), foot)]), self.colours.warning)
        self._cursor.setVisible(track.cursor is not None)
        self._cursor.setValue(track.cursor or 0)
        self.frame(track.span, (foot - 0.03 * (high - low), high + 0.05 * (high - low)), margin=0.005)
        true = [Key("true", "line", self.colours.muted)] if np.isfinite(truth).any() else []
        self.heading.say(
            self.title,
            [
                *self._keys,
                *[Key("mirror", "dot", self.colours.accent)] * bool(np.isfinite(mirrors).any()),
                *true,
                Key("unknown", "patch", self.colours.warning),
            ],
        )

    def numbers(self, data: Region) -> Numbers:
        answers = self.marks.answers if self.marks else ()
        return estimate_header(data.space), [estimate_row(data.space, answer) for answer in answers]

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.time_chosen.emit(x)
