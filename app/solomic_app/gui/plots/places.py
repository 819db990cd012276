"""The colours of named places, and their diffusion map."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor
from scipy.spatial.distance import pdist

from solomic import Calibration, Discovery, PlaceModel, Turn
from solomic.project import TrainingRun
from solomic_app.gui.plots.base import Numbers, Plot, faded
from solomic_app.gui.plots.confusion import shortened
from solomic_app.gui.plots.inspection import psi
from solomic_app.gui.plots.take_plot import Selection, TakePlot, dot_size

# Distinct for most colour-blind eyes, and visible on a white and on a dark ground.
_INKS = ("#2b83d6", "#e08a00", "#12a37a", "#cc5fa4", "#d5491f", "#8267d6", "#45b5d9", "#9a9a1e", "#9c6b4e", "#8b94a1")
_MOST_COORDINATES = 6
_MOST_NAMED = 24
# Of the picture's width and height: labels that are nearer than this are stacked.
_LABEL_ROOM = (0.2, 0.1)


def place_colour(index: int) -> str:
    """Give the colour of the place with this index."""
    return _INKS[index % len(_INKS)]


@dataclass(frozen=True)
class Highlight:
    """What is pointed at or selected in one picture, for all of them to show."""

    place: str | None = None
    turn: Turn | None = None
    segments: Sequence[int] = ()  # rows of the embedding
    moments: Sequence[tuple[float, str | None]] = ()  # their times and places


@dataclass(frozen=True, eq=False)
class PlaceMap:
    """A diffusion map of segments of sound, with the place of each: a model's, or a recording's."""

    places: tuple[str, ...]
    labels: np.ndarray  # (segments,): indexes into `places`, or −1 for none
    coordinates: np.ndarray  # (segments, coordinates)
    eigenvalues: np.ndarray  # from λ₁
    origin: tuple[str, np.ndarray]  # a column for the table, which says where each segment is from
    chosen_columns: tuple[int, int] | None = None

    @classmethod
    def of_model(cls, model: PlaceModel) -> "PlaceMap":
        embedding, takes = model.embedding, ("take", model.embedded_take_ids)
        return cls(model.places, model.embedded_places, embedding.coordinates, embedding.eigenvalues[1:], takes)

    @classmethod
    def of_run(cls, calibration: Calibration, run: TrainingRun) -> "PlaceMap":
        """An earlier embedding, with the takes' names as they are now."""
        kept, places = calibration.project.run_embedding(run), tuple(calibration.status.places)
        names = (calibration.project.take(number).place for number in kept.take_ids)
        labels = np.array([places.index(name) if name in places else -1 for name in names])
        return cls(places, labels, kept.coordinates, kept.eigenvalues[1:], ("take", kept.take_ids))

    @classmethod
    def of_recording(cls, found: Discovery, taught: Iterable[str]) -> "PlaceMap":
        """Map a recording's segments. The project's places come first, so that each has one colour on every page."""
        places = tuple(dict.fromkeys([*taught, *found.places]))
        labels = np.array([places.index(name) if name else -1 for name in found.labels])
        return cls(places, labels, found.coordinates, found.eigenvalues[1:], ("time_s", found.times))

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The pairs of coordinates to offer: enough to tell the places apart, and one more to show a split."""
        count = min(max(len(self._centres), 3), self.coordinates.shape[1], _MOST_COORDINATES)
        return list(combinations(range(count), 2)) or [(0, 0)]

    @cached_property
    def _centres(self) -> dict[str, np.ndarray]:
        heard = np.unique(self.labels[self.labels >= 0])
        return {self.places[label]: np.median(self.coordinates[self.labels == label], axis=0) for label in heard}

    @cached_property
    def set_apart(self) -> list[str]:
        """For each coordinate that it takes to tell the places apart, the place that lies farthest out along it."""
        columns = range(min(len(self._centres) - 1, self.coordinates.shape[1], len(self.eigenvalues)))
        return [max(self._centres, key=lambda name: abs(self._centres[name][column])) for column in columns]

    @cached_property
    def columns(self) -> tuple[int, int]:
        """Unless others are chosen, the pair that keeps the places best apart."""
        if self.chosen_columns or len(self._centres) < 3:
            return self.chosen_columns or self.pairs[0]
        centres = np.array(list(self._centres.values())) / (np.ptp(self.coordinates, axis=0) + 1e-12)
        return max(self.pairs, key=lambda pair: pdist(centres[:, list(pair)]).min())


class PlaceEmbeddingPlot(TakePlot[PlaceMap]):
    """Shows each segment as a dot in its place's colour. The ids that it emits are the segments' rows."""

    title = "Embedding"

    def draw(self, data: PlaceMap) -> None:
        points, size = data.coordinates[:, list(data.columns)], dot_size(len(data.labels))
        inks = np.array([*map(place_colour, range(len(data.places))), self.colours.disabled], object)
        self._inks, self._dots = inks, self.dots(points, inks[data.labels], size=size)
        self._lit_place: str | None = None
        room, labels = np.ptp(points, axis=0) * _LABEL_ROOM + 1e-9, list[np.ndarray]()
        for place in np.unique(data.labels[data.labels >= 0])[:_MOST_NAMED]:
            own = points[data.labels == place]
            spot = np.median(own, axis=0) + np.array([0, 1.4 * room[1]])
            while any((np.abs(spot - other) < 0.99 * room).all() for other in labels):
                spot[1] += room[1]
            labels.append(spot)
            name = self.text(spot[0], spot[1], shortened(data.places[place]), pixels=12)
            name.setColor(self.colours.text)
            plate = name.textItem.document().rootFrame().frameFormat()  # pyqtgraph's own is misplaced on paper
            plate.setBackground(QColor(self.colours.tint(inks[place], 0.2)))
            plate.setPadding(2)
            name.textItem.document().rootFrame().setFrameFormat(plate)
            name.updateTextPos()
        self.across.describe(psi(data.columns[0]))
        self.up.describe(psi(data.columns[1]))
        across, up = np.vstack([points, *labels]).T
        self.frame(across, up, margin=0.08)
        self.heading.say(self.title, remark="Each dot is a moment of sound, placed by its echoes alone.")
        self.offer(points, np.arange(len(points)))

    def draw_marks(self, data: PlaceMap, marks: Highlight | None) -> None:
        lit = marks if marks and not self.paper_density else Highlight()
        if lit.place != self._lit_place:
            self._lit_place, names = lit.place, (*data.places, None)
            inks = [
                faded(ink, 0.12) if lit.place and name != lit.place else ink
                for name, ink in zip(names, self._inks, strict=True)
            ]
            self._dots.place(self.points, np.array(inks, object)[data.labels])
        super().draw_marks(data, Selection(lit.segments))

    def numbers(self, data: PlaceMap) -> Numbers:
        header = [data.origin[0], "place", *(f"psi_{j + 1}" for j in range(data.coordinates.shape[1]))]
        rows = zip(data.origin[1], data.labels, data.coordinates, strict=True)
        return header, [(origin, (*data.places, None)[label], *point) for origin, label, point in rows]


class PlaceEigenvaluePlot(Plot[PlaceMap]):
    """Shows the eigenvalues. Each lights up with the place that its coordinate sets apart."""

    title = "Eigenvalues"
    pointed = Signal(Highlight)

    def draw(self, data: PlaceMap) -> None:
        count, colours = len(np.unique(data.labels[data.labels >= 0])), self.colours
        values = data.eigenvalues[: max(count + 4, 10)]
        numbers = np.arange(1, len(values) + 1)
        # Separate groups give one eigenvalue near 1 each, of which the first is not drawn.
        has_gap = len(values) > 1 and np.diff(values).argmin() + 2 == count
        self.curve(numbers, values, colours.disabled, 1)
        self.dots(
            np.column_stack([numbers, values]), np.where((numbers >= count) & has_gap, colours.disabled, colours.accent)
        )
        self._ring = self.dots(shape="ring", size=14)
        self.across.describe("number j", whole=True)
        self.up.describe("λⱼ")
        self.frame((0.5, len(values) + 0.5), (values.min(initial=1) - 0.05, 1.02), margin=0.02)
        gap = f"The largest drop follows number {count - 1}, as it does for {count} separate places."
        self.heading.say(self.title, remark=gap if has_gap else "")

    def draw_marks(self, data: PlaceMap, marks: Highlight | None) -> None:
        place = marks.place if marks and not self.paper_density else None
        points = [(j + 1, data.eigenvalues[j]) for j, name in enumerate(data.set_apart) if name == place]
        self._ring.place(points, self.colours.text)

    def hovered(self, scene_point: QPointF) -> None:
        names = self.data.set_apart if self.data and self.box.sceneBoundingRect().contains(scene_point) else []
        column = round(self.box.mapSceneToView(scene_point).x()) - 1
        self.pointed.emit(Highlight(names[column] if 0 <= column < len(names) else None))

    def numbers(self, data: PlaceMap) -> Numbers:
        return ["j", "eigenvalue"], list(enumerate([1.0, *data.eigenvalues]))
