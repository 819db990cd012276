"""Step 2: choose the equipment, see the level, and test both."""

from solomic_app.gui.pages.setup.page import SetupPage

__all__ = ["SetupPage"]
