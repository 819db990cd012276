"""The takes on two coordinates of the embedding, or on three in a view that a drag turns."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from solomic_app.gui.plots.answers import Sight
from solomic_app.gui.plots.base import Numbers, faded
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import Inspection, Quantity, psi
from solomic_app.gui.plots.locator import fading
from solomic_app.gui.plots.take_plot import TakePlot, dot_size

FIRST_TURN = (-32.0, 22.0)
_DEGREES_PER_PIXEL = 0.5
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(a, b) for a, b in product(_CORNERS, repeat=2) if (b - a).sum() == np.abs(b - a).sum() == 2])


@dataclass(frozen=True)
class EmbeddingView:
    inspection: Inspection
    columns: tuple[int, ...]  # two or three
    colour: Quantity
    clouds: bool = False
    turn: tuple[float, float] = FIRST_TURN  # about the upright axis, then towards the viewer, in degrees

    @classmethod
    def usual(cls, inspection: Inspection) -> "EmbeddingView":
        return cls(inspection, inspection.columns, next(iter(inspection.population.quantities.values())))


def _turned(points: np.ndarray, turn: tuple[float, float]) -> np.ndarray:
    """Right, up, and towards the viewer."""
    (cos_spin, cos_tilt), (sin_spin, sin_tilt) = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    right, away = np.array([cos_spin, -sin_spin, 0]), np.array([sin_spin, cos_spin, 0])
    upright = np.array([0, 0, 1])
    return points @ np.transpose([right, cos_tilt * upright + sin_tilt * away, sin_tilt * upright - cos_tilt * away])


class EmbeddingPlot(TakePlot[EmbeddingView]):
    title = "Embedding"
    turned = Signal(float, float)

    def draw(self, data: EmbeddingView) -> None:
        inspection, muted = data.inspection, self.colours.muted
        seen = self._seen(data, inspection.coordinates)
        colours = data.colour.colouring.names(data.colour.values[: len(seen)])
        points, keys = seen[:, :2], [Key("training", "dot", muted)]
        if len(data.columns) == 3:
            self._draw_cube(data)
        else:
            self.across.describe(psi(data.columns[0]))
            self.up.describe(psi(data.columns[1]))
            self.frame(*points.T)
        if data.clouds and inspection.clouds:
            owners, coordinates = inspection.clouds
            pale = {colour: faded(colour, 0.6) for colour in set(colours)}
            self.dots(self._seen(data, coordinates)[:, :2], np.array([pale[one] for one in colours[owners]]), size=4)
            if len(data.columns) == 2:
                self.frame(*np.vstack([points, np.percentile(self._seen(data, coordinates), [1, 99], axis=0)]).T)
            keys.append(Key("clouds", "dot", faded(muted, 0.4)))
        far_first = np.argsort(seen[: inspection.embedded, 2:].sum(1), kind="stable")
        dropped = inspection.population.excluded[far_first]
        self.dots(points[far_first[~dropped]], colours[far_first[~dropped]], size=dot_size(inspection.embedded))
        if dropped.any():
            self.dots(points[far_first[dropped]], self.colours.bad, "cross")
            keys.append(Key("excluded since", "cross", self.colours.bad))
        if inspection.extended is not None:
            self.dots(points[inspection.embedded :], colours[inspection.embedded :], "diamond", 17)
            keys.append(Key("extended", "diamond", muted))
        self.heading.say(self.title, keys if len(keys) > 1 else ())
        self.bar.explain(data.colour.colouring)
        self.offer(points, inspection.population.ids[: len(points)])

    @staticmethod
    def _seen(data: EmbeddingView, coordinates: np.ndarray) -> np.ndarray:
        chosen = coordinates[:, list(data.columns)]
        if len(data.columns) == 2:
            return chosen
        own = data.inspection.embedding.coordinates[:, list(data.columns)]
        return _turned(2 * (chosen - own.min(0)) / np.maximum(np.ptp(own, axis=0), 1e-12) - 1, data.turn)

    def _draw_cube(self, data: EmbeddingView) -> None:
        self.show_axes(False)
        self.box.setAspectLocked(True)
        self.path(_turned(_EDGES.reshape(-1, 3), data.turn), self.colours.border, 1, connect="pairs")
        for column, direction in zip(data.columns, np.eye(3), strict=True):
            edges = _turned(_EDGES[(_EDGES[:, 1] - _EDGES[:, 0]) @ direction > 0], data.turn)[..., :2]
            middles = edges.mean(1)
            outermost = int(middles[:, 0 if direction[2] else 1].argmin())
            self.path(edges[outermost], self.colours.muted, 1.2)
            self.dots(edges[outermost, 1], self.colours.muted, size=4)
            x, y = middles[outermost] * (1 + 0.2 / max(float(np.hypot(*middles[outermost])), 0.1))
            self.text(x, y, psi(column), pixels=13)
        self.frame((-1.6, 1.6), (-1.65, 1.6), margin=0)

    def dragged(self, event: Any) -> bool:
        """Three coordinates turn; with Shift the drag is a lasso there too."""
        if (
            not self.data
            or len(self.data.columns) < 3
            or self._loop
            or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            return super().dragged(event)
        step = (event.scenePos() - event.lastScenePos()) * _DEGREES_PER_PIXEL
        turn = self.data.turn[0] + step.x(), float(np.clip(self.data.turn[1] + step.y(), -90, 90))
        self.plot(replace(self.data, turn=turn))
        self.turned.emit(*turn)
        return True

    def numbers(self, data: EmbeddingView) -> Numbers:
        inspection, population = data.inspection, data.inspection.population
        quantities = [quantity for key, quantity in population.quantities.items() if key != "take"]
        psis = [f"psi_{column + 1}" for column in range(inspection.coordinates.shape[1])]
        return ["take", "kind", *(quantity.name for quantity in quantities), *psis], [
            [
                population.ids[index],
                "training" if index < inspection.embedded else "extended",
                *(quantity.values[index] for quantity in quantities),
                *coordinates,
            ]
            for index, coordinates in enumerate(inspection.coordinates)
        ]


class HeardEmbeddingPlot(EmbeddingPlot):
    """The embedding with what is being localized extended into it."""

    def draw(self, data: EmbeddingView) -> None:
        super().draw(data)
        self._trail = self.dots(shape="ring", size=7)
        self._halo = self.dots(size=15)
        self._heard = self.dots(shape="ring", size=15)
        self._core = self.dots(size=6)
        self.heading.say(
            self.title, [Key("training", "dot", self.colours.muted), Key("heard", "ring", self.colours.text)]
        )

    def draw_marks(self, data: EmbeddingView, marks: Sight | None) -> None:
        sight, colours = marks or Sight(), self.colours
        trail, heard = (
            [
                [answer.diffusion.coordinates[column] for column in data.columns]
                for answer in answers
                if answer and answer.diffusion
            ]
            for answers in (sight.trail, [sight.answer])
        )
        self._trail.place(trail, fading(colours.text, len(trail)))
        self._halo.place(heard, faded(colours.surface, 0.85))
        self._heard.place(heard, colours.text)
        self._core.place(heard, colours.accent if sight.answer and sight.answer.state == "ok" else colours.warning)

    def numbers(self, data: EmbeddingView) -> Numbers:
        header, rows = super().numbers(data)
        answer = self.marks and self.marks.answer
        heard = answer.diffusion.coordinates if answer and answer.diffusion else ()
        return header, [*rows, *[[None, "heard", *[None] * (len(header) - 2 - len(heard)), *heard]] * bool(heard)]

    def dragged(self, event: Any) -> bool:
        return False
