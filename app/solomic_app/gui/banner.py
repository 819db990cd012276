"""The window's line for messages. It lies over the footer, so that no page moves when one comes or goes."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from solomic_app.gui.theme import Tone
from solomic_app.gui.widgets import GAP, Notice, link

_FADING_MS = 8000


class Banner(Notice):
    """The window's one line for messages, which lies over the footer.

    Put `place` in the parent's layout. A message too long for it grows upwards rather than being cut.
    """

    def __init__(self, parent: QWidget) -> None:
        super().__init__()
        self.setParent(parent)
        self.place = QWidget(parent)
        self.place.installEventFilter(self)
        self.line.addWidget(link("✕", self._clear, "Dismiss"))
        self.line.setContentsMargins(GAP, 2, 8, 2)
        self._fading = QTimer(self, singleShot=True, interval=_FADING_MS)
        self._fading.timeout.connect(self._clear)

    def say(self, text: str, tone: Tone = "info") -> None:
        """Show a message. Good news fades, and a problem stays until it is dismissed."""
        super().say(text, tone)
        self._fading.start() if tone in ("info", "good") else self._fading.stop()
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
            self._fit()
        return False

    def _clear(self) -> None:
        self.say("")

    def _fit(self) -> None:
        free = self.place.geometry()
        height = max(free.height(), self.heightForWidth(free.width()))
        below = min((height - free.height()) // 2, GAP - 2)
        self.setGeometry(free.x(), free.y() + free.height() + below - height, free.width(), height)
        self.raise_()
