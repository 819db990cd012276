"""The box around three coordinates: its far walls with a grid, and ticks along three edges."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solomic_app.gui.plots.axes import plain, round_ticks
from solomic_app.gui.plots.base import Plot

_TICKS = 4
_TICK_LENGTH = 0.07
_NAME_DISTANCE = 0.62


@dataclass(frozen=True, eq=False)
class Cube:
    """Projects three coordinates onto the screen, and draws the box around them.

    Each coordinate's range is stretched to run from −1 to 1. The third points up.
    """

    low: np.ndarray
    high: np.ndarray
    turn: tuple[float, float]  # about the upright axis, then towards the viewer, in degrees

    @classmethod
    def around(cls, points: np.ndarray, turn: tuple[float, float]) -> "Cube":
        spare = 0.04 * np.maximum(np.ptp(points, axis=0), 1e-9)
        return cls(points.min(0) - spare, points.max(0) + spare, turn)

    @property
    def _rotation(self) -> np.ndarray:
        """The rotation matrix, whose columns point right, up, and towards the viewer."""
        (cos_spin, cos_tilt), (sin_spin, sin_tilt) = np.cos(np.radians(self.turn)), np.sin(np.radians(self.turn))
        right, away, upright = np.array([[cos_spin, -sin_spin, 0], [sin_spin, cos_spin, 0], [0, 0, 1]])
        return np.transpose([right, cos_tilt * upright + sin_tilt * away, sin_tilt * upright - cos_tilt * away])

    @property
    def _far(self) -> np.ndarray:
        """The corner farthest from the viewer, where the three walls meet."""
        return np.where(self._rotation[:, 2] > 0, -1.0, 1.0)

    def _inside(self, points: np.ndarray) -> np.ndarray:
        return 2 * (points - self.low) / (self.high - self.low) - 1

    def seen(self, points: np.ndarray) -> np.ndarray:
        """Project points to the view's directions: right, up, and towards the viewer."""
        return self._inside(points) @ self._rotation

    def shadows(self, points: np.ndarray) -> np.ndarray:
        """Where points fall on the floor, which tells how far back they lie."""
        fallen = self._inside(points)
        fallen[:, 2] = self._far[2]
        return fallen @ self._rotation[:, :2]

    def draw(self, plot: Plot, names: Sequence[str]) -> None:
        flat, far, colours = self._rotation[:, :2], self._far, plot.colours
        plot.show_axes(False)
        plot.box.setAspectLocked(True)
        for axis, along in enumerate(np.eye(3)):
            values = round_ticks(self.low[axis], self.high[axis], _TICKS)
            places = self._inside(np.outer(values, along))[:, axis]
            corner = far * (1 - along)
            rims = [corner * (1 - 2 * other) for other in np.delete(np.eye(3), axis, 0)]
            for at, ink in ((places, colours.raised), ((-1, 1), colours.border)):
                lines = [end + place * along for place in at for rim in rims for end in (corner, rim)]
                plot.path(np.reshape(lines, (-1, 3)) @ flat, ink, 1, connect="pairs")
            ends = np.array([-along, along])
            plot.path(np.vstack([ends + edge for edge in (corner, *rims)]) @ flat, colours.border, 1, connect="pairs")
            if np.hypot(*(along @ flat)) < 0.25:  # Seen end on, its ticks would lie on each other.
                continue
            # The left upright edge, and the floor's two near ones.
            rim = min(rims, key=lambda edge: (edge @ flat)[0]) if axis == 2 else rims[0]
            normal = (along @ flat)[::-1] * (1, -1) / np.hypot(*(along @ flat))
            outwards = normal if normal @ (rim @ flat) > 0 else -normal
            feet = (rim + np.outer(places, along)) @ flat
            tips = feet + _TICK_LENGTH * outwards
            strokes = np.vstack([(rim + ends) @ flat, np.hstack([feet, tips]).reshape(-1, 2)])
            plot.path(strokes, colours.disabled, 1, connect="pairs")
            anchor = (0.5 - 0.5 * outwards[0], 0.5 + 0.35 * outwards[1])
            for value, (x, y) in zip(values, tips, strict=True):
                plot.text(x, y, plain(value), anchor)
            x, y = rim @ flat + _NAME_DISTANCE * outwards
            plot.text(x, y, names[axis], pixels=13)
        plot.frame((-2.25, 1.85), (-1.95, 1.55), margin=0)
