"""Takes side by side in the order of their positions: their spectra, and the kernel between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF

from solomic import Calibration, Take
from solomic.features import BIN_HZ, USABLE_SHARE
from solomic_app.gui.plots.axes import Axis, plain, round_ticks
from solomic_app.gui.plots.base import Numbers, Plot, faded
from solomic_app.gui.plots.colouring import Colouring
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import Inspection, PlottedTakes
from solomic_app.gui.plots.take_plot import TakePlot

_MOST_COLUMNS = 400
# Beyond the band, one sees why it ends where it does.
_BEYOND_BAND = 1.5
_DECADES = 4
_MOST_REFERENCES = 600


@dataclass(frozen=True, eq=False)
class Lineup:
    """The order in which takes stand as the columns of an image."""

    plotted: PlottedTakes
    leaders: np.ndarray  # for each column, the index in `plotted` of the take that it stands for

    @classmethod
    def by_position(cls, plotted: PlottedTakes, among: int, most: int) -> "Lineup":
        """Make a column for each position of the first `among` takes, and for each take that has none."""
        positions = plotted.positions[:among]
        known = np.flatnonzero(~np.isnan(positions[:, 0]))
        first = known[np.unique(positions[known], axis=0, return_index=True)[1]]
        leaders = np.append(first, np.setdiff1d(np.arange(among), known))
        return cls(plotted, leaders[:: -(-len(leaders) // most)])

    @cached_property
    def columns(self) -> np.ndarray:
        """For each plotted take: its own column, else that of its position, else −1."""
        places = list(map(tuple, self.plotted.positions.tolist()))
        column_of = {places[leader]: column for column, leader in enumerate(self.leaders)}
        columns = np.array([-1 if np.isnan(place[0]) else column_of.get(place, -1) for place in places])
        columns[self.leaders] = np.arange(len(self.leaders))
        return columns

    def points(self, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where to mark the takes, given a height for each column, and their ids."""
        columns = self.columns[self.columns >= 0]
        return np.column_stack([columns, heights[columns]]), self.plotted.ids[self.columns >= 0]

    @property
    def names(self) -> list[str]:
        takes = (self.plotted.takes[leader] for leader in self.leaders)
        return [self.plotted.space.format(take.position) if take.position else f"take {take.id}" for take in takes]

    def name(self, axis: Axis) -> None:
        space, values = self.plotted.space, self.plotted.positions[self.leaders, 0]
        if np.isnan(values).any() or not np.ptp(values):
            axis.describe("takes in order", whole=True)
            return
        first, *others = space.axes
        axis.describe(", then ".join([first.label, *(other.title for other in others)]))
        distinct, starts, counts = np.unique(values, return_index=True, return_counts=True)
        ticks = round_ticks(distinct[0], distinct[-1], 5, angles=first.unit == "°")
        axis.name_ticks(np.interp(ticks, distinct, starts + (counts - 1) / 2), list(map(plain, ticks)))


