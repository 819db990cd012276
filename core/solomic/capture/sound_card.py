"""The real rig: a sound card, and a turntable if the user has one."""

import time
from collections.abc import Generator, Mapping
from contextlib import AbstractContextManager, closing, nullcontext, suppress

import numpy as np

from solomic.capture.devices import STARTING_SECONDS, WASAPI, Device, DeviceName, Direction, devices_of, find_device
from solomic.capture.preferences import Preferences
from solomic.capture.rig import Block, Movement, StopSwitch
from solomic.capture.sound_process import DeviceFailure, SoundProcess
from solomic.capture.turntable import Turntable
from solomic.data.take import Recording
from solomic.errors import DeviceError
from solomic.progress import Progress, silent

# A device that delivers nothing for this long is frozen.
WATCHDOG_SECONDS = 3.0
_LEAST_BLOCK_SECONDS = 0.04


class SoundCard:
    """The `Rig` of real devices.

    Each sound gets a process of its own, which looks the devices up afresh and can be killed.
    """

    simulation = ""

    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._turntable = Turntable(preferences.turntable) if preferences.turntable else None
        self._halt, self._motor = StopSwitch(), StopSwitch()
        self.name = preferences.input.name if preferences.input else "No microphone"
        self.channels = len(preferences.input_channels)
        self._rate = None if preferences.rate == Preferences.rate else preferences.rate
        self._microphone = ""  # behind a sound server, the one that was heard first
        self.excitation, self.rng = preferences.excitation, np.random.default_rng()
        self.moves: tuple[str, ...] = ("azimuth_deg",) if self._turntable else ()

    @property
    def rate(self) -> int:
        """The sample rate. A device that lacks the usual one gets its own, and finding that out takes a moment."""
        if self._rate is None:
            with SoundProcess(self._halt.begin()) as process:
                connected, chosen = devices_of(process), self._preferences
                ends = [_open(connected, chosen.input, "input", max(chosen.input_channels))]
                with suppress(DeviceError):  # Listening needs no loudspeaker.
                    ends.append(_open(connected, chosen.output, "output", chosen.output_channel))
                ends = ends[:1] if self.excitation.kind == "external" else ends
                source, sink = [*((device.index, width) for device, width in ends), None][:2]
                process.request(rates=[chosen.rate, *(device.rate for device, _ in ends)], source=source, sink=sink)
                with suppress(DeviceFailure):  # Starting it then names the cause.
                    self._rate = process.reply(STARTING_SECONDS)
        return self._rate or self._preferences.rate

    def describe(self) -> dict[str, str]:
        chosen, setup = self._preferences, {}
        if chosen.input:
            setup["Microphone"] = f"{chosen.input.label}, channel {', '.join(map(str, chosen.input_channels))}"
        if chosen.output and self.excitation.kind != "external":
            setup["Loudspeaker"] = f"{chosen.output.label}, channel {chosen.output_channel}"
        return setup | {"Sample rate": f"{self._rate or chosen.rate} Hz", "Excitation": self.excitation.description}

    def check_reach(self, position: Mapping[str, float]) -> None:
        if self._turntable:
            self._turntable.target(position["azimuth_deg"])

    def move(self, position: Mapping[str, float], progress: Progress = silent) -> None:
        if self._turntable:
            self._turntable.turn(position["azimuth_deg"], self._halt.begin(), progress)

    def travel(
        self, start: Mapping[str, float], end: Mapping[str, float], seconds: float, by_hand: bool
    ) -> AbstractContextManager[Movement]:
        if self._turntable and not by_hand:
            return self._turntable.travel(start["azimuth_deg"], end["azimuth_deg"], seconds, self._motor.begin())
        self.placed(start)
        return nullcontext(Movement(self.now))

    def placed(self, position: Mapping[str, float]) -> None:
        if self._turntable:
            self._turntable.forget()

    def stop(self) -> None:
        self._halt.stop()
        self._motor.stop()

    def now(self) -> float:
        return time.monotonic()

    def stream(self, play: bool = False) -> Generator[Recording, None, None]:
        playing = play and self.excitation.kind != "external"
        rate = self.rate
        sound, loop_from = self.excitation.loop(rate, self.rng) if playing else (None, None)
        with closing(self.play(sound, loop_from)) as blocks:
            yield from (Recording.accepted(block.samples, rate) for block in blocks)

    def play(self, sound: np.ndarray | None, loop_from: int | None = None) -> Generator[Block, None, None]:
        chosen, rate = self._preferences, self.rate
        with SoundProcess(self._halt.begin()) as process:
            connected = devices_of(process)
            ends = [_open(connected, chosen.input, "input", max(chosen.input_channels))]
            if sound is not None:
                ends.append(_open(connected, chosen.output, "output", chosen.output_channel))
            if len({device.host_api for device, _ in ends}) > 1:
                raise DeviceError("The input and the output have different host APIs. Choose both from the same one.")
            self._microphone = self._microphone or ends[0][0].microphone
            process.request(
                rate=rate,
                microphone=self._microphone,
                source=(ends[0][0].index, ends[0][1]),
                sink=None if sound is None else (ends[1][0].index, ends[1][1]),
                channels=(chosen.output_channel - 1,),
                sound=b"" if sound is None else np.clip(sound, -1, 1).astype(np.float32).tobytes(),
                loop_from=loop_from,
            )
            names = " or ".join(dict.fromkeys(device.label for device, _ in ends))
            try:
                block = self._gather(process, rate, ends[0][1], STARTING_SECONDS)
            except DeviceFailure as failure:
                raise DeviceError(
                    f"{names} does not start at {rate} Hz ({failure}). Check its cable, close other programs "
                    "that use it, or choose another sample rate."
                ) from None
            try:
                while True:
                    yield block
                    block = self._gather(process, rate, ends[0][1], WATCHDOG_SECONDS)
            except DeviceFailure as failure:
                raise DeviceError(f"{names} has stopped ({failure}). Connect it again.") from None

    def _gather(self, process: SoundProcess, rate: int, width: int, patience: float) -> Block:
        """Join all the sound that has arrived, so that a slow reader gets longer blocks and does not fall behind."""
        parts, broken, frames, heard_at = [], False, 0, 0.0
        while frames < _LEAST_BLOCK_SECONDS * rate or process.has_reply:
            data, flagged, heard_at = process.reply(patience)
            parts.append(np.frombuffer(data, np.float32).reshape(-1, width))
            broken, frames = broken or flagged, frames + len(parts[-1])
        samples = np.concatenate(parts)[:, np.subtract(self._preferences.input_channels, 1)]
        return Block(np.nan_to_num(samples, posinf=1, neginf=-1), broken or not np.isfinite(samples).all(), heard_at)


def _open(connected: list[Device], name: DeviceName | None, direction: Direction, highest: int) -> tuple[Device, int]:
    """The device, and how many of its channels to open."""
    if name is None:
        raise DeviceError(
            f"No {'microphone' if direction == 'input' else 'loudspeaker'} is chosen. Choose an {direction}."
        )
    device = find_device(connected, name, direction)
    available = device.channels(direction)
    if highest > available:
        raise DeviceError(f"{device.label} has {available} {direction} channel(s), so no {highest}. Choose another.")
    if device.host_api == WASAPI:  # It would mix any other number of channels into its own.
        return device, available
    # Drivers spread a mono stream over both channels of a pair, and mix a pair into one.
    return device, min(available, highest + highest % 2)
