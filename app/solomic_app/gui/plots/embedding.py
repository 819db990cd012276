"""The takes on two coordinates of the embedding, or on three in a view that a drag turns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from solomic import Evaluation
from solomic.results import Finding
from solomic_app.gui.plots.answers import AnswerMarks, position_array
from solomic_app.gui.plots.base import Numbers, faded
from solomic_app.gui.plots.cube import Cube
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import Inspection, Quantity, psi
from solomic_app.gui.plots.locator import fading
from solomic_app.gui.plots.take_plot import TakePlot, dot_size

FIRST_TURN = (-32.0, 22.0)
_DEGREES_PER_PIXEL = 0.5
_MOST_NAMED = 3  # wrong labels; more names would cover the plot
_DEPTHS = 5  # layers from far to near, each with larger and stronger dots


def tested_points(
    inspection: Inspection, test_set: Evaluation | None, quantity: Quantity
) -> tuple[np.ndarray, np.ndarray]:
    """Return a test set's coordinates, and its true values of a quantity: NaN unless that is an axis."""
    answers = [one for one in test_set.estimates if one.diffusion] if test_set else []
    coordinates = [one.diffusion.coordinates for one in answers if one.diffusion]
    region, values = inspection.plotted.region, np.full(len(answers), np.nan)
    if region and quantity.name in region.space.names:
        values = position_array(region, [one.truth for one in answers])[:, region.space.names.index(quantity.name)]
    return np.reshape(coordinates, (-1, inspection.coordinates.shape[1])), values


@dataclass(frozen=True)
class EmbeddingView:
    """What `EmbeddingPlot` draws: a diffusion map, which of its coordinates, and what colours the takes."""

    inspection: Inspection
    columns: tuple[int, ...]  # two or three
    colour: Quantity
    clouds: bool = False
    turn: tuple[float, float] = FIRST_TURN  # about the upright axis, then towards the viewer, in degrees
    test_set: Evaluation | None = None  # as the same model answered it
    findings: Sequence[Finding] = ()  # the takes whose labels their sound contradicts

    @classmethod
    def usual(cls, inspection: Inspection, count: int = 2) -> "EmbeddingView":
        others = (column for column in (*inspection.embedding.used, 0, 1, 2) if column not in inspection.columns)
        columns = (*inspection.columns, *others)[:count]
        return cls(inspection, columns, next(iter(inspection.plotted.quantities.values())))

    @property
    def tested(self) -> tuple[np.ndarray, np.ndarray]:
        """The test set's coordinates, and its true values of what is coloured: NaN unless that is an axis."""
        return tested_points(self.inspection, self.test_set, self.colour)

    @property
    def cube(self) -> Cube | None:
        if len(self.columns) < 3:
            return None
        return Cube.around(self.inspection.embedding.coordinates[:, list(self.columns)], self.turn)

    def seen(self, coordinates: np.ndarray) -> np.ndarray:
        """Project coordinates to the view: right and up, and with three columns also towards the viewer."""
        chosen, cube = coordinates[:, list(self.columns)], self.cube
        return cube.seen(chosen) if cube else chosen


