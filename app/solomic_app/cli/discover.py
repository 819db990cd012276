"""`solomic discover`: find which seat talks when in a recording, with no calibration."""

import argparse
import shlex
from collections.abc import Sequence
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
    """Add the command's arguments."""
    parser.epilog = "It finds where, not who: two people on one seat are one place, and one on two seats is two."
    console.add_project(parser)
    parser.add_argument("files", type=Path, nargs="+", metavar="RECORDING", help="audio files of one room, or folders")
    parser.add_argument(
        "--places", metavar="N", help="how many seats talk, if that is known: a number, or a range such as 3-5"
    )
    parser.add_argument("--anew", action="store_true", help="analyse a recording again that the project has already")
    parser.add_argument(
        "--keep-audio", action="store_true", help="store up to three minutes of each seat's talk in the project"
    )
    console.add_channels(parser)
    add_join(parser)
    add_turns(parser)
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Discover the recordings into the project, which is created if it is missing, and print the result."""
    listing = list_recordings(options.files)
    check_turns(options, len(microphone_groups(list(map(str, listing.paths)), options.join)))
    for remark in left_out_remarks(listing.left_out):
        console.remark(remark)
    is_new = not options.project.exists()
    calibration = Calibration.create(options.project, PLACES) if is_new else Calibration.open(options.project)
    try:
        with calibration, console.progress_bar() as progress:
            earlier, takes_before = calibration.discoveries, len(calibration.takes)
            chosen = {
                name: getattr(options, name) for name in ("channels", "join", "audio_track", "keep_audio", "anew")
            }
            found = calibration.discover(listing.paths, options.places, progress, **chosen)
            added = sum(not take.excluded for take in calibration.takes[takes_before:])
            stored = _stored_lines(options, found, earlier, calibration.discoveries, added)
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
        console.say(*place_lines(found), *(f"Warning: {remark}" for remark in found.remarks), *stored)
    return 0


def place_lines(found: Discovery) -> list[str]:
    """A heading, and a bar for each place's share of the talk."""
    rows = [(name, found.shares[name], seconds) for name, seconds in found.seconds_by_place.items()]
    if found.unnamed_seconds:
        rows.append(("no place", 1 - sum(found.shares.values()), found.unnamed_seconds))
    width, some_known = max((len(name) for name, _, _ in rows), default=0), len(found.new) < len(found.places)
    lines = [f"{counted(len(found.places), 'place')} in {clock_text(found.seconds)}. A place is a seat, not a person."]
    for name, share, seconds in rows:
        bar, mark = "#" * round(_BAR_WIDTH * share), " new" * (some_known and name in found.new)
        lines.append(f"  {name:{width}}  {clock_text(seconds):>8}  {share:4.0%}  {bar}{mark}".rstrip())
    return lines


def _stored_lines(
    options: argparse.Namespace, found: Discovery, earlier: Sequence[Discovery], now: Sequence[Discovery], added: int
) -> list[str]:
    """What the run did to the project, and what to do next."""
    if any(one.embedding is found.embedding for one in earlier):
        return [
            f"This is recording {found.number} of {options.project} as it was stored, with any corrections. "
            "To analyse it again, add --anew."
        ]
    audio = "with" if options.keep_audio else "without"
    takes = f"{counted(added, 'take')} {audio} audio as batch {found.batch}" if added else "no new take"
    lines = [f"Kept the timeline as recording {found.number}, and {takes}. {options.project} is trained."]
    if corrected := [one.number for one in now if one.is_corrected and one.is_same_sound(found.files)]:
        lines.append(f"The timeline that you corrected stays, as recording {corrected[-1]}.")
    if unnamed := [name for name in found.new if name.isdecimal()]:
        lines.append(f"To name a place: solomic places {shlex.quote(str(options.project))} --rename {unnamed[0]} NAME")
    return lines
