"""The examples in the docstrings of the calibration, its values and its exports run as they are shown."""

import doctest

import numpy as np
import pytest

import solomic
from solomic import calibration, describing, exporting
from solomic.data import geometry, plan, take
from support.virtual_room import heard_at

MODULES = (calibration, describing, exporting, geometry, plan, take)
EXAMPLES = [found for module in MODULES for found in doctest.DocTestFinder().find(module) if found.examples]


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    takes = [(heard_at(angle, seconds=2, seed=angle), angle) for angle in range(20, 28)]
    with solomic.Calibration.from_files(tmp_path_factory.mktemp("examples") / "room.h5", takes) as room:
        room.train()
    return room.path, {"np": np, "solomic": solomic, "takes": takes, "query": heard_at(23.4, seconds=2, seed=1)}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_it_runs(example, given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "room.h5").write_bytes(given[0].read_bytes())
    with solomic.Calibration.open("room.h5") as room:
        example.globs = given[1] | {"room": room}
        assert not doctest.DocTestRunner().run(example).failed
