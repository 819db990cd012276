"""Step 1: start, open or describe a project."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QListWidget, QMenu, QSizePolicy, QWidget

from solomic import PLACES, Calibration, Plan, SolomicError
from solomic.exchange.source import counted
from solomic_app.gui import memory, project_actions
from solomic_app.gui.exchange import import_recordings
from solomic_app.gui.page import Page
from solomic_app.gui.pages.project.description_dialog import DescriptionDialog
from solomic_app.gui.pages.project.geometry_card import GeometryCard
from solomic_app.gui.pages.project.plan_editor import PlanEditor
from solomic_app.gui.pages.project.plan_sketch import PlanSketch
from solomic_app.gui.retraining import may_train_and_listen, train_and_listen
from solomic_app.gui.saving import ask_new_path
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step, is_unusable
from solomic_app.gui.widgets import GAP, Card, ElidedLabel, button, column, label, restyle, row, scrolling, tooltip

_SAVE_AFTER_MS = 700
_ABOUT_PLACES = "Teach the room “sofa”, “desk” or “door” by talking there for a minute. It takes only a microphone."


class ProjectPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: Plan | None = None  # the project's plan as the editor knows it
        self._listenable: Path | None = None
        self._saving = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._saving.timeout.connect(self._save_plan)
        session.closing.connect(self.left)
        session.jobs.changed.connect(self._enable)

        side = QWidget()
        cards = column(side)
        cards.addWidget(self._summary_card())
        self.geometry_card = GeometryCard(session)
        cards.addWidget(self.geometry_card)
        cards.addWidget(self._recent_card(), 1)
        cards.addWidget(self._sources_card())
        halves = row(spacing=GAP)
        kinds = column()
        kinds.addWidget(self._places_card())
        kinds.addWidget(self._plan_card(), 1)
        halves.addLayout(kinds, 2)
        halves.addWidget(side_area := scrolling(side), 1)
        side_area.setMinimumWidth(290)
        self.body.addLayout(halves)
        self.reset()

    def _places_card(self) -> Card:
        self.places_card = card = Card("Named places")
        self.places = label(role="muted", wrap=True)
        self.places.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.create_places = button("Create a project of places…", self._create_places)
        card.header.addWidget(self.create_places)
        card.body.addWidget(self.places, 1)
        return card

    def _plan_card(self) -> Card:
        self.plan_card = card = Card("New project")
        self.explanation = label(role="muted", wrap=True)
        self.editor = PlanEditor(self.session)
        self.editor.edited.connect(self._edited)
        self.imported = PlanSketch()
        self.create_project = button("Create project…", self._create, primary=True)
        self.add_plan = button("Add a plan", self._add_plan)
        self.remove_plan = button("Remove the plan", self._remove_plan, tip="Every take is kept.")
        card.body.addWidget(self.explanation)
        self._editor_area = scrolling(self.editor)
        card.body.addWidget(self._editor_area, 1)
        card.body.addWidget(self.imported, 1)
        card.body.addSpacing(4)
        card.body.addLayout(row(None, self.remove_plan, self.add_plan, self.create_project))
        return card

    def _summary_card(self) -> Card:
        self.summary_card = card = Card()
        self.name, self.summary = ElidedLabel(role="heading"), label(role="muted", wrap=True)
        self.listen = button("Listen", self._listen, tip="Localize from the microphone")
        self.new = button("New project", lambda: self.session.adopt(None))
        tip = "The room, the operator and the equipment, for the report"
        self.describe = button("Describe…", lambda: DescriptionDialog(self.session, self).open(), tip=tip)
        card.body.addLayout(heading := row(self.name, self.describe))
        heading.setStretchFactor(self.name, 1)
        card.body.addWidget(self.summary)
        card.body.addLayout(row(self.listen, self.new, None))
        return card

    def _recent_card(self) -> Card:
        card = Card("Recent projects")
        self.recent = QListWidget()
        self.recent.setAccessibleName("Recent projects")
        self.recent.setProperty("flat", True)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setMinimumHeight(54)
        self.recent.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: self.session.open(Path(item.data(Qt.ItemDataRole.UserRole))))
        self.no_recent = label("None yet.", "muted")
        self.no_recent.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.open = button("Open…", partial(project_actions.open_project, self.session, self))
        card.header.addWidget(self.open)
        card.body.addWidget(self.recent, 1)
        card.body.addWidget(self.no_recent, 1)
        return card

    def _sources_card(self) -> Card:
        card = Card("Have recordings already?")
        self.importing = button("Import recordings…", partial(import_recordings, self.session, self))
        self.demo = button("Virtual room", self._open_demo, tip="With the layout that is shown here")
        examples = button("Examples")
        examples.setProperty("menu", True)
        examples.setMenu(project_actions.offer_examples(QMenu(examples), self.session, self))
        body = card.body
        body.addWidget(label("A folder, a manifest, or impulse responses.", "muted", wrap=True))
        body.addLayout(row(self.importing, None))
        body.addSpacing(8)
        body.addWidget(label("No hardware at hand?", "heading"))
        body.addWidget(label("Try every step in a simulated room, or open an example.", "muted", True))
        body.addLayout(row(self.demo, examples, None))
        return card

    def reset(self) -> None:
        self._saving.stop()
        self._shown = self._listenable = None
        self.geometry_card.reset()
        if self.session.calibration is None:
            self.editor.start_new()
            self._look_at_last_project()

    def left(self) -> None:
        if self._saving.isActive():
            self._save_plan()

    def refresh(self) -> None:
        calibration = self.session.calibration
        plan = calibration.plan if calibration else None
        if calibration and plan and plan != self._shown and not (self._saving.isActive() or self.session.is_saving):
            self._shown = plan
            self.editor.show_plan(calibration.space, plan)
        else:
            self.editor.estimate()
        self._show_places()
        self.geometry_card.refresh()
        unplanned = calibration is not None and plan is None
        self.plan_card.title.setText(
            "Positions" if unplanned else "Plan" if calibration else "New project of positions"
        )
        self.explanation.setText(
            "This project has no plan. Add one to record more, or record at any typed position in step 3."
            if unplanned
            else "Where the loudspeaker will stand. Each pass visits every position once."
            + (" Changes are saved at once, and every take is kept." if calibration else "")
        )
        self._editor_area.setVisible(not unplanned)
        self.imported.setVisible(unplanned)
        if calibration and unplanned:
            self.imported.show_positions(calibration.space, self._labels())
        self.create_project.setVisible(calibration is None)
        self.add_plan.setVisible(unplanned)
        self.remove_plan.setVisible(plan is not None)
        self._show_summary()
        self._show_recent()
        self._enable()

    def _show_places(self) -> None:
        status = self.session.status
        self.places_card.setVisible(status is None or self.session.has_places)
        self.plan_card.setVisible(not self.session.has_places)
        self.create_places.setVisible(status is None)
        lines = [f"{place.name}: {place.standing}" for place in status.places.values()] if status else []
        self.places.setText("\n\n".join(filter(None, [_ABOUT_PLACES, "\n".join(lines)])))

    def _enable(self) -> None:
        """A plan that changed under a run would send the turntable to half-typed angles."""
        changeable = self.session.calibration is None or (self.session.writable and not self.session.equipment.is_held)
        for part in (self.editor, self.add_plan, self.remove_plan, self.importing, self.geometry_card):
            part.setEnabled(changeable)
        self.create_project.setEnabled(self.editor.result is not None)

    def _show_summary(self) -> None:
        calibration = self.session.calibration
        self.summary_card.setVisible(bool(calibration or self._listenable))
        self.describe.setVisible(self.session.writable)
        self.new.setVisible(calibration is not None)
        is_stale = may_train_and_listen(self.session)
        self.listen.setText("Train and listen" if is_stale else "Listen")
        self.listen.setVisible(is_stale or not calibration or calibration.status.model == "current")
        restyle(self.listen, "primary", calibration is None)
        restyle(self.create_project, "primary", self._listenable is None)
        if calibration:
            status = calibration.status
            excluded = len(calibration.takes) - len(status.usable)
            self.name.setText(calibration.path.name)
            self.name.setToolTip(tooltip(str(calibration.path)))
            self.summary.setText(
                f"Axes: {', '.join(axis.label for axis in calibration.space.axes)}\n" * (not self.session.has_places)
                + f"{counted(len(status.usable), 'take')} at {status.coverage}"
                + (f", {excluded:,} excluded" if excluded else "")
                + ("" if calibration.has_audio else "\nA copy without audio")
            )
        elif self._listenable:
            self.name.setText(self._listenable.name)
            self.summary.setText("Your last project is trained and ready.")

    def _show_recent(self) -> None:
        paths = memory.recent_projects()
        self.recent.clear()
        for index, path in enumerate(paths):
            self.recent.addItem(f"{path.name}  ·  {path.parent.name}")
            self.recent.item(index).setData(Qt.ItemDataRole.UserRole, str(path))
            self.recent.item(index).setToolTip(tooltip(str(path)))
        self.recent.setVisible(bool(paths))
        self.no_recent.setVisible(not paths)

    def _look_at_last_project(self) -> None:
        def trained(path: Path) -> Path | None:
            with Calibration.open(path, read_only=True) as calibration:
                status = calibration.status
                return path if status.model == "current" and not is_unusable(status) else None

        def offer(path: Path | None) -> None:
            self._listenable = path
            self._show_summary()

        if recent := memory.recent_projects():
            self.session.jobs.start("Looking", lambda job: trained(recent[0]), offer, lambda _: None, shown=False)

    def _listen(self) -> None:
        if may_train_and_listen(self.session):
            train_and_listen(self.session)
        elif self.session.calibration:
            self.session.listening_requested.emit()
        elif self._listenable:
            self.session.open(self._listenable, then=self.session.listening_requested.emit)

    def _create(self) -> None:
        if self.editor.result and (path := ask_new_path(self)):
            try:
                self.session.adopt(project_actions.create_project(path, *self.editor.result))
            except SolomicError as error:
                self.session.notify(str(error), "bad")
            else:
                self.session.go_to(Step.SETUP)

    def _create_places(self) -> None:
        if path := ask_new_path(self, "home"):
            try:
                self.session.adopt(Calibration.create(path, PLACES))
            except SolomicError as error:
                self.session.notify(str(error), "bad")
            else:
                self.session.go_to(Step.SETUP)

    def _open_demo(self) -> None:
        if self.session.has_places:
            project_actions.open_living_room(self.session)
            return
        shown = self.editor.result if self.editor.isVisible() else None
        if self.editor.isVisible() and not shown:
            self.session.notify(f"The virtual room takes the plan shown here. {self.editor.problem.text()}", "bad")
            return
        try:
            project_actions.open_demo(self.session, *shown or ())
        except SolomicError as error:
            self.session.notify(str(error), "bad")

    def _edited(self) -> None:
        self._enable()
        if self.session.calibration:
            self._saving.start()

    def _save_plan(self) -> None:
        self._saving.stop()
        if self.editor.result and self.session.writable:
            self._shown = plan = replace(self.editor.result[1], skipped=self._shown.skipped if self._shown else ())
            self.session.edit(lambda calibration: calibration.set_plan(plan))

    def _labels(self) -> tuple[tuple[float, ...], ...]:
        return tuple(dict.fromkeys(take.position for take in self.session.project.status.usable if take.position))

    def _add_plan(self) -> None:
        """Of the positions that the project has, if it has any."""
        space, labels = self.session.project.space, self._labels()
        passes = max((take.pass_number for take in self.session.project.status.usable), default=1)
        ordered = sorted(labels, key=lambda position: position[::-1]) or np.outer(
            range(11), [1] + [0] * (len(space) - 1)
        )
        self.session.edit(lambda calibration: calibration.set_plan(Plan.listed(space, ordered, passes, 5), "Add plan"))

    def _remove_plan(self) -> None:
        self._saving.stop()
        self.session.edit(lambda calibration: calibration.set_plan(None, "Remove plan"))
