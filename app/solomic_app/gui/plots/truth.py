"""A test set's answers against the truth."""

import numpy as np

from solomic import Evaluation
from solomic.data import Region
from solomic_app.gui.plots.answers import interval_ends, position_array
from solomic_app.gui.plots.base import Numbers, Plot, faded
from solomic_app.gui.plots.confusion import ConfusionPlot
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.locator import RegionView, frame_region


class TruthPlot(Plot[Evaluation]):
    """Shows a test set's estimates against their labels.

    On one axis, the answer over the truth. On more, a line from each truth to its answer, seen along two.
    """

    title = "Estimate against truth"

    def draw(self, data: Evaluation) -> None:
        region, colours, space = _region(data), self.colours, data.space
        axes = np.flatnonzero(region.varying)[:2]
        truths = position_array(region, [one.truth for one in data.estimates])

        def beside_truth(positions: np.ndarray) -> np.ndarray:
            """Shift estimates by whole turns towards their truth, so that 359° is drawn next to a true 1°."""
            return (truths + space.difference(positions, truths))[:, axes]

        answers = position_array(region, [one.position for one in data.estimates])
        found, true = beside_truth(answers), truths[:, axes]
        mapped = beside_truth(position_array(region, [one.diffusion_position for one in data.estimates]))
        if len(axes) == 1:
            ends = [
                np.hstack([true, found + (end - answers)[:, axes]]) for end in interval_ends(region, data.estimates)
            ]
            true, found, mapped = (np.hstack([true, values]) for values in (true, found, mapped))
            self.across.describe_position(space.axes[axes[0]], "true")
            self.up.describe_position(space.axes[axes[0]], "found")
            self.curve((true.min(), true.max()), (true.min(), true.max()), colours.muted, 1.2, dashed=True)
            # Unknown answers lie along the bottom. On the diagonal they would pass for right ones.
            shown = np.vstack([true, found, mapped])[:, 1]
            true[:, 1] = np.nanmin(shown) - 0.04 * (np.nanmax(shown) - np.nanmin(shown))
            line = "90% interval"
        else:
            frame_region(self, RegionView(region, tuple(axes)))
            self.dots(region.unwrap(region.positions)[:, axes], colours.disabled, size=3)
            ends, line = [true, found], "to the truth"
        answered, ring = ~np.isnan(found).any(1), faded(colours.muted, 0.7)
        self.path(np.stack(ends, axis=1)[answered].reshape(-1, 2), colours.accent, 1.2, connect="pairs")
        self.dots(mapped[~np.isnan(mapped).any(1)], ring, "ring", 6)
        self.dots(found[answered], colours.accent, size=6)
        self.dots(true[~answered], colours.warning, "cross", 9)
        keys = [Key("answer", "dot", colours.accent), Key(line, "line", colours.accent)]
        keys += [Key("diffusion map", "ring", ring), *[Key("unknown", "cross", colours.warning)] * (not answered.all())]
        self.heading.say(self.title, keys)
        self.frame(*np.vstack([true, found, mapped]).T)

    def numbers(self, data: Evaluation) -> Numbers:
        return data.table()


def _region(evaluation: Evaluation) -> Region:
    assert evaluation.model.region
    return evaluation.model.region


def evaluation_plot(evaluation: Evaluation) -> tuple[type[Plot], object]:
    """Choose the plot for a test set, and its data: a confusion matrix, or else estimates against truth."""
    return (ConfusionPlot, evaluation.confusion) if evaluation.confusion else (TruthPlot, evaluation)
