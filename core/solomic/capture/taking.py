"""Records one take: plays the excitation, finds it in what comes back, and checks the steady part."""

from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from solomic import limits
from solomic.capture import checks
from solomic.capture.excitation import FADE_SECONDS, faded
from solomic.capture.input_buffer import START_UP_SECONDS, WAKE_SECONDS, Arrival, InputBuffer, Meter
from solomic.capture.measures import LONGEST_DELAY_SECONDS
from solomic.capture.rig import Rig
from solomic.data.faults import Fault, FaultKind
from solomic.data.space import Position
from solomic.data.take import AnyLabels, Exclusion, Labels, Recording
from solomic.messages.recording import fault_text

LEAD_SECONDS = 0.4
BUILD_UP_SECONDS = 0.4
_FILE_BUILD_UP_SECONDS = 1.0
TIMING_SECONDS = 2.0
EXTRA_SECONDS = LEAD_SECONDS + BUILD_UP_SECONDS + FADE_SECONDS + 0.4
"""About how much longer a stored take is than its steady part, with a usual round-trip delay."""


@dataclass(frozen=True, eq=False)
class CheckedTake:
    """A fresh recording, with the frames of its steady part and its fault, if it has one."""

    recording: Recording
    steady: tuple[int, int] | None
    fault: Fault | None
    noise: str = ""  # as in `Labels`

    def labels(self, position: Position | None, pass_number: int = 0, source: str = "") -> Labels:
        """Label it for storing, with its steady part and the noise that was played."""
        return Labels(position=position, pass_number=pass_number, source=source, steady=self.steady, noise=self.noise)


def record_take(rig: Rig, seconds: float, meter: Meter = lambda share, level: None) -> CheckedTake:
    """Play the excitation, record it, and check what came back.

    The steady part lasts `seconds`, or with a file as long as its repeats.
    """

    def frames(duration: float) -> int:
        return round(duration * rig.rate)

    if rig.excitation.kind == "external":
        start, stop = frames(START_UP_SECONDS), frames(START_UP_SECONDS + seconds)
        limits.check_audio(stop, rig.rate, rig.channels)
        with closing(rig.play(None)) as blocks:
            buffer = InputBuffer(blocks, rig.rate, meter)
            buffer.expected = stop
            recording = buffer.until(stop)
        return CheckedTake(recording, (start, stop), find_fault(buffer, start, stop))

    noise = ""
    if rig.excitation.kind == "file":
        # Whole, so that a sweep keeps its top, and an even number of times, so that the halves can be compared.
        once, build_up = rig.excitation.read_file(rig.rate), frames(_FILE_BUILD_UP_SECONDS)
        body, timed = np.tile(once, 2 * max(1, round(frames(seconds) / len(once) / 2))), build_up + len(once)
    else:
        noise = rig.excitation.noise_recipe(rig.rng)
        body, build_up = rig.excitation.noise(seconds, rig.rate, rig.rng), frames(BUILD_UP_SECONDS)
        timed = frames(TIMING_SECONDS)
    # The sound's own end comes first and fills the room, so that every part of it is heard with its echoes.
    # Its start comes again last, but is only played for as long as the output was mute.
    lead, tail = frames(LEAD_SECONDS), frames(FADE_SECONDS)
    sound = np.pad(faded(np.pad(body, (build_up, frames(WAKE_SECONDS) + tail), "wrap"), rig.rate), (lead, 0))
    limits.check_audio(len(sound) + frames(LONGEST_DELAY_SECONDS), rig.rate, rig.channels)
    with closing(rig.play(sound)) as blocks:
        buffer = InputBuffer(blocks, rig.rate, meter)
        buffer.expected = lead + build_up + len(body) + tail
        if not (arrival := buffer.find(sound, lead, lead + timed, buffer.expected)):
            recording = buffer.until(buffer.frames)
            return CheckedTake(recording, None, why_unheard(recording))
        sent = lead + arrival.mute + build_up
        start, stop = sent + arrival.delay, sent + arrival.delay + len(body)
        recording = buffer.until(stop + tail)
    fault = find_fault(buffer, start, stop, sound[sent : sent + len(body)], arrival)
    return CheckedTake(recording, (start, stop), fault, noise)


def excluded_for(labels: AnyLabels, fault: Fault | None) -> AnyLabels:
    """Give the labels, excluded with the fault as their reason if there is one."""
    return labels.lifted(Exclusion.TAKE).excluding(fault_text(fault)) if fault else labels


def why_unheard(recording: Recording) -> Fault:
    """Name the fault of a recording in which the played sound was not found."""
    return checks.signal_fault(recording.samples[:, recording.channel_levels_db.argmax()]) or Fault(FaultKind.NOT_HEARD)


def find_fault(
    buffer: InputBuffer, start: int, stop: int, played: np.ndarray | None = None, arrival: Arrival | None = None
) -> Fault | None:
    """Check every channel in those frames of the buffer, in which `played` arrives."""
    # A device reports a gap in its output at once, and the microphone hears it a round trip later.
    if buffer.is_broken(start - (arrival.delay if arrival else 0), stop):
        return Fault(FaultKind.DEVICE_OVERRUN)
    heard = buffer.until(stop, start)
    for index, channel in enumerate(heard.samples.T):
        background = arrival.background.samples[:, index] if arrival else None
        if fault := checks.channel_fault(checks.TakeChannel(channel, buffer.rate, start, played, background)):
            return replace(fault, microphone=index + 1 if heard.channels > 1 else None)
    return None
