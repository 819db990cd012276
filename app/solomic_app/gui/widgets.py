"""The small parts that every page is made of. Text given to them is never read as HTML."""

import html
from collections.abc import Callable, Iterable
from typing import Any, Literal

from PySide6.QtCore import QLocale, QMargins, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from solomic_app.gui import theme
from solomic_app.gui.theme import Tone

GAP = 12
_WINDOW_FRAME = QMargins(8, 40, 8, 8)  # the title bar and borders, whose size is known only once they show
Role = Literal["body", "muted", "heading", "subtitle", "title", "figure", "reading"]


def label(text: str = "", role: Role = "body", wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    return made


def field_label(text: str) -> QLabel:
    """Of one width, so that the entries of several forms line up."""
    made = label(text)
    made.setMinimumWidth(made.fontMetrics().averageCharWidth() * 13)
    return made


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so users' text goes through this."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet looks at, such as `tone` or `primary`."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def button(text: str, slot: Callable[[], object] | None = None, primary: bool = False, tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("primary", primary)
    made.setAutoDefault(True)  # Enter presses it too, since Space may be the key that records
    made.setToolTip(tooltip(tip))
    if slot:
        made.clicked.connect(lambda: slot())
    return made


def link(text: str, slot: Callable[[], object] | None = None, tip: str = "") -> QToolButton:
    """A button without a frame, for what is seldom needed. A `tip` also names one whose text is a mere sign."""
    made = QToolButton()
    made.setText(text)
    made.setToolTip(tooltip(tip))
    made.setAccessibleName(text if len(text) > 1 else tip)
    made.setProperty("fold", True)
    if slot:
        made.clicked.connect(lambda: slot())
    return made


def row(*members: QWidget | QLayout | None, spacing: int = 8) -> QHBoxLayout:
    """Side by side; None is a stretch."""
    layout = QHBoxLayout()
    layout.setSpacing(spacing)
    for member in members:
        if member is None:
            layout.addStretch()
        elif isinstance(member, QLayout):
            layout.addLayout(member)
        else:
            layout.addWidget(member)
    return layout


def column(parent: QWidget | None = None, spacing: int = GAP) -> QVBoxLayout:
    layout = QVBoxLayout(parent) if parent else QVBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def form() -> QFormLayout:
    layout = QFormLayout()
    layout.setHorizontalSpacing(GAP)
    layout.setVerticalSpacing(8)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def fit_on_screen(window: QWidget, width: int, height: int) -> None:
    """Give a window this size, or as much of it as the screen has room for."""
    window.resize(window.screen().availableSize().shrunkBy(_WINDOW_FRAME).boundedTo(QSize(width, height)))


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def agrees(parent: QWidget, title: str, text: str, answer: str) -> bool:
    """Ask before something that may do harm. Cancel is the default."""
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    agree = box.addButton(answer, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree


class ElidedLabel(QLabel):
    """One line that gives way when there is no room, for file and device names."""

    def __init__(self, text: str = "", role: Role = "body") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class Figure(QWidget):
    """A number over its caption."""

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.value, self.caption = label("–", "figure"), label(caption, "muted")
        layout = column(self, spacing=0)
        layout.addWidget(self.value)
        layout.addWidget(self.caption)

    def show_value(self, text: str) -> None:
        self.value.setText(text)


class Figures(QWidget):
    """Side by side."""

    def __init__(self) -> None:
        super().__init__()
        self._line = row(spacing=22)
        self._line.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._line)
        self._figures: list[Figure] = []
        self.values: dict[str, str] = {}

    def show_values(self, captioned: Iterable[tuple[str, str]]) -> None:
        self.values = dict(captioned)
        while len(self._figures) < len(self.values):
            self._figures.append(Figure(""))
            self._line.addWidget(self._figures[-1], alignment=Qt.AlignmentFlag.AlignVCenter)
        for figure, (caption, value) in zip(self._figures, self.values.items(), strict=False):
            figure.caption.setText(caption)
            figure.show_value(value)
        for number, figure in enumerate(self._figures):
            figure.setVisible(number < len(self.values))


def views(parts: dict[str, QWidget], corner: QWidget | None = None) -> QTabWidget:
    """A page's sections, one at a time, with its main action in the `corner`."""
    tabs = QTabWidget()
    tabs.setObjectName("sections")
    for title, part in parts.items():
        tabs.addTab(part, title)
    if corner:
        tabs.setCornerWidget(corner)
    return tabs


class LargeType(QWidget):
    """Lines of a small name and a value, as large as fits, to be read from across the room."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[str, str]] = []
        self._ink = "text"
        self.setMinimumHeight(84)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def say(self, lines: list[tuple[str, str]], ink: str = "text") -> None:
        if (lines, ink) != (self.lines, self._ink):
            self.lines, self._ink = lines, ink
            self.setAccessibleName(self.text())
            self.update()

    def text(self) -> str:
        return ", ".join(f"{name} {value}".strip() for name, value in self.lines)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, height, small = theme.current(), self.height() / max(len(self.lines), 1), self.fontMetrics()
        indent = min(max((small.horizontalAdvance(name) + 8 for name, _ in self.lines if name), default=0), 90)
        large = QFont(self.font())
        large.setWeight(QFont.Weight.DemiBold)
        large.setPixelSize(100)
        widest = max((QFontMetricsF(large).horizontalAdvance(value) for _, value in self.lines), default=1)
        large.setPixelSize(max(8, int(min(0.8 * height, 98 * (self.width() - indent) / widest, self.width() / 3.5))))
        width = min(self.width(), indent + 12 + widest * large.pixelSize() / 98) if indent else self.width()
        with QPainter(self) as painter:
            for index, (name, value) in enumerate(self.lines):
                line = QRectF((self.width() - width) / 2, index * height, width, height)
                painter.setFont(self.font())
                painter.setPen(QColor(colours.muted))
                painter.drawText(
                    line, Qt.AlignmentFlag.AlignVCenter, small.elidedText(name, Qt.TextElideMode.ElideRight, indent)
                )
                painter.setFont(large)
                painter.setPen(QColor(getattr(colours, self._ink)))
                side = Qt.AlignmentFlag.AlignRight if indent else Qt.AlignmentFlag.AlignHCenter
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | side, value)


class Card(QFrame):
    """A titled panel. Fill `body`; small controls may join the title in `header`."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.setProperty("card", True)
        self.title = label(title, "heading")
        self.header = row(self.title, None)
        self.body = column(self, spacing=8)
        self.body.setContentsMargins(16, GAP, 16, 14)
        self.body.addLayout(self.header)
        self.title.setVisible(bool(title))


class Folded(QWidget):
    """Expert settings, out of sight until asked for. Fill `body`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.toggle = link(f"▸ {title}")
        self.toggle.setCheckable(True)
        content = QWidget()
        content.hide()
        self.body = column(content, spacing=8)
        layout = column(self, spacing=4)
        layout.addWidget(self.toggle)
        layout.addWidget(content)
        self.toggle.toggled.connect(content.setVisible)
        self.toggle.toggled.connect(lambda shown: self.toggle.setText(f"{'▾' if shown else '▸'} {title}"))


class Notice(QFrame):
    """A sentence on a coloured ground, hidden while it has nothing to say. Buttons may join it in `line`."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("notice", True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._label = label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.line = QHBoxLayout(self)
        self.line.setContentsMargins(GAP, 7, 8, 7)
        self.line.addWidget(self._label, 1)
        self.hide()

    def say(self, text: str, tone: Tone = "info") -> None:
        self._label.setText(text)
        restyle(self, "tone", tone)
        self.setVisible(bool(text))

    def text(self) -> str:
        return self._label.text()


class EmptyState(QWidget):
    """What a page shows while it has nothing to show: why, and the button that helps."""

    def __init__(self, title: str = "", text: str = "", *actions: QPushButton) -> None:
        super().__init__()
        self.title, self.text = label(title, "title"), label(text, "muted", wrap=True)
        layout = column(self)
        layout.addStretch(2)
        for line in (self.title, self.text):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(line)
        layout.addLayout(row(None, *actions, None))
        layout.addStretch(3)

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)


