"""`solomic record` for positions: the plan, a pilot, and the run on the terminal."""

import argparse
from dataclasses import replace

from solomic import Calibration, InputError, Plan
from solomic.capture import Pilot, Rig, Stepping, straight_line, top_up
from solomic.data import Space
from solomic.io import read_position
from solomic_app.cli import console, equipment, recording


def run(options: argparse.Namespace) -> int:
    """Create the project or change its plan as the options say, and record what is left of it."""
    if options.play:
        raise InputError("--play is for named places. Positions are always recorded with the excitation.")
    named = options.axes and Space.of(name.strip() for name in options.axes.split(","))
    _stepping(options)
    if options.pilot is not None and options.continuous is not None:
        raise InputError("A pilot is recorded stop by stop. Leave --continuous out.")
    if options.pilot is not None and not options.pilot > 0:
        raise InputError("--pilot needs the error that you would accept, as a number above zero.")
    if options.apply and options.pilot is None:
        raise InputError("--apply takes its step from a pilot. Add --pilot ERROR.")
    if options.project.exists():
        with Calibration.open(options.project) as calibration:
            if named and named != calibration.space:
                raise InputError(f"The project's axes are {','.join(calibration.space.names)}. Leave --axes out.")
            rig = equipment.rig_from(options, calibration.space)
            calibration.project.check_origin(rig.simulation)
            if options.top_up and not calibration.status.remaining:
                top_up(calibration)
            calibration.set_plan(_plan(options, calibration.space, calibration.plan))
            return _record(calibration, rig, options)
    space = named or Space.of("azimuth_deg")
    plan, rig = _plan(options, space, None), equipment.rig_from(options, space)
    with Calibration.create(options.project, space.names) as calibration:
        calibration.set_plan(plan)
        return _record(calibration, rig, options)


def _stepping(options: argparse.Namespace) -> Stepping:
    return replace(recording.stepping_from(options), continuous=options.continuous, marks=options.marks)


def _plan(options: argparse.Namespace, space: Space, stored: Plan | None) -> Plan:
    if options.plan:
        positions = Plan.grid(space, [_range(text) for text in options.plan.split(",")], 1, Plan.seconds).positions
    elif options.positions:
        listed = [read_position(text, space) for text in options.positions]
        positions = Plan.listed(space, listed, 1, Plan.seconds).positions
    elif stored:
        positions = stored.positions
    else:
        raise InputError(f"{options.project} has no plan yet. Give one, as in --plan 0:59:1, or a --place.")
    changes = console.given(passes=options.passes, seconds=options.seconds)
    plan = replace(stored or Plan(positions), positions=positions, **changes)
    if options.continuous is not None:
        straight_line(space, plan)
    return plan


def _range(text: str) -> tuple[float, float, float]:
    try:
        start, stop, step = map(float, text.replace("−", "-").split(":"))
    except ValueError:
        raise InputError(f'"{text}" is not a range. Write FROM:TO:STEP, as in 0:59:1 or 0:2:0.5.') from None
    return start, stop, step


def _pilot(calibration: Calibration, rig: Rig, options: argparse.Namespace) -> int:
    with Pilot(calibration) as pilot:
        recording.Terminal(pilot.calibration, rig, options).record()
        result = pilot.result(options.pilot)
    if applied := bool(options.apply and result.plan):
        calibration.set_plan(result.plan)
    if options.json:
        told = {name: getattr(result, name) for name in ("learnable", "steps", "errors", "step", "verdict")}
        console.print_json(told | {"takes": result.plan and len(result.plan), "applied": applied})
    else:
        print(result.verdict)
        for step, error in zip(result.steps, result.errors, strict=True):
            expected = f"up to {calibration.space.format_distance(error)}" if error >= 0 else "positions not told apart"
            print(f"At a step of {result.axis.format(step)}: {expected}")
        if applied:
            print(f"The plan now has that step. Next: solomic record {options.project}")
    return int(result.step is None)


def _record(calibration: Calibration, rig: Rig, options: argparse.Namespace) -> int:
    if options.pilot:
        return _pilot(calibration, rig, options)
    assert calibration.plan
    stepping = _stepping(options)
    kind = recording.MotionTerminal if stepping.continuous else recording.Terminal
    console.remark(f"{len(calibration.status.remaining)} of {len(calibration.plan)} stops are still to record.")
    terminal = kind(calibration, rig, options, options.json, stepping)
    terminal.run.accepts_microphone = options.other_microphone
    terminal.record()
    if not options.json:
        excluded = len(calibration.takes) - (good := len(calibration.status.usable))
        print(f"The plan is complete: {good} takes, and {excluded} excluded. Next: solomic train {options.project}")
    return 0
