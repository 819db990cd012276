"""Step 3: record the plan, look after the takes, and try the room before and after."""

from solomic_app.gui.pages.record.page import RecordPage

__all__ = ["RecordPage"]
