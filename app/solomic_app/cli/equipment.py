"""The options that choose devices, excitation and turntable. What is not given comes from the user's settings."""

import argparse
from dataclasses import replace
from pathlib import Path

from solomic import InputError
from solomic.capture import Excitation, Preferences, Rig, SoundCard, device_named, scan_devices
from solomic.data import Space
from solomic.io import parse_channels, read_position
from solomic.simulation import FARTHEST_OFFSET_M, GUEST, LivingRoom, VirtualRig, Voice, virtual_rig_for
from solomic_app.cli import console


def add_options(parser: argparse.ArgumentParser, virtual: bool = True) -> None:
    """Add the options for devices and excitation, and `--virtual` if it applies."""
    group = parser.add_argument_group(
        "equipment", "Defaults are those saved by the window or `solomic devices --save`."
    )
    group.add_argument("--input", metavar="NAME", help="the microphone's device, or a part of its name")
    group.add_argument("--output", metavar="NAME", help="the loudspeaker's device")
    group.add_argument(
        "--input-channels", type=parse_channels, metavar="N,N", help="the microphones' channels, counted from 1"
    )
    group.add_argument(
        "--output-channel", type=int, metavar="N", help="the loudspeaker's channel; the others stay silent"
    )
    group.add_argument("--rate", type=int, metavar="HZ", help="the sample rate")
    played = group.add_mutually_exclusive_group()
    played.add_argument(
        "--excitation",
        choices=("white", "pink", "external"),
        help="the noise to play; with external, you supply the sound",
    )
    played.add_argument("--excitation-file", type=Path, metavar="FILE", help="play this instead of noise")
    group.add_argument(
        "--level",
        type=float,
        metavar="DBFS",
        help=f"the RMS level of what is played (initially {Excitation.level_db:g})",
    )
    if virtual:
        group.add_argument("--virtual", action="store_true", help="use the virtual room instead of any device")


def preferences_from(options: argparse.Namespace) -> Preferences:
    """Return the user's saved equipment, with the changes that the options ask for."""
    saved = Preferences.load()
    connected = scan_devices() if options.input or options.output else []
    file = options.excitation_file and str(options.excitation_file.absolute())
    excitation = console.given(kind="file" if file else options.excitation, file=file, level_db=options.level)
    # Both must be of one host API, so the one that is settled first decides for the other.
    source, sink = (None if options.input else saved.input), (None if options.output else saved.output)
    if options.input:
        source = device_named(connected, options.input, "input", sink.host_api if sink else "").key
    if options.output:
        sink = device_named(connected, options.output, "output", source.host_api if source else "").key
    chosen = console.given(
        input=source,
        output=sink,
        input_channels=options.input_channels,
        output_channel=options.output_channel,
        rate=options.rate,
    )
    return replace(saved, excitation=replace(saved.excitation, **excitation), **chosen)


def sound_card(preferences: Preferences, plays: bool = True) -> SoundCard:
    """Give the real rig, or raise if a device that it needs is not chosen."""
    if not preferences.input:
        raise InputError("No microphone is chosen. Add --input NAME; `solomic devices` lists the names.")
    if plays and preferences.excitation.kind != "external" and not preferences.output:
        raise InputError("No loudspeaker is chosen. Add --output NAME; `solomic devices` lists the names.")
    return SoundCard(preferences)


def rig_from(options: argparse.Namespace, space: Space, plays: bool = True) -> Rig:
    """Give the sound card or the virtual room, as the options say."""
    preferences = preferences_from(options)
    if not options.virtual:
        return sound_card(preferences, plays)
    rig = virtual_rig_for(space, preferences.rate)
    rig.excitation = preferences.excitation
    return rig


def add_hidden_source_options(parser: argparse.ArgumentParser, description: str) -> "argparse._ArgumentGroup":
    """Add the options for the virtual room's hidden source, and give their group."""
    group = parser.add_argument_group("the virtual room's hidden source", description)
    group.add_argument(
        "--voice",
        type=int,
        nargs="?",
        const=0,
        metavar="N",
        help="make it a synthetic talker instead of noise; N chooses the voice",
    )
    group.add_argument(
        "--offset", type=float, default=0, metavar="METRES", help="put it this far beside the calibrated positions"
    )
    return group


def shape_hidden_source(rig: VirtualRig, options: argparse.Namespace) -> None:
    """Give the hidden source the options' voice and offset."""
    if not 0 <= options.offset <= FARTHEST_OFFSET_M:
        raise InputError(f"--offset takes 0 to {FARTHEST_OFFSET_M:g} m, as in 0.15 for 15 cm.")
    rig.voice = None if options.voice is None else Voice.from_seed(abs(options.voice))
    rig.offset_m = options.offset


def source_at_position(space: Space, options: argparse.Namespace) -> Rig:
    """Make the virtual room, with its source at the position of --hidden."""
    rig = VirtualRig(space)
    shape_hidden_source(rig, options)
    rig.hide(read_position(options.hidden, space))
    return rig


def talker_at_place(options: argparse.Namespace) -> Rig:
    """Make the virtual living room, with a talker at the place of --hidden."""
    room = LivingRoom()
    shape_hidden_source(room, options)
    room.voice = room.voice or GUEST
    room.sit(options.hidden)
    return room
