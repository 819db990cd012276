"""Records while the source moves along a trajectory. Each segment of a second is checked and stored at once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from solomic.calibration import Calibration
from solomic.capture.input_buffer import START_UP_SECONDS, Arrival, InputBuffer
from solomic.capture.labellers import Labeller, LostTrack, MarkLabeller, TurntableLabeller
from solomic.capture.measures import LONGEST_DELAY_SECONDS
from solomic.capture.rig import Movement, Rig
from solomic.capture.taking import (
    BUILD_UP_SECONDS,
    LEAD_SECONDS,
    TIMING_SECONDS,
    excluded_for,
    find_fault,
    why_unheard,
)
from solomic.capture.trajectory import Trajectory
from solomic.data.faults import Fault
from solomic.data.plan import Stop
from solomic.data.take import AnyLabels, Exclusion, Labels, Recording, Take, now
from solomic.features.spectra import analyse
from solomic.messages.recording import fault_text
from solomic.messages.takes import TOO_FAST
from solomic.motion.log import SEGMENT_SECONDS, TAKES_PER_SEGMENT, MotionLabel, blurred, stretch_name
from solomic.motion.odometer import Odometer

MOST_BAD_SEGMENTS = 5
UNPLACED = "No label: the recording ended before its position was known."
# A fault at a segment's very edge shows only with a little of its neighbour.
_MARGIN_SECONDS = 0.05
_MOST_NOISE_FRAMES = 2**25
_SLOW_DOWN = "Slower! "
_HASTY_SHARE = 0.2

Prompt = Callable[[Stop, str, float, float | None], None]
"""Called with the position to show, what to say, the share of the time that has passed, and the level."""


@dataclass(frozen=True)
class PassOutcome:
    """How a pass in motion has ended."""

    is_whole: bool  # the source got to the end
    remark: str


class MotionRecorder:
    """Records one pass of a moving source.

    A take is stored as excluded until its place is known, so that a kill leaves no guess among the labels.
    """

    def __init__(self, calibration: Calibration, rig: Rig, trajectory: Trajectory, report: Prompt) -> None:
        self._calibration, self._rig, self._trajectory, self._report = calibration, rig, trajectory, report
        self._odometer, self._name = Odometer(rig.rate), now()
        self._longest = 2 * round(trajectory.seconds) + 60
        self._starts: list[float] = []
        self._ids: list[int] = []
        self._faults: list[Fault | None] = []
        self._labelled: dict[int, MotionLabel] = {}
        self._by_hand: MarkLabeller | None = None

    @property
    def takes(self) -> list[Take]:
        return [self._calibration.project.take(take_id) for take_id in self._ids]

    def mark(self) -> None:
        """Note that the source is passing the mark that is shown. Any thread may call this."""
        if self._by_hand:
            self._by_hand.press(self._rig.now())

    def record(self, by_hand: bool, mark_step: float | None) -> PassOutcome:
        """Record until the source arrives or the pass fails, with marks `by_hand` or by the turntable."""
        rig, trajectory = self._rig, self._trajectory
        start, end = (trajectory.space.named(place) for place in (trajectory.start, trajectory.end))
        with rig.travel(start, end, trajectory.seconds, by_hand) as movement:
            self._by_hand = MarkLabeller(trajectory, movement, mark_step) if by_hand else None
            labeller = self._by_hand or TurntableLabeller(trajectory, movement)
            sound, loop_from = self._sound()
            with closing(rig.play(sound, loop_from)) as blocks:
                buffer = InputBuffer(blocks, rig.rate, lambda _, level_db: self._show(labeller, movement, level_db))
                try:
                    self._follow(buffer, movement, labeller, sound, loop_from)
                except _Failed as failure:
                    return PassOutcome(False, str(failure))
        self._relabel(self._labelled)  # Only now is it sure whether the pass was too fast.
        return PassOutcome(True, " ".join(filter(None, [*self._remarks(), labeller.remark])))

    def _frames(self, seconds: float) -> int:
        return round(seconds * self._rig.rate)

    def _sound(self) -> tuple[np.ndarray | None, int]:
        if self._rig.excitation.kind == "external":
            return None, 0
        # Two takes of the same stretch of noise would sound alike wherever they were made, so it should not repeat.
        seconds = min(self._longest + 10, _MOST_NOISE_FRAMES / self._rig.rate)
        noise, loop_from = self._rig.excitation.loop(self._rig.rate, self._rig.rng, seconds)
        return np.pad(noise, (self._frames(LEAD_SECONDS), 0)), self._frames(LEAD_SECONDS) + loop_from

    def _follow(
        self, buffer: InputBuffer, movement: Movement, labeller: Labeller, sound: np.ndarray | None, loop_from: int
    ) -> None:
        length, margin, lead = map(self._frames, (SEGMENT_SECONDS, _MARGIN_SECONDS, LEAD_SECONDS))
        first, arrival = self._frames(START_UP_SECONDS) + margin, None
        if sound is not None:
            timed = lead + self._frames(TIMING_SECONDS)
            if not (arrival := buffer.find(sound, lead, timed, timed)):
                raise _Failed(fault_text(why_unheard(buffer.until(buffer.frames))))
            first = lead + arrival.delay + arrival.mute + self._frames(BUILD_UP_SECONDS)
        # One segment is of the source at rest, however long it took to find the sound.
        first = max(first, buffer.frames - length)
        while labeller.ended is None or not self._starts or self._starts[-1] < labeller.ended - SEGMENT_SECONDS / 2:
            span = first - margin, first + length + margin
            fault = find_fault(buffer, *span, _played(sound, loop_from, arrival, *span), arrival)
            self._store(buffer, first, first + length, fault, labeller)
            if movement.began is None and not fault:
                movement.go()
            self._give_up_if_hopeless()
            first += length
            buffer.forget(first - margin - self._frames(LONGEST_DELAY_SECONDS))

    def _store(self, buffer: InputBuffer, start: int, stop: int, fault: Fault | None, labeller: Labeller) -> None:
        rig, recording = self._rig, buffer.until(stop, start)
        self._starts.append(buffer.time_of(start))
        self._faults.append(fault)
        self._odometer.add(None if fault else analyse(recording))
        source = f"{rig.name}, {rig.excitation.description}"
        for samples in np.array_split(recording.samples, TAKES_PER_SEGMENT):
            stretch = stretch_name(self._name, index := len(self._ids))
            labels = Labels(position=None, pass_number=self._trajectory.pass_number, source=source, stretch=stretch)
            take = self._calibration.project.store(
                Recording(samples, rig.rate), self._judged(labels, index), rig.simulation
            )
            self._ids.append(take.id)
            self._calibration.project.join_additions(self._ids, "Record in motion")
        try:
            labelled = labeller.follow(self._starts, self._odometer)
        except LostTrack as lost:
            withdrawn, self._labelled = self._labelled, lost.labelled
            self._relabel(withdrawn | lost.labelled)
            raise _Failed(lost) from None
        self._labelled |= labelled
        self._relabel(labelled)

    def _relabel(self, indexes: Iterable[int]) -> None:
        self._calibration.project.amend(
            self._judged(self._calibration.project.take(self._ids[index]), index) for index in indexes
        )

    def _judged(self, labels: AnyLabels, index: int) -> AnyLabels:
        if place := self._labelled.get(index):
            labels = place.on(labels).lifted(Exclusion.TAKE)
            labels = blurred(labels) if self._is_hasty else labels
        else:
            labels = replace(labels, position=None).excluding(UNPLACED)
        return excluded_for(labels, self._faults[index // TAKES_PER_SEGMENT])

    def _give_up_if_hopeless(self) -> None:
        if len(latest := list(filter(None, self._faults[-MOST_BAD_SEGMENTS:]))) == MOST_BAD_SEGMENTS:
            raise _Failed(f"Stopped after {MOST_BAD_SEGMENTS} bad seconds in a row. {fault_text(latest[-1])}")
        if self._by_hand and (seconds := len(self._starts) * SEGMENT_SECONDS) > self._longest:
            raise _Failed(f"Stopped after {seconds:.0f} s, before the last mark was pressed.")

    def _show(self, labeller: Labeller, movement: Movement, level_db: float) -> None:
        position, message = (self._trajectory.at(0), "Hold still at") if movement.began is None else labeller.prompt()
        if self._by_hand and self._odometer.too_fast[-2:] == [True, True]:
            message = _SLOW_DOWN + message
        share = min(len(self._starts) * SEGMENT_SECONDS / (self._trajectory.seconds + 2 * SEGMENT_SECONDS), 1)
        self._report(Stop(position, self._trajectory.pass_number), message, share, level_db)

    @property
    def _is_hasty(self) -> bool:
        return sum(self._odometer.too_fast) > _HASTY_SHARE * len(self._odometer.too_fast)

    def _remarks(self) -> Iterator[str]:
        if self._is_hasty:
            yield f"{TOO_FAST} Record it again, and take at least {3 * len(self._starts) * SEGMENT_SECONDS:.0f} s."
        if faults := [fault for fault in self._faults if fault]:
            yield f"{len(faults)} of {len(self._faults)} seconds are left out. {fault_text(faults[0])}"


class _Failed(Exception):
    pass


def _played(
    sound: np.ndarray | None, loop_from: int, arrival: Arrival | None, start: int, stop: int
) -> np.ndarray | None:
    """Return what the loudspeaker was sent for those frames of the input, if that is known."""
    if sound is None or arrival is None:
        return None
    return sound[loop_from:].take(np.arange(start, stop) - arrival.delay - loop_from, mode="wrap")
