"""`solomic check --morning`: test the model on fresh sound from known positions or places."""

import argparse
from dataclasses import asdict

from solomic import Calibration, SolomicError
from solomic.capture import CheckResult, MorningCheck, PlaceCheck, PlaceCheckResult, PlaceTry
from solomic.simulation import GUEST, LivingRoom
from solomic_app.cli import console, equipment, locate, record_places, recording

_AS_TAUGHT = "Talk for a few seconds at each place, and sit as you did when you taught it."
_OTHERWISE = "Let someone else talk for a few seconds at each place, or sit otherwise than when you taught it."


def at_places(calibration: Calibration, options: argparse.Namespace) -> int:
    """Listen to talk at up to three places, print what the model answers, and return the exit status."""
    rig = equipment.rig_from(options, calibration.space, plays=False)
    if options.other_person and isinstance(rig, LivingRoom):
        rig.voice = GUEST
    with (PlaceTry if options.other_person else PlaceCheck)(calibration) as check:
        console.remark(_OTHERWISE if options.other_person else _AS_TAUGHT)
        for place in check.places:
            check.record(rig, place, record_places.guide(rig, place), record_places.delay_from(options))
            record_places.ring()
        result = check.result()
        if not options.other_person:
            _keep(check, result, options)
    if options.json:
        places = [{"true": place} | estimate.to_json() for place, estimate in result.places.items()]
        console.print_json({"passed": result.passed, "verdict": result.verdict, "places": places})
    else:
        for place, estimate in result.places.items():
            console.say(f"At {place}: {locate.describe(calibration.space, estimate)}")
        print(result.verdict)
    return int(not result.passed)


def at_positions(calibration: Calibration, options: argparse.Namespace) -> int:
    """Record three known positions, print where the model finds them, and return the exit status."""
    space = calibration.space
    with MorningCheck(calibration) as check:
        recording.Terminal(check.calibration, equipment.rig_from(options, space), options).record()
        result = check.result()
        _keep(check, result, options)
    if options.json:
        positions = [
            {"true": space.named(one.position), "error": one.error} | one.estimate.to_json() for one in result.positions
        ]
        console.print_json(asdict(result) | {"positions": positions})
    else:
        for one in result.positions:
            found = one.estimate.position and space.format(space.position(one.estimate.position), 2)
            print(
                f"At {space.format(one.position)}: {f'found {found}' if found else f'unknown. {one.estimate.reason}'}"
            )
        print(result.verdict)
        if not result.passed and (result.offset or 0) <= result.offset_tolerance:
            print(f"For a top-up pass: solomic record {options.project} --top-up")
    return int(not result.passed)


def _keep(
    check: MorningCheck | PlaceCheck, result: CheckResult | PlaceCheckResult, options: argparse.Namespace
) -> None:
    try:
        with Calibration.open(options.project) as writable:
            check.keep(result, writable)
    except SolomicError as error:
        console.remark(f"This check is not kept in the project. {error}")
