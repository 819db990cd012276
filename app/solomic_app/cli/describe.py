"""`solomic describe`: show or change the texts on the room, the operator and the equipment."""

import argparse

from solomic import Calibration, describe, description
from solomic_app.cli import console


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    console.add_project(parser)
    add = parser.add_argument_group(
        "texts", 'A text that you do not give stays as it is. An empty text, "", removes it.'
    ).add_argument
    add("--room", metavar="TEXT", help="its name, size and furniture, and where the microphone stands")
    add("--operator", metavar="TEXT", help="who made the calibration")
    add("--equipment", metavar="TEXT", help="the microphone, the loudspeaker, the interface and their settings")
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Store the texts that were given, and print all of them."""
    given = {"room": options.room, "operator": options.operator, "equipment": options.equipment}
    changes = any(text is not None for text in given.values())
    with Calibration.open(options.project, read_only=not changes) as calibration:
        if changes:
            describe(calibration, **given)
        texts = description(calibration)
    if options.json:
        console.print_json(texts)
    else:
        console.say(*lines(texts) or ["Nothing is described yet."])
    return 0


def lines(texts: dict[str, str]) -> list[str]:
    """Put each text that is not empty on one line, after its subject."""
    return [f"{subject.capitalize()}: {' '.join(text.split())}" for subject, text in texts.items() if text]
