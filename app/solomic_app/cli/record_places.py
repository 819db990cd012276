"""`solomic record` for named places."""

import argparse
import math
import sys
from collections.abc import Callable, Iterator

from solomic import PLACES, Calibration, Cancelled, InputError
from solomic.capture import WALK_SECONDS, Rig, TeachingPhase, TeachingState, microphone_warning, teach, why_unrecordable
from solomic.data import place_name
from solomic.messages import place_standing
from solomic.simulation import LivingRoom
from solomic_app.cli import console, equipment, prompts, recording

_FOR_POSITIONS = ("plan", "positions", "axes", "passes", "pilot", "continuous", "marks", "turntable", "top_up", "wait")


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options for named places."""
    group = parser.add_argument_group(
        "named places", "Go there and talk until there is enough. --seconds and --delay apply to each place."
    )
    group.add_argument("--place", nargs="+", action="extend", metavar="NAME", help="record these, or top them up")
    group.add_argument("--play", action="store_true", help="carry the loudspeaker there instead of talking")


def run(options: argparse.Namespace) -> int:
    """Record each named place, and give the exit status."""
    if given := [name for name in _FOR_POSITIONS if getattr(options, name) not in (None, False)]:
        raise InputError(f"--{given[0].replace('_', '-')} is for positions, and not for named places. Leave it out.")
    names = list(map(place_name, options.place or ()))
    if not names and not prompts.can_ask():
        raise InputError("Name the place to record, as in --place sofa.")
    rig = equipment.rig_from(options, PLACES, plays=options.play)
    if options.play and rig.excitation.kind == "external":
        raise InputError("--play needs a sound to play. Add --excitation pink.")
    is_new = not options.project.exists()
    calibration = Calibration.create(options.project, PLACES) if is_new else Calibration.open(options.project)
    try:
        with calibration:
            _ask_about_microphone(calibration, rig, options)
            for name in names or _asked_names():
                _record(calibration, rig, name, options)
    finally:
        if is_new and not calibration.takes:
            options.project.unlink()
    if not options.json:
        print(f"The project has {calibration.status.coverage}. Next: solomic train {options.project}")
    return 0


def _ask_about_microphone(calibration: Calibration, rig: Rig, options: argparse.Namespace) -> None:
    if (
        not options.other_microphone
        and not why_unrecordable(calibration, rig)
        and (warning := microphone_warning(calibration, rig))
    ):
        if not prompts.can_ask():
            raise InputError(f"{warning} To accept it, add --other-microphone.")
        console.remark(warning)
        if not prompts.confirm("Go on?"):
            raise Cancelled


def _asked_names() -> Iterator[str]:
    while name := prompts.read_answer("The next place's name (Enter ends): "):
        yield place_name(name)


def guide(rig: Rig, name: str, play: bool = False) -> Callable[[TeachingState], None]:
    """Send the talker to the place, and give what then tells them how the take stands."""
    if isinstance(rig, LivingRoom):
        if play:
            raise InputError("The virtual living room has a talker, and no loudspeaker to carry. Leave --play out.")
        rig.paced = False
        rig.sit(name)
    said: object = None

    def watch(teaching: TeachingState) -> None:
        nonlocal said
        state = (teaching.phase, int(teaching.sound_seconds // 10))
        if teaching.phase is TeachingPhase.WALKING:
            act = "hold the loudspeaker there, and keep quiet" if play else "then talk"
            words = f"Go to “{name}”, {act}. It starts in {math.ceil(teaching.seconds_to_start)} s."
        else:
            words = f"{name}: {teaching.sound_seconds:.0f} of {teaching.wanted_seconds:.0f} s. {teaching.advice}"
        if said != (said := state):
            console.remark(words)

    return watch


def delay_from(options: argparse.Namespace) -> float:
    """Give the seconds that the talker has to get to the place."""
    return WALK_SECONDS if options.delay is None else float(options.delay)


def ring() -> None:
    """Ring the terminal's bell, since the talker cannot see the screen."""
    if sys.stderr.isatty():
        print("\a", end="", file=sys.stderr, flush=True)


def _record(calibration: Calibration, rig: Rig, name: str, options: argparse.Namespace) -> None:
    watch, delay = guide(rig, name, options.play), delay_from(options)
    take = teach(
        calibration, rig, name, watch, delay=delay, seconds=options.seconds, play=options.play, accepts_microphone=True
    )
    ring()
    console.remark(f"Take {take.id} is stored. “{name}” has {place_standing(calibration.status.places[name])}.")
    if options.json:
        console.print_json(recording.take_json(calibration.space, take) | {"sound_seconds": take.sound_seconds})
