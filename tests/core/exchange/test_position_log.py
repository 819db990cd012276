import numpy as np
import pytest
import soundfile

from solomic import Calibration, InputError
from solomic.capture.rig import listen
from solomic.exchange.importing import read_source
from support.virtual_room import RATE, quick_rig


def logged(folder, times, cells, axes="azimuth_deg", sound=None):
    sound = np.random.default_rng(0).normal(0, 0.1, 10 * RATE) if sound is None else sound
    soundfile.write(folder / "way.wav", sound, RATE)
    rows = [f"way.wav,{time:.3f},{cells(time)}" for time in times]
    (folder / "log.csv").write_text("\n".join([f"file,time_s,{axes}", *rows]), encoding="utf-8")
    return folder / "log.csv"


@pytest.mark.parametrize("per_second", [1, 10, 100])
def test_a_log_at_any_rate_labels_each_half_second_across_north(tmp_path, per_second):
    log = logged(tmp_path, np.arange(-1, 11.001, 1 / per_second), lambda time: (355 + time) % 360)
    with Calibration.from_files(tmp_path / "room.h5", log) as project:
        takes = project.takes
    assert [take.position[0] % 360 for take in takes] == pytest.approx((355.25 + np.arange(20) / 2) % 360, abs=1e-3)
    assert [take.travel for take in takes] == pytest.approx([0.5] * 20, abs=0.02)
    assert len({take.stretch for take in takes}) == 5


def test_a_tracker_s_scatter_is_stated_and_its_gaps_are_left_out(tmp_path):
    rng = np.random.default_rng(0)

    def cells(time):
        return ",," if 3 < time < 7 else ",".join(map(str, [1 + 0.03 * time + rng.normal(0, 0.01), 2, 1.2]))

    items = read_source(logged(tmp_path, np.arange(501) / 50, cells, "x_m,y_m,z_m")).items
    assert [item.labels.position[0] for item in items] == pytest.approx(
        1 + 0.03 * np.add.outer([0.25, 7.25], np.arange(6) / 2).ravel(), abs=0.007
    )
    assert np.mean([item.labels.label_spread for item in items]) == pytest.approx(0.01 / 25**0.5, rel=0.3)


def test_a_log_by_another_clock_is_refused(tmp_path):
    with pytest.raises(InputError, match="from the start of the file"):
        read_source(logged(tmp_path, 1.7e9 + np.arange(100) / 10, lambda time: 5))


@pytest.mark.parametrize(("speed", "is_hasty"), [(1, False), (8, True)])
def test_haste_is_heard(tmp_path, speed, is_hasty):
    rig = quick_rig()
    rig.hide(lambda seconds: speed * seconds)
    log = logged(tmp_path, np.arange(41) / 10, lambda time: speed * time, sound=listen(rig, 4).samples)
    assert ("too fast" in " ".join(read_source(log).remarks)) == is_hasty
