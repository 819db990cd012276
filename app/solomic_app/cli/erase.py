"""`solomic erase`: remove audio, or a whole batch, from a project for good."""

import argparse

from solomic import Calibration, Cancelled, InputError
from solomic.messages import erase_audio_question, erase_batch_question
from solomic_app.cli import console, prompts


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.epilog = "`solomic batches PROJECT` lists the batches, and can leave one out without erasing it."
    console.add_project(parser)
    parser.add_argument("--audio", action="store_true", help="erase only audio: all of it, or that of --batch")
    parser.add_argument("--batch", type=int, metavar="BATCH", help="erase this batch, with all that was made from it")
    parser.add_argument("--yes", action="store_true", help="do not ask first")
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Ask, and then erase."""
    if not options.audio and options.batch is None:
        raise InputError("Say what to erase: --audio, --batch BATCH, or both for the audio of one batch.")
    with Calibration.open(options.project) as calibration:
        project = calibration.project
        takes = project.takes if options.batch is None else project.batch(options.batch).takes
        if options.audio:
            erased = [take.id for take in takes if take.has_audio and project.has_audio]
        else:
            erased = [take.id for take in takes if not take.erased]
        if erased:
            _erase(calibration, options)
    if options.json:
        what = "audio" if options.audio else "batch"
        console.print_json({"erased": what, "takes": erased, "model": calibration.status.model})
    elif erased:
        size = options.project.stat().st_size / 1e6
        console.say(f"Erased {'the audio' if options.audio else f'batch {options.batch}'}. {size:,.1f} MB are left.")
        if calibration.status.model != "current" and calibration.status.usable:
            console.say(f"Next: solomic train {options.project}")
    else:
        console.say("There is no audio to erase." if options.audio else f"Batch {options.batch} is erased already.")
    return 0


def _erase(calibration: Calibration, options: argparse.Namespace) -> None:
    batch = None if options.batch is None else calibration.project.batch(options.batch)
    if batch and not options.audio:
        question, erase = erase_batch_question(batch), calibration.erase_batch
    else:
        question, erase = erase_audio_question((batch or calibration).takes), calibration.erase_audio
    if not options.yes:
        if not prompts.can_ask():
            raise InputError(f"{console.printable(question)} To go ahead, add --yes.")
        if not prompts.confirm(console.printable(question)):
            raise Cancelled
    with console.progress_bar() as progress:
        erase(options.batch, progress)
