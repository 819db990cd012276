"""The PDF report on a calibration."""

from solomic_app.gui.report.contents import write_report
from solomic_app.gui.report.facts import Facts

__all__ = ["Facts", "write_report"]
