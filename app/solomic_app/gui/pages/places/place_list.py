"""The places with their takes, and what can be done to them."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QInputDialog, QTreeWidget, QTreeWidgetItem

from solomic import Calibration, Exclusion, Take
from solomic.data import places_of
from solomic.messages import place_standing
from solomic.project import Status
from solomic.showing import counted
from solomic_app.gui import theme
from solomic_app.gui.panels.sound_panel import TakeDialog
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Card, button, row, tooltip
from solomic_app.gui.wording import exclusion_text, local_time

_KEY = Qt.ItemDataRole.UserRole  # a place's name, or a take's id


class PlaceList(Card):
    """A tree of the places and their takes, with buttons that act on the highlighted row."""

    top_up_requested = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__("Places")
        self._session = session
        self._shown: Status | None = None
        self.hide()
        self.tree = QTreeWidget()
        self.tree.setAccessibleName("Places and their takes")
        self.tree.setHeaderLabels(["Place", "Sound"])
        self.tree.setIndentation(14)
        self.tree.setColumnWidth(0, self.fontMetrics().horizontalAdvance("Take 00, 2000-00-00 00:00") + 38)
        self.tree.setHeaderHidden(True)
        self.tree.setProperty("flat", True)
        self.tree.setStyleSheet("QTreeView::item { padding: 4px 0; }")
        self.tree.itemSelectionChanged.connect(self.enable)
        theme.notifier.changed.connect(self._recolour)
        self.top_up = button("Top up", lambda: self.top_up_requested.emit(self._name), tip="Record more at this place")
        self.rename = button("Rename", self._rename)
        self.merge = button("Merge", self._merge, tip="Make this place part of another")
        self.ignore = button(
            "Ignore", self._ignore, tip="For a television: it is recognised, but nobody is reported there."
        )
        self.play = button("Play", self._play)
        self.look = button("Show", self._look, tip="Show the take's waveform, spectrogram and spectrum")
        self.move_take = button("Move", self._move, tip="Give this take to another place")
        self.remove = button("Remove", self._toggle, tip="The takes stay stored, and are left out of training.")
        self.setStyleSheet("QPushButton { padding-left: 8px; padding-right: 8px; }")  # Five share a narrow card.
        self.body.addWidget(self.tree, 1)
        self.body.addLayout(
            row(
                self.top_up,
                self.rename,
                self.merge,
                self.ignore,
                self.play,
                self.look,
                self.move_take,
                None,
                self.remove,
                spacing=4,
            )
        )

    @property
    def _chosen(self) -> str | int | None:
        """The highlighted row. Qt's "current" row will not do: it becomes the first when the list gets the focus."""
        return next((item.data(0, _KEY) for item in self.tree.selectedItems()), None)

    @property
    def _name(self) -> str:
        return self._chosen if isinstance(self._chosen, str) else ""

    @property
    def _take(self) -> Take | None:
        return self._shown.contents.takes[self._chosen - 1] if self._shown and isinstance(self._chosen, int) else None

    def show_status(self, status: Status | None) -> None:
        if status is not self._shown:
            chosen, tops = self._next_choice(status), map(self.tree.topLevelItem, range(self.tree.topLevelItemCount()))
            expanded = {item.data(0, _KEY) for item in tops if item and item.isExpanded()}
            self.tree.clear()
            self._shown = status
            for item in self._fill(status) if status else ():
                item.setExpanded(item.data(0, _KEY) in expanded)
                if item.data(0, _KEY) == chosen:
                    self.tree.setCurrentItem(item)
            self.setVisible(bool(self.tree.topLevelItemCount()))
        self.enable()

    def _next_choice(self, status: Status | None) -> str | int | None:
        """The row to highlight in a new status: the place just taught, else the same as before, by its present name."""
        if not (status and self._shown):
            return self._chosen
        before, now = self._shown.contents.takes, status.contents.takes
        if len(now) > len(before):
            return now[-1].place
        ids = {take.id for take in before if take.place == self._name}
        names = [take.place for take in now if take.id in ids]
        return names[0] if names and self._name not in names else self._chosen

    def _recolour(self) -> None:
        status, self._shown = self._shown, None
        self.show_status(status)

    def _fill(self, status: Status) -> list[QTreeWidgetItem]:
        colours, items = theme.current(), []

        def add(parent: QTreeWidget | QTreeWidgetItem, key: str | int, texts: list[str], ink: str) -> QTreeWidgetItem:
            items.append(item := QTreeWidgetItem(parent, texts))
            item.setData(0, _KEY, key)
            item.setForeground(1, QColor(ink))
            for column, text in enumerate(texts):
                item.setToolTip(column, tooltip(text))
            return item

        groups = {name: place.takes for name, place in places_of(status.present).items()}
        for name, takes in (groups | {"": tuple(take for take in status.present if not take.place)}).items():
            if place := status.places.get(name):
                top = add(
                    self.tree,
                    name,
                    [name + " (ignored)" * place.ignored, place_standing(place)],
                    colours.muted if place.has_enough else colours.warning,
                )
            elif takes:
                texts = [name, "removed"] if name else ["(no place)", counted(len(takes), "take")]
                top = add(self.tree, name, texts, colours.muted)
            for take in takes:
                state = exclusion_text(take.reason) if take.excluded else f"{take.sound_seconds or take.seconds:.0f} s"
                add(
                    top,
                    take.id,
                    [f"Take {take.id}, {local_time(take.time)}", state],
                    colours.bad if take.excluded else colours.muted,
                )
        return items

    def enable(self) -> None:
        session, take = self._session, self._take
        free, places = session.writable and not session.equipment.is_held, self._shown.places if self._shown else {}
        for act in (self.top_up, self.rename, self.merge, self.ignore):
            act.setVisible(take is None)
            act.setEnabled(free and self._name in places and (act is not self.merge or len(places) > 1))
        for act in (self.play, self.look, self.move_take):
            act.setVisible(take is not None)
        self.play.setEnabled(
            bool(take and take.has_audio and session.project.has_audio) and not session.equipment.is_held
        )
        self.move_take.setEnabled(free)
        self.ignore.setText("Stop ignoring" if self._name in places and places[self._name].ignored else "Ignore")
        self.remove.setEnabled(free and bool(take or self._name))
        if take:
            self.remove.setText("Include" if take.excluded else "Exclude")
        else:
            self.remove.setText("Restore" if self._name and self._name not in places else "Remove")

    def _edit(self, change: Callable[[Calibration], object], said: str) -> None:
        self._session.edit_and_say(change, f"{said} Edit ▸ Undo takes it back.")

    def _rename(self) -> None:
        name = self._name
        new, accepted = QInputDialog.getText(self, "Rename the place", "Its new name:", text=name)
        if accepted:
            verb = "merged into" if new.strip() in self._session.project.status.places else "renamed"
            self._edit(lambda calibration: calibration.rename_place(name, new), f"“{name}” is {verb} “{new}”.")

    def _merge(self) -> None:
        name = self._name
        others = [other for other in self._session.project.status.places if other != name]
        into, accepted = QInputDialog.getItem(self, "Merge the place", "Make it part of:", others, editable=False)
        if accepted:
            self._edit(lambda calibration: calibration.rename_place(name, into), f"“{name}” is merged into “{into}”.")

    def _move(self) -> None:
        take, names = self._take, list(self._session.project.status.places)
        place, accepted = QInputDialog.getItem(self, "Move the take", "To this place, or a new one:", names)
        if take and accepted:
            self._edit(lambda calibration: calibration.move_takes([take.id], place), f"Take {take.id} is at “{place}”.")

    def _ignore(self) -> None:
        place = self._session.project.status.places[self._name]
        self._session.edit(lambda calibration: calibration.ignore_place(place.name, not place.ignored))

    def _play(self) -> None:
        if take := self._take:
            self._session.play(take.id)

    @cached_property
    def take_dialog(self) -> TakeDialog:
        return TakeDialog(self._session, self.window())

    def _look(self) -> None:
        if take := self._take:
            self.take_dialog.show_take(take)

    def _toggle(self) -> None:
        take, name, status = self._take, self._name, self._session.project.status
        if take:
            self._session.edit(lambda project: (project.include if take.excluded else project.exclude)([take.id]))
        elif name in status.places:
            self._session.edit(lambda project: project.remove_place(name))
        elif any(one.place == name and Exclusion.PLACE in one.exclusions for one in status.present):
            self._session.edit(lambda project: project.restore_place(name))
        else:
            self._session.notify(f"The takes of “{name}” were excluded one by one. Open it, and include them.")
