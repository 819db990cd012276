"""Questions on a terminal. They go to standard error, so that standard output stays the result."""

import sys
from pathlib import Path

from solomic import Cancelled, InputError


def can_ask() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def read_answer(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def confirm(question: str) -> bool:
    return read_answer(f"{question} [y/N] ").lower() in ("y", "yes")


def check_overwrite(path: Path, allowed: bool, others: int = 0) -> None:
    """Go on only if `path` is new, --overwrite was given, or the user agrees. `others` are at stake too."""
    if allowed or not path.exists():
        return
    exists = f"{path} and {others:,} more of the files exist already." if others else f"{path} exists already."
    if not can_ask():
        raise InputError(f"{exists} Choose another name, or add --overwrite.")
    if not confirm(f"{exists} Overwrite?"):
        raise Cancelled
