"""The one view of a timeline, with its zoom, its export, and a click that plays."""

from collections.abc import Callable, Sequence
from functools import partial

from solomic import Recording
from solomic.data.turn import Turn
from solomic.io import TURN_FORMATS, write_turns
from solomic_app.gui.file_dialogs import ask_where, save_and_say
from solomic_app.gui.plots import export
from solomic_app.gui.plots.timeline import Timeline, TimelinePlot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import ElidedLabel, link, row

_LONGEST_PLAYED_SECONDS = 30


class TimelineView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._turns: Sequence[Turn] = ()
        self._sound: Callable[[float, float], Recording] | None = None
        self.plot, self._hint = TimelinePlot(), ElidedLabel(role="muted")
        self.export = link("Export…", self._export, "Save the turns for a spreadsheet, Audacity or Praat")
        self.zoom_in, self.zoom_out = (
            link("+", partial(self._zoom, 0.5), "Zoom in"),
            link("−", partial(self._zoom, 2), "Zoom out"),
        )
        foot = row(self._hint, self.zoom_out, self.zoom_in, self.export, spacing=12)
        foot.setStretch(0, 1)
        foot.setContentsMargins(9, 0, 10, 2)
        self.plot.body.addLayout(foot)
        self.plot.stretch_chosen.connect(self.play)

    def show(
        self,
        timeline: Timeline | None,
        exported: Sequence[Turn] = (),
        sound: Callable[[float, float], Recording] | None = None,
        keep_zoom: bool = False,
        waiting: str = "Who spoke where is drawn here, while Solomic listens.",
    ) -> None:
        """The `exported` turns name their files. `sound` reads a span of the timeline, if its audio exists."""
        self._turns, self._sound = exported, sound
        self.plot.plot(timeline, waiting, keep_zoom)
        self._hint.setText(
            "Click a stretch to play it. " * bool(sound) + "The wheel zooms, and a drag moves." * bool(timeline)
        )
        self.export.setEnabled(bool(exported))
        for zoom in (self.zoom_in, self.zoom_out):
            zoom.setEnabled(timeline is not None)

    def play(self, turn: Turn, moment: float) -> None:
        """Of a long turn, the part from that moment on."""
        if sound := self._sound:
            start = max(turn.start, min(moment, turn.end - _LONGEST_PLAYED_SECONDS))
            self._session.equipment.play(partial(sound, start, min(turn.end, start + _LONGEST_PLAYED_SECONDS)))

    def _zoom(self, factor: float) -> None:
        self.plot.box.scaleBy(x=factor)
        self.plot.box.sigRangeChangedManually.emit([True, False])

    def _export(self) -> None:
        """A day's table has the clock's times, since there is no recording to count from."""
        timeline, turns = self.plot.data, self._turns
        if timeline and (path := ask_where(self._session, self.plot, "timeline", TURN_FORMATS)):
            by_clock = timeline.began and path.suffix.lower() == ".csv"
            save_and_say(
                self._session, path, lambda: export.save(self.plot, path) if by_clock else write_turns(path, turns)
            )
