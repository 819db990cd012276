"""Durations, sizes and levels in words."""

from solomic import PlaceModel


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


def held_out_figures(model: PlaceModel | None) -> list[tuple[str, str]]:
    """Captions and values."""
    table = model.validation.confusion if model else None
    shares = (table.right, table.wrong, table.unknown) if table else (None,) * 3
    captions = ("Held out: right", "Wrong", "Unknown")
    return [
        (caption, "–" if share is None else f"{share:.0%}") for caption, share in zip(captions, shares, strict=True)
    ]
