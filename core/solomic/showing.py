"""How results appear: counted in a sentence, as a line each in a notebook, and as rows for a data frame."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

Records = list[dict[str, Any]]
"""Rows that `pandas.DataFrame` takes as they are: the same keys in each, and a plain value or None under every key."""

_MOST_ITEMS = 3
_LONGEST_TEXT = 80


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as '1 take' or '2,000 takes'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """The first few names, such as 'a, b, c and 4 more'."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def clock_text(seconds: float) -> str:
    """A duration as m:ss, or from an hour on as h:mm:ss."""
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def records_of(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Records:
    """Turn a table into one dictionary for each row, with numpy's scalars as plain values."""
    plain = ([value.item() if isinstance(value, np.generic) else value for value in row] for row in rows)
    return [dict(zip(header, row, strict=True)) for row in plain]


def short_repr(record: Any, *names: str) -> str:
    """A one-line repr of a dataclass, in which arrays and long collections are counted and not printed.

    It shows the named attributes, or else the fields that differ from their defaults.
    """
    if not names:
        fields = [field for field in dataclasses.fields(record) if field.repr]
        names = tuple(field.name for field in fields if _short(getattr(record, field.name)) != _short(field.default))
    shown = (f"{name}={_short(value)}" for name in names if (value := getattr(record, name)) is not None)
    return f"{type(record).__name__}({', '.join(shown)})"


def _short(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"<{' × '.join(map(str, value.shape))} array>"
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, Mapping):
        text = "{" + ", ".join(f"{key!r}: {_short(member)}" for key, member in value.items()) + "}"
    elif isinstance(value, tuple | list):
        text = f"({', '.join(map(_short, value[: _MOST_ITEMS + 1]))}{',' * (len(value) == 1)})"
    else:
        return repr(value)
    return f"<{counted(len(value), 'item')}>" if len(value) > _MOST_ITEMS or len(text) > _LONGEST_TEXT else text
