"""Frozen dataclasses as plain HDF5 groups. The type hints say what to build, so a file cannot name code to run."""

import dataclasses
import json
import types
import typing
from functools import cache
from typing import Any, TypeVar

import h5py
import numpy as np

T = TypeVar("T")


@cache
def _fields(kind: type) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


def _without_none(hint: Any) -> Any:
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        return next(option for option in typing.get_args(hint) if option is not type(None))
    return hint


def write_array(group: h5py.Group, name: str, array: np.ndarray, chunks: tuple[int, ...] | None = None) -> None:
    """With a checksum, and in types that MATLAB reads."""
    stored = array.astype(np.uint8) if array.dtype == bool else array
    dataset = group.create_dataset(name, data=stored, fletcher32=array.size > 0 and array.ndim > 0, chunks=chunks)
    if array.dtype == bool:
        dataset.attrs["logical"] = 1


def write_tree(group: h5py.Group, value: Any) -> None:
    """Arrays become datasets, dataclasses groups, and the remaining fields one JSON attribute."""
    plain = {}
    for name in (field.name for field in dataclasses.fields(value)):
        member = getattr(value, name)
        if isinstance(member, np.ndarray):
            write_array(group, name, member)
        elif dataclasses.is_dataclass(member):
            write_tree(group.create_group(name), member)
        else:
            plain[name] = member
    group.attrs["values"] = to_json(plain)


def read_tree(group: h5py.Group, kind: type[T]) -> T:
    plain = json.loads(group.attrs["values"])
    members: dict[str, Any] = {}
    for name, hint in _fields(kind).items():  # type: ignore[arg-type]
        if name in plain:
            members[name] = _build(plain[name], hint)
        elif isinstance(stored := group[name], h5py.Group):
            members[name] = read_tree(stored, _without_none(hint))
        else:
            members[name] = stored[()].astype(bool) if "logical" in stored.attrs else stored[()]
    return kind(**members)


def to_json(value: Any) -> str:
    return json.dumps(value, default=lambda odd: odd.item() if isinstance(odd, np.generic) else dataclasses.asdict(odd))


def from_json(text: str | bytes, kind: type[T]) -> T:
    return typing.cast(T, _build(json.loads(text), kind))


def _build(value: Any, hint: Any) -> Any:
    hint = _without_none(hint)
    if value is None:
        return None
    if dataclasses.is_dataclass(hint) and isinstance(hint, type):
        return hint(**{name: _build(member, _fields(hint)[name]) for name, member in value.items()})
    if typing.get_origin(hint) is tuple:
        items = typing.get_args(hint)
        hints = [items[0]] * len(value) if items[-1] is Ellipsis else items
        return tuple(_build(item, item_hint) for item, item_hint in zip(value, hints, strict=True))
    return value
