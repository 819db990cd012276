"""The morning check's positions, how far off each may be found, and where each was."""

from dataclasses import dataclass

import numpy as np

from solomic.capture import CheckedPosition
from solomic.data import Position, Region
from solomic_app.gui.plots.answers import position_array
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.heading import Key
from solomic_app.gui.plots.inspection import with_unit
from solomic_app.gui.plots.locator import RegionView, frame_region

_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 49))


@dataclass(frozen=True, eq=False)
class CheckView:
    """What `CheckPlot` draws: the positions to check, the error allowed, and the results."""

    region: Region
    positions: tuple[Position, ...]
    tolerance: float
    checked: tuple[CheckedPosition, ...] = ()  # empty before the check


class CheckPlot(Plot[CheckView]):
    """Shows the morning check's positions among the calibrated ones, and where each was found."""

    title = "Checked positions"

    def draw(self, data: CheckView) -> None:
        region, colours, space = data.region, self.colours, data.region.space
        axes = np.flatnonzero(region.varying)[:2]
        calibrated, wanted = (region.unwrap(np.array(some))[:, axes] for some in (region.positions, data.positions))
        answered = [one for one in data.checked if one.error is not None]
        found = position_array(region, [one.estimate.position for one in answered])[:, axes]
        keys = [Key("calibrated", "dot", colours.disabled), Key("loudspeaker", "cross", colours.text)]
        if len(axes) == 1:
            errors = [one.error for one in answered]
            true = region.unwrap(np.reshape([one.position for one in answered], (-1, len(space))))[:, axes]
            found = np.column_stack([true, np.copysign(np.array(errors, float), (found - true)[:, 0])])
            calibrated, wanted = (np.pad(points, ((0, 0), (0, 1))) for points in (calibrated, wanted))
            self.across.describe_position(space.axes[axes[0]])
            self.up.describe(with_unit("error", space))
            for side in (-1, 1):
                self.rule(colours.muted, side * data.tolerance, upright=False)
            self.frame(calibrated[:, 0], [-1.3 * data.tolerance, 1.3 * data.tolerance, *found[:, 1]])
        else:
            frame_region(self, RegionView(region, tuple(axes)))
        is_to_scale = all(space.axes[axis].unit == space.unit for axis in axes)
        for x, y in wanted if len(axes) == 2 and is_to_scale else ():
            self.curve(x + data.tolerance * _CIRCLE.real, y + data.tolerance * _CIRCLE.imag, colours.muted, 1.2, True)
        keys += [Key("allowed", "dashes", colours.muted)] * (len(axes) == 1 or is_to_scale)
        self.dots(calibrated, colours.disabled, size=3)
        self.dots(wanted, colours.text, "cross", 10)
        inks = [colours.accent if (one.error or 0) <= data.tolerance else colours.bad for one in answered]
        self.dots(found, np.array(inks, object), size=10)
        self.heading.say(self.title, keys + [Key("found", "dot", colours.accent)] * bool(answered))

    def numbers(self, data: CheckView) -> Numbers:
        errors = {one.position: one.error for one in data.checked}
        rows = [(*position, errors.get(position), data.tolerance) for position in data.positions]
        return [*data.region.space.names, "error", "allowed"], rows
