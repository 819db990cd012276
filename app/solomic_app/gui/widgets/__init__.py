"""The small parts that every page is made of."""

from solomic_app.gui.widgets.controls import ComboBox, NumberBox, button, link
from solomic_app.gui.widgets.dialogs import Dialog, agrees
from solomic_app.gui.widgets.layout import GAP, column, fit_on_screen, form, row, scrolling, sections
from solomic_app.gui.widgets.panels import Card, EmptyState, Folded, Metric, Metrics, Notice
from solomic_app.gui.widgets.text import ElidedLabel, LargeType, field_label, label, restyle, tooltip

__all__ = [
    "GAP",
    "Card",
    "ComboBox",
    "Dialog",
    "ElidedLabel",
    "EmptyState",
    "Folded",
    "LargeType",
    "Metric",
    "Metrics",
    "Notice",
    "NumberBox",
    "agrees",
    "button",
    "column",
    "field_label",
    "fit_on_screen",
    "form",
    "label",
    "link",
    "restyle",
    "row",
    "scrolling",
    "sections",
    "tooltip",
]
