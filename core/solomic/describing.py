"""The user's words on the room, the operator and the equipment, which the report shows."""

from solomic.calibration import Calibration
from solomic.errors import InputError

LONGEST_TEXT = 10_000
# Their entries in the project's set-up. A rig writes its own there too, among them a simulated "Room".
_ENTRIES = {"room": "Room description", "operator": "Operator", "equipment": "Equipment"}


def description(calibration: Calibration) -> dict[str, str]:
    """The user's words on the room, the operator and the equipment, for the report. Each is "" until it is given."""
    return {subject: calibration.project.setup.get(entry, "") for subject, entry in _ENTRIES.items()}


def describe(
    calibration: Calibration, *, room: str | None = None, operator: str | None = None, equipment: str | None = None
) -> None:
    """Set the texts that are given; an empty one is removed. The model stays up to date."""
    given = {"room": room, "operator": operator, "equipment": equipment}
    texts = description(calibration) | {subject: text.strip() for subject, text in given.items() if text is not None}
    for subject, text in texts.items():
        if len(text) > LONGEST_TEXT:
            raise InputError(f"The text on the {subject} has {len(text):,} characters. Keep it to {LONGEST_TEXT:,}.")
    of_the_rig = {entry: text for entry, text in calibration.project.setup.items() if entry not in _ENTRIES.values()}
    calibration.project.edit(
        "Describe", setup={_ENTRIES[subject]: text for subject, text in texts.items() if text} | of_the_rig
    )
