"""The part of `solomic export` that writes a stored timeline, or puts its speakers into a transcript."""

import argparse
from pathlib import Path

from solomic import Calibration, InputError, Turn, write_transcript, write_turns
from solomic.io import JOINT, check_transcript_path, check_turns_path
from solomic.showing import clock_text
from solomic_app.cli import console


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add --turns, --transcript and --recording."""
    add = parser.add_argument_group("a discovered recording's timeline, with its corrections").add_argument
    add("--turns", type=Path, metavar="FILE", help="the turns (.csv, .txt for Audacity, .rttm or .TextGrid)")
    add(
        "--transcript",
        type=Path,
        metavar="WORDS",
        help="SRT, WebVTT or Whisper's JSON, to write to --turns with the speakers' names (.srt, .vtt or .txt)",
    )
    add(
        "--recording", metavar="N", help="which recording, by its number or its file's name, if the project has several"
    )


def chosen_turns(calibration: Calibration, options: argparse.Namespace) -> list[Turn]:
    """Return the turns to write, or raise if there are none or the file cannot hold them."""
    turns = _turns_of(calibration, options.recording)
    files = len({turn.file for turn in turns})
    if options.transcript:
        check_transcript_path(options.turns, options.transcript, files)
    else:
        check_turns_path(options.turns, files)
    return turns


def write(turns: list[Turn], options: argparse.Namespace) -> None:
    """Write the turns, or the transcript with their speakers."""
    if options.transcript:
        write_transcript(options.turns, options.transcript, turns)
    else:
        write_turns(options.turns, turns)


def _turns_of(calibration: Calibration, wanted: str | None) -> list[Turn]:
    """Return a recording's turns. A name picks that one file, from the latest recording that holds it."""
    recordings = calibration.discoveries
    if not recordings:
        raise InputError(f"{calibration.path.name} has no timeline. Make one with: solomic discover PROJECT RECORDING")
    for found in reversed(recordings):
        files = [file for file in found.files if wanted and Path(wanted).name in (file.name, file.path.stem)]
        is_numbered = wanted == str(found.number) or (wanted is None and len(recordings) == 1)
        if is_numbered or (files and wanted not in [str(one.number) for one in recordings]):
            for remark in found.remarks:
                console.remark(remark)
            paths = {JOINT.join(file.paths) for file in (found.files if is_numbered else files)}
            return [turn for turn in found.turns if turn.file in paths]
    lines = [
        f"  --recording={one.number}  {console.printable(one.name)}, {clock_text(one.seconds)}"
        + ", corrected" * one.is_corrected
        for one in recordings
    ]
    cause = "several recordings" if wanted is None else f"no recording '{wanted}'"
    raise InputError("\n".join([f"{calibration.path.name} has {cause}. Choose one:", *lines]))
