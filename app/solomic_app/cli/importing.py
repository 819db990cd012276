"""`solomic import` adds labelled recordings to a project, and asks what the files leave open."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TypeVar

from solomic import Calibration, Cancelled, ImportOptions, Question, read_source
from solomic.io import OWN_PATTERN, Choice, Dataset, parse_tags, split_axes
from solomic.showing import counted
from solomic_app.cli import console
from solomic_app.cli.prompts import can_ask, confirm, read_answer

T = TypeVar("T")

_PREVIEW_ROWS = 10


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    console.add_project(parser)
    add_source(parser)
    add = parser.add_argument
    add("--preview", action="store_true", help="show what would be imported, and store nothing")
    add(
        "-y",
        "--yes",
        action="store_true",
        help="do not ask whether the labels were read correctly from the files' names",
    )
    console.add_json(parser)


def add_source(parser: argparse.ArgumentParser) -> None:
    """Add the SOURCE argument, and an option for each field of `ImportOptions`."""
    add = parser.add_argument
    add(
        "source",
        type=Path,
        nargs="+",
        metavar="SOURCE",
        help="a manifest (CSV or xlsx), label files (Audacity, Raven, RTTM, TextGrid, ELAN), a SOFA file, "
        "another project, or a folder or files with labelled names",
    )
    add(
        "--axes",
        type=split_axes,
        metavar="A,B",
        help="the columns that hold the position, if they are not the usual ones",
    )
    console.add_channels(parser)
    add_join(parser)
    add = parser.add_argument_group("for files that can be read in more than one way").add_argument
    add("--kind", choices=["recordings", "responses"], help="whether the audio files are impulse responses")
    add("--responses", dest="kind", action="store_const", const="responses", help="short for --kind=responses")
    add("--pattern", help="where names or labels hold the position, such as 'spk_{azimuth}_take{pass}'; * is any text")
    add("--place", metavar="NAME", help="the named place that all the audio files are from")
    add("--hyphen", choices=["minus", "separator"], help="what the hyphen means in names such as spk_deg-30")
    add("--letter-p", choices=["pass", "point"], help="what the p means in names such as az30p1")
    add("--negative", metavar="WORD", help="the word that makes a name's position negative, such as left")
    add("--varying", choices=["ignore"], help="ignore other text that differs between the names")
    add("--others", choices=["skip", "unlabelled"], help="what to do with files whose names hold no position")
    add("--length-unit", choices=["m", "cm", "mm"], help="the unit of lengths that have none")
    add("--angle-unit", choices=["deg", "rad"], help="the unit of angles that have none (default: deg)")
    add("--decimal", choices=["point", "comma"], help="the decimal mark, for numbers such as 1,250")
    add("--sheet", help="the sheet of a workbook that is the manifest")
    add(
        "--audio",
        metavar="FILE",
        help="the recording that a label file belongs to (default: the one with the same name)",
    )
    add("--label", metavar="COLUMN", help="the column or the tier that holds the labels; * takes the tiers' names")
    add(
        "--labelled-by",
        choices=["files", "names"],
        help="which to use if a folder has both label files and labels in its files' names",
    )
    add("--time-unit", choices=["s", "ms", "samples"], help="the unit of times that have none (default: s)")
    add("--jumps", choices=["real", "faults"], help="whether jumps in a tracker's log are real moves or faults")


def add_join(parser: argparse.ArgumentParser) -> None:
    """Add --join."""
    explanation = "join files whose names differ only in these into one recording, with its channels in this order"
    parser.add_argument("--join", type=parse_tags, metavar="MIC1,MIC2", help=explanation)


def run(options: argparse.Namespace) -> int:
    """Import or preview the files, and return the exit status."""
    return asking(options, partial(_import, options))


def asking(options: argparse.Namespace, work: Callable[[ImportOptions], T]) -> T:
    """Do the work with the command's `ImportOptions`. On a terminal, ask each `Question` and begin again."""
    answers = ImportOptions(**{field.name: getattr(options, field.name) for field in fields(ImportOptions)})
    while True:
        try:
            return work(answers)
        except Question as question:
            if not can_ask():
                raise
            answers = _ask(question).apply(answers)


def _import(options: argparse.Namespace, answers: ImportOptions) -> int:
    space, before = None, 0
    if options.project.exists():
        with Calibration.open(options.project, read_only=True) as calibration:
            space, before = calibration.space, len(calibration.takes)
    dataset = read_source(options.source, answers, space)
    if options.preview and options.json:
        console.print_json(_described(dataset) | {"takes": _rows(dataset)})
        return 0
    if options.preview or dataset.from_names:
        _print_preview(dataset, whole=options.preview, to_stderr=options.json)
    if not options.json:
        console.say(dataset.summary(), *dataset.remarks)
    if options.preview:
        return 0
    if dataset.from_names and not options.yes and can_ask() and not confirm("Import these?"):
        raise Cancelled
    with (
        console.progress_bar() as progress,
        Calibration.from_files(options.project, dataset, progress=progress) as calibration,
    ):
        takes, flaws = len(calibration.takes), dataset.remarks_on(calibration.takes[before:])
    added = takes - before
    duplicates = len(dataset.items) - added
    if options.json:
        counts = {"added": added, "duplicates": duplicates, "takes": takes}
        console.print_json(_described(dataset) | {"remarks": [*dataset.remarks, *flaws]} | counts)
    else:
        known = f", and left out {duplicates:,} that it had already" if duplicates else ""
        console.say(*flaws, f"Added {counted(added, 'take')} to {options.project}{known}. It now has {takes:,}.")
    return 0


def _described(dataset: Dataset) -> dict[str, object]:
    left_out = [{"file": name, "why": why} for name, why in dataset.left_out]
    return {"axes": dataset.space.names, "summary": dataset.summary(), "remarks": dataset.remarks, "left_out": left_out}


def _rows(dataset: Dataset) -> list[dict[str, object]]:
    return [
        {
            "file": labels.source,
            "position": labels.position and dataset.space.named(labels.position),
            "place": labels.place or None,
            "pass": labels.pass_number or None,
            "response": labels.is_response,
        }
        for labels in (item.labels for item in dataset.items)
    ]


def _print_preview(dataset: Dataset, whole: bool, to_stderr: bool) -> None:
    labels = [item.labels for item in dataset.items]
    shown = labels if whole else labels[:: -(-len(labels) // _PREVIEW_ROWS)]
    names = [one.source for one in shown]
    width = max(map(len, names))
    lines = [
        f"  {name:{width}}  {one.where(dataset.space)}" + (f", pass {one.pass_number}" if one.pass_number else "")
        for name, one in zip(names, shown, strict=True)
    ]
    if whole:
        lines += [f"  {name:{width}}  left out: {why}" for name, why in dataset.left_out]
    if len(shown) < len(labels):
        lines.append(f"  and {len(labels) - len(shown):,} more; --preview lists them all")
    (console.remark if to_stderr else console.say)(*lines)


def _ask(question: Question) -> Choice:
    lines = [f"  {number}. {choice.text}  ({choice.argument})" for number, choice in enumerate(question.choices, 1)]
    if question.takes_pattern:
        lines.append(f"  Or type {OWN_PATTERN}.")
    console.remark(question.text, *lines)
    numbered = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    while answer := read_answer("Your answer (Enter stops): "):
        if answer in numbered:
            return numbered[answer]
        if question.takes_pattern and "{" in answer:
            return Choice(answer, "pattern", answer)
    raise Cancelled
