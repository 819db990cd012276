"""The Recording step: a recording's timeline and its seats, to be heard, named, corrected and exported."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from solomic import Calibration, Discovery, Turn, limits
from solomic.showing import clock_text
from solomic_app.gui.exchange.exports import save_report
from solomic_app.gui.jobs import Job
from solomic_app.gui.pages.base import Page
from solomic_app.gui.pages.places.details import MapPlots
from solomic_app.gui.pages.places.seat_list import SeatList
from solomic_app.gui.pages.places.turn_editor import TurnEditor
from solomic_app.gui.panels.plot_board import PlotBoard, side_by_side
from solomic_app.gui.plots.places import Highlight, PlaceMap
from solomic_app.gui.plots.timeline import Timeline
from solomic_app.gui.project_actions import find_places
from solomic_app.gui.session import Session, precompute
from solomic_app.gui.widgets import ComboBox, ElidedLabel, Notice, button, column, label, link, row, tooltip
from solomic_app.gui.wording import recording_text

_MOMENT_SECONDS = 2.0  # played around a dot that lies in no turn
_MAP = "Embedding and eigenvalues"


class RecordingPage(Page):
    """Shows one of the project's recordings, which is `found`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.found: Discovery | None = None
        self._places: tuple[str, ...] = ()  # of the project, in the order of their colours
        self._number = self._latest = 0  # of the recording that is chosen, and of the latest that has been seen
        self._looped: list[int] = []
        self._search: Job | None = None
        self.remarks, self.editor, self.seats = Notice(), TurnEditor(session), SeatList()
        self.timeline, self.map, self.board = self.editor.view, MapPlots(), PlotBoard(session)
        self._map_plots = side_by_side({self.map.embedding: 11, self.map.eigenvalues: 5})
        self._map_plots.hide()
        layout = column(self.board, spacing=8)
        layout.addWidget(side_by_side({self.timeline.plot: 1}, 220), 6)
        layout.addWidget(side_by_side({self.seats: 10, self._map_plots: 16}, 210), 5)
        self.board.setMinimumWidth(900)
        self.board.connect_plots()
        self.body.setSpacing(8)
        self._add_head()
        self.body.addWidget(self.remarks)
        self.body.addWidget(self.board, 1)
        self._add_foot()
        self._add_loop_controls()
        self.setFocusProxy(self.timeline.plot)

        embedding = self.map.embedding
        embedding.describe = self._describe
        embedding.pointed.connect(lambda dot: self.light(Highlight() if dot is None else self._around(dot)))
        embedding.picked.connect(self._pick)
        embedding.tapped.connect(self._play)
        for part in (self.timeline.plot, self.map.eigenvalues, self.seats):
            part.pointed.connect(self.light)
        self.seats.chosen.connect(self.timeline.play_place)
        self.seats.renamed.connect(self._rename)

    def _add_head(self) -> None:
        session = self.session
        self.title, self.recordings = ElidedLabel(role="subtitle"), ComboBox()
        self.recordings.setAccessibleName("The recording that is shown")
        self.recordings.activated.connect(lambda: self.show_recording(self.recordings.value()))
        self.undo = button("Undo", lambda: session.edit(Calibration.undo))
        self.another = button("Add a recording…", self.take_files, tip="From the same microphone, in the same spot")
        self.report = button("Report…", partial(save_report, session, self))
        self.body.addLayout(head := row(self.title, self.recordings, self.undo, self.another, self.report))
        for part in (self.title, self.recordings):
            head.setStretchFactor(part, 1)

    def _add_foot(self) -> None:
        self.people = QLineEdit(placeholderText="any", maxLength=9)
        self.people.setFixedWidth(64)
        self.people.setAccessibleName("The number of people")
        self.people.setToolTip(tooltip("How many people talk, if you know it: a number, or a range such as 3-5"))
        self.people.returnPressed.connect(self._find_again)
        self.keep_audio = QCheckBox("Keep audio")
        self.keep_audio.setToolTip(
            tooltip("Let the next analysis store up to three minutes of each seat's talk in the project")
        )
        self.again = button("Find the seats again", self._find_again, tip="Analyse this recording anew")
        self._search_controls = QWidget()
        self._search_controls.setLayout(line := row(label("People"), self.people, self.keep_audio, self.again))
        line.setContentsMargins(0, 0, 0, 0)
        self.show_map = link(f"▸ {_MAP}")
        self.show_map.setCheckable(True)
        self.show_map.toggled.connect(self._toggle_map)
        self.body.addLayout(foot := row(self._search_controls, None, self.show_map))
        foot.setStretch(1, 1)

    def _add_loop_controls(self) -> None:
        self._hint = ElidedLabel("Draw a loop to split or name dots.", "muted")
        self.loop_name = QLineEdit(placeholderText="Name these", maxLength=limits.MAX_NAME_LETTERS)
        self.loop_name.setAccessibleName("A name for the dots in the loop")
        self.loop_name.returnPressed.connect(lambda: self._name_loop(self.loop_name.text()))
        self.split = button("Split off", self._split, tip="Make these a new place")
        self.unname = button("No place", partial(self._name_loop, None), tip="Leave these without a place")
        for part in (self._hint, self.loop_name, self.split, self.unname):
            self.map.foot.addWidget(part, int(part in (self._hint, self.loop_name)))
        self._hint.setMinimumHeight(self.split.sizeHint().height())

    def _toggle_map(self, is_shown: bool) -> None:
        self.board.restore()
        self._map_plots.setVisible(is_shown)
        self.show_map.setText(f"{'▾' if is_shown else '▸'} {_MAP}")

    def reset(self) -> None:
        self.found, self._search, self._latest = None, None, 0
        self.board.restore()

    def left(self) -> None:
        self.timeline.player.stop()

    def take_files(self, paths: Sequence[Path] = ()) -> None:
        find_places(self.session, self, paths, self.keep_audio.isChecked(), self.show_recording)

    def show_recording(self, number: int) -> None:
        self._number = number
        self.refresh()

    def refresh(self) -> None:
        session, calibration = self.session, self.session.open_calibration
        if not (listed := calibration.discoveries):
            return
        if listed[-1].number > self._latest:
            self._number = listed[-1].number
        self._latest = listed[-1].number
        found = next((one for one in listed if one.number == self._number), listed[-1])
        self.title.setText(recording_text(found))
        self.recordings.offer([(_entry(one), one.number) for one in listed], found.number)
        self.title.setVisible(len(listed) == 1)
        self.recordings.setVisible(len(listed) > 1)
        self.remarks.say("\n".join(found.remarks), "bad")
        self.undo.setEnabled(calibration.project.undo_name is not None)
        self.another.setVisible(session.writable and not session.temporary)
        self.report.setEnabled(session.current_model is not None)
        self._search_controls.setVisible(session.writable)
        self._search_controls.setEnabled(self._search is None)
        # By age, so that lanes and colours stay put when a correction moves a first take.
        places = tuple(place.name for place in sorted(calibration.status.places.values(), key=lambda place: place.id))
        if found is not self.found or places != self._places:
            self._draw(found, places)
        self.editor.follow(found)

    def _draw(self, found: Discovery, places: tuple[str, ...]) -> None:
        is_edit = self.found is not None and self.found.embedding is found.embedding
        self.found, self._places = found, places
        timeline = replace(Timeline.of_recording(found, places), has_lane_for_none=self.session.writable)
        sound = partial(self.session.open_calibration.discovered_sound, recording=found.number)
        self.timeline.show(timeline, found.turns, sound, keep_zoom=is_edit)
        self.map.show(PlaceMap.of_recording(found, places), stay=is_edit)
        self.seats.show_seats(found, timeline.places, self.session.writable)
        self._pick([], False)
        if not is_edit:
            self.editor.select(None)
            self.people.setText(str(found.count))
            self.keep_audio.setChecked(found.keeps_audio)

    def _find_again(self) -> None:
        """Analyse the recording anew, for the number of people that is entered."""
        session, calibration, found = self.session, self.session.open_calibration, self.found
        people, keep_audio = self.people.text().strip() or None, self.keep_audio.isChecked()
        assert found

        def work(job: Job) -> Discovery:
            anew = calibration.discover(found, people, job.progress, keep_audio=keep_audio)
            precompute(calibration)
            return anew

        def show(anew: Discovery) -> None:
            self._number = anew.number
            if anew.number != found.number:
                session.notify(f"The timeline that you corrected stays in the list, as recording {found.number}.")

        def finished() -> None:
            self._search = None
            session.refresh()

        self._search = session.jobs.start("Finding the places", work, show, finished=finished)
        self.refresh()

    def light(self, lit: Highlight) -> None:
        """Highlight something in every picture. The dots of a loop stay ringed meanwhile."""
        if not (found := self.found):
            return
        turn = lit.turn
        inside = np.flatnonzero((found.times >= turn.start) & (found.times <= turn.end)).tolist() if turn else []
        moments = [(found.times[dot], found.labels[dot]) for dot in self._looped or lit.segments]
        lit = Highlight(lit.place, turn, self._looped or inside or lit.segments, moments)
        for plot in (self.timeline.plot, self.map.embedding, self.map.eigenvalues):
            if plot.marks != lit:
                plot.mark(lit)
        self.seats.light(lit.place)

    def _around(self, dot: int) -> Highlight:
        assert self.found
        time = self.found.times[dot]
        place, turns = self.found.labels[dot], self.found.timeline
        return Highlight(
            place, next((one for one in turns if one.place == place and one.start <= time <= one.end), None), [dot]
        )

    def _describe(self, dot: int) -> str:
        assert self.found
        return f"{self.found.labels[dot] or 'No place'}, at {clock_text(self.found.times[dot])}"

    def _play(self, dot: int) -> None:
        assert self.found
        time = float(self.found.times[dot])
        moment = Turn(max(time - _MOMENT_SECONDS / 2, 0), min(time + _MOMENT_SECONDS / 2, self.found.seconds), None)
        self.editor.select(turn := self._around(dot).turn)
        self.timeline.play_turn(turn or moment, time)

    def _pick(self, dots: list[int], adding: bool) -> None:
        """Select the dots of a loop. A click on one dot only plays it."""
        self._looped = sorted({*self._looped, *dots}) if adding else dots if len(dots) > 1 else []
        is_editable = bool(self._looped) and self.session.writable
        self._hint.setVisible(not is_editable)
        for part in (self.loop_name, self.split, self.unname):
            part.setVisible(is_editable)
        self.loop_name.clear()
        if is_editable:
            self.loop_name.setFocus()
        self.light(Highlight())

    def _split(self) -> None:
        heard = (place for found in self.session.open_calibration.discoveries for place in found.places)
        taken = {*heard, *(take.place for take in self.session.project.takes)}
        self._name_loop(
            self.loop_name.text().strip() or next(str(number) for number in count(1) if str(number) not in taken)
        )

    def _name_loop(self, name: str | None) -> None:
        assert self.found
        self.session.edit(
            partial(Calibration.name_points, points=self._looped, place=name, recording=self.found.number)
        )

    def _rename(self, place: str, name: str) -> None:
        """Rename a place. A name that is taken merges the two, and one that is refused is put back."""
        session, said = self.session, f"“{place}” is merged into “{name.strip()}”. Undo takes it back."
        is_merged, self._places = name.strip() in set(self._places) - {place}, ()
        session.edit(
            lambda calibration: calibration.rename_place(place, name), partial(session.notify, said * is_merged)
        )


def _entry(found: Discovery) -> str:
    """Describe a recording for the list of them."""
    marks = ", corrected" * found.is_corrected + ", to be checked" * bool(found.doubts)
    return f"Recording {found.number}: {recording_text(found)}{marks}"
