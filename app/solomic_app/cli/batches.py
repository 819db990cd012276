"""`solomic batches`: list a project's days and imports, leave one out, or undo an import."""

import argparse
from typing import Any

from solomic.data import Batch
from solomic.messages import batch_name, batch_state
from solomic.project import Project
from solomic_app.cli import console

_LATEST = object()


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    console.add_project(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--exclude", type=int, metavar="BATCH", help="leave its takes out of training; they stay stored")
    add("--include", type=int, metavar="BATCH", help="use its takes again, after --exclude or --undo-import")
    add(
        "--undo-import",
        type=int,
        nargs="?",
        const=_LATEST,
        metavar="BATCH",
        help="take back the latest import, or the one that brought this batch; its files can be imported again",
    )
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Make the change that is asked for, and list the batches."""
    changes = any(number is not None for number in (options.exclude, options.include, options.undo_import))
    with Project.open(options.project, read_only=not changes) as project:
        if options.exclude is not None:
            project.exclude_batch(options.exclude)
        elif options.include is not None:
            project.include_batch(options.include)
        elif changes:
            project.undo_import(None if options.undo_import is _LATEST else options.undo_import)
        status = project.status
    if options.json:
        console.print_json({"batches": list(map(batch_json, status.batches)), "model": status.model})
    else:
        stale = ["The model is out of date. Train it again."] * (status.model == "stale")
        console.say(*[*map(batch_line, status.batches)] or ["The project has no takes yet."], *stale)
    return 0


def batch_line(batch: Batch) -> str:
    """Word a batch for the terminal."""
    return f"{batch_name(batch)}: {batch_state(batch)}"


def batch_json(batch: Batch) -> dict[str, Any]:
    """Describe a batch for the JSON."""
    return {
        "batch": batch.number,
        "time": batch.imported.time if batch.imported else batch.takes[0].time,
        "imported_from": (batch.imported and batch.imported.source) or None,
        "takes": len(batch.takes),
        "usable": len(batch.usable),
        "withdrawn": batch.withdrawn,
        "erased": batch.erased,
    }
