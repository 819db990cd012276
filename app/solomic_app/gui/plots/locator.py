"""What the dial, the ruler and the floor plan share: one set of marks, and a click that names a place."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Signal

from solomic import Estimate
from solomic.exchange.estimates import estimate_header, estimate_row
from solomic.region import Region
from solomic_app.gui.plots.answers import Sight, interval_ends, placed, written_margins, written_place
from solomic_app.gui.plots.base import Numbers, Plot, faded
from solomic_app.gui.plots.heading import Key


@dataclass(frozen=True)
class Ground:
    """A calibrated region, seen along one or two of its axes."""

    region: Region
    axes: tuple[int, ...]


@lru_cache
def fading(colour: str, count: int) -> np.ndarray:
    """Colours for a trail, strongest last. Few shades, so that their markers are reused."""
    shades = np.array([faded(colour, opacity) for opacity in np.linspace(0.12, 0.6, 8)], object)
    return shades[np.linspace(7, 0, count).round().astype(int)[::-1]]


class Locator(Plot[Ground]):
    title = "Position"
    pointed = Signal(dict)  # axis name to value

    def draw_ground(self, ground: Ground) -> None:
        raise NotImplementedError

    def project(self, values: np.ndarray, lane: ArrayLike = 0) -> np.ndarray:
        """(n, shown axes) to points of the view. On a single axis, each kind of mark has a lane, from −1 to 1."""
        raise NotImplementedError

    def outline(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The points of a curve that shows an interval."""
        raise NotImplementedError

    def pointer(self, values: np.ndarray) -> np.ndarray:
        """Pairs of points: the lines that lead the eye to the estimate."""
        raise NotImplementedError

    def draw(self, data: Ground) -> None:
        self.draw_ground(data)
        self._trail = self.dots(size=6)
        self._interval = self.curve((), (), faded(self.colours.accent, 0.45), 14 if len(data.axes) == 1 else 2.5)
        self._pointer = self.curve((), (), self.colours.accent, 2.5 if len(data.axes) == 1 else 1, connect="pairs")
        self._diffusion = self.dots(shape="diamond", size=12)
        self._estimate = self.dots(size=12)
        self._truth = self.dots(shape="cross", size=10)

    def draw_marks(self, data: Ground, marks: Sight | None) -> None:
        sight, colours, axes = marks or Sight(), self.colours, list(data.axes)
        answer = sight.answer or Estimate()
        estimate, diffusion, truth = placed(data.region, [answer.position, answer.diffusion_position, sight.truth])[
            :, None, axes
        ]
        trail = placed(data.region, [past.position for past in sight.trail])[:, axes]
        low, high = (end[0, axes] for end in interval_ends(data.region, [answer]))
        self._trail.place(
            self.project(trail, np.linspace(-0.25, -1, len(trail))[::-1]), fading(colours.accent, len(trail))
        )
        self._interval.setData(*(self.outline(low, high).T if answer.interval else ([], [])))
        self._pointer.setData(*(self.pointer(estimate).T if answer.position else ([], [])))
        self._diffusion.place(self.project(diffusion, 0.45) if answer.position else (), colours.warning)
        self._estimate.place(self.project(estimate), colours.accent)
        self._truth.place(self.project(truth, 0.9), colours.text)
        keys = [Key("estimate", "dot", colours.accent), Key("diffusion map", "diamond", colours.warning)]
        if sight.truth:
            keys.append(Key("true", "cross", colours.text))
        figures = f"{written_place(data.region, answer.position)} {written_margins(data.region, answer)}".strip()
        self.heading.say(self.title, keys, figures or answer.reason or "" if self.paper_density else "")

    def numbers(self, data: Ground) -> Numbers:
        sight, space = self.marks or Sight(), data.region.space
        answers = [past for past in sight.trail if past is not sight.answer] + ([sight.answer] if sight.answer else [])
        return estimate_header(space), [estimate_row(space, answer) for answer in answers]

    def point_at(self, *values: float) -> None:
        assert self.data
        names = self.data.region.space.names
        self.pointed.emit({names[axis]: value for axis, value in zip(self.data.axes, values, strict=True)})
