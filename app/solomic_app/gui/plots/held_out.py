"""How far off each position was found when it was left out of training."""

import numpy as np

from solomic.validation import Validation
from solomic_app.gui.plots.base import Numbers
from solomic_app.gui.plots.colouring import Colouring
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import PlottedTakes, with_unit
from solomic_app.gui.plots.locator import RegionView, frame_region
from solomic_app.gui.plots.take_plot import TakePlot

# Errors below this share of the RMSE are drawn there, so that one lucky hit does not stretch the scale.
_SMALLEST = 0.03
_NOTABLY_MORE = 1.1


def _headline(validation: Validation) -> str:
    """Give the Gaussian process's held-out error, and say why where it is more than the drawn errors show."""
    show, inside = validation.space.format_distance, validation.errors[~validation.on_boundary]
    drawn = float(np.sqrt(np.mean(np.square(inside)))) if len(inside) else validation.rmse
    if not validation.interpolates:
        return ""
    if validation.rmse <= _NOTABLY_MORE * drawn:
        return f"The Gaussian process's RMSE is {show(validation.rmse)}."
    return (
        f"The Gaussian process's RMSE is given as {show(validation.rmse)}, though these errors make {show(drawn)}: "
        "it is never put below the uncertainty of the answers and the labels."
    )


class HeldOutPlot(TakePlot[PlottedTakes]):
    """Shows the held-out error at each position: as a height on one axis, and as a colour on two."""

    title = "Held-out error by position"

    def draw(self, data: PlottedTakes) -> None:
        validation, region, colours = data.validation, data.region, self.colours
        assert validation and region
        axes, edge = np.flatnonzero(region.varying)[:2], validation.on_boundary
        rmse = max(validation.rmse, 1e-9)
        errors, label = np.log10(np.maximum(validation.errors, _SMALLEST * rmse)), with_unit("error", data.space)
        points = region.unwrap(validation.positions)[:, axes]
        keys = [Key("inside", "dot", colours.muted), Key("boundary", "ring", colours.muted)] if edge.any() else []
        if len(axes) == 2:
            scale = Colouring.spanning(label, errors)
            colouring = Colouring(label, scale.low, scale.high, logarithmic=True)
            inks = colouring.names(errors)
            frame_region(self, RegionView(region, tuple(axes)))
            self.bar.explain(colouring)
        else:
            points, inks = np.column_stack([points, errors]), np.full(len(errors), colours.accent)
            self.across.describe_position(data.space.axes[axes[0]])
            self.up.describe(label, logarithmic=True)
            self.rule(colours.muted, np.log10(rmse), upright=False)
            self.frame(region.bounds[:, axes[0]], np.append(errors, np.log10(rmse)))
            keys = [Key(key.text, key.shape, colours.accent) for key in keys] + [Key("RMSE", "dashes", colours.muted)]
        size = 9 if len(axes) == 2 else 6
        self.dots(points[~edge], inks[~edge], size=size)
        self.dots(points[edge], inks[edge], "ring", size)
        drawn, positions = len(errors), len(region.positions)
        sample = f"A sample: {drawn:,} of the {positions:,} positions were held out." if drawn < positions else ""
        guesses = "These are guesses: the answer was mostly “unknown”." * (validation.answered < 0.5)
        self.heading.say(self.title, keys, " ".join(filter(None, [_headline(validation), guesses, sample])))
        tested = data.tested >= 0
        self.offer(points[data.tested[tested]], data.ids[tested])

    def numbers(self, data: PlottedTakes) -> Numbers:
        assert data.validation
        columns = (*data.validation.positions.T, data.validation.errors, data.validation.on_boundary)
        return [*data.space.names, "error", "on_boundary"], list(zip(*columns, strict=True))
