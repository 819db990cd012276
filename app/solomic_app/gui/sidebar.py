"""The list of steps at the window's left."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QProgressBar, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from solomic_app.gui import theme
from solomic_app.gui.jobs import Job, Jobs
from solomic_app.gui.steps import Step, StepState
from solomic_app.gui.widgets import button, column, label

_STATE = Qt.ItemDataRole.UserRole
_STEPS = 1000


class StepList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("steps")
        self.setAccessibleName("Steps")
        self.setItemDelegate(_StepDelegate(self))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.addItems([step.title for step in Step])

    def show_states(self, states: dict[Step, StepState]) -> None:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        for step, state in states.items():
            item = self.item(step)
            item.setData(_STATE, state)
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, state.text)
            item.setFlags(Qt.ItemFlag.NoItemFlags if state.mark == "locked" else usable)

    def state_of(self, step: Step) -> StepState:
        return self.item(step).data(_STATE)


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
        ink = {"done": colours.good, "attention": colours.warning}.get(state.mark, plain)
        badge = QRectF(area.left() + 9, area.center().y() - 12, 24, 24)
        painter.setPen(QPen(QColor(colours.accent if selected else ink), 1.4))
        painter.setBrush(QColor(colours.accent) if selected else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(badge)
        bold = QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        painter.setPen(QColor(colours.on_accent if selected else ink))
        sign = {"done": "✓", "attention": "!"}.get(state.mark) if not selected else None
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, sign or str(index.row() + 1))

        text = area.adjusted(43, 8, -4, -8)
        painter.setPen(QColor(colours.disabled if locked else colours.text))
        painter.drawText(text, Qt.AlignmentFlag.AlignTop if state.text else Qt.AlignmentFlag.AlignVCenter, index.data())
        small = QFont(option.font)
        small.setPointSizeF(0.9 * small.pointSizeF())
        painter.setFont(small)
        painter.setPen(QColor(colours.warning if state.mark == "attention" else plain))
        elided = painter.fontMetrics().elidedText(state.text, Qt.TextElideMode.ElideRight, int(text.width()))
        painter.drawText(text, Qt.AlignmentFlag.AlignBottom, elided)
        painter.restore()


class JobBar(QWidget):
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
            self.bar.setMaximum(0 if job.share is None else _STEPS)
            self.bar.setValue(round(_STEPS * (job.share or 0)))

    def _cancel(self) -> None:
        if job := self._job:
            job.cancel()
