"""`solomic evaluate` measures a model on labelled recordings, which it does not store."""

import argparse
import os
from pathlib import Path

from solomic import Calibration, Evaluation, ImportOptions, InputError, evaluate
from solomic_app.cli import console, figures, importing
from solomic_app.cli.places import confusion_lines
from solomic_app.cli.prompts import check_overwrite
from solomic_app.cli.wizard import needing_qt

_FIGURES = ("truth", "embedding", "embedding-3d", "coordinate", "arccos")
_SUFFIXES = {"csv": (".csv",), "figure": (".pdf", ".svg", ".png"), "report": (".pdf",)}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    console.add_project(parser)
    importing.add_source(parser)
    console.add_json(parser)
    add = parser.add_argument_group("what to write").add_argument
    add("--csv", type=Path, metavar="FILE", help="a table with each recording's answer and error")
    add(
        "--figure",
        type=Path,
        metavar="FILE",
        help="the answers against the labels, or what --show chooses (.pdf, .svg or .png)",
    )
    add("--report", type=Path, metavar="REPORT.pdf", help="the calibration's report, with this test set in it")
    console.add_overwrite(parser)
    add = parser.add_argument_group("the figure").add_argument
    add(
        "--show",
        choices=_FIGURES,
        default="truth",
        help="truth plots the answers against the labels; the others show the test set in the diffusion map",
    )
    figures.add_choices(add)
    figures.add_style(add)


def run(options: argparse.Namespace) -> int:
    """Print the figures, write what was asked for, and return 1 if a file could not be used."""
    _check_targets(options)
    style = figures.style_from(options)
    with Calibration.open(options.project, read_only=True) as calibration:

        def answers(reading: ImportOptions) -> Evaluation:
            with console.progress_bar() as progress:
                return evaluate(calibration, options.source, reading, progress)

        evaluation = importing.asking(options, answers)
        if options.json:
            console.print_json(evaluation.to_json())
        else:
            console.say(*_lines(evaluation))
        if options.csv:
            evaluation.write_csv(options.csv)
        if options.figure or options.report:
            with needing_qt():
                from solomic_app.gui.plots import export
                from solomic_app.gui.plots.catalogue import figure_of_test_set
                from solomic_app.gui.plots.choices import Choices
                from solomic_app.gui.report import Facts, write_report
            if options.figure:
                choices = Choices(options.coordinates, options.colour_by, options.against)
                (contents,) = choices.apply([figure_of_test_set(calibration, evaluation, options.show)])
                export.save_unseen(contents, options.figure, style)
            if options.report:
                write_report(Facts.gather(calibration), options.report, evaluation)
    return int(bool(evaluation.failures))


def _check_targets(options: argparse.Namespace) -> None:
    """Raise unless the files to write have fitting names. It is called before the work, which may be long."""
    used = {os.path.realpath(path) for path in (options.project, *options.source)}
    for name, suffixes in _SUFFIXES.items():
        if path := getattr(options, name):
            if path.suffix.lower() not in suffixes:
                raise InputError(f"--{name} cannot write {path}. End its name in {' or '.join(suffixes)}.")
            if os.path.realpath(path) in used:
                raise InputError(f"{path} is named twice in this command. Give --{name} another name.")
            used.add(os.path.realpath(path))
            check_overwrite(path, options.overwrite)


def _lines(evaluation: Evaluation) -> list[str]:
    lines = [*(f"{caption}: {value}" for caption, value in evaluation.headline()), *evaluation.details()]
    if table := evaluation.confusion:
        lines += confusion_lines(table)
    if listed := (*evaluation.worst(), *evaluation.failures):
        lines += ["The worst files:", *(f"  {one.file}: {evaluation.outcome(one)}" for one in listed)]
    return lines
