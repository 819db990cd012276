"""Corrects the turns of a recording by mouse and keyboard: selects one, and stores what is done to it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QInputDialog, QMenu

from solomic import Calibration, Discovery, Turn
from solomic_app.gui.pages.places.timeline import TimelineView
from solomic_app.gui.plots.editable_timeline import EditableTimelinePlot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import link

_HINTS = {
    False: "Click a turn to hear and correct it.",
    True: "Drag it to another lane, or drag its ends.",
}


class TurnEditor:
    """A timeline's `view`, with the selection, the keys and the menu that correct it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._found: Discovery | None = None
        self.plot = EditableTimelinePlot()
        self.view = TimelineView(session, self.plot)
        key = self.view.add_key
        self.menu, self.give_menu = QMenu(self.plot), QMenu("&Give to", self.plot)
        self.menu.addMenu(self.give_menu)
        self._edits = [
            key("&Split at the playhead", "S", self._split),
            key("Start at the playhead", "I", partial(self._trim, "start")),
            key("End at the playhead", "O", partial(self._trim, "end")),
            key("&Remove", "Del", self._remove),
        ]
        self.menu.addActions(self._edits)
        self.menu.addSeparator()
        self.menu.addAction(key("&Play it", "Return", self._play))
        self.menu.addAction(key("Previous turn", "Left", partial(self._step, -1)))
        self.menu.addAction(key("Next turn", "Right", partial(self._step, 1)))
        key("Give to the seat above", "Up", partial(self._give_to_neighbour, -1))
        key("Give to the seat below", "Down", partial(self._give_to_neighbour, 1))
        for digit in range(10):
            key("Give to a seat", str(digit), partial(self._give_to_lane, digit - 1))
        self.button = link("Correct ▾", tip="Give the selected turn to another seat, split it or trim it")
        self.button.setMenu(self.menu)
        self.button.setPopupMode(self.button.ToolButtonPopupMode.InstantPopup)
        self.view.foot.insertWidget(self.view.foot.indexOf(self.view.hint), self.button)

        self.give_menu.aboutToShow.connect(self._list_seats)
        self.plot.moment_chosen.connect(lambda _, turn: self.select(turn))
        self.plot.dropped.connect(self._dropped)
        self.plot.menu_requested.connect(self._show_menu)

    def follow(self, found: Discovery) -> None:
        """Take up the recording that the view now shows. The selection stays on its turn, through edits and Undo."""
        self._found, self.plot.is_editable, old = found, self._session.writable, self.plot.selected
        self.button.setVisible(self._session.writable)
        if old and not self._session.is_saving:
            around = [turn for turn in found.timeline if turn.start <= (old.start + old.end) / 2 <= turn.end]
            old = next(iter([turn for turn in around if turn.place == old.place] or around), None)
        self.select(old)

    def select(self, turn: Turn | None) -> None:
        self.plot.select(turn)
        can_edit = turn is not None and self._session.writable
        self.button.setEnabled(can_edit)
        for action in self._edits:
            action.setEnabled(can_edit)
        if self._session.writable:
            self.view.hint.setText(_HINTS[can_edit])

    def _step(self, offset: int) -> None:
        """Select the turn after or before the selected one, or else the nearest on that side of the playhead."""
        turns, selected = self._found.timeline if self._found else (), self.plot.selected
        if selected in turns:
            index = turns.index(selected) + offset
        else:
            index = sum(turn.start < (self.plot.playhead or 0) for turn in turns) - (offset < 0)
        if 0 <= index < len(turns):
            self.select(turns[index])
            self.view.seek(turns[index].start)

    def _play(self) -> None:
        if turn := self.plot.selected:
            self.view.play_turn(turn, turn.start)

    def _show_menu(self, time: float, turn: Turn, on_screen: QPoint) -> None:
        self.select(turn)
        self.view.seek(time)
        self.plot.setFocus()
        self.menu.popup(on_screen)

    @property
    def _lanes(self) -> list[str | None]:
        return list(self.plot.data.lanes) if self.plot.data else []

    def _list_seats(self) -> None:
        """Offer the lanes with their keys, then the project's other places."""
        self.give_menu.clear()
        keys = {place: str(number) for number, place in enumerate(self._lanes[:9], 1)} | {None: "0"}
        for place in [*filter(None, dict.fromkeys([*self._lanes, *self._session.project.status.places])), None]:
            text = f"{(place or 'No place').replace('&', '&&')}\t{keys.get(place, '')}"
            action = self.give_menu.addAction(text, partial(self.give, place))
            action.setEnabled(bool(self.plot.selected and self.plot.selected.place != place))
        self.give_menu.addAction("A new place…", self._give_to_new)

    def _give_to_new(self) -> None:
        name, go_on = QInputDialog.getText(self.plot, "A new place", "Its name:")
        if go_on:
            self.give(name)

    def _give_to_lane(self, index: int) -> None:
        if index < len(self._lanes):
            self.give(self._lanes[index])

    def _give_to_neighbour(self, offset: int) -> None:
        if (turn := self.plot.selected) and turn.place in self._lanes:
            self._give_to_lane(max(self._lanes.index(turn.place) + offset, 0))

    def give(self, place: str | None) -> None:
        """Give the selected turn to a place, or to none."""
        if turn := self.plot.selected:
            self._store(replace(turn, place=place), partial(Calibration.reassign_turn, turn=turn, place=place))

    def _split(self) -> None:
        """Split the selected turn. Its later part is then selected."""
        if (turn := self.plot.selected) and (at := self.plot.playhead) is not None:
            self._store(replace(turn, start=at), partial(Calibration.split_turn, turn=turn, at=at))

    def _trim(self, end: str) -> None:
        if (turn := self.plot.selected) and (at := self.plot.playhead) is not None:
            self._dropped(turn, replace(turn, start=at) if end == "start" else replace(turn, end=at))

    def _remove(self) -> None:
        if turn := self.plot.selected:
            self._store(None, partial(Calibration.remove_turn, turn=turn))

    def _dropped(self, turn: Turn, moved: Turn) -> None:
        self.select(turn)
        if moved.place != turn.place:
            self.give(moved.place)
        else:
            self._store(moved, partial(Calibration.trim_turn, turn=turn, start=moved.start, end=moved.end))

    def _store(self, result: Turn | None, correct: Callable[..., None]) -> None:
        """Save a correction in the background. Its `result` is selected at once, so that the next key acts on that."""
        if not self._found or not self._session.writable or result == self.plot.selected:
            return
        if result is None or (result.seconds > 0 and result.start >= 0):
            self.select(result)
        self._session.edit(partial(correct, recording=self._found.number))
