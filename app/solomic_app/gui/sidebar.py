"""The window's left edge: the steps or the recent projects, and the progress of long work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPen
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from solomic_app.gui import memory, theme
from solomic_app.gui.jobs import Job, Jobs
from solomic_app.gui.project_actions import open_project
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step, StepState
from solomic_app.gui.widgets import ElidedLabel, button, column, label, link, row, tooltip

_STATE = Qt.ItemDataRole.UserRole
_BAR_STEPS = 1000


class Sidebar(QFrame):
    """The window's left column, with the list of steps and the progress bar."""

    def __init__(self, session: Session, icon: QIcon, page_cancels: Callable[[Job], bool]) -> None:
        super().__init__()
        self._session = session
        self.setObjectName("sidebar")
        self.setFixedWidth(200)
        self.steps, self.recent, self.job_bar = StepList(), _RecentList(session), JobBar(session.jobs, page_cancels)
        self.open = button("Open a project…", partial(open_project, session, self))
        self._name = ElidedLabel(role="muted")
        self.close_project = link("✕", lambda: session.adopt(None), "Close the project, and go to the start page")
        logo = label()
        logo.setPixmap(icon.pixmap(28, 28))
        brand, foot = row(logo, label("Solomic", "title"), None, spacing=10), row(self._name, self.close_project)
        foot.setStretchFactor(self._name, 1)
        self._projects = QWidget()
        projects = column(self._projects, spacing=8)
        projects.addWidget(self.open)
        projects.addWidget(self.recent, 1)
        for part in (brand, foot, projects):
            part.setContentsMargins(8, 0, 8, 0)
        layout = column(self)
        layout.setContentsMargins(8, 14, 8, 16)
        layout.addLayout(brand)
        layout.addWidget(self.steps, 1)
        layout.addWidget(self._projects, 1)
        layout.addWidget(self.job_bar)
        layout.addLayout(foot)

    def show_steps(self, states: dict[Step, StepState], current: Step, name: str) -> None:
        """Show the steps and the project's name, or on the start page the recent projects."""
        self.steps.show_states(states, current)
        self.steps.setVisible(current is not Step.START)
        self._projects.setVisible(current is Step.START)
        if current is Step.START:
            self.recent.fill()
        self._name.setText(name)
        self.close_project.setVisible(bool(name))


class _RecentList(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Recent projects")
        self.setProperty("flat", True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self.itemClicked, self.itemActivated):
            signal.connect(lambda item: session.open(Path(item.data(_STATE))))

    def fill(self) -> None:
        self.clear()
        for path in memory.recent_projects():
            item = QListWidgetItem(path.name, self)
            item.setData(_STATE, str(path))
            item.setToolTip(tooltip(str(path)))


class StepList(QListWidget):
    """The list of steps, each with a mark and a line on how it stands."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("steps")
        self.setAccessibleName("Steps")
        self.setItemDelegate(_StepDelegate(self))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.states: dict[Step, StepState] = {}

    def show_states(self, states: dict[Step, StepState], current: Step) -> None:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        with QSignalBlocker(self):
            if list(states) != list(self.states):
                self.clear()
                self.addItems([step.value for step in states])
            self.states = states
            for number, (step, state) in enumerate(states.items()):
                item = self.item(number)
                item.setData(_STATE, state)
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, state.text)
                item.setFlags(Qt.ItemFlag.NoItemFlags if state.mark == "locked" else usable)
                if step is current:
                    self.setCurrentItem(item)


class _StepDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + 26)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        colours, state = theme.current(), index.data(_STATE)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        locked = state.mark == "locked"
        area = QRectF(option.rect).adjusted(0.5, 2.5, -0.5, -2.5)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected or (option.state & QStyle.StateFlag.State_MouseOver and not locked):
            focused = option.state & QStyle.StateFlag.State_HasFocus
            painter.setPen(QPen(QColor(colours.accent)) if focused else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(colours.tint(colours.accent) if selected else colours.window))
            painter.drawRoundedRect(area, 7, 7)

        plain = colours.disabled if locked else colours.muted
        ink = {"done": colours.good, "attention": colours.warning, "live": colours.accent}.get(state.mark, plain)
        badge = QRectF(area.left() + 9, area.center().y() - 12, 24, 24)
        painter.setPen(QPen(QColor(colours.accent if selected else ink), 1.4))
        painter.setBrush(QColor(colours.accent) if selected else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(badge)
        bold = QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        painter.setPen(QColor(colours.on_accent if selected else ink))
        sign = {"done": "✓", "attention": "!", "live": "●"}.get(state.mark) if not selected else None
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, sign or str(index.row() + 1))

        text = area.adjusted(43, 8, -4, -8)
        painter.setPen(QColor(colours.disabled if locked else colours.text))
        painter.drawText(text, Qt.AlignmentFlag.AlignTop if state.text else Qt.AlignmentFlag.AlignVCenter, index.data())
        small = QFont(option.font)
        small.setPointSizeF(0.9 * small.pointSizeF())
        painter.setFont(small)
        painter.setPen(QColor(plain if state.mark == "done" else ink))
        elided = painter.fontMetrics().elidedText(state.text, Qt.TextElideMode.ElideRight, int(text.width()))
        painter.drawText(text, Qt.AlignmentFlag.AlignBottom, elided)
        painter.restore()


class JobBar(QWidget):
    """The progress and the Cancel button of the job that the user is waiting for."""

    def __init__(self, jobs: Jobs, page_cancels: Callable[[Job], bool]) -> None:
        super().__init__()
        self._jobs, self._page_cancels = jobs, page_cancels
        self.stage = label(role="muted", wrap=True)
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.cancel = button("Cancel", self._cancel)
        layout = column(self, spacing=6)
        layout.setContentsMargins(8, 0, 8, 0)
        for part in (self.stage, self.bar, self.cancel):
            layout.addWidget(part)
            part.hide()
        # Polling keeps a chatty job from flooding the event loop, and a quick one from flashing the bar.
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show)
        jobs.changed.connect(self._follow)
        self._follow()

    @property
    def _job(self) -> Job | None:
        return next((job for job in reversed(self._jobs.running) if job.shown), None)

    def _follow(self) -> None:
        if not self._job:
            self._timer.stop()
            self._show()
        elif not self._timer.isActive():
            self._timer.start()

    def _show(self) -> None:
        job = self._job
        for part in (self.bar, self.stage):
            part.setVisible(job is not None)
        self.cancel.setVisible(job is not None and not self._page_cancels(job))
        if job:
            self.stage.setText("Stopping…" if job.cancelling.is_set() else job.stage)
            self.bar.setMaximum(0 if job.share is None else _BAR_STEPS)
            self.bar.setValue(round(_BAR_STEPS * (job.share or 0)))

    def _cancel(self) -> None:
        if job := self._job:
            job.cancel()
