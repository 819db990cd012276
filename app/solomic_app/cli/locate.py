"""`solomic locate` says where each recording comes from, and can write its timeline."""

import argparse
import math
import sys
from pathlib import Path

from solomic import Calibration, Estimate, InputError, Turn
from solomic.data import Space
from solomic.io import (
    check_turns_path,
    joined_name,
    left_out_remarks,
    list_recordings,
    locate_file,
    locate_turns,
    microphone_groups,
    write_turns,
)
from solomic.progress import between
from solomic.showing import counted
from solomic_app.cli import console
from solomic_app.cli.importing import add_join
from solomic_app.cli.prompts import check_overwrite

_NO_WIDTH = 1e-9


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    console.add_project(parser)
    parser.add_argument("files", nargs="+", metavar="FILE", help="recordings of 0.25 s or more, or folders of them")
    console.add_channels(parser)
    add_join(parser)
    add_turns(parser)
    console.add_json(parser)


def add_turns(parser: argparse.ArgumentParser) -> None:
    """Add --turns and --overwrite."""
    explanation = "write the timeline as .csv, .txt (Audacity labels), .rttm or .TextGrid"
    parser.add_argument("--turns", type=Path, metavar="FILE", help=explanation)
    console.add_overwrite(parser)


def check_turns(options: argparse.Namespace, recordings: int) -> None:
    """Raise unless the --turns file can be written. It is called before the work, which may be long."""
    if options.turns:
        check_turns_path(options.turns, recordings)
        if not options.turns.parent.is_dir():
            raise InputError(f"There is no folder {options.turns.parent}. Create it, or choose another place.")
        check_overwrite(options.turns, options.overwrite)


def run(options: argparse.Namespace) -> int:
    """Print an answer for each recording, and return 1 if a file could not be used."""
    with Calibration.open(options.project, read_only=True) as calibration:
        model = calibration.model
    listing = list_recordings(list(map(Path, options.files)))
    for remark in left_out_remarks(listing.left_out):
        console.remark(remark)
    as_typed = {Path(name): name for name in options.files}
    names = [as_typed.get(path, str(path)) for path in listing.paths]
    recordings = [[names[index] for index in group] for group in microphone_groups(names, options.join)]
    check_turns(options, len(recordings))
    failed, timeline = False, list[Turn]()
    with console.progress_bar(delay=math.inf if sys.stdout.isatty() and not options.turns else 1.0) as progress:
        for done, files in enumerate(recordings):
            own = between(progress, done / len(recordings), (done + 1) / len(recordings))
            own("Locating", 0)
            if options.turns:
                estimate, turns = locate_turns(
                    model, files, joined_name(files), options.channels, own, options.audio_track
                )
            else:
                estimate, turns = (
                    locate_file(model, files, joined_name(files), options.channels, options.audio_track),
                    [],
                )
            failed |= estimate.failed
            timeline += turns
            if options.json:
                listed = {"turns": [turn.to_json() for turn in turns]} if options.turns else {}
                console.print_json({"file": estimate.file} | estimate.to_json() | listed)
            else:
                words = _summary(model.space, estimate, turns) if turns else describe(model.space, estimate)
                console.say(f"{estimate.file}: {words} {estimate.remark or ''}".rstrip())
    if options.turns and (timeline or not failed):
        write_turns(options.turns, timeline)
    return int(failed)


def _summary(space: Space, main: Estimate, turns: list[Turn]) -> str:
    """Say where most of a timeline's sound came from."""
    if main.place is None:
        return f"{counted(len(turns), 'turn')}, mostly {describe(space, main)}"
    share = sum(turn.seconds for turn in turns if turn.place == main.place) / sum(turn.seconds for turn in turns)
    return f"{counted(len(turns), 'turn')}, mostly {main.place} ({share:.0%} of their time)"


def describe(space: Space, estimate: Estimate) -> str:
    """Put an estimate into words, with its interval or its probability."""
    if estimate.place is not None:
        return estimate.place + ("" if estimate.probability is None else f" ({estimate.probability:.0%})")
    if estimate.position is None or estimate.interval is None:
        return "quiet" if estimate.status == "quiet" else f"{estimate.status}. {estimate.reason}"
    parts, most_decimals = [], 0
    for axis in space.axes:
        low, high = estimate.interval[axis.name]
        half_width = ((high - low) % 360 if axis.wraps else high - low) / 2
        value = estimate.position[axis.name]
        if half_width < _NO_WIDTH:  # an axis that the calibration does not vary
            parts.append(f"{axis.title} {axis.format(value)}")
            continue
        decimals = max(0, 1 - math.floor(math.log10(half_width)))
        most_decimals = max(most_decimals, decimals)
        parts.append(f"{axis.title} {axis.format(value, decimals)} ± {axis.format(half_width, decimals)}")
    remarks = ["90% interval"]
    if estimate.mirror:
        parts[-1] += f" or {space.format(space.position(estimate.mirror), most_decimals)}"
        remarks.append("the microphones hear both directions alike")
    if estimate.offset_remark:
        remarks.append(estimate.offset_remark)
    if estimate.diffusion and estimate.diffusion.position:
        remarks.append(f"diffusion map {space.format(list(estimate.diffusion.position.values()), most_decimals)}")
    if estimate.temperature_change_c is not None:
        remarks.append(f"temperature {estimate.temperature_change_c:+z.1f} °C")
    return f"{', '.join(parts)} ({'; '.join(remarks)})"
