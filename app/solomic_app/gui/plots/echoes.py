"""The echoes' delays against position, and the room that their tracks imply."""

import numpy as np
from PySide6.QtCore import QRectF

from solomic import Calibration, Model
from solomic.features import DELAYS_S, SHORTEST_S, STEP_S
from solomic.results import EchoLine, EchoMap, RoomPlan, tracks_of
from solomic_app.gui.plots.axes import plain, round_ticks
from solomic_app.gui.plots.base import Numbers, Plot, faded
from solomic_app.gui.plots.colouring import Colouring
from solomic_app.gui.plots.heading import Key

_COLUMNS, _ROWS = 360, 150
_LEAST_SHOWN_S = 0.025
_TRACK = "#ff5c7a"  # stands out from every shade of the image, in both themes
_GAP = 0.06  # between the rows of a floor, as a share of one
_HEADROOM = 0.08  # for the rows' names, as a share of the height
_TICKS = 10  # at most, along all rows together


def read_echoes(calibration: Calibration, model: Model) -> EchoMap | None:
    """Map the echoes in the takes that the model was trained on. None unless they are from a room with echoes."""
    if not model.has_echoes:
        return None
    return EchoMap.of(
        calibration.project.training_set(tuple(map(calibration.project.take, model.take_ids))),
        tracks_of(model.localizer),
    )


class EchoPlot(Plot[EchoMap]):
    """Shows the echoes' delays against position, with the fitted tracks. A floor's rows stand side by side."""

    title = "Echoes"

    def draw(self, data: EchoMap) -> None:
        space, axis, region = data.region.space, data.axis, data.region
        values = np.concatenate([line.positions[:, axis] for line in data.lines])
        low, high = values.min() - region.steps[axis] / 2, values.max() + region.steps[axis] / 2
        count = _COLUMNS // len(data.lines)
        across = low + (np.arange(count) + 0.5) * (high - low) / count
        shifts = np.arange(len(data.lines)) * (high - low) * (1 + _GAP)
        tracks = [self._tracks(data, line, across) for line in data.lines]
        latest = max(_LEAST_SHOWN_S, *(1.1 * delays.max(initial=0) for delays in tracks))
        # Each pixel has the highest of its delays, or thin echoes would fall between the pixels.
        first, last = round(SHORTEST_S / STEP_S), min(round(latest / STEP_S), len(DELAYS_S))
        pooled = np.arange(first, last - (last - first) % (size := (last - first) // _ROWS)).reshape(-1, size)
        bottom, top = 1000 * STEP_S * (np.array([first, pooled[-1, -1] + 1]) - 0.5)
        colouring = Colouring("contrast (dB)", 3, 12, "image")
        for line, shift, delays in zip(data.lines, shifts, tracks, strict=True):
            nearest = np.abs(across[:, None] - line.positions[:, axis]).argmin(1)
            levels = _decibels(line.contrast[:, pooled].max(-1))[nearest]
            self.image(levels, colouring, QRectF(low + shift, bottom, high - low, top - bottom))
            for track in delays.T:
                self.curve(across + shift, 1000 * track, _TRACK, 1.4, dashed=True)
        self.up.describe("delay (ms)")
        self.across.describe_position(space.axes[axis])
        has_rows = len(data.lines) > 1
        if has_rows:
            self._name_rows(data, shifts, top)
        self.frame((low, high + shifts[-1]), (bottom, top + has_rows * _HEADROOM * (top - bottom)), margin=0)
        if data.tracks:
            self.heading.say(self.title, [Key(f"tracks ({len(data.tracks.laws)})", "dashes", _TRACK)])

    @staticmethod
    def _tracks(data: EchoMap, line: EchoLine, across: np.ndarray) -> np.ndarray:
        """Give the tracks' delays in seconds along one line of positions, as (columns, tracks)."""
        if not data.tracks:
            return np.empty((len(across), 0))
        way = np.transpose([np.interp(across, line.positions[:, data.axis], values) for values in line.positions.T])
        way[:, data.axis] = across
        return data.tracks.delays(way)

    def _name_rows(self, data: EchoMap, shifts: np.ndarray, top: float) -> None:
        """Give each row of a floor its own ticks, and write above it where it lies on the other axes."""
        axes, (low, high) = data.region.space.axes, data.region.bounds[:, data.axis]
        others = np.setdiff1d(np.flatnonzero(data.region.varying), [data.axis])
        last = high - (high - low) / 4  # A later tick would run into the next row's first.
        ticks = round_ticks(low, last, _TICKS / len(shifts), axes[data.axis].unit == "°")
        self.across.describe(f"{axes[data.axis].label}, in a panel for each {', '.join(axes[i].title for i in others)}")
        self.across.name_ticks((shifts[:, None] + ticks).ravel(), list(map(plain, ticks)) * len(shifts))
        for line, shift in zip(data.lines, shifts, strict=True):
            row = np.median(line.positions, axis=0).round(2)
            name = ", ".join(axes[other].format(row[other]) for other in others).replace("-", "−")
            self.text((low + high) / 2 + shift, top, name, anchor=(0.5, 1))

    def numbers(self, data: EchoMap) -> Numbers:
        """A row for each position: its tracks' delays, then the level at every delay."""
        shown, tracks = DELAYS_S >= SHORTEST_S, data.tracks
        positions = np.concatenate([line.positions for line in data.lines])
        delays = 1000 * tracks.delays(positions) if tracks else np.empty((len(positions), 0))
        levels = _decibels(np.concatenate([line.contrast for line in data.lines])[:, shown])
        header = [
            *data.region.space.names,
            *(f"track_{number + 1}_ms" for number in range(delays.shape[1])),
            *(f"db_at_{1000 * delay:.3f}_ms" for delay in DELAYS_S[shown]),
        ]
        return header, np.column_stack([positions, delays, levels])


class RoomPlot(Plot[RoomPlan]):
    """Shows the walls that the echoes imply, from above, with the microphone and the positions."""

    title = "Floor plan"

    def draw(self, data: RoomPlan) -> None:
        colours = self.colours
        everything = np.vstack([data.positions, data.microphone, *(wall.ends for wall in data.walls)])
        reach = 20 * np.linalg.norm(np.ptp(everything, axis=0))
        for wall in data.walls:
            along = reach * np.array([-wall.normal[1], wall.normal[0]])
            self.path(np.array([wall.foot - along, wall.foot + along]), faded(colours.text, 0.3), 1)
            self.path(wall.ends, colours.text, 4)
        self.dots(data.positions, colours.muted, size=4)
        self.dots(data.microphone, colours.accent, "diamond", 10)
        self.across.describe("x (m)")
        self.up.describe("y (m)")
        self.box.setAspectLocked(True)
        self.frame(everything[:, 0], everything[:, 1], margin=0.12)
        keys = [
            Key("positions", "dot", colours.muted),
            Key("microphone" + ", found" * data.is_found, "diamond", colours.accent),
            *([Key("reflecting wall", "line", colours.text)] if data.walls else []),
        ]
        self.heading.say(self.title, keys, "" if data.walls else "No track shows a wall clearly.")

    def numbers(self, data: RoomPlan) -> Numbers:
        ends = [(f"wall_{number}", *end) for number, wall in enumerate(data.walls, 1) for end in wall.ends]
        positions = [("position", *point) for point in data.positions]
        return ["what", "x_m", "y_m"], [("microphone", *data.microphone), *ends, *positions]


def _decibels(contrast: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(contrast, 1e-3))
