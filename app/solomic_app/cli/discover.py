"""solomic discover"""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path

from solomic import PLACES, Calibration, Discovery
from solomic.io import JOINT, joined_name, left_out_remarks, list_recordings, microphone_groups, write_turns
from solomic.showing import clock_text, counted
from solomic_app.cli import console
from solomic_app.cli.importing import add_join
from solomic_app.cli.locate import add_turns, check_turns

_BAR_WIDTH = 30


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It finds where, not who: two people on one seat are one place, and one on two seats is two."
    console.add_project(parser)
    parser.add_argument("files", type=Path, nargs="+", metavar="RECORDING", help="audio files of one room, or folders")
    parser.add_argument("--places", type=int, metavar="N", help="how many places they hold, if that is known")
    console.add_channels(parser)
    add_join(parser)
    add_turns(parser)
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    listing = list_recordings(options.files)
    check_turns(options, len(microphone_groups(list(map(str, listing.paths)), options.join)))
    for remark in left_out_remarks(listing.left_out):
        console.remark(remark)
    is_new = not options.project.exists()
    calibration = Calibration.create(options.project, PLACES) if is_new else Calibration.open(options.project)
    try:
        with calibration, console.progress_bar() as progress:
            before = len(calibration.takes)
            found = calibration.discover(
                listing.paths, options.places, progress, channels=options.channels, join=options.join
            )
    except BaseException:
        if is_new:
            options.project.unlink(missing_ok=True)
        raise
    if options.turns:
        write_turns(options.turns, found.turns)
    if options.json:
        as_typed = {str(path.absolute()): str(path) for path in listing.paths}
        turns = (
            replace(t, file=joined_name([as_typed.get(one, one) for one in t.file.split(JOINT)])) for t in found.turns
        )
        console.print_json(found.to_json() | {"turns": [turn.to_json() for turn in turns]})
    else:
        project, added = shlex.quote(str(options.project)), len(calibration.takes) - before
        kept = f"Kept {counted(added, 'take')} as batch {found.batch}" if added else "No take was added"
        lines = [*place_lines(found), *found.remarks, f"{kept}, and {options.project} is trained."]
        if found.new:
            lines.append(f"To name a place: solomic places {project} --rename {found.new[0]} NAME")
        console.say(*lines)
    return 0


def place_lines(found: Discovery) -> list[str]:
    """Each place's share of the sound."""
    rows = [(name, found.shares[name], seconds) for name, seconds in found.seconds_by_place.items()]
    if unnamed := sum(turn.seconds for turn in found.timeline if not turn.place):
        rows.append(("no place", 1 - sum(found.shares.values()), unnamed))
    width, some_known = max(len(name) for name, _, _ in rows), len(found.new) < len(found.places)
    lines = [f"{counted(len(found.places), 'place')} in {clock_text(found.seconds)}. A place tells where, not who."]
    for name, share, seconds in rows:
        bar, mark = "#" * round(_BAR_WIDTH * share), " new" * (some_known and name in found.new)
        lines.append(f"  {name:{width}}  {clock_text(seconds):>8}  {share:4.0%}  {bar}{mark}".rstrip())
    return lines
