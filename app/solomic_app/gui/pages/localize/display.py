"""The readout and the plots of the Localize step."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider

from solomic.data import Region
from solomic_app.gui.panels.file_table import FileTable
from solomic_app.gui.panels.plot_board import PlotBoard, side_by_side, stacked
from solomic_app.gui.panels.readout import Readout
from solomic_app.gui.plots.answers import AnswerMarks
from solomic_app.gui.plots.embedding import QueryEmbeddingPlot
from solomic_app.gui.plots.inspection import describe
from solomic_app.gui.plots.likelihood import LikelihoodPlot
from solomic_app.gui.plots.locator import Dial, FloorPlan, Locator, RegionView, Ruler
from solomic_app.gui.plots.track import TrackPlot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import column, row

_NO_POSITIONS = "Too few takes have labels\nto name positions."


class Display(PlotBoard):
    """Lays out the readout, the position, the likelihood, the embedding, the files and the track."""

    pointed = Signal(dict)

    def __init__(self, session: Session, readout: Readout, table: FileTable) -> None:
        super().__init__(session)
        self.readout, self.table, self.track = readout, table, TrackPlot()
        self.scrubber = QSlider(Qt.Orientation.Horizontal)
        self.scrubber.setAccessibleName("Time in the file")
        under_track = row(self.scrubber)
        under_track.setContentsMargins(58, 0, 6, 2)
        self.track.body.addLayout(under_track)
        self.dial, self.ruler, self.plan, self.side = Dial(), Ruler(), FloorPlan(), FloorPlan()
        self.locators: list[Locator] = []
        self.likelihood, self.embedding = LikelihoodPlot(), QueryEmbeddingPlot()
        self.embedding.describe = lambda number: describe(session.project.space, session.project.take(number))

        locators = stacked(self.dial, self.ruler, self.plan, self.side)
        top = side_by_side(
            {self.readout: 29, locators: 37, stacked(self.likelihood, self.embedding): 34}, least_height=270
        )
        layout = column(self, spacing=8)
        layout.addWidget(top, 2)
        layout.addWidget(side_by_side({self.table: 1, self.track: 1}), 1)
        self.connect_plots()
        for locator in self.findChildren(Locator):
            locator.pointed.connect(self.pointed)

    def arrange(self, table: bool, track: bool, scrubber: bool) -> None:
        self.restore()
        for part, shown in ((self.table, table), (self.track, track), (self.scrubber, scrubber)):
            part.setVisible(shown)

    def prepare(self, region: Region | None) -> None:
        self.restore()
        axes = tuple(np.flatnonzero(region.varying).tolist()) if region else ()
        views: dict[Locator, tuple[int, ...]] = {self.plan: axes[:2]}
        if len(axes) == 3:
            views[self.side] = axes[::2]
        elif region and len(axes) == 1:
            views = {self.dial if region.space.axes[axes[0]].unit == "°" else self.ruler: axes}
        self.locators = list(views)
        for locator in (self.dial, self.ruler, self.plan, self.side):
            locator.mark(None)
            locator.plot(RegionView(region, views[locator]) if region and locator in views else None, _NO_POSITIONS)
            locator.setVisible(locator in views)
        for plot in (self.likelihood, self.embedding, self.track):
            plot.mark(None)
        self.likelihood.plot(RegionView(region, axes[:2]) if region else None, _NO_POSITIONS)
        self.embedding.plot(None)
        self.track.plot(region, _NO_POSITIONS)

    def mark_answer(self, marked: AnswerMarks) -> None:
        self.embedding.mark(marked)
        for locator in self.locators:
            locator.mark(replace(marked, by_map=self.readout.by_map))
