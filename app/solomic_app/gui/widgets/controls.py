"""Buttons, and entries for choices and numbers."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QPushButton,
    QSizePolicy,
    QToolButton,
)

from solomic_app.gui.widgets.text import tooltip


def button(text: str, slot: Callable[[], object] | None = None, primary: bool = False, tip: str = "") -> QPushButton:
    """Make a push button that calls `slot`. The `primary` one is the main action of its page or dialog."""
    made = QPushButton(text)
    made.setProperty("primary", primary)
    made.setAutoDefault(True)  # Enter presses it too, since Space may be the key that records
    made.setToolTip(tooltip(tip))
    if slot:
        made.clicked.connect(lambda: slot())
    return made


def link(text: str, slot: Callable[[], object] | None = None, tip: str = "") -> QToolButton:
    """Make a button without a frame, for what is seldom needed. A `tip` also names one whose text is a mere sign."""
    made = QToolButton()
    made.setText(text)
    made.setToolTip(tooltip(tip))
    made.setAccessibleName(text if len(text) > 1 else tip)
    made.setProperty("fold", True)
    if slot:
        made.clicked.connect(lambda: slot())
    return made


class ComboBox(QComboBox):
    """A combo box of (text, value) choices. Scrolling the page past it changes nothing."""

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
    """An entry for a number, shown without trailing zeros and typed with a decimal point or comma."""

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
