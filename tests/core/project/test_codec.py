import io
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

import h5py
import numpy as np
import pytest

from solomic.project import codec


class Kind(Enum):
    ANGLE = "angle"
    LENGTH = "length"


@dataclass(frozen=True)
class Ripple:
    weights: np.ndarray
    kind: Kind = Kind.ANGLE


@dataclass(frozen=True)
class Delay:
    seconds: float


@dataclass(frozen=True)
class Sum:
    terms: tuple[Ripple | Delay, ...] = ()
    best: Ripple | Delay | None = None
    named: Mapping[str, Ripple | Delay] | None = None
    arrays: tuple[np.ndarray, ...] = ()


def stored_and_read(value):
    with h5py.File(io.BytesIO(), "w") as file:
        codec.write_tree(file, value)
        return codec.read_tree(file, type(value))


@pytest.mark.parametrize(
    "value",
    [
        Sum(),
        Sum((Delay(1.5),), Delay(2.0), {"a": Delay(3.0)}),
        Sum(tuple(Ripple(np.arange(n), Kind.LENGTH) if n % 2 else Delay(n) for n in range(12))),
        Sum(best=Ripple(np.array([True, False])), named={"a": Ripple(np.ones(2))}, arrays=(np.ones(1), np.zeros(0))),
    ],
)
def test_unions_tuples_and_enums_come_back_as_they_were(value):
    assert repr(stored_and_read(value)) == repr(value)


def test_a_missing_field_takes_its_default():
    assert codec.from_json('{"best": {"@type": "Delay", "seconds": 1}}', Sum) == Sum(best=Delay(1))


@pytest.mark.parametrize(
    "text", ['{"best": {"@type": "Sum"}}', '{"later": 1}', '{"best": {"weights": 1, "kind": "colour"}}']
)
def test_only_what_the_hints_name_is_built(text):
    with pytest.raises(codec.Unknown):
        codec.from_json(text, Sum)
