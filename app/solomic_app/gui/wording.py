"""Durations, sizes, levels, times and settings in words."""

from datetime import datetime
from typing import Any

from solomic import Discovery, Grade
from solomic.messages import MODEL_NAMES
from solomic.showing import counted, some_of

WHERE_NOT_WHO = "Solomic hears where a voice comes from, not whose it is."
_SETTING_TITLES = {
    "epsilon": "Scale ε",
    "band_hz": "Band (Hz)",
    "lags": "Covariance lags",
    "components": "PCA components",
    "keep_level": "Use the level",
    "metric": "Local metric",
    "local_scale": "Adapt ε locally",
    "references": "Training points",
}
# The values of settings whose own names say too little.
_CHOICE_TITLES = {
    "ripple": "echo ripple",
    "spectrum": "log spectrum",
    "envelope": "spectral envelope",
    "floor": "regularised inverse",
    "plain": "Euclidean",
    "product": "product ÃᵀÃ",
    "linear": "local linear fit",
    "gaussian": "weighted mean",
    **MODEL_NAMES,
}
TONES = {Grade.GOOD: "good", Grade.COARSE: "warning", Grade.NOT_USABLE: "bad", Grade.UNMEASURED: ""}


def duration_text(seconds: float) -> str:
    """Write a duration, as in '40 s', '12 min' or '1 h 05 min'."""
    minutes = round(seconds / 60)
    if seconds < 55:
        return f"{seconds:.0f} s"
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"


def size_text(size: float) -> str:
    """Write a number of bytes in MB or GB."""
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def decibels_text(level_db: float, unit: str = "dBFS") -> str:
    """Write a level in whole decibels, with a true minus sign."""
    return f"{level_db:z.0f} {unit}".replace("-", "−")


def exclusion_text(reason: str) -> str:
    """Say that a take is excluded, and why."""
    return f"Excluded: {reason}"


def recording_text(found: Discovery) -> str:
    """Sum up what was found in a recording, as in '4 places in 25 min of meeting.wav'."""
    names = some_of([file.name for file in found.files])
    return f"{counted(len(found.places), 'place')} in {duration_text(found.seconds)} of {names}"


def local_time(text: str) -> str:
    """Write a take's time in the local zone. One that an imported table left unreadable stays as it is."""
    try:
        return f"{datetime.fromisoformat(text).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return text


def setting_title(name: str) -> str:
    """Name a member of `Settings` for the user."""
    return _SETTING_TITLES.get(name, name.replace("_", " ").capitalize())


def setting_text(name: str, value: Any) -> str:
    """Write a setting's value as it is typed, or "" where training chooses."""
    if isinstance(value, tuple):
        return ("–" if name == "band_hz" else ", ").join(f"{member:g}" for member in value)
    return "" if value is None else f"{value:.10g}"


def setting_words(name: str, value: object) -> str:
    """Write a setting's value for reading, as in 'automatic' or 'yes'."""
    if value is None:
        return "automatic"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3g}"
    return _CHOICE_TITLES.get(value, value) if isinstance(value, str) else setting_text(name, value)


def model_title(name: str) -> str:
    """Name a model of positions at the start of a line, as in 'Diffusion map'."""
    return MODEL_NAMES[name][0].upper() + MODEL_NAMES[name][1:]
