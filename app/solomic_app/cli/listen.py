"""solomic listen"""

import argparse
import math
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from solomic import Calibration, Estimate, InputError
from solomic.live import follow, follow_file
from solomic.space import Space
from solomic_app.cli import console, equipment, locate


def configure(parser: argparse.ArgumentParser) -> None:
    console.add_project(parser)
    parser.add_argument("--play", action="store_true", help="play the test noise while listening")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after this long (default: at Ctrl+C)")
    parser.add_argument("--file", type=Path, help="follow the source through a recording of any length instead")
    equipment.add_options(parser, virtual=False)
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    with Calibration.open(options.project, read_only=True) as calibration:
        model = calibration.model
    if options.file:
        _print(model.space, follow_file(model, options.file, channels=options.input_channels), options)
        return 0
    rig = equipment.sound_card(equipment.preferences_from(options), plays=options.play)
    if rig.channels != model.channels:
        raise InputError(
            f"The calibration has {model.channels} channel(s), and {rig.channels} are chosen. Add --input-channels."
        )
    with closing(rig.stream(options.play)) as blocks:
        _print(model.space, follow(model, blocks, keep_up=True), options)
    return 0


def _print(space: Space, estimates: Iterable[Estimate], options: argparse.Namespace) -> None:
    for estimate in estimates:
        if options.json:
            console.print_json(estimate.to_json())
        else:
            words = locate.describe(space, replace(estimate, diffusion=None))
            print(console.printable(f"{estimate.time:7.1f} s  {estimate.level_db:4.0f} dBFS  {words}"), flush=True)
        if (estimate.time or 0) >= options.seconds:
            break
