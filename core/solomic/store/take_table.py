"""The takes as rows of one compound dataset, so that thousands load in one read."""

from collections.abc import Sequence

import h5py
import numpy as np

from solomic.take import Take

_TEXTS = ("time", "source", "cloud", "reason", "note", "digest")
_NUMBERS = {
    "id": "i8",
    "pass_number": "i8",
    "rate": "i8",
    "frames": "i8",
    "channels": "i8",
    "level_db": "f8",
    "peak": "f8",
}
_FLAGS = ("is_response", "excluded")


def create(file: h5py.File, axes: int) -> None:
    columns: list[tuple] = [*_NUMBERS.items(), ("position", "f8", (axes,)), ("steady", "i8", (2,))]
    columns += [(name, "u1") for name in _FLAGS] + [(name, h5py.string_dtype()) for name in _TEXTS]
    file.create_dataset("takes", (0,), np.dtype(columns), maxshape=(None,), chunks=(64,))


def read(file: h5py.File) -> tuple[Take, ...]:
    rows = file["takes"][()]
    columns = {name: rows[name].tolist() for name in _NUMBERS}
    columns |= {name: rows[name].astype(bool).tolist() for name in _FLAGS}
    columns |= {name: [text.decode() for text in rows[name]] for name in _TEXTS}
    labelled = ~np.isnan(rows["position"]).any(1)
    columns["position"] = [
        tuple(p) if known else None for p, known in zip(rows["position"].tolist(), labelled, strict=True)
    ]
    columns["steady"] = [tuple(span) if span[1] else None for span in rows["steady"].tolist()]
    return tuple(Take(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True))


def write(file: h5py.File, takes: Sequence[Take]) -> None:
    """Replace or append rows. Ids count from 1 and takes are never deleted, so an id gives the row."""
    if not takes:
        return
    table = file["takes"]
    takes = sorted(takes, key=lambda take: take.id)
    rows = np.zeros(len(takes), table.dtype)
    for name in (*_NUMBERS, *_FLAGS):
        rows[name] = [getattr(take, name) for take in takes]
    for name in _TEXTS:
        # HDF5 strings end at a NUL, and file names can hold bytes that are no text.
        rows[name] = [getattr(take, name).replace("\0", " ").encode(errors="replace") for take in takes]
    rows["position"] = [take.position or (np.nan,) * rows["position"].shape[1] for take in takes]
    rows["steady"] = [take.steady or (0, 0) for take in takes]
    table.resize((max(len(table), takes[-1].id),))
    table[rows["id"] - 1] = rows
