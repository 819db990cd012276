"""Durations, sizes, levels and a model's figures in words."""

from datetime import datetime

from solomic import Discovery, Grade, PlaceModel
from solomic.exchange.source import counted, some_of
from solomic.method.model import AnyModel
from solomic.space import Space

WHERE_NOT_WHO = "Solomic hears where a voice comes from, not whose it is."
TONES = {Grade.GOOD: "good", Grade.COARSE: "warning", Grade.NOT_USABLE: "bad", Grade.UNMEASURED: ""}


def duration_text(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 55:
        return f"{seconds:.0f} s"
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def decibels_text(level_db: float, unit: str = "dBFS") -> str:
    return f"{level_db:z.0f} {unit}".replace("-", "−")


def exclusion_text(reason: str) -> str:
    return f"Excluded: {reason}"


def error_text(space: Space, error: float | None) -> str:
    return "–" if error is None else space.format_distance(error)


def headline(model: AnyModel) -> list[tuple[str, str]]:
    """The held-out figures, each under its caption."""
    if isinstance(model, PlaceModel):
        table = model.validation.confusion
        shares = {"Right": table.right, "Wrong": table.wrong, "Unknown": table.unknown}
        return [(caption, f"{share:.0%}") for caption, share in shares.items() if share is not None]
    if not (tested := model.validation):
        return []
    own = [("Positions recognised", "{} of {}".format(*tested.recognised))] if tested.recognised else []
    if not tested.interpolates:
        return [*own, ("Between them", "unknown")]
    return [*own, ("Held-out error", error_text(model.space, tested.rmse)), ("Answered", f"{tested.answered:.0%}")]


def recording_text(found: Discovery) -> str:
    names = some_of([file.name for file in found.files])
    return f"{counted(len(found.places), 'place')} in {duration_text(found.seconds)} of {names}"


def local_time(text: str) -> str:
    """Of a take's time, which an imported table may have left unreadable."""
    try:
        return f"{datetime.fromisoformat(text).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return text
