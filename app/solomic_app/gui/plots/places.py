"""The pictures of a model of named places."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt, Signal

from solomic import PLACES, PlaceModel
from solomic.exchange.estimates import estimate_header, estimate_row
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.confusion import shortened
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.track import Track

# Distinct for most colour-blind eyes, and visible on a white and on a dark ground.
_INKS = ("#2b83d6", "#e08a00", "#12a37a", "#cc5fa4", "#d5491f", "#8267d6", "#45b5d9", "#9a9a1e", "#9c6b4e", "#8b94a1")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MOST_NAMED = 24
# Of the picture's width and height: labels that are nearer than this are stacked.
_LABEL_ROOM = (0.2, 0.055)


def place_ink(index: int) -> str:
    return _INKS[index % len(_INKS)]


@dataclass(frozen=True)
class PlaceView:
    model: PlaceModel
    first: int = 0  # the embedding's column that runs across; the next runs up


class PlaceEmbeddingPlot(Plot[PlaceView]):
    title = "Embedding"

    def draw(self, data: PlaceView) -> None:
        model, places = data.model, data.model.embedded_places
        points = np.pad(model.embedding.coordinates, ((0, 0), (0, 1)))[:, data.first : data.first + 2]
        self.dots(points, np.array([place_ink(place) for place in places], object))
        room, labels = np.ptp(points, axis=0) * _LABEL_ROOM + 1e-9, list[np.ndarray]()
        for place in np.unique(places)[:_MOST_NAMED]:
            own = points[places == place]
            spot = np.array([np.median(own[:, 0]), np.quantile(own[:, 1], 0.9) + room[1]])
            while any((np.abs(spot - other) < 0.99 * room).all() for other in labels):
                spot[1] += room[1]
            labels.append(spot)
            self.text(spot[0], spot[1], shortened(model.places[place]), pixels=12).setColor(place_ink(place))
        self.across.describe(f"ψ{data.first + 1}".translate(_SUBSCRIPTS))
        self.up.describe(f"ψ{data.first + 2}".translate(_SUBSCRIPTS))
        across, up = np.vstack([points, *labels]).T
        self.frame(across, up, margin=0.1)
        self.heading.say(self.title, remark="Each dot is a few seconds of a take, placed by its sound alone.")

    def numbers(self, data: PlaceView) -> Numbers:
        model = data.model
        header = ["take", "place", *(f"psi_{j + 1}" for j in range(model.embedding.coordinates.shape[1]))]
        rows = zip(
            model.piece_take_ids[model.embedding.pieces],
            model.embedded_places,
            model.embedding.coordinates,
            strict=True,
        )
        return header, [(take, model.places[place], *point) for take, place, point in rows]


class PlaceEigenvaluePlot(Plot[PlaceModel]):
    title = "Eigenvalues"

    def draw(self, data: PlaceModel) -> None:
        values, expected, colours = data.embedding.eigenvalues[1:], len(data.places) - 1, self.colours
        numbers = np.arange(1, len(values) + 1)
        self.curve(numbers, values, colours.disabled, 1)
        self.dots(np.column_stack([numbers, values]), np.where(numbers <= expected, colours.accent, colours.disabled))
        self.across.describe("number j", whole=True)
        self.up.describe("λⱼ")
        self.frame((0.5, len(values) + 0.5), (0, 1), margin=0.02)
        self.heading.say(
            self.title, remark=f"If the {expected + 1} places are distinct, a drop follows number {expected}."
        )

    def numbers(self, data: PlaceModel) -> Numbers:
        return ["j", "eigenvalue"], list(enumerate(data.embedding.eigenvalues))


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
