"""Runs the examples in the docstrings of the public results, in which `room` and `home` are trained calibrations."""

import doctest

import numpy as np
import pytest
import soundfile

import solomic
from solomic import evaluation
from solomic.results import estimate, model, verdict
from support.virtual_room import heard_at


@pytest.mark.parametrize("module", [estimate, model, verdict, evaluation], ids=lambda module: module.__name__)
def test_the_examples_run(module, trained_project, places_copy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recording = heard_at(23.4, seconds=2, seed=234)
    soundfile.write("unknown.wav", recording.samples, recording.rate)
    names = {"np": np, "solomic": solomic, "room": trained_project, "home": places_copy}
    failed, attempted = doctest.testmod(module, globs=names)
    assert attempted and not failed
