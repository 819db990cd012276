"""Durations, sizes and levels in words."""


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
    return f"E{reason[1:]}" if reason.startswith("excluded") else f"Excluded: {reason}"
