"""The `solomic` command. It imports next to nothing until it has taken charge of Ctrl+C."""

import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from solomic_app.cli.interrupts import Interrupts

if TYPE_CHECKING:
    import argparse

# Each names a module of this package with `configure(parser)` and `run(options) -> exit status`.
COMMANDS = {
    "demo": ("demo", "try Solomic in a virtual room, with no hardware"),
    "discover": ("discover", "find the places in a recording, with no calibration"),
    "import": ("importing", "add recordings, impulse responses or another project to a project"),
    "train": ("train", "train a project's model"),
    "locate": ("locate", "say where recordings come from"),
    "evaluate": ("evaluate", "measure a model on labelled recordings, which are not stored"),
    "info": ("info", "show a summary of a project"),
    "describe": ("describe", "note the room, the operator and the equipment, for the report"),
    "batches": ("batches", "list the batches of takes (days and imports), exclude one, or undo an import"),
    "erase": ("erase", "erase a project's audio, or a batch, for good"),
    "devices": ("devices", "list, choose and test the sound devices"),
    "record": ("record", "record a calibration, or resume one"),
    "places": ("places", "list, rename, merge or remove named places"),
    "check": ("check", "look for wrong labels, or test whether a calibration still holds"),
    "listen": ("listen", "localize from the microphone, continuously"),
    "outputs": ("outputs", "show, save or test where listening sends its answers"),
    "report": ("report", "write a PDF report"),
    "export": (
        "export",
        "write turns, a transcript with its speakers, takes, figures, features, the embedding or a small copy",
    ),
    "example": ("example", "generate a living room, or one of the papers' experiments, as a project"),
    "papers": ("papers", "draw both papers' figures from simulations, and compare their errors"),
}


def _import_core() -> None:
    """Import the core with the garbage collector held off, since what imports make stays and is slow to search."""
    if "solomic" not in sys.modules:
        gc.disable()
        try:
            import_module("solomic")
            gc.freeze()
        finally:
            gc.enable()


def _parser(chosen: str | None) -> "argparse.ArgumentParser":
    import argparse
    from importlib import metadata

    parser = argparse.ArgumentParser(
        prog="solomic",
        usage="solomic [PROJECT]\n       solomic COMMAND ...",
        description="Find where a sound comes from with one microphone. With no command, opens the wizard.",
    )
    parser.add_argument("--version", action="version", version=f"solomic {metadata.version('solomic')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="solomic", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name == chosen:
            _import_core()
            module = import_module(f"{__name__}.{module_name}")
            module.configure(command)
            # argparse would take values such as -30:30:2 and -1,2,0 for options.
            command._negative_number_matcher = re.compile(r"-\.?\d")
            command.set_defaults(run=module.run, parser=command)
    return parser


def _refuse_mistyped_command(word: str) -> None:
    import difflib

    from solomic.errors import SolomicError

    similar = difflib.get_close_matches(word, COMMANDS, 1)
    remedy = f"Did you mean `solomic {similar[0]}`?" if similar else "`solomic --help` lists the commands."
    raise SolomicError(f"'{word}' is neither a command nor a project. {remedy}")


def _without_addresses(text: str) -> str:
    """A camera's address that was typed in the wrong place may hold secrets, in its login or its path."""
    return re.sub(r"://.*", "://…", text)


def _dispatch(arguments: Sequence[str]) -> int:
    first = arguments[0] if arguments else None
    if first is None or (len(arguments) == 1 and first not in COMMANDS and not first.startswith("-")):
        from solomic_app.cli.wizard import open_wizard

        if first and "." not in first and not os.path.lexists(first):
            _refuse_mistyped_command(first)
        return open_wizard(first)
    options, unknown = _parser(first).parse_known_args(arguments)
    if unknown:  # With the subcommand's own usage, which shows the right form.
        options.parser.error(f"unrecognized arguments: {_without_addresses(' '.join(unknown))}")
    if re.match(r"(rtsp|http|mqtt)s?:/", str(getattr(options, "project", ""))):
        options.parser.error("the project must be a file, not a network address")
    return int(options.run(options))


def _run(arguments: Sequence[str]) -> int:
    try:
        return _dispatch(arguments)
    except BrokenPipeError:
        # The reader has gone; without this, Python complains once more as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        from solomic.errors import Cancelled, explain  # Only now, so that --help need not load the core.

        if isinstance(error, Cancelled):
            raise KeyboardInterrupt from None
        if not (message := explain(error)):
            raise
        print(f"solomic: {message}", file=sys.stderr)
        return 1


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status. A user's error becomes a message, and Ctrl+C status 130."""
    interrupts = Interrupts(for_good=arguments is None)
    try:
        with interrupts:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(errors="replace")  # Not every console has ° and ε.
            status = _run(sys.argv[1:] if arguments is None else arguments)
        if not interrupts.happened:
            return status
    except BaseException as error:
        # A library may have turned the interrupt into an error of its own.
        if not (interrupts.happened or isinstance(error, KeyboardInterrupt)):
            raise
    print("Stopped.", file=sys.stderr)
    return 130
