"""Layouts and containers with the window's spacing."""

from PySide6.QtCore import QMargins, QSize, Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

GAP = 12
_WINDOW_FRAME = QMargins(8, 40, 8, 8)  # the title bar and borders, whose size is known only once they show


def row(*members: QWidget | QLayout | None, spacing: int = 8) -> QHBoxLayout:
    """Lay widgets and layouts out side by side. None is a stretch."""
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
    """Make a vertical layout without margins."""
    layout = QVBoxLayout(parent) if parent else QVBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def form() -> QFormLayout:
    """Make a layout of labelled entries."""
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
    """Wrap a widget in a scroll area without a frame."""
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def sections(parts: dict[str, QWidget], corner: QWidget | None = None) -> QTabWidget:
    """Make the tabs of a page's sections, with its main action in the `corner`."""
    tabs = QTabWidget()
    tabs.setObjectName("sections")
    for title, part in parts.items():
        tabs.addTab(part, title)
    if corner:
        tabs.setCornerWidget(corner)
    return tabs
