"""Records one take: plays the excitation, finds it in what comes back, and checks the steady part."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from solomic import limits
from solomic.capture import checks
from solomic.capture.excitation import FADE_SECONDS, faded
from solomic.capture.measures import LONGEST_DELAY_SECONDS, round_trip
from solomic.capture.rig import Block, Rig
from solomic.take import Recording

# An input clicks or delivers zeros as it starts.
START_UP_SECONDS = 0.15
_LEAD_SECONDS = 0.4
_BUILD_UP_SECONDS = 0.4
_FILE_BUILD_UP_SECONDS = 1.0
_TIMING_SECONDS = 2.0
EXTRA_SECONDS = _LEAD_SECONDS + _BUILD_UP_SECONDS + FADE_SECONDS + 0.4
"""About how much longer a stored take is than its steady part, with a usual round-trip delay."""

NOT_HEARD = "the loudspeaker is not heard. Check its cable, its volume and the output channel."

Meter = Callable[[float, float], None]
"""Called with the share that is recorded and the present level in dBFS."""


@dataclass(frozen=True, eq=False)
class Heard:
    """All that came back while a sound was played."""

    recording: Recording
    delay: int | None  # of the round trip, in frames; None if the sound is not in the recording
    breaks: tuple[tuple[int, int], ...]  # the blocks, as frames, in which the device says that it lost samples


@dataclass(frozen=True, eq=False)
class CheckedTake:
    recording: Recording
    steady: tuple[int, int] | None
    fault: str | None


class _Tape:
    def __init__(self, blocks: Iterator[Block], rate: int, meter: Meter) -> None:
        self._blocks, self._rate, self._meter = blocks, rate, meter
        self._parts: list[np.ndarray] = []
        self._frames = 0
        self.breaks: list[tuple[int, int]] = []

    def until(self, frames: int, expected: int) -> Recording:
        while self._frames < frames:
            block = next(self._blocks)
            start, self._frames = self._frames, self._frames + len(block.samples)
            self._parts.append(block.samples)
            if block.broken:
                self.breaks.append((start, self._frames))
            self._meter(min(self._frames / expected, 1), Recording(block.samples, self._rate).level_db)
        return Recording(np.concatenate(self._parts)[:frames], self._rate)


def play_and_hear(rig: Rig, sound: np.ndarray, timed: int, meter: Meter) -> Heard:
    """Record until the whole sound has come back. Its first `timed` frames give the delay."""
    with closing(rig.play(sound)) as blocks:
        tape = _Tape(blocks, rig.rate, meter)
        for frames in (len(sound), len(sound) + round(LONGEST_DELAY_SECONDS * rig.rate)):
            recording = tape.until(frames, len(sound))
            loudest = recording.samples[:, recording.channel_levels_db.argmax()]
            if (delay := round_trip(sound[:timed], loudest, rig.rate)) is not None:
                recording = tape.until(len(sound) + delay, len(sound))
                break
    return Heard(recording, delay, tuple(tape.breaks))


def hear(rig: Rig, seconds: float, meter: Meter) -> Heard:
    """Record without playing anything."""
    frames = round((START_UP_SECONDS + seconds) * rig.rate)
    with closing(rig.play(None)) as blocks:
        tape = _Tape(blocks, rig.rate, meter)
        return Heard(tape.until(frames, frames), 0, tuple(tape.breaks))


def record_take(rig: Rig, seconds: float, meter: Meter = lambda share, level: None) -> CheckedTake:
    """The steady part lasts `seconds`, or with a file as long as its repeats."""

    def frames(duration: float) -> int:
        return round(duration * rig.rate)

    if rig.excitation.kind == "external":
        limits.check_audio(frames(START_UP_SECONDS + seconds), rig.rate, rig.channels)
        heard = hear(rig, seconds, meter)
        return _checked(heard, None, (frames(START_UP_SECONDS), heard.recording.frames))

    if rig.excitation.kind == "file":
        # Whole, so that a sweep keeps its top, and an even number of times, so that the halves can be compared.
        once, build_up = rig.excitation.read_file(rig.rate), frames(_FILE_BUILD_UP_SECONDS)
        body, timed = np.tile(once, 2 * max(1, round(frames(seconds) / len(once) / 2))), build_up + len(once)
    else:
        body, build_up = rig.excitation.noise(seconds, rig.rate, rig.rng), frames(_BUILD_UP_SECONDS)
        timed = frames(_TIMING_SECONDS)
    # The sound's own end comes first and fills the room, so that every part of it is heard with its echoes.
    lead = frames(_LEAD_SECONDS)
    sound = np.pad(faded(np.pad(body, (build_up, frames(FADE_SECONDS)), "wrap"), rig.rate), (lead, 0))
    limits.check_audio(len(sound) + frames(LONGEST_DELAY_SECONDS), rig.rate, rig.channels)
    heard = play_and_hear(rig, sound, lead + timed, meter)
    return _checked(heard, sound, (lead + build_up, lead + build_up + len(body)))


def _checked(heard: Heard, sound: np.ndarray | None, span: tuple[int, int]) -> CheckedTake:
    """`span` is the steady part of the sound as it was sent."""
    recording, rate = heard.recording, heard.recording.rate
    if heard.delay is None:
        fault = checks.signal_fault(recording.samples[:, recording.channel_levels_db.argmax()])
        return CheckedTake(recording, None, fault or f"Too little signal: {NOT_HEARD}")
    start, stop = steady = (span[0] + heard.delay, span[1] + heard.delay)
    # A device reports a gap in its output at once, and the microphone hears it a round trip later.
    if any(first < stop and last > span[0] for first, last in heard.breaks):
        return CheckedTake(recording, steady, "Dropout: the device lost samples. Close programs that keep it busy.")
    quiet = slice(round(START_UP_SECONDS * rate), heard.delay + round((_LEAD_SECONDS - 0.05) * rate))
    for number, channel in enumerate(recording.samples.T, 1):
        played, background = (None, None) if sound is None else (sound[slice(*span)], channel[quiet])
        if fault := checks.fault(checks.Evidence(channel[start:stop], rate, start, played, background)):
            return CheckedTake(recording, steady, fault + f" (Microphone {number}.)" * (recording.channels > 1))
    return CheckedTake(recording, steady, None)
