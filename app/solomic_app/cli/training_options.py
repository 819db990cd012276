"""The options of `solomic train`: what the user has measured about the rig, and the diffusion map's settings."""

import argparse
import re
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from solomic import Geometry, InputError, Settings
from solomic.models import CHOICES, COUNT_RANGES, HELP, PRESETS

_DEFAULT_WORD = "auto"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options for the rig's geometry, and one for each member of `Settings`."""
    _add_geometry(parser)
    group = parser.add_argument_group(
        "settings: the model that answers, and the diffusion map",
        f"The project keeps them for later trainings. The value '{_DEFAULT_WORD}' resets one, "
        "and --preset default resets all.",
    )
    start = group.add_mutually_exclusive_group()
    start.add_argument(
        "--run", dest="from_run", type=int, metavar="N", help="start from the settings of a run that `info` lists"
    )
    start.add_argument(
        "--preset",
        choices=PRESETS,
        help="start from these settings: " + "; ".join(f"{name} ({preset.title})" for name, preset in PRESETS.items()),
    )
    for field in fields(Settings):
        name = field.name
        flag = "--" + name.removesuffix("_hz").replace("_", "-")
        common: dict[str, Any] = {"dest": name, "default": argparse.SUPPRESS, "help": HELP[name]}
        if isinstance(field.default, bool):
            group.add_argument(flag, action=argparse.BooleanOptionalAction, **common)
        else:
            metavar, parse = _syntax(name)
            group.add_argument(flag, metavar=metavar, type=_or_default(parse, metavar, field.default), **common)


def _add_geometry(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "geometry",
        f"These optional values help to follow echoes. The project keeps them, and '{_DEFAULT_WORD}' removes one.",
    ).add_argument
    add("--arm", metavar="METRES", help="the distance from the microphone to the source, if the axes are angles")
    add(
        "--microphone",
        metavar="X,Y,Z",
        help="its position in metres; on an axis that the project lacks, measure from the source",
    )
    add(
        "--nothing-behind",
        action=argparse.BooleanOptionalAction,
        help="no sound comes from behind the line of microphones, so always answer with the front",
    )


def geometry_from(options: argparse.Namespace, stored: Geometry) -> Geometry:
    """Apply the geometry's options to the stored geometry."""
    given: dict[str, Any] = {} if options.nothing_behind is None else {"nothing_behind": options.nothing_behind}
    try:
        if options.arm is not None:
            given["arm_m"] = None if options.arm == _DEFAULT_WORD else float(options.arm)
        if (place := options.microphone) is not None:
            given["microphone_m"] = None if place == _DEFAULT_WORD else tuple(map(float, place.split(",")))
    except ValueError:
        raise InputError("Write metres as plain numbers, as in --arm 1.5 or --microphone 2.6,3.3,0.4.") from None
    return replace(stored, **given)


def settings_from(options: argparse.Namespace, stored: Settings) -> Settings:
    """Apply the settings' options to the chosen preset, or else to the stored settings."""
    given = {field.name: getattr(options, field.name) for field in fields(Settings) if hasattr(options, field.name)}
    return replace(PRESETS[options.preset].settings if options.preset else stored, **given)


def _syntax(name: str) -> tuple[str, Callable[[str], object]]:
    if name in CHOICES:
        return "{" + ",".join(CHOICES[name]) + "}", str
    if name in COUNT_RANGES:
        return "N", int
    if name == "band_hz":
        return "LOW:HIGH", lambda text: tuple(map(float, re.split("[:,-]", text)))
    if name == "eigenvectors":
        return "1,2", lambda text: tuple(map(int, text.split(",")))
    return "NUMBER", float


def _or_default(parse: Callable[[str], object], metavar: str, default: object) -> Callable[[str], object]:
    def parsed(text: str) -> object:
        try:
            return default if text == _DEFAULT_WORD else parse(text)
        except ValueError:
            raise argparse.ArgumentTypeError(f"write it as {metavar} or '{_DEFAULT_WORD}', not '{text}'") from None

    return parsed
