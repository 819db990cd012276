"""Widgets that group others or show a result: cards, notices, metrics and the empty page."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from solomic_app.gui.theme import Tone
from solomic_app.gui.widgets.controls import link
from solomic_app.gui.widgets.layout import GAP, column, row
from solomic_app.gui.widgets.text import label, restyle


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
    """A section for expert settings, out of sight until its title is clicked. Fill `body`."""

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


class Metric(QWidget):
    """A number over its caption."""

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.value, self.caption = label("–", "metric"), label(caption, "muted")
        layout = column(self, spacing=0)
        layout.addWidget(self.value)
        layout.addWidget(self.caption)

    def show_value(self, text: str) -> None:
        self.value.setText(text)


class Metrics(QWidget):
    """A row of numbers, each over its caption."""

    def __init__(self) -> None:
        super().__init__()
        self._line = row(spacing=22)
        self._line.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._line)
        self._metrics: list[Metric] = []
        self.values: dict[str, str] = {}

    def show_values(self, captioned: Iterable[tuple[str, str]]) -> None:
        self.values = dict(captioned)
        while len(self._metrics) < len(self.values):
            self._metrics.append(Metric(""))
            self._line.addWidget(self._metrics[-1], alignment=Qt.AlignmentFlag.AlignVCenter)
        for metric, (caption, value) in zip(self._metrics, self.values.items(), strict=False):
            metric.caption.setText(caption)
            metric.show_value(value)
        for number, metric in enumerate(self._metrics):
            metric.setVisible(number < len(self.values))
