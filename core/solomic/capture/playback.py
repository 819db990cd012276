"""Plays recordings for the user to hear, on the system's default output rather than the measuring loudspeaker."""

import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from solomic.capture.devices import STARTING_SECONDS, devices_of
from solomic.capture.excitation import Excitation
from solomic.capture.sound_process import DeviceFailure, SoundProcess
from solomic.data.take import SILENCE_DB, Recording
from solomic.errors import DeviceError, InputError
from solomic.progress import Progress, silent

_DRAINING_SECONDS = 0.4
# The next part is read when only so much is left to play.
_READ_AHEAD_SECONDS = 10.0
# Long enough to keep a part's ends from clicking, and too short to be heard.
_FADE_SECONDS = 0.003


def play_back(recording: Recording, progress: Progress = silent) -> None:
    """Play a recording at a safe level, and return when it has ended."""
    if recording.level_db < SILENCE_DB:
        raise InputError("The recording is silent, so there is nothing to play.")
    play_parts([recording], lambda seconds: progress("Playing", min(seconds / recording.seconds, 1)))


def play_parts(parts: Iterable[Recording], played: Callable[[float], object]) -> None:
    """Play recordings one after another without a gap, taking each from `parts` shortly before it is due.

    `played` is told the seconds since the start many times a second, and may raise `Cancelled` to stop.
    """
    with SoundProcess() as process:
        device = next((device for device in devices_of(process) if device.default_output), None)
        if device is None:
            raise DeviceError("This computer has no sound output. Connect headphones or a loudspeaker to listen.")
        sounds, width = _at_a_safe_level(parts, device.rate), min(device.outputs, 2)
        if (first := next(sounds, None)) is None:
            return
        played(0)
        process.request(
            rate=device.rate, source=None, sink=(device.index, width), sound=first.tobytes(), channels=range(width)
        )
        try:
            process.reply(STARTING_SECONDS)
            start, sent = time.monotonic(), len(first) / device.rate
            while (now := time.monotonic() - start) < sent + _DRAINING_SECONDS:
                played(min(now, sent))
                if sent - now < _READ_AHEAD_SECONDS and (sound := next(sounds, None)) is not None:
                    process.request(sound=sound.tobytes())
                    start += max(time.monotonic() - start - sent, 0)  # A part that comes late is played late.
                    sent += len(sound) / device.rate
                process.reply(STARTING_SECONDS)
        except DeviceFailure as failure:
            raise DeviceError(f"{device.label} does not play ({failure}). Check the system's sound output.") from None


def _at_a_safe_level(parts: Iterable[Recording], rate: int) -> Iterator[np.ndarray]:
    """Resample and scale each part's loudest channel. The gain never rises again, so that a pause stays quiet."""
    reference, fade_frames = -np.inf, round(_FADE_SECONDS * rate)
    for part in (part for part in parts if part.frames):
        if part.level_db < SILENCE_DB:
            yield np.zeros(round(part.seconds * rate), np.float32)
            continue
        reference = max(reference, part.level_db)
        sound = Excitation().adapted(part, rate) * 10 ** ((part.level_db - reference) / 20)
        from_the_ends = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
        yield (sound * np.minimum(from_the_ends / fade_frames, 1)).astype(np.float32)
