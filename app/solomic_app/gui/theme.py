"""Light and dark colours, and the style sheet made from them."""

from dataclasses import asdict, dataclass
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

import solomic_resources

ThemeChoice = Literal["system", "light", "dark"]
Tone = Literal["info", "good", "warning", "bad"]


@dataclass(frozen=True)
class Colours:
    """A theme's colours, by their roles."""

    name: str
    window: str
    surface: str  # cards and plots
    raised: str  # buttons, headers, empty cells
    border: str
    text: str
    muted: str
    disabled: str
    accent: str
    on_accent: str
    good: str
    warning: str
    bad: str

    def of(self, tone: Tone) -> str:
        return self.accent if tone == "info" else str(getattr(self, tone))

    def tint(self, colour: str, strength: float = 0.12) -> str:
        """The surface with a little of a colour in it."""
        base, added = QColor(self.surface), QColor(colour)
        pairs = ((base.red(), added.red()), (base.green(), added.green()), (base.blue(), added.blue()))
        return "#" + "".join(f"{round(a + strength * (b - a)):02x}" for a, b in pairs)


LIGHT = Colours(
    name="light",
    window="#f3f5f8",
    surface="#ffffff",
    raised="#eceff4",
    border="#d5dae2",
    text="#1a212b",
    muted="#5a6575",
    disabled="#9aa3b0",
    accent="#1565d8",
    on_accent="#ffffff",
    good="#187a48",
    warning="#a15c00",
    bad="#c42b2b",
)
DARK = Colours(
    name="dark",
    window="#13171d",
    surface="#1c2129",
    raised="#29303b",
    border="#363e4b",
    text="#e6eaf0",
    muted="#9ba6b6",
    disabled="#626c7b",
    accent="#5ba3ff",
    on_accent="#0b1523",
    good="#4cc38a",
    warning="#f0b24a",
    bad="#ff7a75",
)


class _Notifier(QObject):
    changed = Signal()


notifier = _Notifier()
_current = LIGHT


def current() -> Colours:
    """Give the colours in force. Widgets that paint themselves ask at each paint, or when `notifier.changed` fires."""
    return _current


def apply(choice: ThemeChoice) -> None:
    """Switch the whole application to a theme."""
    global _current
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
    if not application.styleSheet():
        application.setStyle("Fusion")
        font = application.font()
        font.setPointSizeF(max(font.pointSizeF(), 10))
        application.setFont(font)
    elif colours == _current:
        return
    _current = colours
    application.setPalette(_palette(colours))
    application.setStyleSheet(_style_sheet(colours))
    notifier.changed.emit()


def _style_sheet(colours: Colours) -> str:
    tints = {f"{name}_tint": colours.tint(getattr(colours, name)) for name in ("accent", "good", "warning", "bad")}
    return Template((solomic_resources.FOLDER / "style.qss").read_text(encoding="utf-8")).substitute(
        asdict(colours),
        **tints,
        accent_hover=colours.tint(colours.accent, 0.85),
        selected=colours.tint(colours.accent, 0.22),
        glyphs=(solomic_resources.FOLDER / "glyphs").as_posix(),
    )


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (colours.text, texts),
        (colours.surface, (role.Base, role.ToolTipBase)),
        (colours.window, (role.AlternateBase,)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Highlight, role.Link, role.LinkVisited, role.Accent)),
        (colours.on_accent, (role.HighlightedText,)),
    ):
        for member in roles:
            palette.setColor(member, QColor(colour))
    for member in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, member, QColor(colours.disabled))
    return palette
