"""`solomic places`: list and edit named places, and what they have learned."""

import argparse
from typing import Any

from solomic import Calibration, InputError
from solomic.data import place_name
from solomic.messages import place_standing
from solomic.models import Offer
from solomic.showing import counted
from solomic.validation import Confusion
from solomic_app.cli import console

_CHANGES = ("rename", "merge", "move", "remove", "restore", "ignore", "heed", "name_spot", "ignore_spot", "forget")


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.epilog = "To add a place, or to top one up: solomic record PROJECT --place NAME"
    console.add_project(parser)
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--rename", nargs=2, metavar=("NAME", "NEW"), help="give a place another name")
    change.add_argument("--merge", nargs=2, metavar=("NAME", "INTO"), help="make two places one, with the second name")
    change.add_argument("--move", nargs=2, metavar=("TAKE", "NAME"), help="give one take, by its number, to a place")
    change.add_argument("--remove", metavar="NAME", help="exclude a place's takes, which stay stored")
    change.add_argument("--restore", metavar="NAME", help="bring a removed place back")
    change.add_argument(
        "--ignore", metavar="NAME", help="recognise a place but report nobody there, as for a television"
    )
    change.add_argument("--heed", metavar="NAME", help="stop ignoring a place")
    change.add_argument(
        "--name-spot", nargs=2, metavar=("SPOT", "NAME"), help="turn a spot that listening has found into a place"
    )
    change.add_argument("--ignore-spot", metavar="SPOT", help="never offer that spot again")
    change.add_argument("--forget", action="store_const", const=True, help="erase what `listen --learn` has learned")
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Make the change that is asked for, and list the places."""
    changes = any(getattr(options, act) is not None for act in _CHANGES)
    with Calibration.open(options.project, read_only=not changes) as calibration:
        calibration.project.require_places("This command", "`solomic info` describes it.")
        _change(calibration, options)
        offers = calibration.offers
        if options.json:
            spots = [{"spot": one.number, "times": [time.isoformat() for time in one.times]} for one in offers]
            console.print_json({"places": places_json(calibration), "offers": spots, "model": calibration.status.model})
            return 0
        console.say(*place_lines(calibration) or ["There are no places yet."])
        if offers:
            print(*offers, "Name one with --name-spot SPOT NAME, or dismiss it with --ignore-spot SPOT.", sep="\n")
        if changes and calibration.status.model != "current":
            print(f"Next: solomic train {options.project}")
    return 0


def _change(calibration: Calibration, options: argparse.Namespace) -> None:
    if pair := options.rename or options.merge:
        name, new = map(place_name, pair)
        exists = new in calibration.status.places
        if options.rename and exists and name != new:
            raise InputError(f"There is a place “{new}” already. Choose another name, or join the two with --merge.")
        if options.merge and not exists:
            raise InputError(f"There is no place “{new}” to merge into. Check the name, or use --rename.")
        calibration.rename_place(name, new)
    elif options.move:
        if not options.move[0].isdecimal():
            raise InputError(f"“{options.move[0]}” is not a take's number. `solomic info --takes` lists them.")
        calibration.move_takes([int(options.move[0])], options.move[1])
    elif options.remove is not None:
        calibration.remove_place(options.remove)
    elif options.restore is not None:
        calibration.restore_place(options.restore)
    elif options.ignore is not None:
        calibration.ignore_place(options.ignore)
    elif options.heed is not None:
        calibration.ignore_place(options.heed, False)
    elif options.name_spot:
        calibration.name_offer(_offer(calibration, options.name_spot[0]), options.name_spot[1])
    elif options.ignore_spot is not None:
        calibration.ignore_offer(_offer(calibration, options.ignore_spot))
    elif options.forget:
        calibration.forget_learned()


def _offer(calibration: Calibration, number: str) -> Offer:
    offers = {str(offer.number): offer for offer in calibration.offers}
    if number not in offers:
        raise InputError(f"No spot {number} is offered. The offers are: {', '.join(offers) or 'none'}.")
    return offers[number]


def places_json(calibration: Calibration) -> list[dict[str, Any]]:
    """Describe each place for the JSON."""
    learned = calibration.learned_seconds
    return [
        {
            "name": place.name,
            "takes": [take.id for take in place.takes],
            "sound_seconds": round(place.sound_seconds, 1),
            "enough": place.has_enough,
            "ignored": place.ignored,
            "learned_seconds": round(learned.get(place.name, 0), 1),
        }
        for place in calibration.status.places.values()
    ]


def place_lines(calibration: Calibration) -> list[str]:
    """Word each place for the terminal."""
    places = calibration.status.places.values()
    learned = {name: f", {seconds:.0f} s learned" for name, seconds in calibration.learned_seconds.items()}
    return [
        f"Place: {place.name} ({counted(len(place.takes), 'take')}, {place_standing(place)}"
        f"{learned.get(place.name, '')}{', ignored' * place.ignored})"
        for place in places
    ]


def confusion_lines(confusion: Confusion) -> list[str]:
    """Word the held-out test with a line for each place, since long names make a square table unreadable."""
    width, lines = max(map(len, confusion.names)), []
    for own, (name, counts) in enumerate(zip(confusion.names, confusion.counts.tolist(), strict=False)):
        titles = [*(f"as {other}" for other in confusion.names), "unknown"]
        misses = [f", {count} {titles[other]}" for other, count in enumerate(counts) if count and other != own]
        tested = f"{counts[own]} of {sum(counts)} right{''.join(misses)}" if sum(counts) else "not tested"
        lines.append(f"  {name:{width}}  {tested}")
    return lines