def _levels(calibration: Calibration, takes: Sequence[Take], top_hz: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Give at most `most` frequencies from 50 Hz, and each take's level in dB at them, in its first channel."""
    bins, lowest = int(min(top_hz, USABLE_SHARE * min(take.rate for take in takes)) / BIN_HZ), int(50 / BIN_HZ)
    width = -(-(bins - lowest) // most)
    groups = np.arange(lowest, bins - (bins - lowest) % width).reshape(-1, width)
    powers = np.array([spectra.power[0, groups].mean(1) for spectra in calibration.project.spectra(takes, bins)])
    return groups.mean(1) * BIN_HZ, 10 * np.log10(np.maximum(powers, 1e-20))


@dataclass(frozen=True, eq=False)
class SpectrumImage:
    """What `SpectrumImagePlot` draws: one spectrum for each position, less the mean of all."""

    lineup: Lineup
    frequencies: np.ndarray
    levels: np.ndarray  # (columns, frequencies), in dB from the mean
    band_top: float

    @classmethod
    def of(cls, calibration: Calibration, inspection: Inspection) -> "SpectrumImage":
        lineup, top = (
            Lineup.by_position(inspection.plotted, inspection.embedded, _MOST_COLUMNS),
            inspection.band_hz[1],
        )
        takes = [inspection.plotted.takes[leader] for leader in lineup.leaders]
        frequencies, levels = _levels(calibration, takes, _BEYOND_BAND * top, 200)
        levels -= levels.mean(1, keepdims=True)
        return cls(lineup, frequencies, levels - levels.mean(0), top)


class SpectrumImagePlot(TakePlot[SpectrumImage]):
    """Shows the takes' spectra as an image of frequency against position."""

    title = "Spectrum by position"

    def draw(self, data: SpectrumImage) -> None:
        step, limit = data.frequencies[1] - data.frequencies[0], max(float(np.percentile(np.abs(data.levels), 98)), 0.1)
        area = QRectF(-0.5, data.frequencies[0] - step / 2, len(data.levels), step * len(data.frequencies))
        self.image(data.levels, Colouring("dB from the mean", -limit, limit, "image"), area)
        data.lineup.name(self.across)
        self.up.describe("frequency (Hz)")
        if data.band_top < area.bottom():
            self.rule("#ffffff", data.band_top, upright=False)
            self.heading.say(self.title, [Key("band's top", "dashes", self.colours.muted)])
        self.frame((area.left(), area.right()), (area.top(), area.bottom()), margin=0)
        self.offer(*data.lineup.points(np.full(len(data.levels), area.top() + 0.04 * area.height())), by_column=True)

    def numbers(self, data: SpectrumImage) -> Numbers:
        return ["frequency_hz", *data.lineup.names], np.column_stack([data.frequencies, data.levels.T])


@dataclass(frozen=True, eq=False)
class TakeSpectra:
    """What `TakeSpectrumPlot` draws: the spectra of one take and of its neighbours in the embedding."""

    ids: tuple[int, ...]  # the take, then its neighbours
    frequencies: np.ndarray
    levels: np.ndarray

    @classmethod
    def of(cls, calibration: Calibration, ids: Sequence[int], band_top: float) -> "TakeSpectra":
        return cls(
            tuple(ids), *_levels(calibration, list(map(calibration.project.take, ids)), _BEYOND_BAND * band_top, 300)
        )


class TakeSpectrumPlot(Plot[TakeSpectra]):
    """Shows one take's spectrum over those of its neighbours."""

    title = "Spectrum of a take"

    def draw(self, data: TakeSpectra) -> None:
        colours = self.colours
        for levels in data.levels[1:]:
            self.curve(data.frequencies, levels, faded(colours.warning, 0.35), 1)
        self.curve(data.frequencies, data.levels[0], colours.accent, 1.4)
        self.across.describe("frequency (Hz)")
        self.up.describe("level (dB/Hz)")
        self.frame(data.frequencies, data.levels, margin=0.02)
        neighbours = [Key("neighbours", "line", colours.warning)] if len(data.ids) > 1 else []
        self.heading.say(self.title, [Key(f"take {data.ids[0]}", "line", colours.accent), *neighbours])

    def numbers(self, data: TakeSpectra) -> Numbers:
        header = ["frequency_hz", *(f"take_{number}_db" for number in data.ids)]
        return header, np.column_stack([data.frequencies, data.levels.T])


@dataclass(frozen=True, eq=False)
class Affinity:
    """What `AffinityPlot` draws: the kernel's matrix between the references, thinned if there are many."""

    lineup: Lineup
    matrix: np.ndarray
    epsilon: float

    @classmethod
    def of(cls, inspection: Inspection) -> "Affinity":
        diffusion = inspection.diffusion
        assert diffusion
        rows, matrix = diffusion.affinity()
        every = -(-len(rows) // _MOST_REFERENCES)
        lineup = Lineup(inspection.plotted, np.searchsorted(diffusion.rows, rows[::every]))
        return cls(lineup, matrix[::every, ::every], diffusion.epsilon)


class AffinityPlot(TakePlot[Affinity]):
    """Shows the kernel's matrix as an image, on a logarithmic scale."""

    title = "Affinity"

    def draw(self, data: Affinity) -> None:
        size, top = len(data.matrix), float(np.log10(data.matrix.max()))
        logarithms = np.log10(np.maximum(data.matrix, 1e-30))
        bottom = float(np.clip(logarithms.min(), top - _DECADES, top - 1))
        colouring = Colouring("affinity W", bottom, top, "image", logarithmic=True)
        self.image(logarithms, colouring, QRectF(-0.5, -0.5, size, size))
        data.lineup.name(self.across)
        data.lineup.name(self.up)
        self.frame((-0.5, size - 0.5), (-0.5, size - 0.5), margin=0)
        self.heading.say(f"{self.title} at ε = {data.epsilon:.3g}")
        self.offer(*data.lineup.points(np.arange(size)), by_column=True)

    def numbers(self, data: Affinity) -> Numbers:
        names = data.lineup.names
        return ["reference", *names], [(name, *row) for name, row in zip(names, data.matrix, strict=True)]
