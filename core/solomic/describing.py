"""The user's words on the room, the operator and the equipment, which the report shows."""

from solomic.calibration import Calibration
from solomic.errors import InputError

LONGEST_TEXT = 10_000
# Their entries in the project's set-up. A rig writes its own there too, among them a simulated "Room".
_ENTRIES = {"room": "Room description", "operator": "Operator", "equipment": "Equipment"}


def description(calibration: Calibration) -> dict[str, str]:
    """Return the user's words on the room, the operator and the equipment.

    Parameters
    ----------
    calibration : Calibration

    Returns
    -------
    dict
        With the keys "room", "operator" and "equipment". Each text is "" until it is given.
    """
    return {subject: calibration.project.setup.get(entry, "") for subject, entry in _ENTRIES.items()}


def describe(
    calibration: Calibration, *, room: str | None = None, operator: str | None = None, equipment: str | None = None
) -> None:
    """Set the texts that the report shows, as one undo step. The model stays up to date.

    Parameters
    ----------
    calibration : Calibration
    room, operator, equipment : str, optional
        None leaves a text as it is, and "" removes it.

    Raises
    ------
    InputError
        If a text has over 10,000 characters.

    Examples
    --------
    >>> solomic.describe(room, operator="Ana")
    >>> solomic.description(room)["operator"]
    'Ana'
    """
    given = {"room": room, "operator": operator, "equipment": equipment}
    texts = description(calibration) | {subject: text.strip() for subject, text in given.items() if text is not None}
    for subject, text in texts.items():
        if len(text) > LONGEST_TEXT:
            raise InputError(f"The text on the {subject} has {len(text):,} characters. Keep it to {LONGEST_TEXT:,}.")
    of_the_rig = {entry: text for entry, text in calibration.project.setup.items() if entry not in _ENTRIES.values()}
    calibration.project.edit(
        "Describe", setup={_ENTRIES[subject]: text for subject, text in texts.items() if text} | of_the_rig
    )
