"""Importing and exporting from the window."""

from solomic_app.gui.exchange.exports import export_actions
from solomic_app.gui.exchange.import_dialog import import_recordings

__all__ = ["export_actions", "import_recordings"]
