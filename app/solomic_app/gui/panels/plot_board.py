"""The area of a page that holds its plots: any of them can fill it, or be saved."""

from collections.abc import Sequence
from functools import cached_property, partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLayout, QMenu, QSizePolicy, QTableView, QWidget

from solomic_app.figure_style import PRESETS, FigureStyle
from solomic_app.gui.file_dialogs import ask_where, save_and_say
from solomic_app.gui.panels.figure_dialog import FigureDialog
from solomic_app.gui.plots import export
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.inspection import describe
from solomic_app.gui.plots.take_plot import Selection, TakePlot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import column, row


def stacked(*parts: QWidget | QLayout) -> QWidget:
    """Put parts one above the other, in a widget of their own."""
    holder = QWidget()
    layout = column(holder, spacing=8)
    for part in parts:
        layout.addLayout(part) if isinstance(part, QLayout) else layout.addWidget(part, 1)
    return holder


def side_by_side(shares: dict[QWidget, int], least_height: int = 130) -> QWidget:
    """Put widgets in a row whose widths keep these proportions. Below `least_height` the page scrolls."""
    holder, layout = QWidget(), row()
    layout.setContentsMargins(0, 0, 0, 0)
    holder.setLayout(layout)
    for part, share in shares.items():
        part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout.addWidget(part, share)
    holder.setMinimumHeight(least_height)
    return holder


class PlotBoard(QWidget):
    """A widget that holds plots, and enlarges or saves one on request.

    Lay the plots out in nested widgets, then call `connect_plots`.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._put_away: list[QWidget] = []

    def connect_plots(self) -> None:
        for plot in self.findChildren(Plot):
            plot.enlarge_requested.connect(partial(self.toggle_enlarged, plot))
            plot.save_requested.connect(partial(self._offer_saving, plot))

    def link_takes(self) -> None:
        """Let the plots of takes name them, play them, and share the session's selection."""
        session = self.session
        for plot in self.findChildren(TakePlot):
            plot.describe = lambda number: describe(session.project.space, session.project.take(number))
            plot.picked.connect(self.pick)
            plot.tapped.connect(self._play)
        session.selection_changed.connect(self.show_selection)

    def show_selection(self, neighbours: Sequence[int] = ()) -> None:
        for plot in self.findChildren(TakePlot):
            plot.mark(Selection(self.session.selection, neighbours))

    def _play(self, number: int) -> None:
        if self.session.project.has_audio:
            self.session.play(number, by_the_way=True)

    def pick(self, ids: list[int], adding: bool) -> None:
        self.session.select(sorted({*self.session.selection, *ids}) if adding else ids)

    def toggle_enlarged(self, plot: QWidget) -> None:
        """Hide the other plots and what holds them. Controls beside the plot stay."""
        if self._put_away:
            self.restore()
            return
        kept = plot
        while kept is not self and (holder := kept.parentWidget()):
            for other in holder.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
                if (
                    other is not kept
                    and other.isVisible()
                    and (isinstance(other, Plot | QTableView) or other.findChild(Plot))
                ):
                    self._put_away.append(other)
                    other.hide()
            kept = holder

    def restore(self) -> None:
        while self._put_away:
            self._put_away.pop().show()

    def save(self, plot: Plot, suffix: str, style: FigureStyle = PRESETS["standard"]) -> None:
        if path := ask_where(self.session, self, plot.title.lower(), {suffix: export.FORMATS[suffix]}):
            save_and_say(self.session, path, partial(export.save, plot, path, style))

    @cached_property
    def figure_dialog(self) -> FigureDialog:
        dialog = FigureDialog(self)
        dialog.accepted.connect(lambda: self.save(dialog.plot, dialog.kind.value(), dialog.chosen))
        self.session.opened.connect(dialog.reject)
        return dialog

    def _offer_saving(self, plot: Plot, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy the figure", partial(export.to_clipboard, plot))
        menu.addAction("Save the figure…", lambda: self.figure_dialog.offer(plot))
        menu.addAction("Save its numbers as CSV…", partial(self.save, plot, ".csv"))
        menu.popup(at)
