"""Lets the user listen to a take."""

import time

from solomic.capture.devices import STARTING_SECONDS, devices_of
from solomic.capture.excitation import Excitation, faded
from solomic.capture.sound_process import DeviceFailure, SoundProcess
from solomic.errors import DeviceError, InputError
from solomic.progress import Progress, silent
from solomic.take import SILENCE_DB, Recording

_DRAINING_SECONDS = 0.4


def play_back(recording: Recording, progress: Progress = silent) -> None:
    """At a safe level, on the system's default output rather than the measuring loudspeaker."""
    if recording.level_db < SILENCE_DB:
        raise InputError("The recording is silent, so there is nothing to play.")
    with SoundProcess() as process:
        device = next((device for device in devices_of(process) if device.default_output), None)
        if device is None:
            raise DeviceError("This computer has no sound output. Connect headphones or a loudspeaker to listen.")
        sound, width = faded(Excitation().adapted(recording, device.rate), device.rate), min(device.outputs, 2)
        progress("Playing", 0)
        process.request(
            rate=device.rate, source=None, sink=(device.index, width), sound=sound.tobytes(), channels=range(width)
        )
        try:
            process.reply(STARTING_SECONDS)
            start = time.monotonic()
            while (share := (time.monotonic() - start) / (recording.seconds + _DRAINING_SECONDS)) < 1:
                progress("Playing", share)
                process.reply(STARTING_SECONDS)
        except DeviceFailure as failure:
            raise DeviceError(f"{device.label} does not play ({failure}). Check the system's sound output.") from None
