"""How the source gets from stop to stop, and which stops are to be recorded."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from solomic.calibration import Calibration
from solomic.capture.taking import EXTRA_SECONDS
from solomic.capture.trajectory import Trajectory, round_step
from solomic.data.plan import Plan, Stop
from solomic.data.space import Position
from solomic.data.take import Take
from solomic.errors import InputError

SHORTEST_PASS_SECONDS, LONGEST_PASS_SECONDS = 5.0, 600.0
# Of a take that no plan asks for.
BRIEF_SECONDS = 3.0
# What a person or a turntable roughly needs between two takes, until a run has shown its pace.
_MOVE_SECONDS = 4.0


@dataclass(frozen=True)
class Stepping:
    """What moves a run on from one stop to the next: a key, a timer or a turntable."""

    mode: Literal["key", "timer", "turntable"] = "key"
    wait: float = 0.0  # by timer: the seconds between takes, in which the source is moved
    delay: float = 0.0  # by timer or turntable: the seconds before the first take, to leave the room
    continuous: float | None = None  # the seconds for one pass in motion, by turntable or with a key for the marks
    marks: float | None = None  # the step between those marks; by default a round one that takes about 10 s

    def __post_init__(self) -> None:
        if not all(0 <= seconds <= 86_400 for seconds in (self.wait, self.delay)):
            raise InputError("A waiting time must be from 0 to 86,400 s.")
        if self.continuous is not None:
            if not SHORTEST_PASS_SECONDS <= self.continuous <= LONGEST_PASS_SECONDS:
                raise InputError(f"A pass in motion must last {SHORTEST_PASS_SECONDS:g} to {LONGEST_PASS_SECONDS:g} s.")
            if self.mode == "timer":
                raise InputError("A source in motion needs a turntable, or a key for the marks. Choose no timer.")
        if self.marks is not None and not (self.by_marks and 0 < self.marks < math.inf):
            raise InputError("Marks are for a source that is kept moving by hand, and need a step above zero.")

    @property
    def by_marks(self) -> bool:
        return self.continuous is not None and self.mode == "key"

    def duration(self, takes: int, seconds: float, positions: int = 1) -> float:
        """About how long that many takes need, in a plan of that many positions."""
        if self.continuous:
            return takes / positions * self.continuous
        return takes * (seconds + EXTRA_SECONDS + (self.wait if self.mode == "timer" else _MOVE_SECONDS))


def stop_of(calibration: Calibration, take: Take) -> Position:
    """Where a person would put the source to record a labelled take again.

    One that was made in motion lies anywhere, as at 12.2499°. It gets the plan's nearest stop, or a round position.
    """
    assert take.position
    if not take.stretch:
        return take.position
    space, plan = calibration.space, calibration.plan
    step = round_step(2 * np.median([one.travel for one in calibration.takes if one.stretch]))
    if plan and (distances := space.distance(np.array(plan.positions), take.position)).min() <= step:
        return plan.positions[int(distances.argmin())]
    steps = np.array([step if axis.unit == space.unit else 1 for axis in space.axes])
    return space.position((np.round(take.position / steps) * steps).round(9))


def next_trajectory(calibration: Calibration, stepping: Stepping) -> Trajectory | None:
    """Give what a run in motion would cover next, or None if nothing remains."""
    if not (calibration.plan and calibration.status.remaining and stepping.continuous):
        return None
    return Trajectory.next_of(calibration.space, calibration.plan, calibration.status.remaining, stepping.continuous)


def skip_stop(calibration: Calibration) -> None:
    """Leave the next stop out of the plan. It can be undone."""
    if calibration.plan and (remaining := calibration.status.remaining):
        calibration.set_plan(replace(calibration.plan, skipped=(*calibration.plan.skipped, remaining[0])), "Skip")


def redo_take(calibration: Calibration, take: Take | None = None) -> Stop:
    """Exclude a take, by default the last good one, and give its stop. A planned stop is then open again."""
    take = take or next(reversed(calibration.status.usable), None)
    if take is None or take.position is None:
        raise InputError("There is no labelled take to redo.")
    if not take.excluded:
        calibration.exclude([take.id], "Redone at the user's request.")
    return Stop(stop_of(calibration, take), take.pass_number)


def top_up(calibration: Calibration) -> None:
    """Plan one more pass over the calibrated positions. It can be undone."""
    space, takes = calibration.space, [take for take in calibration.status.usable if take.position]
    if not takes:
        raise InputError("The project has no labelled takes to top up. Enter a plan instead.")
    stops = (stop_of(calibration, take) for take in takes)
    plan = calibration.plan or Plan.listed(space, sorted(stops), 1, BRIEF_SECONDS)
    last = max(plan.passes, *(take.pass_number for take in takes))
    # Gaps in passes that were never planned are not part of the top-up.
    planned = plan.passes if calibration.plan else 0
    gaps: list[Stop] = replace(plan, passes=last).remaining(space, takes)
    skipped = (*plan.skipped, *(stop for stop in gaps if stop.pass_number > planned))
    calibration.set_plan(replace(plan, passes=last + 1, skipped=skipped), "Top-up pass")
