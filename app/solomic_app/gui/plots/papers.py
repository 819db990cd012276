"""The figures of both papers, drawn from Solomic's simulations and named by their numbers there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from solomic.models.diffusion import straightened
from solomic.simulation.examples import TEST_SIZES, Splits, Trial, appendix_affinities, appendix_error
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.colouring import Colouring
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.take_plot import dot_size

# The 2012 paper's numbers for each experiment's validation error, embedding and extended embedding.
_NUMBERS = {"two-poles": (2, 3, 4), "four-poles": (5, 6, 7), "walls": (None, 8, 9), "sector": (None, 10, 11)}
# The 2011 paper shows these azimuths alone, away from the cosine's flat ends.
_SHOWN_DEGREES = (10, 50)


@dataclass(frozen=True, eq=False)
class Column:
    """The values along one axis of a chart, or behind its colours."""

    label: str
    values: np.ndarray
    logarithmic: bool = False

    @property
    def drawn(self) -> np.ndarray:
        return np.log10(np.maximum(self.values, 1e-9)) if self.logarithmic else self.values


@dataclass(frozen=True, eq=False)
class Chart:
    """A scatter plot, or with `line` a curve."""

    title: str
    across: Column
    up: Column
    colour: Column | None = None
    line: str = ""  # the curve's name in the key
    compared: Column | None = None  # a dashed second curve, on the scale of `up`


class ChartPlot(Plot[Chart]):
    """Draws a `Chart`."""

    title = "Figure"

    def draw(self, data: Chart) -> None:
        across, up, colours = data.across.drawn, data.up.drawn, self.colours
        inks: str | np.ndarray = colours.accent
        keys, heights = [], [up]
        if data.colour:
            colouring = Colouring.spanning(data.colour.label, data.colour.values)
            inks = colouring.names(data.colour.values)
            self.bar.explain(colouring)
        if data.line:
            self.curve(across, up, colours.accent)
            keys.append(Key(data.line, "line", colours.accent))
        if data.compared:
            heights.append(data.compared.drawn)
            self.curve(across, heights[-1], colours.muted, dashed=True)
            keys.append(Key(data.compared.label, "dashes", colours.muted))
        self.dots(np.column_stack([across, up])[np.isfinite(up)], inks, size=5 if data.line else dot_size(len(up)))
        self.across.describe(data.across.label, data.across.logarithmic)
        self.up.describe(data.up.label, data.up.logarithmic)
        self.frame(across, np.concatenate(heights))
        self.heading.say(data.title, keys)

    def numbers(self, data: Chart) -> Numbers:
        columns = [column for column in (data.across, data.up, data.colour, data.compared) if column]
        return [column.label for column in columns], list(zip(*(column.values for column in columns), strict=True))


def charts_2011(splits: Splits) -> dict[str, Chart]:
    """Make figures 2 to 4 of the 2011 paper, by name. Its figure 1 is a photograph."""
    trial, fitted = splits.first, splits.first.fitted
    phi, psi = fitted.eigenvectors, fitted.embed(trial.queries)
    arccos_psi = straightened(psi, fitted.basis.sites[:, :1])

    def against_azimuth(title: str, label: str, azimuths: np.ndarray, values: np.ndarray) -> Chart:
        shown = (azimuths >= _SHOWN_DEGREES[0]) & (azimuths <= _SHOWN_DEGREES[1])
        return Chart(title, Column("azimuth (°)", azimuths[shown]), Column(label, values[shown]))

    def errors(title: str, across: Column, values: np.ndarray) -> Chart:
        paper = Column("the paper's best, in a real room", np.full(len(values), trial.design.paper_error), True)
        return Chart(title, across, Column("RMSE (°)", values, True), line="simulated", compared=paper)

    shares = Column("test set's share of the takes (%)", 100 * np.array(TEST_SIZES) / 480)
    charts = {
        "2a": against_azimuth("eigenvector", "φ₁", trial.labels, phi),
        "2b": against_azimuth("extended eigenvector", "ψ₁", trial.truth, psi),
        "3a": against_azimuth("eigenvector after arccos", "arccos φ₁", trial.labels, np.pi * straightened(phi)),
        "3b": against_azimuth("extended eigenvector after arccos", "arccos ψ₁", trial.truth, np.pi * arccos_psi),
        "4a": errors("error against the kernel's scale", Column("ε", fitted.epsilons, True), splits.by_epsilon),
        "4b": errors("error against the test set's size", shares, splits.by_test_size),
    }
    return _named(2011, charts)


def charts_2012(name: str, trial: Trial) -> dict[str, Chart]:
    """Make the figures of one of the 2012 paper's experiments, by name.

    The training points are drawn by Ψ too. The paper takes it to coincide with Φ there, and at a large ε it is far
    less noisy.
    """
    (of_error, of_training, of_all), fitted, subject = _NUMBERS[name], trial.fitted, name.replace("-", " ")
    charts = {}
    if of_error:
        errors = Column("validation error", fitted.validation_errors, True)
        charts[str(of_error)] = Chart(subject, Column("ε", fitted.epsilons, True), errors, line="training points")
    trained = fitted.basis.sites[:, :2]
    extended = np.vstack([trained, fitted.embed(trial.queries)])
    for number, title, points, labels in (
        (of_training, "training points", trained, trial.labels),
        (of_all, "extended to new points", extended, np.vstack([trial.labels, trial.truth])),
    ):
        across, up = Column("ψ₁", points[:, 0]), Column("ψ₂", points[:, 1])
        for letter, axis, values in zip("ab", trial.design.stops.space.axes, labels.T, strict=True):
            charts[f"{number}{letter}"] = Chart(f"{subject}, {title}", across, up, Column(axis.label, values))
    return _named(2012, charts)


def appendix_charts(seed: int, counts: Sequence[int] = (10, 30, 100, 300, 1000, 3000, 10_000)) -> dict[str, Chart]:
    """Make figures 12 and 13 of the 2012 paper, which compare the product kernel with the direct one."""
    rng = np.random.default_rng(seed)
    samples, affinities = appendix_affinities(2000, 0, rng)
    weights = Column("a(p₁, q) a(p₂, q)", affinities.prod(1))
    square, beyond = (np.array([appendix_error(count, reach, rng) for count in counts]) for reach in (0, 2))
    charts = {
        "12": Chart("each sample's weight", Column("q₁", samples[:, 0]), Column("q₂", samples[:, 1]), weights),
        "13": Chart(
            "product kernel against direct kernel",
            Column("samples M", np.array(counts), True),
            Column("mean normalised squared error", square, True),
            line="from the unit square",
            compared=Column("from up to 2 beyond it", beyond, True),
        ),
    }
    return _named(2012, charts)


def _named(year: int, charts: dict[str, Chart]) -> dict[str, Chart]:
    return {
        f"{year}-figure-{number}": replace(chart, title=f"{year}, figure {number}: {chart.title}")
        for number, chart in charts.items()
    }