class ComboBox(QComboBox):
    """Choices as (text, value). Scrolling the page past it changes nothing."""

    def __init__(self, choices: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._values: list[Any] = []
        self.offer(choices)

    def offer(self, choices: Iterable[tuple[str, Any]], chosen: Any = None) -> None:
        """Replace the choices without a signal."""
        pairs = list(choices)
        with QSignalBlocker(self):
            self.clear()
            self._values = [value for _, value in pairs]
            self.addItems([text for text, _ in pairs])
            self.choose(chosen)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)  # a long name is whole in the list

    def choose(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(QSize(104, 1000))

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event) if self.hasFocus() else event.ignore()


class NumberBox(QDoubleSpinBox):
    """A number without trailing zeros, typed with a decimal point or comma."""

    def __init__(self, value: float = 0, low: float = -1e6, high: float = 1e6, unit: str = "", decimals: int = 6):
        super().__init__()
        self.setLocale(QLocale.c())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setValue(value)
        self.set_unit(unit)

    def set_silently(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(value)

    def set_unit(self, unit: str) -> None:
        self.setSuffix(unit if unit in ("", "°") else f" {unit}")

    def textFromValue(self, value: float) -> str:
        return f"{value:z.10g}"

    def validate(self, text: str, position: int) -> Any:
        if not self.decimals() and ("," in text or "." in text):
            return QValidator.State.Invalid, text, position
        return super().validate(text.replace(",", ".").replace("−", "-"), position)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(QSize(72, 1000))

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event) if self.hasFocus() else event.ignore()
