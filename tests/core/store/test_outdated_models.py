"""A model of an earlier method is trained again from the cached spectra, without being asked."""

import shutil
import stat
from pathlib import Path

import h5py
import pytest

from solomic import Calibration


@pytest.fixture(params=["project", "small copy"])
def stored(request, tmp_path):
    """A file of format 1, and a recording from 12°."""
    path = Path(shutil.copy(Path(__file__).with_name("format-1.h5"), tmp_path))
    with Calibration.open(path, read_only=True) as calibration:
        question = calibration.audio(calibration.take(3))
    if request.param == "small copy":
        with h5py.File(path, "r+") as file:
            del file["audio"]
            for name, rows in list(file["spectra"].items()):
                power = rows[:1]
                del file["spectra"][name]
                file["spectra"][name] = power
    return path, question


def answers(calibration, question):
    with calibration:
        return calibration.locate(question).position == pytest.approx({"azimuth_deg": 12}, abs=0.3)


def test_it_is_renewed_in_the_file_once(stored):
    path, question = stored
    assert answers(Calibration.open_to_answer(path), question)
    with Calibration.open(path, read_only=True) as calibration:
        assert (calibration.status.model, calibration.model_is_outdated) == ("current", False)
        assert len(calibration.takes) == 5


def test_a_read_only_or_protected_file_is_left_as_it_is(stored):
    path, question = stored
    before = path.read_bytes()
    assert answers(Calibration.open(path, read_only=True), question)
    path.chmod(stat.S_IRUSR)
    assert answers(Calibration.open_to_answer(path), question)
    assert path.read_bytes() == before


def test_it_answers_beside_a_writer(stored):
    path, question = stored
    with Calibration.open(path):
        assert answers(Calibration.open_to_answer(path), question)
