"""`solomic record`: record a calibration, or resume one."""

import argparse

from solomic import Calibration, Plan
from solomic_app.cli import console, equipment, record_places, record_positions, recording
from solomic_app.cli.kinds import kind_of


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    console.add_project(parser)
    plan = parser.add_argument_group(
        "plan", "Without these options, recording goes on with the project's plan. With them, the plan changes."
    )
    where = plan.add_mutually_exclusive_group()
    where.add_argument(
        "--plan", metavar="FROM:TO:STEP", help="the positions, as a range for each axis: 0:60:2, or 0:1:0.1,0:0.6:0.1"
    )
    where.add_argument(
        "--positions", nargs="+", metavar="POSITION", help="the positions, as a list: 0 12.5 40, or 0,0 0.5,1"
    )
    where.add_argument("--top-up", action="store_true", help="add one pass to a complete calibration")
    plan.add_argument("--axes", metavar="A,B", help="the axes of a new project, such as x_m,y_m (default: azimuth_deg)")
    plan.add_argument(
        "--passes", type=int, metavar="N", help=f"how often to record each position (default: {Plan.passes})"
    )
    plan.add_argument(
        "--seconds", type=float, help=f"the length of the steady sound in each take (default: {Plan.seconds:g})"
    )
    plan.add_argument(
        "--pilot",
        type=float,
        metavar="ERROR",
        help="record only a short trial, and find the widest step that gives this error (° or m)",
    )
    plan.add_argument("--apply", action="store_true", help="with --pilot: change the plan to one pass at that step")
    recording.add_options(parser)
    motion = parser.add_argument_group(
        "in motion", "Move the source with --turntable, or by hand, pressing Space as it passes each mark."
    )
    motion.add_argument(
        "--continuous",
        type=float,
        metavar="SECONDS",
        help="record while the source moves, taking this long for each pass",
    )
    motion.add_argument(
        "--marks", type=float, metavar="STEP", help="the distance between the marks (default: about 10 s of travel)"
    )
    record_places.add_options(parser)
    equipment.add_options(parser)
    parser.add_argument(
        "--other-microphone", action="store_true", help="go on although the takes so far came from another microphone"
    )
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Record a place if one is named, and else whatever the project's labels are."""
    if options.place:
        return record_places.run(options)
    if not options.project.exists():
        return record_positions.run(options)
    with Calibration.open(options.project, read_only=True) as calibration:
        kind = kind_of(calibration.space)
    return kind.record(options)
