"""`solomic export`: write takes, features, the embedding, figures or a copy."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from solomic import (
    Calibration,
    InputError,
    export_copy,
    export_embedding,
    export_features,
    export_small_copy,
    export_takes,
)
from solomic.exporting import files_in_the_way
from solomic_app.cli import console, export_turns, figures
from solomic_app.cli.prompts import check_overwrite

_FILES: dict[str, Callable[..., None]] = {
    "copy": export_copy,
    "features": export_features,
    "embedding": export_embedding,
    "small_copy": export_small_copy,
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    console.add_project(parser)
    add = parser.add_argument_group("what to write (one or more)").add_argument
    add("--takes", type=Path, metavar="FOLDER", help="every take as WAV, with a manifest that imports them again")
    add("--features", type=Path, metavar="FILE", help="each take's features (.csv or .mat)")
    add("--embedding", type=Path, metavar="FILE", help="each take's coordinates in the diffusion map (.csv or .mat)")
    add("--copy", type=Path, metavar="FILE", help="the whole project, safely even while it is being recorded (.h5)")
    add("--small-copy", type=Path, metavar="FILE", help="a project without audio, which still localizes (.h5)")
    export_turns.add_options(parser)
    figures.add_options(parser)
    console.add_overwrite(parser)
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Ask about every file that is in the way, and then write them all."""
    written = {what: path for what in ("turns", *_FILES) if (path := getattr(options, what))}
    draws = options.figure or options.figures
    if not options.turns and (options.transcript or options.recording):
        raise InputError("--transcript and --recording say what --turns writes. Add --turns FILE.")
    if not (written or options.takes or draws):
        raise InputError(
            "Say what to export: --turns, --takes, --features, --embedding, --figure, --figures, --copy or "
            "--small-copy."
        )
    with Calibration.open(options.project, read_only=True) as calibration:
        turns = export_turns.chosen_turns(calibration, options) if options.turns else []
        drawn = figures.Figures(calibration, options) if draws else None
        pictures = drawn.paths if drawn else []
        if len(set(map(os.path.realpath, [*written.values(), *pictures]))) < len(written) + len(pictures):
            raise InputError("Two exports are given the same file. Give each a name of its own.")
        # Every question comes before the first file is written.
        for path in written.values():
            check_overwrite(path, options.overwrite)
        if existing := [path for path in pictures if path.exists()]:
            check_overwrite(existing[0], options.overwrite, others=len(existing) - 1)
        if options.takes and (existing := files_in_the_way(calibration, options.takes)):
            check_overwrite(existing[0], options.overwrite, others=len(existing) - 1)
        for what, path in written.items():
            if what == "turns":
                export_turns.write(turns, options)
            else:
                _FILES[what](calibration, path, overwrite=True)
        if options.takes:
            with console.progress_bar() as progress:
                written["takes"] = export_takes(calibration, options.takes, overwrite=True, progress=progress)
        if drawn:
            drawn.write()
    if options.json:
        listed = {"figures": list(map(str, pictures))} if pictures else {}
        console.print_json({what: str(path) for what, path in written.items()} | listed)
    else:
        for what, path in (*written.items(), *(("figure", path) for path in pictures)):
            console.say(f"Wrote the {what.replace('_', ' ')}: {path}")
    return 0
