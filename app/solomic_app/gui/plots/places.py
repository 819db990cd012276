"""The colours of named places, and their diffusion map."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from PySide6.QtCore import Qt, Signal
from scipy.spatial.distance import pdist

from solomic import PLACES, PlaceModel
from solomic.exchange.estimates import estimate_header, estimate_row
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.confusion import shortened
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import psi
from solomic_app.gui.plots.take_plot import TakePlot, dot_size
from solomic_app.gui.plots.track import Track

# Distinct for most colour-blind eyes, and visible on a white and on a dark ground.
_INKS = ("#2b83d6", "#e08a00", "#12a37a", "#cc5fa4", "#d5491f", "#8267d6", "#45b5d9", "#9a9a1e", "#9c6b4e", "#8b94a1")
_MOST_COORDINATES = 6
_MOST_NAMED = 24
# Of the picture's width and height: labels that are nearer than this are stacked.
_LABEL_ROOM = (0.2, 0.055)


def place_ink(index: int) -> str:
    return _INKS[index % len(_INKS)]


@dataclass(frozen=True, eq=False)
class PlaceMap:
    """A diffusion map of pieces of sound, with the place of each: a model's, or a recording's."""

    places: tuple[str, ...]
    labels: np.ndarray  # (pieces,): indexes into `places`, or −1 for none
    coordinates: np.ndarray  # (pieces, coordinates)
    eigenvalues: np.ndarray  # from λ₁
    origin: tuple[str, np.ndarray]  # a column for the table, which says where each piece is from
    chosen_columns: tuple[int, int] | None = None

    @classmethod
    def of_model(cls, model: PlaceModel) -> "PlaceMap":
        embedding, takes = model.embedding, ("take", model.piece_take_ids[model.embedding.pieces])
        return cls(model.places, model.embedded_places, embedding.coordinates, embedding.eigenvalues[1:], takes)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """Of the coordinates that can tell so many places apart, and one more, for a place that should be split."""
        count = min(max(len(self.places), 2), self.coordinates.shape[1], _MOST_COORDINATES)
        return list(combinations(range(count), 2)) or [(0, 0)]

    @cached_property
    def columns(self) -> tuple[int, int]:
        """Unless others are chosen, the pair that keeps the places best apart."""
        groups = [self.coordinates[self.labels == label] for label in np.unique(self.labels[self.labels >= 0])]
        if self.chosen_columns or len(groups) < 3:
            return self.chosen_columns or self.pairs[0]
        centres = np.array([np.median(group, axis=0) for group in groups]) / (np.ptp(self.coordinates, axis=0) + 1e-12)
        return max(self.pairs, key=lambda pair: pdist(centres[:, list(pair)]).min())


class PlaceEmbeddingPlot(TakePlot[PlaceMap]):
    """Its ids are the pieces' rows."""

    title = "Embedding"

    def draw(self, data: PlaceMap) -> None:
        points, size = data.coordinates[:, list(data.columns)], dot_size(len(data.labels))
        inks = np.array([*map(place_ink, range(len(data.places))), self.colours.disabled], object)
        self.dots(points, inks[data.labels], size=size)
        room, labels = np.ptp(points, axis=0) * _LABEL_ROOM + 1e-9, list[np.ndarray]()
        for place in np.unique(data.labels[data.labels >= 0])[:_MOST_NAMED]:
            own = points[data.labels == place]
            spot = np.array([np.median(own[:, 0]), np.quantile(own[:, 1], 0.97) + room[1]])
            while any((np.abs(spot - other) < 0.99 * room).all() for other in labels):
                spot[1] += room[1]
            labels.append(spot)
            self.text(spot[0], spot[1], shortened(data.places[place]), pixels=12).setColor(self.colours.text)
        self.across.describe(psi(data.columns[0]))
        self.up.describe(psi(data.columns[1]))
        across, up = np.vstack([points, *labels]).T
        self.frame(across, up, margin=0.08)
        self.heading.say(self.title, remark="Each dot is a moment of sound, placed by its echoes alone.")
        self.offer(points, np.arange(len(points)))

    def numbers(self, data: PlaceMap) -> Numbers:
        header = [data.origin[0], "place", *(f"psi_{j + 1}" for j in range(data.coordinates.shape[1]))]
        rows = zip(data.origin[1], data.labels, data.coordinates, strict=True)
        return header, [(origin, (*data.places, None)[label], *point) for origin, label, point in rows]


class PlaceEigenvaluePlot(Plot[PlaceMap]):
    title = "Eigenvalues"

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
        self.across.describe("number j", whole=True)
        self.up.describe("λⱼ")
        self.frame((0.5, len(values) + 0.5), (values.min(initial=1) - 0.05, 1.02), margin=0.02)
        gap = f"The largest drop follows number {count - 1}, as it does for {count} separate places."
        self.heading.say(self.title, remark=gap if has_gap else "")

    def numbers(self, data: PlaceMap) -> Numbers:
        return ["j", "eigenvalue"], list(enumerate([1.0, *data.eigenvalues]))


class PlaceTrackPlot(Plot[tuple[str, ...]]):
    """A lane for each place, and one for sound from none."""

    title = "Who spoke where"
    time_chosen = Signal(float)

    def draw(self, data: tuple[str, ...]) -> None:
        self.across.describe("time (s)")
        self._heard, self._truth = self.dots(shape="patch", size=8), self.curve((), (), self.colours.muted, 1)
        self._cursor = self.rule(self.colours.text, dashed=False)

    def draw_marks(self, data: tuple[str, ...], marks: Track | None) -> None:
        track, colours = marks or Track((), (0, 30)), self.colours
        answers = [one for one in track.answers[:: len(track.answers) // 1000 + 1] if one.state in ("ok", "unknown")]
        # Of many places, only those that were heard get a lane.
        heard = {name for one in answers for name in (one.place, one.true_place)}
        names = [name for name in data if len(data) <= 8 or name in heard]
        lanes: dict[str | None, int] = {name: -lane for lane, name in enumerate(names)} | {None: -len(names)}
        inks: dict[str | None, str] = {name: place_ink(index) for index, name in enumerate(data)}
        self._heard.place(
            [(one.time or 0, lanes[one.place]) for one in answers],
            [inks.get(one.place, colours.disabled) for one in answers],
        )
        truths = [lanes.get(one.true_place, lanes[None]) if one.true_place else np.nan for one in answers]
        self._truth.setData(np.array([one.time for one in answers], float), np.array(truths, float))
        self._cursor.setVisible(track.cursor is not None)
        self._cursor.setValue(track.cursor or 0)
        self.up.name_ticks(list(lanes.values()), [*map(shortened, names), "(unknown)"])
        self.frame(track.span, (-len(names) - 0.6, 0.6), margin=0.005)
        self.heading.say(self.title, [Key("true", "line", colours.muted)] if np.isfinite(truths).any() else [])

    def numbers(self, data: tuple[str, ...]) -> Numbers:
        return estimate_header(PLACES), [
            estimate_row(PLACES, one) for one in (self.marks.answers if self.marks else ())
        ]

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        self.time_chosen.emit(x)
