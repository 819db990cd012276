"""The sentences about wrong labels, and about batches that contradict each other."""

from collections.abc import Sequence

from solomic.data.space import Space
from solomic.messages.training import DEFECTS, quoted
from solomic.validation.findings import Cause, Mislabel, Mistake, Obstacle
from solomic.validation.metrics import CalibrationDefect

_PROPOSALS = {Mistake.WRONG_PLACE: " Move it?", Mistake.SEVERAL_PLACES: " Exclude it?"}
_CAUSES = {
    Cause.UNRECOGNISED: (
        "the same spots sound unrelated. The microphone stood elsewhere, the room has changed, or the labels are wrong"
    ),
    Cause.MOVED: "the microphone seems to have moved by about {cm:.0f} cm, or the loudspeaker's height or distance",
    Cause.SHIFTED: (
        "their labels are {distance} apart. The scale's zero has slipped, or the microphone has moved sideways"
    ),
    Cause.MISPLACED: (
        "they place the same sound about {distance} apart. The microphone has moved, or the labels are wrong"
    ),
    Cause.COLOURED: (
        "the sound is coloured differently, by {db:.0f} dB. "
        "It seems to be another microphone, loudspeaker or test sound"
    ),
}
DISAGREEMENT_REMEDY = "Exclude the one that no longer matches the room, and train again."


def mislabel_statement(found: Mislabel, space: Space) -> str:
    """What the takes are labelled, and what they sound like."""
    take = found.take_ids[0]
    if found.named:
        parts = "parts of it sound" if found.mistake is Mistake.SEVERAL_PLACES else "sounds"
        like = " and ".join(map(quoted, found.sounds_like))
        return f"Take {take} is named {quoted(found.named)}, but {parts} like {like}."
    contradiction = f"is labelled {space.format(found.labelled)}, sounds like {space.format(found.positions[0])}"
    if found.mistake is Mistake.WRONG_POSITION:
        return f"Take {take} {contradiction}."
    doubt = " With a single pass this is not certain: record that position again before you correct them."
    return (
        f"A step seems to have been {'skipped' if found.mistake is Mistake.SKIPPED_STEP else 'repeated'} "
        f"in pass {found.pass_number}: take {take} {contradiction}, and the next {len(found.take_ids) - 1} takes are "
        f"shifted alike.{'' if found.is_certain else doubt}"
    )


def mislabel_message(found: Mislabel, space: Space) -> str:
    """The statement, and for a place what could be done about it."""
    return mislabel_statement(found, space) + _PROPOSALS.get(found.mistake, "")


def mislabel_corrected(found: Mislabel, space: Space) -> str:
    """The statement, and what was done about it."""
    done = "Excluded" if found.mistake is Mistake.SEVERAL_PLACES else "Corrected"
    return f"{mislabel_statement(found, space)} {done}."


def wrong_labels(found: Sequence[Mislabel], space: Space) -> str:
    """The verdict's reason when labels are wrong."""
    count = sum(len(one.take_ids) for one in found)
    if len(found) > 1:
        return f"The sound of {count:,} takes contradicts their labels. Correct them, and train again."
    remedy = f" Correct {'it' if count == 1 else 'them'}, and train again." if found[0].positions else ""
    return mislabel_message(found[0], space) + remedy


def unchecked(obstacle: Obstacle, defect: CalibrationDefect | None) -> str:
    """Why the labels could not be checked."""
    if obstacle is Obstacle.DEFECT and defect:
        return DEFECTS[defect]
    if obstacle is Obstacle.FAR_APART:
        return "The positions are too far apart to check each other. A second take at each would allow a check."
    return "Too few takes have labels to check them against each other. Label more of them."


def disagreement(batch: int, against: int, cause: Cause, amount: float, space: Space) -> str:
    """How two batches differ, and what that suggests."""
    how = _CAUSES[cause].format(cm=100 * amount, distance=space.format_distance(amount), db=amount)
    return f"Batch {batch} disagrees with batch {against}: {how}."