class EmbeddingPlot(TakePlot[EmbeddingView]):
    """Shows each take as a dot in the diffusion map's embedding."""

    title = "Embedding"
    turned = Signal(float, float)

    def draw(self, data: EmbeddingView) -> None:
        inspection, muted = data.inspection, self.colours.muted
        seen = data.seen(inspection.coordinates)
        colours = data.colour.colouring.names(data.colour.values[: len(seen)])
        points, keys = seen[:, :2], [Key("training", "dot", muted)]
        if cube := data.cube:
            cube.draw(self, [psi(column) for column in data.columns])
            self.dots(
                cube.shadows(inspection.embedding.coordinates[:, list(data.columns)]), self.colours.border, size=4
            )
        else:
            self.across.describe(psi(data.columns[0]))
            self.up.describe(psi(data.columns[1]))
            self.frame(*points.T)
        if data.clouds and inspection.clouds:
            owners, coordinates = inspection.clouds
            pale = {colour: faded(colour, 0.6) for colour in set(colours)}
            self.dots(data.seen(coordinates)[:, :2], np.array([pale[one] for one in colours[owners]]), size=4)
            if len(data.columns) == 2:
                self.frame(*np.vstack([points, np.percentile(data.seen(coordinates), [1, 99], axis=0)]).T)
            keys.append(Key("clouds", "dot", faded(muted, 0.4)))
        dropped, embedded = inspection.plotted.excluded[: inspection.embedded], seen[: inspection.embedded]
        self._draw_takes(embedded[~dropped], colours[: inspection.embedded][~dropped])
        if dropped.any():
            self.dots(embedded[dropped, :2], self.colours.bad, "cross")
            keys.append(Key("excluded since", "cross", self.colours.bad))
        if inspection.extended is not None:
            self.dots(points[inspection.embedded :], colours[inspection.embedded :], "diamond", 17)
            keys.append(Key("not trained on", "diamond", muted))
        if data.test_set:
            coordinates, truths = data.tested
            self.dots(data.seen(coordinates)[:, :2], self.colours.text, "ring", 14)
            self.dots(data.seen(coordinates)[:, :2], data.colour.colouring.names(truths), size=10)
            if not cube:
                self.frame(*np.vstack([points, data.seen(coordinates)]).T)
            keys.append(Key("test set", "ring", self.colours.text))
        keys += self._draw_wrong_labels(data, points, colours)
        self.heading.say(self.title, keys if len(keys) > 1 else ())
        self.bar.explain(data.colour.colouring)
        self.offer(points, inspection.plotted.ids[: len(points)])

    def _draw_wrong_labels(self, data: EmbeddingView, points: np.ndarray, colours: np.ndarray) -> list[Key]:
        """Ring the takes whose label is wrong, on top of the others and in the colour of that label."""
        ids, bad = data.inspection.plotted.ids[: len(points)], self.colours.bad
        wrong = np.isin(ids, [number for finding in data.findings for number in finding.take_ids])
        if not wrong.any():
            return []
        self.dots(points[wrong], bad, size=20)
        self.dots(points[wrong], self.colours.surface, size=15)
        self.dots(points[wrong], colours[wrong], size=10)
        middle = (points.min(0) + points.max(0)) / 2
        for finding in data.findings[:_MOST_NAMED]:
            for x, y in points[ids == finding.take_ids[0]]:
                more = f" and {len(finding.take_ids) - 1} more" * (len(finding.take_ids) > 1)
                inwards = (1.1 if x > middle[0] else -0.1, -0.3 if y > middle[1] else 1.3)
                self.text(x, y, f"take {finding.take_ids[0]}{more}", inwards, pixels=12).setColor(bad)
        return [Key("wrong label", "ring", bad)]

    def _draw_takes(self, seen: np.ndarray, colours: np.ndarray) -> None:
        size = dot_size(len(seen))
        if seen.shape[1] == 2:
            self.dots(seen, colours, size=size)
            return
        layers = np.array_split(np.argsort(seen[:, 2], kind="stable"), _DEPTHS)
        for nearness, layer in zip(np.linspace(0, 1, _DEPTHS), layers, strict=True):
            inks = {colour: faded(colour, 0.5 + 0.5 * nearness) for colour in set(colours[layer])}
            self.dots(
                seen[layer, :2], np.array([inks[one] for one in colours[layer]]), size=size * (0.65 + 0.5 * nearness)
            )

    def dragged(self, event: Any) -> bool:
        """Turn a view of three coordinates. With two, or with Shift, the drag is a lasso."""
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
        inspection, plotted = data.inspection, data.inspection.plotted
        quantities = [quantity for key, quantity in plotted.quantities.items() if key != "take"]
        psis = [f"psi_{column + 1}" for column in range(inspection.coordinates.shape[1])]
        rows = [
            [
                plotted.ids[index],
                "training" if index < inspection.embedded else "extended",
                *(quantity.values[index] for quantity in quantities),
                *coordinates,
            ]
            for index, coordinates in enumerate(inspection.coordinates)
        ]
        for coordinates, truth in zip(*data.tested, strict=True):
            rows.append(
                [None, "test set", *(truth if one is data.colour else None for one in quantities), *coordinates]
            )
        return ["take", "kind", *(quantity.name for quantity in quantities), *psis], rows


class QueryEmbeddingPlot(EmbeddingPlot):
    """Shows the embedding, with the sound that is being localized extended into it."""

    def draw(self, data: EmbeddingView) -> None:
        super().draw(data)
        self._trail = self.dots(shape="ring", size=7)
        self._halo = self.dots(size=15)
        self._heard = self.dots(shape="ring", size=15)
        self._core = self.dots(size=6)
        self.heading.say(
            self.title, [Key("training", "dot", self.colours.muted), Key("heard", "ring", self.colours.text)]
        )

    def draw_marks(self, data: EmbeddingView, marks: AnswerMarks | None) -> None:
        marked, colours = marks or AnswerMarks(), self.colours
        trail, heard = (
            [
                [answer.diffusion.coordinates[column] for column in data.columns]
                for answer in answers
                if answer and answer.diffusion
            ]
            for answers in (marked.trail, [marked.answer])
        )
        self._trail.place(trail, fading(colours.text, len(trail)))
        self._halo.place(heard, faded(colours.surface, 0.85))
        self._heard.place(heard, colours.text)
        self._core.place(heard, colours.accent if marked.answer and marked.answer.state == "ok" else colours.warning)

    def numbers(self, data: EmbeddingView) -> Numbers:
        header, rows = super().numbers(data)
        answer = self.marks and self.marks.answer
        heard = answer.diffusion.coordinates if answer and answer.diffusion else ()
        return header, [*rows, *[[None, "heard", *[None] * (len(header) - 2 - len(heard)), *heard]] * bool(heard)]

    def dragged(self, event: Any) -> bool:
        return False
