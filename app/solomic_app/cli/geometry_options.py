"""The options of `solomic train` for what the user has measured about the rig."""

import argparse
from dataclasses import replace
from typing import Any

from solomic import Geometry, InputError

_FORGET = "auto"


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "geometry", f"Optional help in following the echoes. The project keeps it, and '{_FORGET}' removes it."
    ).add_argument
    add("--arm", metavar="METRES", help="from the microphone to the source, if the axes are angles")
    add(
        "--microphone",
        metavar="X,Y,Z",
        help="its place in metres; an axis that the project lacks counts from the source",
    )
    add(
        "--nothing-behind",
        action=argparse.BooleanOptionalAction,
        help="no sound comes from behind the line of microphones, so an answer needs no mirror direction",
    )


def geometry_from(options: argparse.Namespace, stored: Geometry) -> Geometry:
    given: dict[str, Any] = {} if options.nothing_behind is None else {"nothing_behind": options.nothing_behind}
    try:
        if options.arm is not None:
            given["arm_m"] = None if options.arm == _FORGET else float(options.arm)
        if (place := options.microphone) is not None:
            given["microphone_m"] = None if place == _FORGET else tuple(map(float, place.split(",")))
    except ValueError:
        raise InputError("Write metres as plain numbers, as in --arm 1.5 or --microphone 2.6,3.3,0.4.") from None
    return replace(stored, **given)
