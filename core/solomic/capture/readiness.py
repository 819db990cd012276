"""Whether a rig may record into a project."""

from solomic.calibration import Calibration
from solomic.capture.devices import without_port
from solomic.capture.rig import Rig
from solomic.errors import InputError, ProjectError, SolomicError


def why_unrecordable(calibration: Calibration, rig: Rig | None) -> SolomicError | None:
    """Why nothing can be recorded into this project with this rig, or with None for one that is not chosen yet."""
    if calibration.project.read_only:
        return ProjectError(f"{calibration.path.name} is open read-only, so nothing can be recorded.")
    if not calibration.project.has_audio:
        return ProjectError(f"{calibration.path.name} is a copy without audio. Record into the full project.")
    if rig is None:
        return InputError("Choose the microphone and the loudspeaker in Set-up first.")
    try:
        calibration.project.check_origin(rig.simulation)
    except InputError as error:
        return InputError(f"{error} Or choose the same equipment as before.")
    if (usable := calibration.status.usable) and usable[0].channels != rig.channels:
        return InputError(
            f"The project's takes have {usable[0].channels} channel(s), and {rig.channels} are chosen. "
            "Choose the same input channels as before."
        )
    return None


def microphone_warning(calibration: Calibration, rig: Rig) -> str | None:
    """Give the warning to show if the project was begun with another microphone, or None."""
    before, now = (setup.get("Microphone", "") for setup in (calibration.project.setup, rig.describe()))
    if not calibration.status.usable or not before or without_port(before) == without_port(now):
        return None
    return (
        f"The takes so far were recorded with {before}, and now {now} is chosen. "
        "Go on only if it is the same microphone in the same place."
    )
