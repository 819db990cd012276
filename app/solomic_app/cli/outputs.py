"""`solomic outputs`, and the same options of `listen`. What is not given comes from the user's settings."""

import argparse
import getpass
from dataclasses import replace
from typing import Any

from solomic import Calibration, InputError
from solomic.outputs import (
    MQTT_PASSWORD_VARIABLE,
    PASSWORD_NOT_KEPT,
    Address,
    OutputSettings,
    keep_password,
    remove_device,
    require_user,
    saved_settings,
    try_outputs,
    use_password,
)
from solomic.project import ListeningOptions
from solomic_app.cli import console
from solomic_app.cli.kinds import kind_of

_OFF = "off"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    console.add_project(parser)
    act = parser.add_mutually_exclusive_group()
    act.add_argument(
        "--test", action="store_true", help="check that each output can be reached, without changing any sensor"
    )
    act.add_argument("--remove-device", action="store_true", help="take the project out of MQTT and Home Assistant")
    add_options(parser, "These change the saved ones.")


def run(options: argparse.Namespace) -> int:
    """Show, test or remove the outputs, and give the exit status."""
    with Calibration.open(options.project, read_only=True) as calibration:
        settings = settings_from(options, calibration, saved=True)
    with Calibration.open(options.project, read_only=True) as calibration:  # as it is after saving
        chosen = replace(calibration.project.listening, **project_options(options))
    name = chosen.name or settings.mqtt_name or options.project.stem
    if options.test:
        results = try_outputs(settings, name)
        console.say(*(words for words, _ in results))
        return int(any(is_problem for _, is_problem in results))
    if options.remove_device:
        console.say(remove_device(settings, name))
        return 0
    lines = kind_of(calibration.space).listening_lines(chosen)
    console.say(f"Outputs: {settings.summary or 'none'}", f"Name: {name}", *lines)
    if not options.save_outputs and (project_options(options) or settings != OutputSettings.load()):
        console.remark("Nothing was saved. Add --save-outputs to keep this.")
    return 0


def add_options(parser: argparse.ArgumentParser, description: str) -> None:
    """Add the options for OSC, MQTT and presence."""
    group = parser.add_argument_group("outputs", f"{description} The address `off` switches one off.")
    group.add_argument("--osc", metavar="HOST:PORT", help="send each answer as OSC")
    group.add_argument(
        "--adm",
        type=int,
        nargs="?",
        const=1,
        metavar="OBJECT",
        help="send the OSC in the ADM-OSC format (default: object 1)",
    )
    group.add_argument("--clockwise", action="store_true", help="for ADM-OSC: the labels' azimuths grow to the right")
    group.add_argument("--mqtt", metavar="[USER@]HOST[:PORT]", help="publish changes to a broker, for Home Assistant")
    group.add_argument(
        "--mqtt-name", metavar="NAME", help="the name in the topics and in Home Assistant (default: the project's)"
    )
    add_password_option(group, "--mqtt-password", MQTT_PASSWORD_VARIABLE)
    group.add_argument(
        "--hold",
        type=float,
        metavar="SECONDS",
        help=f"a place stays occupied this long after the last word (initially {ListeningOptions.hold_seconds:g})",
    )
    group.add_argument(
        "--any-sound", action=argparse.BooleanOptionalAction, help="name the place of any sound, not only of speech"
    )
    group.add_argument(
        "--save-outputs", action="store_true", help="keep the addresses in your settings, and the rest in the project"
    )


def project_options(options: argparse.Namespace) -> dict[str, Any]:
    """Give the options that belong to the project, as members of its `ListeningOptions`."""
    return console.given(name=options.mqtt_name, hold_seconds=options.hold, any_sound=options.any_sound)


def settings_from(options: argparse.Namespace, calibration: Calibration, saved: bool) -> OutputSettings:
    """Give the receivers as the options change them. Without `saved`, only those that they name."""
    if options.save_outputs and not saved:
        raise InputError("--save-outputs is for listening to the microphone. Leave out --file and --hidden.")
    settings = saved_settings(calibration) if saved else OutputSettings()
    if options.osc is not None:
        osc = None if options.osc == _OFF else Address.of_osc(options.osc)
        settings = replace(settings, osc=osc, adm_object=None, clockwise=False)
    if options.mqtt is not None:
        settings = replace(settings, mqtt=None if options.mqtt == _OFF else Address.of_mqtt(options.mqtt))
    if options.adm is not None:
        if not settings.osc:
            raise InputError("--adm needs the renderer's address. Add --osc HOST:PORT; its port is often 4001.")
        settings = replace(settings, adm_object=options.adm)
    if options.clockwise:
        if not settings.adm_object:
            raise InputError("--clockwise changes only what ADM-OSC sends. Add --adm.")
        settings = replace(settings, clockwise=True)
    if options.mqtt_password is not None:
        _ask_for_password(settings.mqtt, options)
    if options.save_outputs:
        if chosen := project_options(options):
            with Calibration.open(options.project) as project:
                project.project.set_listening(**chosen)
        settings.save()
    return settings


def add_password_option(parser: "argparse._ActionsContainer", option: str, variable: str) -> None:
    """Add an option that asks for a password. It accepts a value only to refuse it, since argparse would repeat it."""
    parser.add_argument(option, nargs="?", const="", metavar="", help=f"ask for the password; or set {variable}")


def refuse_typed_password(option: str, value: str) -> None:
    """Raise if a password was put on the command line."""
    if value:
        raise InputError(f"Others can read a command line. Give {option} alone, and type the password when asked.")


def ask_secret(prompt: str, variable: str) -> str:
    """Read something from the terminal without showing it. `variable` is the other way to give it."""
    try:
        return getpass.getpass(f"{prompt}: ")
    except EOFError:
        raise InputError(f"There is no terminal to ask. Set {variable} instead.") from None


def _ask_for_password(broker: Address | None, options: argparse.Namespace) -> None:
    refuse_typed_password("--mqtt-password", options.mqtt_password)
    broker = require_user(broker)
    use_password(broker, ask_secret(f"Password for {broker}", MQTT_PASSWORD_VARIABLE))
    if options.save_outputs and not keep_password(broker):
        console.remark(PASSWORD_NOT_KEPT)
