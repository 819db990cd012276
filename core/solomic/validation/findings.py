"""What the audits of labels and batches can find, as numbers and enums. `messages/audits.py` has the sentences."""

from dataclasses import dataclass
from enum import Enum

from solomic.data.space import Position


class Mistake(Enum):
    """How a label is wrong."""

    WRONG_POSITION = "wrong_position"
    SKIPPED_STEP = "skipped_step"  # from some take on, the source was a stop ahead of its labels
    REPEATED_STEP = "repeated_step"  # or a stop behind
    WRONG_PLACE = "wrong_place"
    SEVERAL_PLACES = "several_places"  # parts of the take are from other places, so no label is right


@dataclass(frozen=True)
class Mislabel:
    """One take, or a run of takes, whose sound contradicts its label."""

    mistake: Mistake
    take_ids: tuple[int, ...]
    # With positions:
    labelled: Position | None = None  # the first take's present label
    positions: tuple[Position, ...] = ()  # what each take should be labelled
    pass_number: int = 0  # of a run
    is_certain: bool = True  # a run is not, unless another pass shows it
    # With places:
    named: str = ""  # the take's present place
    sounds_like: tuple[str, ...] = ()


class Obstacle(Enum):
    """Why the labels cannot be checked."""

    FEW_LABELS = "few_labels"
    DEFECT = "defect"  # the calibration knows nothing of position; `Validation.defect` says why
    FAR_APART = "far_apart"  # single takes at positions too far apart to vouch for each other


class Cause(Enum):
    """How two batches differ. The comments give the unit of a disagreement's `amount`."""

    UNRECOGNISED = "unrecognised"  # the same sites sound unrelated; no amount
    MOVED = "moved"  # the source seems beside the positions: metres
    SHIFTED = "shifted"  # the labels are all off the same way: the space's unit
    MISPLACED = "misplaced"  # they are off in various ways: the space's unit
    COLOURED = "coloured"  # the spectra's envelopes differ: dB
