"""solomic locate"""

import argparse
import math
import sys
from pathlib import Path

from solomic import Calibration, Estimate, InputError
from solomic.exchange.audio import read_audio
from solomic.space import Space
from solomic_app.cli import console


def configure(parser: argparse.ArgumentParser) -> None:
    console.add_project(parser)
    parser.add_argument("files", nargs="+", metavar="FILE", help="recordings of at least a quarter of a second")
    console.add_channels(parser)
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    with Calibration.open(options.project, read_only=True) as calibration:
        model = calibration.model
    failed = False
    with console.progress_bar(delay=math.inf if sys.stdout.isatty() else 1.0) as progress:
        for done, name in enumerate(options.files):
            progress("Locating", done / len(options.files))
            try:
                estimate = model.locate(read_audio(Path(name), options.channels))
            except InputError as error:
                failed, estimate = True, Estimate(reason=str(error), failed=True)
            if options.json:
                console.print_json({"file": name} | estimate.to_json())
            else:
                print(console.printable(f"{name}: {describe(model.space, estimate)}"), flush=True)
    return int(failed)


def describe(space: Space, estimate: Estimate) -> str:
    if estimate.place is not None:
        return estimate.place + ("" if estimate.probability is None else f" ({estimate.probability:.0%})")
    if estimate.position is None or estimate.interval is None:
        return "quiet" if estimate.status == "quiet" else f"{estimate.status}. {estimate.reason}"
    parts = []
    for axis in space.axes:
        low, high = estimate.interval[axis.name]
        half_width = ((high - low) % 360 if axis.wraps else high - low) / 2
        decimals = max(0, 1 - math.floor(math.log10(half_width))) if half_width else 2
        parts.append(
            f"{axis.title} {axis.format(estimate.position[axis.name], decimals)} ± {axis.format(half_width, decimals)}"
        )
    remarks = ["90% interval"]
    if estimate.offset_remark:
        remarks.append(estimate.offset_remark)
    if estimate.diffusion and estimate.diffusion.position:
        remarks.append(f"diffusion map {space.format(list(estimate.diffusion.position.values()), decimals)}")
    if estimate.temperature_change_c is not None:
        remarks.append(f"temperature {estimate.temperature_change_c:+z.1f} °C")
    return f"{', '.join(parts)} ({'; '.join(remarks)})"
