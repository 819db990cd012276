"""The pilot and the morning check: a short run of their own, then a verdict."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property, partial
from math import isfinite
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from solomic import Model, Plan, SolomicError
from solomic.capture import CheckResult, MorningCheck, Pilot, PilotResult, error_text, positions_to_check, top_up
from solomic.data import Position
from solomic.project import Status
from solomic.results import Tolerance
from solomic_app.gui.jobs import Job
from solomic_app.gui.pages.record.run_panel import RunPanel
from solomic_app.gui.panels.bar_chart import Bar, Bars
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Card, Metric, Notice, NumberBox, button, column, label, restyle, row

if TYPE_CHECKING:
    from solomic_app.gui.plots.check import CheckPlot

_SHOWN_CHECKS = 3


class _Trial(QWidget):
    """The base of a tab that records a few takes into a scratch project, and judges them."""

    def __init__(self, session: Session, title: str, explanation: str, start: str) -> None:
        super().__init__()
        self.session = session
        self.trial: Any = None
        self.card = Card(title)
        self.start = button(start, self._begin, primary=True)
        self.controls = row(self.start, None)
        self.verdict = Notice()
        self.card.body.addWidget(label(explanation, "muted", wrap=True))
        self.card.body.addSpacing(4)
        self.card.body.addLayout(self.controls)
        self.card.body.addSpacing(4)
        self.card.body.addWidget(self.verdict)
        self.panel = RunPanel(session, free=False)
        self.give_up = button("Give up", self.discard)
        running = QWidget()
        layout = column(running)
        layout.addWidget(self.panel, 1)
        layout.addLayout(row(label("These takes are not added to the project.", "muted"), None, self.give_up))
        self._faces = QStackedLayout(self)
        self._faces.addWidget(self.card)
        self._faces.addWidget(running)
        self.panel.recorder.ended.connect(self._run_ended)
        self.panel.recorder.stored.connect(self.refresh)
        session.jobs.changed.connect(self._enable)

    @abstractmethod
    def prepare(self) -> Pilot | MorningCheck: ...

    @abstractmethod
    def judge(self) -> None:
        """Work out the result in the background, and show it."""

    def forget_result(self) -> None:
        self.verdict.say("")
        restyle(self.start, "primary", True)

    def refresh(self) -> None:
        self.panel.refresh()

    def _enable(self) -> None:
        self.give_up.setEnabled(self.panel.recorder.job is None)

    def discard(self) -> None:
        self.panel.work_on(None)
        if self.trial:
            self.trial.close()
        self.trial = None
        self.forget_result()
        self._faces.setCurrentIndex(0)

    def fail(self, error: SolomicError) -> None:
        self.verdict.say(str(error), "bad")

    def _begin(self) -> None:
        def show(trial: Pilot | MorningCheck) -> None:
            self.discard()
            self.trial = trial
            self.panel.work_on(trial.calibration)
            self._faces.setCurrentIndex(1)
            self.refresh()
            self.panel.setFocus()

        self.session.jobs.start("Preparing", lambda job: self.prepare(), show, self.fail)

    def _run_ended(self) -> None:
        if self.trial and not self.trial.calibration.status.remaining:
            self._faces.setCurrentIndex(0)
            restyle(self.start, "primary", False)
            self.judge()


class PilotTab(_Trial):
    """Records a pilot, and shows the error to expect at each step size."""

    applied = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(
            session,
            "How far apart may the positions be?",
            "Up to 23 short takes, in two or three minutes, show whether Solomic can tell positions apart in this "
            "room, and how wide the plan's step may be.",
            "Begin the pilot",
        )
        self.wanted = NumberBox(1, 0.0001, 1000)
        self.wanted.setKeyboardTracking(False)
        self.wanted.setAccessibleName("Accuracy wanted")
        self.bars = Bars()
        self.bars.setMaximumSize(560, 300)
        self.controls.insertWidget(0, label("Accuracy wanted"))
        self.controls.insertWidget(1, self.wanted)
        self._offered: Plan | None = None
        self.apply = button("", self._apply, primary=True, tip="One pass over the same region. Every take is kept.")
        self.card.body.addWidget(self.bars, 10)
        self.card.body.addLayout(row(self.apply, None))
        self.card.body.addStretch(1)
        self.wanted.valueChanged.connect(self._run_ended)

    def reset(self) -> None:
        self.discard()
        if calibration := self.session.calibration:
            unit = calibration.space.unit
            self.wanted.set_unit(unit)
            self.wanted.setSingleStep(0.1 if unit == "°" else 0.005)
            self.wanted.set_silently(0.5 if unit == "°" else 0.02)

    def _enable(self) -> None:
        super()._enable()
        self.apply.setEnabled(not self.session.equipment.is_held)  # A plan must not change under a run.

    def forget_result(self) -> None:
        super().forget_result()
        self.bars.show_bars((), "")
        self.apply.hide()

    def prepare(self) -> Pilot:
        return Pilot(self.session.open_calibration)

    def judge(self) -> None:
        pilot, wanted, space = self.trial, self.wanted.value(), self.session.project.space

        def show(result: PilotResult) -> None:
            self.verdict.say(result.verdict, "good" if result.step else "warning" if result.learnable else "bad")
            bars = [
                Bar(result.axis.format(step), error, space.format_distance(error), error <= wanted)
                if isfinite(error)
                else Bar(result.axis.format(step), 0, "too wide", False)
                for step, error in zip(result.steps, result.errors, strict=True)
            ]
            self.bars.show_bars(bars, "largest error to expect with each step")
            self._offered = result.plan
            self.session.note_in_setup("Pilot", result.verdict)
            if result.step and result.plan:
                self.apply.setText(f"Use a step of {result.axis.format(result.step)} ({len(result.plan):,} takes)")
            self.apply.setVisible(self.session.writable and result.plan not in (None, self.session.project.plan))

        self.session.jobs.start("Judging the pilot", lambda job: pilot.result(wanted, job.progress), show, self.fail)

    def _apply(self) -> None:
        plan = self._offered
        self.apply.hide()
        self.session.edit(lambda calibration: calibration.set_plan(plan), self.applied.emit)


class MorningTab(_Trial):
    """Records three known positions, and shows whether the model still finds them."""

    topped_up = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(
            session,
            "Does the calibration still hold?",
            "Record at three known positions, and see whether Solomic still finds them.",
            "Begin the check",
        )
        self.metrics = [Metric("") for _ in range(3)]
        self.top_up = button("Plan a top-up pass", self._top_up, tip="One more pass over the calibrated positions")
        self.card.body.addLayout(row(*self.metrics))
        self.controls.insertWidget(1, self.top_up)
        self.history = label(role="muted", wrap=True)
        self.card.body.addWidget(self.history)
        self._board = column()
        self.card.body.addLayout(self._board, 1)
        self._drawn_for: Status | None = None

    @cached_property
    def plot(self) -> "CheckPlot":
        """The plot of the checked positions, built when the tab is first shown, since plots are slow to import."""
        from solomic_app.gui.panels.plot_board import PlotBoard
        from solomic_app.gui.plots.check import CheckPlot

        board, plot = PlotBoard(self.session), CheckPlot()
        column(board).addWidget(plot)
        board.connect_plots()
        self._board.addWidget(board)
        return plot

    def reset(self) -> None:
        self.discard()
        self._drawn_for = None

    def refresh(self) -> None:
        super().refresh()
        calibration, status = self.session.open_calibration, self.session.project.status
        checks, digest = status.contents.checks, status.contents.model_digest
        lines = [
            f"{'passed' if one.passed else 'failed'} on {one.dated(digest)}" for one in checks[::-1][:_SHOWN_CHECKS]
        ]
        self.history.setText(f"Latest checks: {'; '.join(lines)}.")
        self.history.setVisible(bool(checks))
        if not self._drawn_for or (self._drawn_for.digest, self._drawn_for.model) != (status.digest, status.model):
            self._drawn_for = status
            self.plot.plot(None)
            self.session.jobs.start(
                "Reading the model",
                lambda job: (calibration.coordinate_model, *positions_to_check(calibration)),
                lambda planned: self._draw(*planned),
                lambda error: self.plot.plot(None, "The positions to check are shown once the model is up to date."),
                shown=False,
            )

    def _draw(self, model: Model, positions: tuple[Position, ...], allowed: Tolerance) -> None:
        from solomic_app.gui.plots.check import CheckView

        self.plot.plot(CheckView(model.region, positions, allowed.error) if model.region else None)

    def forget_result(self) -> None:
        super().forget_result()
        for part in (*self.metrics, self.top_up):
            part.hide()

    def prepare(self) -> MorningCheck:
        return MorningCheck(self.session.open_calibration)

    def judge(self) -> None:
        check, space = self.trial, self.session.project.space

        def work(job: Job) -> CheckResult:
            return check.result()

        def show(result: CheckResult) -> None:
            self.verdict.say(result.verdict, "good" if result.passed else "bad")
            for metric, checked in zip(self.metrics, result.positions, strict=False):
                error = checked.error
                metric.show_value("unknown" if error is None else f"{error_text(space, error)} off")
                metric.caption.setText(f"at {space.format(checked.position)}")
                metric.show()
            if self.plot.data:
                self.plot.plot(replace(self.plot.data, checked=result.positions))
            self.top_up.setVisible(self.session.writable)
            restyle(self.top_up, "primary", not result.passed and (result.offset or 0) <= result.offset_tolerance)
            if self.session.writable and check.calibration.simulation == self.session.project.simulation:
                self.session.edit(partial(check.keep, result))

        self.session.jobs.start("Checking", work, show, self.fail)

    def _top_up(self) -> None:
        self.top_up.hide()
        self.session.edit(top_up, self.topped_up.emit)
