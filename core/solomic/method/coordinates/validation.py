"""How well a localizer finds positions that it was not given."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from solomic.space import Space

# With fewer answers than this, the error counts the guesses behind "unknown" too: the rest would flatter.
ENOUGH_ANSWERED = 0.8


class Fault(Enum):
    """Why a calibration knows nothing, and the sentence that says so."""

    NO_SOUND = (
        "The positions all sound alike, and the takes hold no echoes of a room: the microphone seems to have heard "
        "only hum or hiss. Check the loudspeaker, the cable and the input, and record again."
    )
    NO_MOVEMENT = (
        "The positions all sound alike: the source seems not to have moved. Check that the turntable turns, "
        "and record again."
    )
    SHUFFLED = (
        "Takes that sound alike have labels far apart: the labels seem to be shuffled. Check how the files were "
        "matched to their positions, and correct the labels."
    )


@dataclass(frozen=True, eq=False)
class Validation:
    """Each tested position was removed with all its takes, and then located from about a second of one of them."""

    positions: np.ndarray  # (tested, axes)
    errors: np.ndarray  # (tested,), in the space's unit
    on_boundary: np.ndarray  # (tested,): finding these again is extrapolation
    answered: float  # the share inside the boundary that did not come out as unknown
    rmse: float  # of the final answer, inside the boundary
    boundary_rmse: float | None
    neighbours_rmse: float  # of plain nearest neighbours on the same questions
    spacing: float
    interpolates: bool  # False if the calibration can only recognise its own positions
    advice: str  # a sentence on the fault, or on whether a finer step would help
    recognised: tuple[int, int] | None = None  # without interpolation: how many of how many were known again
    fault: Fault | None = None
    in_motion: bool = False  # then whole stretches were held out

    @property
    def counts_guesses(self) -> bool:
        """Whether `rmse` includes the guesses behind unknown."""
        return self.answered < ENOUGH_ANSWERED

    def summary(self, space: Space, diffusion_rmse: float | None) -> list[str]:
        if self.fault:
            return [self.advice]
        show = space.format_distance
        gap = "a whole stretch leaves a wide gap" if self.in_motion else "a whole position doubles the gap around it"
        caution = f"Holding out {gap}, so fresh recordings usually do better."
        if self.counts_guesses:
            caution += (
                f" Across that gap {1 - self.answered:.0%} came out as unknown, and their best guesses count here."
            )
        others = "" if diffusion_rmse is None else f"diffusion map alone {show(diffusion_rmse)}, "
        others += f"nearest neighbours {show(self.neighbours_rmse)}"
        return [f"Held-out error: {show(self.rmse)} ({others}).", caution, self.advice]
