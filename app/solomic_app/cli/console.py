"""What the subcommands share: common arguments, progress bars, text and JSON."""

import argparse
import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from solomic.io import parse_channels
from solomic.progress import Progress


def add_project(parser: argparse.ArgumentParser) -> None:
    """Add the PROJECT argument."""
    parser.add_argument("project", type=Path, metavar="PROJECT", help="the project file (.h5)")


def add_json(parser: argparse.ArgumentParser) -> None:
    """Add --json."""
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def add_channels(parser: argparse.ArgumentParser) -> None:
    """Add --channels and --audio-track, which choose the sound of a file."""
    parser.add_argument(
        "--channels", type=parse_channels, metavar="1,2", help="the files' channels to use, from 1 (default: all)"
    )
    add_audio_track(parser)


def add_audio_track(parser: argparse.ArgumentParser) -> None:
    """Add --audio-track."""
    explanation = "which audio track of a video to use, from 1 (default: the one that a player plays)"
    parser.add_argument("--audio-track", type=int, metavar="N", help=explanation)


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    """Add --overwrite."""
    parser.add_argument("--overwrite", action="store_true", help="replace existing files without asking")


def given(**values: Any) -> dict[str, Any]:
    """Return those of the values that are not None."""
    return {name: value for name, value in values.items() if value is not None}


@contextmanager
def progress_bar(delay: float = 0.3) -> Iterator[Progress]:
    """Show a job's progress on standard error after `delay` seconds, if that is a terminal."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    is_hidden = not (sys.stderr and sys.stderr.isatty())
    with tqdm(total=1.0, bar_format=layout, delay=delay, leave=False, mininterval=0.25, disable=is_hidden) as bar:

        def report(stage: str, share: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(min(share, 1.0) - bar.n)

        yield report


def say(*lines: str) -> None:
    """Print the result on standard output."""
    print(*map(printable, lines), sep="\n", flush=True)


def remark(*lines: str) -> None:
    """Print for the user on standard error, so that standard output stays the result."""
    print(*map(printable, lines), sep="\n", file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    """Print one line of strict JSON, in which NaN and infinity are null."""
    print(json.dumps(_plain(value), allow_nan=False), flush=True)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def printable(text: str) -> str:
    """Return users' text with ? for each control character, which a terminal would act on."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
