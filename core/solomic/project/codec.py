"""Frozen dataclasses as JSON and as plain HDF5 groups.

The type hints say what to build, so a file cannot name code to run: where a hint is a union of dataclasses, the stored
tag only chooses among its members. A field that is missing takes its default.
"""

import dataclasses
import json
import types
import typing
from collections.abc import Mapping
from enum import Enum
from functools import cache
from typing import Any, TypeVar

import h5py
import numpy as np

T = TypeVar("T")

_TAG = "@type"


class Unknown(ValueError):
    """A field, type or choice that this version does not have."""

    def __init__(self, what: object) -> None:
        super().__init__(f"{str(what)[:80]!r} is from a newer version of Solomic")


@cache
def field_hints(kind: Any) -> dict[str, Any]:
    """Map a dataclass's fields to their type hints."""
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


def options(hint: Any) -> list[Any]:
    """List the types that a hint allows, None aside."""
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    return [option for option in typing.get_args(hint) if option is not type(None)] if is_union else [hint]


def write_array(group: h5py.Group, name: str, array: np.ndarray, chunks: tuple[int, ...] | None = None) -> None:
    """Store an array with a checksum, and in a type that MATLAB reads."""
    stored = array.astype(np.uint8) if array.dtype == bool else array
    dataset = group.create_dataset(name, data=stored, fletcher32=array.size > 0 and array.ndim > 0, chunks=chunks)
    if array.dtype == bool:
        dataset.attrs["logical"] = 1


def write_tree(group: h5py.Group, value: Any, hint: Any = None) -> None:
    """Store a dataclass in a group: arrays as datasets, what holds arrays as groups, and the rest as one JSON text."""
    plain = _tag(value, hint)
    for name, (member, member_hint) in _members(value, hint).items():
        if isinstance(member, np.ndarray):
            write_array(group, name, member)
        elif _holds_array(member):
            write_tree(group.create_group(name), member, member_hint)
        else:
            plain[name] = to_plain(member, member_hint)
    group.attrs["values"] = json.dumps(plain)


def read_tree(group: h5py.Group, hint: Any) -> Any:
    """Build the value that `write_tree` stored."""
    return _build(group, hint)


def to_json(value: Any, hint: Any = None) -> str:
    """Encode a value as JSON."""
    return json.dumps(to_plain(value, hint))


def from_json(text: str | bytes, kind: type[T]) -> T:
    """Build a value of this kind from JSON. Raises `Unknown` for what a newer version wrote."""
    return typing.cast(T, _build(json.loads(text), kind))


def _records(hint: Any) -> dict[str, type]:
    return {kind.__name__: kind for kind in options(hint) if isinstance(kind, type) and dataclasses.is_dataclass(kind)}


def _tag(value: Any, hint: Any) -> dict[str, Any]:
    return {_TAG: type(value).__name__} if dataclasses.is_dataclass(value) and len(_records(hint)) > 1 else {}


def _arguments(hint: Any, origin: type) -> tuple[Any, ...]:
    """Those of the hint's option that is an `origin`, such as (int, ...) of tuple[int, ...] | None."""
    fitting = (option for option in options(hint) if isinstance(typing.get_origin(option), type))
    return next((typing.get_args(option) for option in fitting if issubclass(typing.get_origin(option), origin)), ())


def _item_hints(hint: Any, count: int) -> tuple[Any, ...]:
    items = _arguments(hint, tuple) or (None, ...)
    return items[:1] * count if items[-1] is Ellipsis else items


def _value_hint(hint: Any) -> Any:
    return (_arguments(hint, Mapping) or (str, None))[1]


def _members(value: Any, hint: Any) -> dict[str, tuple[Any, Any]]:
    """List the parts of a dataclass, a sequence or a mapping by name, each with its type hint."""
    if dataclasses.is_dataclass(value):
        return {name: (getattr(value, name), own) for name, own in field_hints(typing.cast(Any, type(value))).items()}
    if isinstance(value, tuple | list):
        return {str(index): pair for index, pair in enumerate(zip(value, _item_hints(hint, len(value)), strict=True))}
    if isinstance(value, Mapping):
        return {name: (member, _value_hint(hint)) for name, member in value.items()}
    return {}


def _holds_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) or any(_holds_array(member) for member, _ in _members(value, None).values())


def to_plain(value: Any, hint: Any = None) -> Any:
    """Turn a value into the lists, dicts and scalars that JSON can hold."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, np.generic):
        return value.item()
    members = {name: to_plain(*member) for name, member in _members(value, hint).items()}
    if isinstance(value, tuple | list):
        return list(members.values())
    return _tag(value, hint) | members if dataclasses.is_dataclass(value) or isinstance(value, Mapping) else value


def _build(stored: Any, hint: Any) -> Any:
    if isinstance(stored, h5py.Dataset):
        return stored[()].astype(bool) if "logical" in stored.attrs else stored[()]
    if isinstance(stored, h5py.Group):
        stored = json.loads(stored.attrs["values"]) | {name: stored[name] for name in stored}
        if _arguments(hint, tuple) and not _records(hint):
            stored = [stored[str(index)] for index in range(len(stored))]
    if not isinstance(stored, dict | None) and len(_records(hint)) == len(options(hint)):
        raise TypeError(f"{' or '.join(_records(hint))} is not stored as a {type(stored).__name__}")
    if isinstance(stored, list):
        return tuple(map(_build, stored, _item_hints(hint, len(stored))))
    if isinstance(stored, dict):
        if records := _records(hint):
            return _record(stored, records)
        return {name: _build(member, _value_hint(hint)) for name, member in stored.items()}
    kind = options(hint)[0]
    if stored is not None and isinstance(kind, type) and issubclass(kind, Enum):
        if stored not in [member.value for member in kind]:
            raise Unknown(stored)
        return kind(stored)
    return stored


def _record(members: dict[str, Any], records: dict[str, type]) -> Any:
    """Build the dataclass that a tag names. With no tag it is the first of a union, so a hint can grow into one."""
    tag = members.pop(_TAG, next(iter(records)))
    if tag not in records:
        raise Unknown(tag)
    hints = field_hints(records[tag])
    if unknown := members.keys() - hints.keys():
        raise Unknown(min(unknown))
    return records[tag](**{name: _build(member, hints[name]) for name, member in members.items()})
