import shutil

import pytest
import soundfile

from solomic import PLACES, Calibration
from support.meetings import ORDER, RATE, Table


@pytest.fixture(scope="module")
def table():
    return Table(seed=1)


@pytest.fixture(scope="module")
def meeting(table, tmp_path_factory):
    sound, turns = table.meeting(ORDER)
    soundfile.write(path := tmp_path_factory.mktemp("meeting") / "meeting.wav", sound.samples, RATE)
    with Calibration.create(path.with_suffix(".h5"), PLACES) as project:
        project.discover(path)
    return path, sound, turns


@pytest.fixture
def discovered(meeting, tmp_path):
    with Calibration.open(shutil.copy(meeting[0].with_suffix(".h5"), tmp_path)) as project:
        yield project


@pytest.fixture
def empty(tmp_path):
    with Calibration.create(tmp_path / "new.h5", PLACES) as project:
        yield project
