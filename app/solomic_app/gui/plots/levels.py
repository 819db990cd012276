"""Each take's level in the order of recording, which shows a turned gain knob or a dead cable."""

from collections.abc import Sequence

import numpy as np

from solomic import Take
from solomic.data import SILENCE_DB
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.heading import Key


class LevelPlot(Plot[Sequence[Take]]):
    """Shows each take's level in dBFS against its number."""

    title = "Level of each take"

    def draw(self, data: Sequence[Take]) -> None:
        points = np.array([(take.id, max(take.level_db, SILENCE_DB)) for take in data])
        excluded, colours = np.array([take.excluded for take in data]), self.colours
        self.dots(points[~excluded], colours.accent, size=4)
        self.dots(points[excluded], colours.bad, "cross", 6)
        self.across.describe("take", whole=True)
        self.up.describe("level (dBFS)")
        self.frame(points[:, 0], (points[:, 1].min() - 3, points[:, 1].max() + 3), margin=0.02)
        if excluded.any():
            self.heading.say(self.title, [Key("used", "dot", colours.accent), Key("excluded", "cross", colours.bad)])

    def numbers(self, data: Sequence[Take]) -> Numbers:
        return ["take", "level_db", "excluded"], [(take.id, take.level_db, take.excluded) for take in data]
