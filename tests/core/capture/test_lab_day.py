import sys

import pytest

from support.lab_day import lab_day


@pytest.mark.skipif(sys.platform == "win32", reason="reads the signal from the recorder's exit status")
def test_a_day_of_faults_and_kills_loses_nothing_and_lets_nothing_through(tmp_path):
    day = lab_day(tmp_path / "day.h5", seconds=1, rate=16_000, kills=3)
    assert day.planted > 30 and day.kills == 3
    assert not day.missed
    assert len(day.refused) < 0.01 * day.clean
    assert not day.lost and not day.remaining
    assert not day.unfound_labels and not day.false_findings
