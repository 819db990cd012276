"""The Project step's page: the plan, which is saved as it is typed, beside the project's summary."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from solomic import Plan, SolomicError
from solomic.showing import counted
from solomic_app.gui import project_actions
from solomic_app.gui.exchange.description_dialog import DescriptionDialog
from solomic_app.gui.file_dialogs import ask_new_path
from solomic_app.gui.pages.base import Page
from solomic_app.gui.pages.project.geometry_card import GeometryCard
from solomic_app.gui.pages.project.plan_editor import PlanEditor
from solomic_app.gui.pages.project.plan_sketch import PlanSketch
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step
from solomic_app.gui.widgets import GAP, Card, ElidedLabel, button, column, label, row, scrolling, tooltip

_SAVE_AFTER_MS = 700


class ProjectPage(Page):
    """The page that creates a project of positions, and edits its plan."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: Plan | None = None  # the project's plan as the editor knows it
        self._saving = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._saving.timeout.connect(self._save_plan)
        session.closing.connect(self.left)
        session.jobs.changed.connect(self._enable)

        self.geometry_card, self._side = GeometryCard(session), QWidget()
        self._side.setFixedWidth(310)
        cards = column(self._side)
        cards.addWidget(self._summary_card())
        cards.addWidget(self.geometry_card)
        cards.addStretch()
        self.body.addLayout(row(self._plan_card(), self._side, spacing=GAP))
        self.reset()

    def _plan_card(self) -> Card:
        self.plan_card = card = Card("Plan")
        self.explanation = label(role="muted", wrap=True)
        self.editor = PlanEditor(self.session)
        self.editor.edited.connect(self._edited)
        self.imported = PlanSketch()
        self.create_project = button("Create project…", self._create, primary=True)
        self.demo = button("Try it in the virtual room", self._open_demo)
        self.add_plan = button("Add a plan", self._add_plan)
        self.remove_plan = button("Remove the plan", self._remove_plan, tip="Every take is kept.")
        card.body.addWidget(self.explanation)
        self._editor_area = scrolling(self.editor)
        card.body.addWidget(self._editor_area, 1)
        card.body.addWidget(self.imported, 1)
        card.body.addSpacing(4)
        card.body.addLayout(row(None, self.remove_plan, self.add_plan, self.demo, self.create_project))
        return card

    def _summary_card(self) -> Card:
        card = Card()
        self.name, self.summary = ElidedLabel(role="heading"), label(role="muted", wrap=True)
        tip = "The room, the operator and the equipment, for the report"
        self.describe = button("Describe…", lambda: DescriptionDialog(self.session, self).open(), tip=tip)
        card.body.addLayout(heading := row(self.name, self.describe))
        heading.setStretchFactor(self.name, 1)
        card.body.addWidget(self.summary)
        return card

    def reset(self) -> None:
        self._saving.stop()
        self._shown = None
        self.geometry_card.reset()
        if self.session.calibration is None:
            self.editor.start_new()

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
        self.geometry_card.refresh()
        unplanned = calibration is not None and plan is None
        self.plan_card.title.setText("Positions" if unplanned else "Plan")
        self.explanation.setText(
            "This project has no plan. Add one to record more, or record at any typed position in the Record step."
            if unplanned
            else "Where the loudspeaker will stand. Each pass visits every position once."
            + (" Changes are saved at once, and every take is kept." if calibration else "")
        )
        self._editor_area.setVisible(not unplanned)
        self.imported.setVisible(unplanned)
        if calibration and unplanned:
            self.imported.show_positions(calibration.space, self._labels())
        for part in (self.create_project, self.demo):
            part.setVisible(calibration is None)
        self.add_plan.setVisible(unplanned)
        self.remove_plan.setVisible(plan is not None)
        self._show_summary()
        self._enable()

    def _enable(self) -> None:
        """Lock the plan during a run, or the turntable would be sent to half-typed angles."""
        changeable = self.session.calibration is None or (self.session.writable and not self.session.equipment.is_held)
        for part in (self.editor, self.add_plan, self.remove_plan, self.geometry_card):
            part.setEnabled(changeable)
        for part in (self.create_project, self.demo):
            part.setEnabled(self.editor.result is not None)

    def _show_summary(self) -> None:
        calibration = self.session.calibration
        self._side.setVisible(calibration is not None)
        self.describe.setVisible(self.session.writable)
        if calibration:
            status = calibration.status
            excluded = len(calibration.takes) - len(status.usable)
            self.name.setText(calibration.path.name)
            self.name.setToolTip(tooltip(str(calibration.path)))
            self.summary.setText(
                f"Axes: {', '.join(axis.label for axis in calibration.space.axes)}\n"
                + (f"{counted(len(status.usable), 'take')} at {status.coverage}" if status.present else "No takes yet")
                + (f", {excluded:,} excluded" if excluded else "")
                + ("" if calibration.project.has_audio else "\nA copy without audio")
            )

    def _create(self) -> None:
        if self.editor.result and (path := ask_new_path(self)):
            try:
                self.session.adopt(project_actions.create_project(path, *self.editor.result))
            except SolomicError as error:
                self.session.notify(str(error), "bad")
            else:
                self.session.go_to(Step.SETUP)

    def _open_demo(self) -> None:
        try:
            project_actions.open_demo(self.session, *self.editor.result or ())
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
            self.session.edit(lambda calibration: None if plan == calibration.plan else calibration.set_plan(plan))

    def _labels(self) -> tuple[tuple[float, ...], ...]:
        return tuple(dict.fromkeys(take.position for take in self.session.project.status.usable if take.position))

    def _add_plan(self) -> None:
        """Add a plan of the positions that the project has, or else of eleven along its first axis."""
        space, labels = self.session.project.space, self._labels()
        passes = max((take.pass_number for take in self.session.project.status.usable), default=1)
        ordered = sorted(labels, key=lambda position: position[::-1]) or np.outer(
            range(11), [1] + [0] * (len(space) - 1)
        )
        self.session.edit(lambda calibration: calibration.set_plan(Plan.listed(space, ordered, passes, 5), "Add plan"))

    def _remove_plan(self) -> None:
        self._saving.stop()
        self.session.edit(lambda calibration: calibration.set_plan(None, "Remove plan"))
