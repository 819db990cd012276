"""`solomic devices`: lists, chooses and tests the sound devices and the turntable."""

import argparse
from dataclasses import asdict, replace

from solomic import InputError
from solomic.capture import (
    Preferences,
    TurntableSettings,
    command_for,
    scan_devices,
    serve_portaudio,
    settings_folder,
    try_setup,
)
from solomic_app.cli import console, equipment


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument(
        "--test", action="store_true", help="play and record a test noise, and say whether the set-up is ready"
    )
    parser.add_argument("--save", action="store_true", help="remember the options below, for the window too")
    # How a bundle, which has no interpreter to call, starts its sound process.
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    console.add_json(parser)
    equipment.add_options(parser, virtual=False)
    table = parser.add_argument_group("turntable", "These need --save.")
    table.add_argument(
        "--program", help='a program that turns the table to the angle in its last argument; "" removes it'
    )
    table.add_argument(
        "--argument", action="append", help="an argument for the program, as in --argument=--port; can be repeated"
    )
    table.add_argument(
        "--limits",
        type=float,
        nargs=2,
        metavar=("LOWEST", "HIGHEST"),
        help="the angles that the table never goes beyond",
    )
    table.add_argument(
        "--approach", choices=("increasing", "decreasing"), help="always reach a stop from this direction"
    )
    table.add_argument(
        "--run-up", type=float, metavar="DEGREES", help="how far to go past a stop, to approach it that way"
    )
    table.add_argument(
        "--settle", type=float, metavar="SECONDS", help="how long to wait between arriving and recording"
    )
    table.add_argument("--time-limit", type=float, metavar="SECONDS", help="the longest that one move may take")


def run(options: argparse.Namespace) -> int:
    """Save, test or list the equipment, and give the exit status."""
    if options.serve:
        serve_portaudio()
    preferences = equipment.preferences_from(options)
    turntable = _turntable(options, preferences.turntable)
    if options.save:
        replace(preferences, turntable=turntable).save()
        console.remark(f"Saved in {settings_folder()}.")
    elif turntable != preferences.turntable:
        raise InputError("The turntable is kept in your settings. Add --save to change it.")
    if options.test:
        return _test(preferences, options.json)
    if not options.save:
        _list(preferences, options.json)
    return 0


def _turntable(options: argparse.Namespace, saved: TurntableSettings | None) -> TurntableSettings | None:
    if options.program == "":
        return None
    command = command_for(options.program) if options.program else None
    if options.program and not command:
        raise InputError(f"{options.program} is not a program that can be run. Check its path and its permissions.")
    lowest, highest = options.limits or (None, None)
    changes = console.given(
        program=command[-1] if command else None,
        arguments=tuple(options.argument or ()) if command or options.argument else None,
        lowest=lowest,
        highest=highest,
        approach=options.approach,
        run_up=options.run_up,
        settle=options.settle,
        time_limit=options.time_limit,
    )
    if saved:
        return replace(saved, **changes)
    return TurntableSettings(changes.pop("program", ""), **changes) if changes else None


def _list(preferences: Preferences, as_json: bool) -> None:
    found = scan_devices()
    chosen = {"input": preferences.input, "output": preferences.output}
    if as_json:
        facts = ("name", "host_api", "inputs", "outputs", "rate")
        listed = [{fact: getattr(device, fact) for fact in facts} for device in found]
        console.print_json({"devices": listed} | {role: name and asdict(name) for role, name in chosen.items()})
        return
    print("Inputs  Outputs  Device" if found else "No sound devices were found. Connect one.")
    for device in found:
        console.say(f"{device.inputs:6}  {device.outputs:7}  {device.label}")
    for role, name in chosen.items():
        if name:
            connected = any(device.key.same_as(name) for device in found)
            console.say(f"Chosen {role}: {name.label}" + ("" if connected else " (not connected)"))
    if preferences.turntable:
        console.say(f"Turntable: {preferences.turntable.program}")


def _test(preferences: Preferences, as_json: bool) -> int:
    with console.progress_bar() as progress:
        report = try_setup(equipment.sound_card(preferences), progress)
    if as_json:
        console.print_json({name: value for name, value in asdict(report).items() if name != "findings"})
    else:
        print(report.verdict, *report.remarks, sep="\n")
        if report.floor_db is not None:
            print(f"Over all frequencies: noise floor {report.floor_db:.0f} dBFS, signal {report.level_db:.0f} dBFS.")
            print("Octave (Hz)         ", *(f"{hz:5.0f}" for hz in report.bands_hz))
            print("Signal to noise (dB)", *(f"{snr:z5.0f}" for snr in report.snr_db))
    return int(report.grade == "bad")
