"""The takes as rows of one compound dataset, so that thousands load in one read.

Each field of `Take` is a column, whose type follows from its hint: a text, a flag, a whole number, a number, or one
number for each axis. NaN stands for None. A column that a file lacks takes the field's default.
"""

import typing
from collections.abc import Sequence
from typing import Any

import h5py
import numpy as np

from solomic.data.take import Exclusion, Take
from solomic.project import codec

_HINTS = {name: codec.options(hint)[0] for name, hint in codec.field_hints(Take).items()}
# These follow from `exclusions`, and are written for other programs. Up to format 3 they were all that was stored.
DERIVED = {"excluded": bool, "reason": str, "withdrawn": bool}
_COLUMNS = _HINTS | DERIVED
_SCALARS = {str: h5py.string_dtype(), bool: "u1", int: "i8", Exclusion: "u1", float: "f8"}
_SPAN = tuple[int, int]  # of frames; 0, 0 stands for None


def create(file: h5py.File, axes: int) -> None:
    """Make an empty table, for positions on so many axes."""
    types = _SCALARS | {_SPAN: ("i8", (2,)), tuple[float, ...]: ("f8", (axes,))}
    columns = np.dtype([(name, types[hint]) for name, hint in _COLUMNS.items()])
    file.create_dataset("takes", (0,), columns, maxshape=(None,), chunks=(64,))


def lacks_columns(file: h5py.File) -> bool:
    """Tell whether the table is of an older format."""
    return bool(_HINTS.keys() - set(file["takes"].dtype.names))


def rebuild(file: h5py.File, takes: Sequence[Take]) -> None:
    """Write the table anew, with today's columns."""
    del file["takes"]
    create(file, len(file.attrs["axes"]))
    write(file, takes)


def read(file: h5py.File) -> list[dict[str, Any]]:
    """Return each row as a mapping from the file's columns to Python values."""
    rows = file["takes"][()]
    if unknown := set(rows.dtype.names) - _COLUMNS.keys():
        raise codec.Unknown(min(unknown))
    columns = {name: _values(rows[name], _COLUMNS[name]) for name in rows.dtype.names}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def take_of(row: dict[str, Any]) -> Take:
    """Build a take from a row that `read` gave."""
    return Take(**{name: value for name, value in row.items() if name not in DERIVED})


def write(file: h5py.File, takes: Sequence[Take]) -> None:
    """Replace or append rows. Ids count from 1 and an erased take keeps its row, so an id gives the row."""
    if not takes:
        return
    table = file["takes"]
    takes = sorted(takes, key=lambda take: take.id)
    rows = np.zeros(len(takes), table.dtype)
    for name, hint in _COLUMNS.items():
        values = [getattr(take, name) for take in takes]
        if hint is str:  # HDF5 strings end at a NUL, and file names can hold bytes that are no text.
            values = [text.replace("\0", " ").encode(errors="replace") for text in values]
        if hint is Exclusion:
            values = [flags.value for flags in values]
        none = np.full(rows[name].shape[1:], 0 if hint == _SPAN else np.nan)
        rows[name] = [none if value is None else value for value in values]
    table.resize((max(len(table), takes[-1].id),))
    table[rows["id"] - 1] = rows


def _values(column: np.ndarray, hint: Any) -> list[Any]:
    if hint is str:
        return [text.decode() for text in column]
    if typing.get_origin(hint) is tuple:
        absent = column[:, 1] == 0 if hint == _SPAN else np.isnan(column).any(1)
        return [None if none else tuple(row) for row, none in zip(column.tolist(), absent, strict=True)]
    return [None if value != value else hint(value) for value in column.tolist()]
