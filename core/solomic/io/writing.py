"""Writes files whole or not at all, and tables with text that a spreadsheet does not run."""

import csv
import io
import math
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import numpy as np

from solomic.errors import InputError

# Apostrophes that a text had before are part of the match, so that the guard can be taken off again exactly.
_FORMULA = re.compile(r"'*[\s=+\-@]")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary name to write to. That file takes the place of `path` only once it is complete."""
    draft = path.parent / f".{uuid.uuid4().hex}{path.suffix}"
    try:
        draft.touch()  # A place that cannot be written shows before the work, and under the name that was asked for.
        draft.unlink()
        yield draft
        draft.replace(path)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def free_path(folder: Path, name: str, suffix: str = "") -> Path:
    """Return a path that does not exist yet: of that name, or else of name-2, name-3 and so on."""
    paths = (folder / f"{name}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def unwritable(path: Path, error: OSError) -> InputError:
    """Return the error that tells the user why a file cannot be written."""
    return InputError(f"{path} cannot be written: {error.strerror or error}. Choose another place.")


def write_text(path: Path, text: str) -> None:
    """Write a text in UTF-8, whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", "replace")


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table as CSV.

    Numbers keep every digit, None and NaN are empty cells, and text that looks like a formula gets an apostrophe.
    """
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    text = table.getvalue()
    with replacing(Path(path)) as draft:
        # Excel reads UTF-8 only after a byte-order mark.
        draft.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace"))


def unguarded(cell: str) -> str:
    """Return a cell without the apostrophe that `write_csv` put before a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _cell(value: object) -> object:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(value)
    return int(value) if isinstance(value, bool | np.bool_) else value
