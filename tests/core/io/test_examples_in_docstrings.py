import doctest

import pytest

from solomic.data import turn
from solomic.io import audio, importing, options, transcripts, turns


@pytest.mark.parametrize("module", [audio, importing, options, transcripts, turn, turns], ids=lambda one: one.__name__)
def test_the_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted > 0) == (0, True)
