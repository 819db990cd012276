"""Step 5: say where a sound comes from, live or from files."""

from solomic_app.gui.pages.localize.page import LocalizePage

__all__ = ["LocalizePage"]
