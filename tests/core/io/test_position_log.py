import numpy as np
import pytest
import soundfile

from solomic import Calibration, ImportOptions, InputError, Question
from solomic.capture.rig import record_query
from solomic.io.importing import read_source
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
    log = logged(tmp_path, np.arange(41) / 10, lambda time: speed * time, sound=record_query(rig, 4).samples)
    assert ("too fast" in " ".join(read_source(log).remarks)) == is_hasty


def track(folder, fault, per_second=10, way=lambda time: 0.1 + 0.03 * time, **options):
    """What is read from a log along x, in which `fault` replaces readings."""

    def cells(time):
        return f"{way(time) if fault(time) is None else fault(time):.4f}"

    log = logged(folder, np.arange(10 * per_second + 1) / per_second, cells, "x_m")
    source = read_source(log, ImportOptions(**options))
    middles = [float(item.labels.source.split()[-2]) for item in source.items]
    return np.array(middles), np.array([item.labels.position[0] for item in source.items]), " ".join(source.remarks)


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        (lambda time: 0 if 4 <= time < 5 else None, "4 to 4.9 s"),
        (lambda time: 0 if time < 3 else None, "0 to 2.9 s"),
        (lambda time: 0 if time > 4 else None, "4.1 to 10 s"),
        (lambda time: 0 if round(10 * time) % 2 else None, "0.1 s, 0.3 s"),
        (lambda time: -9999 if 2 <= time < 8 else None, "2 to 7.9 s"),
        (lambda time: {4.0: 0.11, 4.1: 0.05, 4.2: 0, 4.3: 0, 4.4: 0.12}.get(time), "4 to 4.4 s"),
        (lambda time: 0.9 - 0.01 * time if 3 <= time < 6 else None, "3 to 5.9 s"),
        (lambda time: 0.19 if 3 <= time < 7 else None, "3 to 6.9 s"),
    ],
    ids=["zeros", "found-late", "lost-for-good", "flicker", "sentinel", "smoothed", "another-marker", "frozen"],
)
def test_readings_that_no_source_can_cause_are_named_and_not_used(tmp_path, fault, named):
    middles, labels, remarks = track(tmp_path, fault)
    assert len(labels) >= 8
    assert labels == pytest.approx(0.1 + 0.03 * middles, abs=0.003)
    assert f"makes impossible jumps at {named}" in remarks


@pytest.mark.parametrize(
    "way",
    [
        lambda time: 0.03 * (time - 5),
        lambda time: 0.03 * max(time - 4, 0),
        lambda time: 0.03 * (min(time, 3) + max(time - 7, 0)),
        lambda time: 0.1 * (2 - abs(time // 2 - 2)),
        lambda time: 0.2,
    ],
    ids=["through-zero", "waiting-at-zero", "pausing", "stops-there-and-back", "still"],
)
def test_true_ways_lose_nothing(tmp_path, way):
    _, labels, remarks = track(tmp_path, lambda time: None, way=way)
    assert (len(labels), "jumps" in remarks) == (20, False)


def test_a_jump_that_lasts_is_asked_about(tmp_path):
    def reset(time):
        return 0.03 * (time - 6) + 0.001 if time >= 6 else None

    with pytest.raises(Question, match=r"At 6 s, .* from 0.277 m to 0.001 m"):
        track(tmp_path, reset)
    assert track(tmp_path, reset, jumps="faults")[0].max() < 6
    assert len(track(tmp_path, reset, jumps="real")[0]) == 20


def test_a_clock_that_starts_again_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"goes back from 4\.9 s to 0 s"):
        read_source(logged(tmp_path, np.arange(100) % 50 / 10, lambda time: time))


def test_a_log_in_milliseconds_finds_the_audio_of_its_name(tmp_path):
    logged(tmp_path, [], None)
    rows = "".join(f"{time},{0.1 + 3e-5 * time:.6f}\n" for time in range(0, 10_001, 10))
    (tmp_path / "way.csv").write_text("time_ms,x_m\n" + rows)
    assert read_source(tmp_path / "way.csv").items[10].labels.position == pytest.approx([0.2575], abs=1e-3)
    (tmp_path / "way.csv").write_text("t,x_m\n" + "".join(f"{time},0.2\n" for time in range(0, 10_000, 100)))
    with pytest.raises(Question, match="--time-unit=ms"):
        read_source(tmp_path / "way.csv")
