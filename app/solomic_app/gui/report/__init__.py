"""The PDF report on a calibration."""

from solomic_app.gui.report.contents import Facts, write_report

__all__ = ["Facts", "write_report"]
