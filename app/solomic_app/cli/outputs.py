"""The options that send answers to other programs. What is not given comes from the user's settings."""

import argparse
import getpass
from dataclasses import replace

from solomic import InputError
from solomic.outputs import Address, OutputSettings, passwords
from solomic_app.cli.equipment import remark

_OFF = "off"


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "outputs", "Defaults are those saved by the wizard or --save-outputs, except with --file. `off` overrides them."
    )
    group.add_argument("--osc", metavar="HOST:PORT", help="send each answer as OSC")
    group.add_argument(
        "--adm", type=int, nargs="?", const=1, metavar="OBJECT", help="speak ADM-OSC (default: object 1)"
    )
    group.add_argument("--clockwise", action="store_true", help="for ADM-OSC: the labels' azimuths grow to the right")
    group.add_argument("--mqtt", metavar="[USER@]HOST[:PORT]", help="publish changes to a broker, for Home Assistant")
    group.add_argument(
        "--mqtt-name", metavar="NAME", help="in the topics and in Home Assistant (default: the project's)"
    )
    # It accepts a value only to refuse it, since argparse would repeat one that it does not expect.
    group.add_argument(
        "--mqtt-password", nargs="?", const="", metavar="", help=f"ask for the password; or set {passwords.VARIABLE}"
    )
    group.add_argument("--save-outputs", action="store_true", help="keep these outputs in your settings")


def settings_from(options: argparse.Namespace, saved: bool) -> OutputSettings:
    """Without `saved`, only what the options name is switched on."""
    if options.save_outputs and not saved:
        raise InputError("--save-outputs is for listening to the microphone. Leave out --file.")
    settings = OutputSettings.load() if saved else OutputSettings()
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
    if options.mqtt_name is not None:
        settings = replace(settings, mqtt_name=options.mqtt_name)
    if options.mqtt_password is not None:
        _ask_for_password(settings.mqtt, options)
    if options.save_outputs:
        settings.save()
    return settings


def _ask_for_password(broker: Address | None, options: argparse.Namespace) -> None:
    if options.mqtt_password:
        raise InputError(
            "Others can read a command line. Give --mqtt-password alone, and type the password when asked."
        )
    broker = passwords.with_user(broker)
    try:
        passwords.use(broker, getpass.getpass(f"Password for {broker}: "))
    except EOFError:
        raise InputError(f"There is no terminal to ask for the password. Set {passwords.VARIABLE} instead.") from None
    if options.save_outputs and not passwords.keep(broker):
        remark(passwords.NOT_KEPT)
