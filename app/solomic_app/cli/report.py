"""`solomic report`: write a calibration's PDF report."""

import argparse
from pathlib import Path

from solomic import Calibration, InputError
from solomic_app.cli import console
from solomic_app.cli.prompts import check_overwrite
from solomic_app.cli.wizard import needing_qt


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    console.add_project(parser)
    parser.add_argument("report", type=Path, metavar="REPORT.pdf", help="the file to write")
    console.add_overwrite(parser)


def run(options: argparse.Namespace) -> int:
    """Check the report's name, gather the project's facts, and write the PDF."""
    path = options.report
    if path.suffix.lower() != ".pdf":
        raise InputError(f"The report is a PDF file, and {path} does not end in .pdf. Give a name that does.")
    with Calibration.open(options.project, read_only=True) as calibration:
        if path.exists() and path.samefile(calibration.path):
            raise InputError(f"{path} is the project itself. Give the report another name.")
        check_overwrite(path, options.overwrite)
        with needing_qt():
            from solomic_app.gui.report import Facts, write_report
        with console.progress_bar() as progress:
            facts = Facts.gather(calibration, progress)
    write_report(facts, path)
    console.say(f"Wrote {path}.")
    return 0
