"""A timeline with its controls: the playhead and playing, the zoom, and the exports."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QInputDialog

from solomic import Turn, write_transcript, write_turns
from solomic.io import TRANSCRIPT_FORMATS, TURN_FORMATS
from solomic.showing import clock_text
from solomic_app.gui import memory
from solomic_app.gui.file_dialogs import ask_where, save_and_say
from solomic_app.gui.pages.places.player import Player, Reader, Span
from solomic_app.gui.plots import export
from solomic_app.gui.plots.timeline import Timeline, TimelinePlot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import ElidedLabel, button, label, link, row

_TRANSCRIPTS = "Transcripts (*.srt *.vtt *.json);;All files (*)"
# Of a longer turn, a click plays what follows the clicked moment.
_PLAYED_WHOLE_SECONDS = 30
_PLAY, _PAUSE = "▶ Play", "❚❚ Pause"


class TimelineView:
    """Shows the timeline of a recording, or of the day so far, in `plot`. More controls may join `foot`."""

    def __init__(self, session: Session, plot: TimelinePlot | None = None) -> None:
        self._session = session
        self._turns: Sequence[Turn] = ()
        self._sound: Reader | None = None
        self._return_to: float | None = None  # where the playhead goes when an excerpt has been played
        self.plot, self.hint = plot or TimelinePlot(), ElidedLabel(role="muted")
        self.player = Player(session.equipment, self.plot)
        self.play_button, self.clock = button(_PAUSE, self.toggle, tip="From the playhead on (Space)"), label()
        self.play_button.setMinimumWidth(self.play_button.sizeHint().width())
        self.export = link("Export…", self._export, "Save the turns for a spreadsheet, Audacity or Praat")
        self.transcript = link(
            "Name a transcript…", self._name_transcript, "Put the names into SRT, WebVTT or Whisper's JSON"
        )
        self.zoom_in = link("+", partial(self.plot.zoom, 0.5), "Zoom in")
        self.zoom_out = link("−", partial(self.plot.zoom, 2), "Zoom out")
        self.foot = row(self.play_button, self.clock, self.hint, self.zoom_out, self.zoom_in, self.export, spacing=12)
        self.foot.addWidget(self.transcript)
        self.foot.setStretchFactor(self.hint, 1)
        self.foot.setContentsMargins(9, 0, 10, 4)
        self.plot.body.addLayout(self.foot)

        self.plot.moment_chosen.connect(self._clicked)
        self.player.moved.connect(self._show_playhead)
        self.player.ended.connect(self._ended)
        session.opened.connect(self.rewind)
        self.add_key("Play or pause", "Space", self.toggle)
        self.add_key("Zoom in", "+", partial(self.plot.zoom, 0.5))
        self.add_key("Zoom out", "-", partial(self.plot.zoom, 2))
        for keys, seconds in (("Shift+Left", -1), ("Shift+Right", 1), ("Ctrl+Left", -0.1), ("Ctrl+Right", 0.1)):
            self.add_key("Move the playhead", keys, partial(self._skip, seconds))
        self.show(None)

    def add_key(self, text: str, keys: str, slot: Callable[[], object]) -> QAction:
        """Make an action whose keys work while the timeline has the keyboard."""
        action = QAction(text, self.plot)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setShortcutVisibleInContextMenu(True)
        action.triggered.connect(lambda: slot())
        self.plot.addAction(action)
        return action

    def show(
        self,
        timeline: Timeline | None,
        exported: Sequence[Turn] = (),
        sound: Reader | None = None,
        keep_zoom: bool = False,
        waiting: str = "Who spoke where is drawn here, while Solomic listens.",
    ) -> None:
        """Draw a timeline. The `exported` turns name their files, and `sound` reads it if its audio exists.

        With `keep_zoom` it is the last one in a new state, so that playing goes on too.
        """
        self._turns, self._sound = exported, sound
        self.plot.plot(timeline, waiting, keep_zoom)
        if not keep_zoom or not sound:
            self.rewind()
        self.hint.setText("Click a turn." if sound else "The wheel zooms, and a drag moves." * bool(timeline))
        self.export.setEnabled(bool(exported))
        self.transcript.setEnabled(bool(exported))
        for control in (self.play_button, self.clock, self.transcript):
            control.setVisible(sound is not None)
        for zoom in (self.zoom_in, self.zoom_out):
            zoom.setEnabled(timeline is not None)

    def rewind(self) -> None:
        """Stop playing, and put the playhead at the start."""
        self.player.stop()
        self.play_button.setText(_PLAY)
        self._show_playhead(0)

    def toggle(self) -> None:
        """Pause, or play on from the playhead to the end of the recording."""
        if self.player.is_playing:
            self.player.stop()
        elif self.plot.data:
            now, end = self.plot.playhead or 0, self.plot.data.span[1]
            self._play([(now if now < end - 0.1 else 0, end)], None)
        self.plot.setFocus()

    def seek(self, time: float) -> None:
        """Move the playhead. Continuous playing goes on from there, and an excerpt stops."""
        if not self.plot.data:
            return
        plays_on = self._plays_on
        self.player.stop()
        self._show_playhead(min(max(time, self.plot.data.span[0]), self.plot.data.span[1]))
        if plays_on:
            self.toggle()

    def play_turn(self, turn: Turn, moment: float, by_the_way: bool = False) -> None:
        """Play one turn, and then leave the playhead at a moment within it."""
        start = max(turn.start, min(moment, turn.end - _PLAYED_WHOLE_SECONDS))
        self._show_playhead(moment)
        self._play([(start, turn.end)], moment, by_the_way)

    def play_place(self, place: str) -> None:
        """Play a place's turns one after another, beginning with the first after the playhead."""
        turns, now = self.plot.data.lanes.get(place, []) if self.plot.data else [], self.plot.playhead or 0
        self._play([(turn.start, turn.end) for turn in sorted(turns, key=lambda turn: turn.end <= now)], now)

    @property
    def _plays_on(self) -> bool:
        return self.player.is_playing and self._return_to is None

    def _play(self, spans: Sequence[Span], return_to: float | None, by_the_way: bool = False) -> None:
        if self._sound:
            self._return_to = return_to
            self.player.play(self._sound, spans, by_the_way)
            self.play_button.setText(_PAUSE if self.player.is_playing else _PLAY)

    def _ended(self, reached_the_end: bool) -> None:
        self.play_button.setText(_PLAY)
        if reached_the_end and self._return_to is not None:
            self._show_playhead(self._return_to)

    def _clicked(self, time: float, turn: Turn | None) -> None:
        if turn and not self._plays_on:
            self.play_turn(turn, min(max(time, turn.start), turn.end), by_the_way=True)
        else:
            self.seek(time)

    def _skip(self, seconds: float) -> None:
        self.seek((self.plot.playhead or 0) + seconds)

    def _show_playhead(self, time: float) -> None:
        self.plot.show_playhead(time if self._sound else None)
        self.clock.setText(f"{clock_text(int(time))}.{int(10 * time) % 10}")

    def _export(self) -> None:
        """Save the turns. A day's table has the clock's times, since there is no recording to count from."""
        timeline, turns = self.plot.data, self._turns
        if timeline and (path := ask_where(self._session, self.plot, "timeline", TURN_FORMATS)):
            by_clock = timeline.began and path.suffix.lower() == ".csv"
            save_and_say(
                self._session, path, lambda: export.save(self.plot, path) if by_clock else write_turns(path, turns)
            )

    def _name_transcript(self) -> None:
        """Ask for a transcript, and save it again with the speaker of each cue."""
        files, title = list(dict.fromkeys(turn.file for turn in self._turns)), "Choose the transcript"
        file, go_on = (files[0], True)
        if len(files) > 1:
            file, go_on = QInputDialog.getItem(self.plot, title, "Which file was transcribed?", files, 0, False)
        if not go_on:
            return
        folder = Path(file).parent if file else memory.usual_folder()
        words, _ = QFileDialog.getOpenFileName(self.plot, title, str(folder), _TRANSCRIPTS)
        if words and (path := ask_where(self._session, self.plot, "named transcript", TRANSCRIPT_FORMATS)):
            turns = [turn for turn in self._turns if turn.file == file]
            save_and_say(self._session, path, partial(write_transcript, path, words, turns))
