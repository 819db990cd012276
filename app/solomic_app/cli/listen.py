"""`solomic listen`: localizes a microphone, a file, a pipe or a stream, and prints each reading."""

import argparse
import math
import os
import sys
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from solomic import Calibration, InputError
from solomic.capture import Preferences
from solomic.data import VIRTUAL_ROOM, Space
from solomic.io import audio_info
from solomic.live import (
    STREAM_PASSWORD_VARIABLE,
    STREAM_VARIABLE,
    AudioInput,
    Changes,
    Learner,
    Listener,
    Reading,
    Stream,
)
from solomic_app.cli import console, equipment, locate, outputs
from solomic_app.cli.kinds import kind_of


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    console.add_project(parser)
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after this long (default: at Ctrl+C)")
    parser.add_argument("--changes", action="store_true", help="print a line only when something changes")
    parser.add_argument("--learn", action="store_true", help="go on learning the places; keeps spectra, never audio")
    parser.add_argument("--play", action="store_true", help="play the test noise, and follow any sound")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--file", type=Path, help="listen to a recording of any length, or to standard input if it is -"
    )
    source.add_argument(
        "--stream",
        nargs="?",
        const="",
        metavar="URL",
        help=f"listen to RTSP or HTTP; with no URL, take it from {STREAM_VARIABLE}, or ask for it",
    )
    outputs.add_password_option(parser, "--stream-password", STREAM_PASSWORD_VARIABLE)
    parser.add_argument(
        "--stream-certificate", default="", metavar="SHA256", help="trust the certificate with this fingerprint"
    )
    parser.add_argument("--resume", action="store_true", help="listen although listening was left switched off")
    parser.add_argument("--real-time", action="store_true", help="with --file: answer at the speed of playback")
    console.add_audio_track(parser)
    equipment.add_options(parser, virtual=False)
    outputs.add_options(parser, "The saved addresses apply, except with --file or --hidden.")
    hidden = equipment.add_hidden_source_options(parser, "For a project that was recorded with --virtual.")
    hidden.add_argument(
        "--hidden", metavar="POSITION", help="listen to a source there, or at that place, instead of a device"
    )
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Listen until Ctrl+C, the end of the sound or `--seconds`, and give the exit status."""
    with Calibration.open(options.project, read_only=True) as calibration:
        space = calibration.model.space
    # A replayed file or a simulated source must not switch the lamps unasked.
    settings = outputs.settings_from(options, calibration, saved=not options.file and options.hidden is None)
    chosen = {} if options.save_outputs else outputs.project_options(options)
    if options.play:  # The test noise is no speech.
        chosen["any_sound"] = True
    listener = Listener(calibration, _audio_input(space, options), _report, settings, **chosen)
    if options.resume:
        listener.resume()
    if settings.summary:
        console.remark(f"Sending {settings.summary}.")
    changes = Changes()
    with _learning(calibration, listener, options), closing(listener.readings()) as readings:
        for reading in readings:
            if not options.changes or changes.is_news(reading):
                _print(listener.model.space, reading, options)
            if (reading.estimate.time or 0) >= options.seconds:
                return int(reading.estimate.failed)
    return 0


def _learning(calibration: Calibration, listener: Listener, options: argparse.Namespace) -> AbstractContextManager:
    if not options.learn:
        return nullcontext()
    if options.hidden is not None:
        calibration.project.check_origin(VIRTUAL_ROOM)
    learner = Learner(calibration, listener, _report)
    learner.enabled = True
    return closing(learner)


def _audio_input(space: Space, options: argparse.Namespace) -> AudioInput:
    if options.audio_track is not None and options.file in (None, Path("-")):
        raise InputError("--audio-track chooses among the tracks of a file. Give one with --file.")
    if options.stream is not None:
        return AudioInput.of_stream(_stream(options), options.input_channels)
    if options.stream_password is not None or options.stream_certificate:
        raise InputError("A stream's password and certificate need its address. Add --stream URL.")
    if options.file == Path("-"):
        if not sys.stdin or sys.stdin.isatty():
            raise InputError("--file - reads a pipe, as in: arecord -f S16_LE -r 16000 | solomic listen … --file -")
        return AudioInput.of_pipe(sys.stdin.buffer, options.input_channels)
    if options.file:
        if ":/" in str(options.file)[2:] and not options.file.exists():
            raise InputError("--file reads only files. Give an address with --stream.")
        if remark := audio_info(options.file, options.input_channels, options.audio_track).remark:
            console.remark(f"{options.file}: {remark}")
        return AudioInput.of_file(
            options.file, options.input_channels, options.real_time, audio_track=options.audio_track
        )
    return (
        _microphone(options)
        if options.hidden is None
        else AudioInput.of_rig(kind_of(space).hidden_source(space, options), options.play)
    )


def _stream(options: argparse.Namespace) -> Stream:
    url = options.stream or os.environ.get(STREAM_VARIABLE) or outputs.ask_secret("Stream address", STREAM_VARIABLE)
    stream = Stream.at(url, fingerprint=options.stream_certificate)
    if options.stream and urlsplit(url.strip()).password:
        console.remark("Others on this computer can read a password in the address. Use --stream-password instead.")
    if options.stream_password is None:
        return stream
    outputs.refuse_typed_password("--stream-password", options.stream_password)
    if not stream.user:
        raise InputError("A password needs a user. Give the stream's address as rtsp://USER@HOST/PATH.")
    return replace(stream, password=outputs.ask_secret(f"Password for {stream}", STREAM_PASSWORD_VARIABLE))


def _microphone(options: argparse.Namespace) -> AudioInput:
    """The device is looked for only when it is opened, so that one that is unplugged at the start can be awaited."""
    if options.offset or options.voice is not None:
        raise InputError("--voice and --offset describe the virtual room's source. Add --hidden POSITION.")
    rig = cache(lambda: equipment.sound_card(equipment.preferences_from(options), plays=options.play))
    channels = options.input_channels or Preferences.load().input_channels
    return AudioInput("microphone", lambda: rig().stream(options.play), len(channels))


def _report(news: str, is_problem: bool) -> None:
    console.remark(news)


def _print(space: Space, reading: Reading, options: argparse.Namespace) -> None:
    """Print a reading. A lost microphone and a pause have been reported already, and get no line of text."""
    estimate = reading.estimate
    if options.json:
        console.print_json(reading.to_json())
    elif estimate.level_db is not None:
        words = locate.describe(space, replace(estimate, diffusion=None))
        words += "".join(f" and {place}" for place in estimate.sounding[1:])
        words = f"{reading.ignored} (ignored)" if reading.ignored and not estimate.place else words
        when = f"{estimate.time:7.1f} s"
        if options.changes:
            when = when if options.file else f"{datetime.now():%Y-%m-%d %H:%M:%S}"
            words += f"; occupied: {', '.join(reading.presence.occupied)}" * bool(reading.presence.occupied)
        console.say(f"{when}  {estimate.level_db:4.0f} dBFS  {words}")
