"""solomic listen"""

import argparse
import math
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from solomic import Calibration, Estimate, InputError
from solomic.capture.rig import Rig
from solomic.exchange.typed_positions import read_position
from solomic.live import follow_file, keep_listening
from solomic.method.training import AnyModel
from solomic.outputs import Outputs, Subject
from solomic.simulation.living_room import GUEST, LivingRoom
from solomic.simulation.virtual_rig import VirtualRig
from solomic.space import Space
from solomic_app.cli import console, equipment, locate, outputs


def configure(parser: argparse.ArgumentParser) -> None:
    console.add_project(parser)
    parser.add_argument("--play", action="store_true", help="play the test noise while listening")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after this long (default: at Ctrl+C)")
    parser.add_argument("--file", type=Path, help="follow the source through a recording of any length instead")
    parser.add_argument("--real-time", action="store_true", help="with --file: give each answer at its time")
    equipment.add_options(parser, virtual=False)
    outputs.add_options(parser)
    hidden = equipment.add_hidden_source_options(parser, "For a project that was recorded with --virtual.")
    hidden.add_argument(
        "--hidden", metavar="POSITION", help="listen to a source there, or at that place, instead of a device"
    )
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    with Calibration.open_to_answer(options.project) as calibration:
        model = calibration.model
    # A replayed file or a simulated source must not switch the lamps unasked.
    settings = outputs.settings_from(options, saved=not options.file and options.hidden is None)
    estimates = _from_file(model, options) if options.file else _from_microphone(model, options)
    if settings.summary:
        equipment.remark(f"Sending {settings.summary}.")
    subject = Subject.of(options.project, model)
    with Outputs(settings, subject, _report) as sent, closing(estimates):
        for estimate in estimates:
            sent.send(estimate)
            if options.json:
                console.print_json(estimate.to_json())
            elif not estimate.failed:
                _print(model.space, estimate)
            if (estimate.time or 0) >= options.seconds:
                return int(estimate.failed)
    return 0


def _from_file(model: AnyModel, options: argparse.Namespace) -> Generator[Estimate, None, None]:
    start = time.monotonic()
    for estimate in follow_file(model, options.file, channels=options.input_channels):
        if options.real_time:
            time.sleep(max(start + (estimate.time or 0) - time.monotonic(), 0))
        yield estimate


def _from_microphone(model: AnyModel, options: argparse.Namespace) -> Generator[Estimate, None, None]:
    rig = _rig(model.space, options)
    if rig.channels != model.channels:
        raise InputError(
            f"The calibration has {model.channels} channel(s), and {rig.channels} are chosen. Add --input-channels."
        )
    with closing(keep_listening(model, lambda: rig.stream(options.play), _report)) as heard:
        yield from (estimate for estimate, _ in heard)


def _rig(space: Space, options: argparse.Namespace) -> Rig:
    if options.hidden is None:
        if options.offset or options.voice is not None:
            raise InputError("--voice and --offset describe the virtual room's source. Add --hidden POSITION.")
        return equipment.sound_card(equipment.preferences_from(options), plays=options.play)
    if space.is_places:
        room = LivingRoom()
        equipment.shape_hidden_source(room, options)
        room.voice = room.voice or GUEST
        room.sit(options.hidden)
        return room
    rig = VirtualRig(space)
    equipment.shape_hidden_source(rig, options)
    rig.hide(read_position(options.hidden, space))
    return rig


def _report(news: str, is_problem: bool) -> None:
    equipment.remark(news)


def _print(space: Space, estimate: Estimate) -> None:
    words = locate.describe(space, replace(estimate, diffusion=None))
    print(console.printable(f"{estimate.time:7.1f} s  {estimate.level_db:4.0f} dBFS  {words}"), flush=True)
