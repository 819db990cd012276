"""A project's history in words: its trainings, its morning checks, and the upgrade of its file."""

from solomic.data.batches import local


def run_name(number: int, time: str) -> str:
    """Name a training by its number and its ISO 8601 time."""
    return f"Run {number}, {_to_the_minute(time)}"


def run_choices(takes: int, features: str, band_hz: tuple[float, float], epsilon: float) -> str:
    """Say on how many takes a diffusion map was trained, and how."""
    return f"{takes:,} takes, {features} from {band_hz[0]:.0f} to {band_hz[1]:.0f} Hz, ε {epsilon:.3g}"


def check_time(time: str, is_of_present_model: bool) -> str:
    """Say when a morning check was made, with a remark if the model has changed since."""
    return _to_the_minute(time) + ("" if is_of_present_model else " (the model has changed since)")


def upgrade_notice(name: str, old_format: int, new_format: int) -> str:
    """Tell the user that the first change has upgraded an older file."""
    return (
        f"With this change, {name} went from format {old_format} to format {new_format}. "
        "Earlier versions of Solomic can no longer open it."
    )


def _to_the_minute(time: str) -> str:
    return f"{local(time):%Y-%m-%d %H:%M}"
