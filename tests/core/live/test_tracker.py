import numpy as np
import pytest

from solomic import Estimate
from solomic.data.region import Region
from solomic.data.space import Space
from solomic.live.tracker import Tracker

AZIMUTH = Space(("azimuth_deg",))
CIRCLE = Region(AZIMUTH, np.arange(360.0)[:, None])
TIMES = np.arange(1, 101) / 10


def track(positions, region=CIRCLE, half_width=0.3):
    tracker, names, results = Tracker(region), region.space.names, []
    for time, position in zip(TIMES, np.reshape(positions, (len(TIMES), -1)), strict=True):
        interval = {name: (value - half_width, value + half_width) for name, value in zip(names, position, strict=True)}
        result = tracker.update(time, 0.5, Estimate(region.space.named(position), interval))
        results.append(list(result.position.values()) if result.position else [np.nan] * len(names))
    return np.squeeze(results)


def test_the_windows_delay_is_made_up_also_through_zero():
    errors = AZIMUTH.difference(track((350 + 3 * (TIMES - 0.25)) % 360)[:, None], (350 + 3 * TIMES)[:, None])
    assert np.abs(errors[10:]).max() < 0.01


def test_a_source_at_rest_is_steadied():
    jitter = np.convolve(np.random.default_rng(0).normal(0, 0.18, 104), np.ones(5) / 5**0.5, "valid")
    assert np.std(track(40 + jitter)[35:]) < 0.8 * np.std(jitter[35:])


def test_one_wild_estimate_is_ignored_and_a_jump_is_followed():
    positions = np.where(TIMES <= 6, 40.0, 200.0)
    positions[30] = 120
    tracked = track(positions)
    assert tracked[:60] == pytest.approx(40, abs=0.01) and tracked[62:] == pytest.approx(200, abs=0.01)


@pytest.mark.parametrize("goal", [10, 14, 28, 45, 350])
@pytest.mark.parametrize("half_width", [0.3, 1.0])
def test_a_jump_of_any_size_does_not_overshoot(goal, half_width):
    jump = AZIMUTH.difference(np.array([goal]), np.array([8]))[0]
    tracked = track(np.where(TIMES <= 5, 8.0, goal), half_width=half_width)
    covered = np.sign(jump) * AZIMUTH.difference(tracked[:, None], np.array([8]))[:, 0]
    assert covered.max() <= abs(jump) + half_width and covered[62:] == pytest.approx(abs(jump), abs=half_width)


def test_scattered_estimates_give_no_position():
    assert np.isnan(track(np.random.default_rng(0).uniform(0, 360, 100))[3:]).mean() > 0.9


def test_a_fast_source_is_caught_up_with():
    tracked = track(40 + 25 * np.maximum(TIMES - 0.25 - 3, 0))
    assert tracked[45:] == pytest.approx(40 + 25 * (TIMES[45:] - 3), abs=0.1)


def test_each_axis_has_its_own_speed_and_none_leaves_the_region():
    floor = Region(Space(("x_m", "y_m")), np.mgrid[0:1.01:0.1, 0:1.01:0.1].reshape(2, -1).T)
    tracked = track(np.c_[np.minimum(0.2 * (TIMES - 0.25) + 0.1, 1), np.full(100, 0.5)], floor, half_width=0.01)
    assert tracked[29] == pytest.approx([0.7, 0.5], abs=1e-3)
    assert tracked[:, 0].max() <= 1


@pytest.mark.parametrize("speed", [0.4, 1.2])
def test_the_interval_holds_a_walker_who_is_heard_only_at_each_syllable(speed):
    def walk(time):
        return np.abs((speed * time + 3) % 6 - 3)

    tracker, held = Tracker(Region(Space(("x_m",)), np.arange(0, 3.01, 0.05)[:, None])), []
    for time in TIMES:
        heard = walk(max(time - 0.1, 0) // 0.4 * 0.4)
        if interval := tracker.update(
            time, 0.5, Estimate({"x_m": heard}, {"x_m": (heard - 0.02, heard + 0.02)})
        ).interval:
            held.append(interval["x_m"][0] <= walk(time) <= interval["x_m"][1])
    assert len(held) > 80 and np.mean(held) >= 0.8


def test_the_mirror_turns_the_other_way_and_outlasts_a_window_without_one():
    tracker = Tracker(CIRCLE)
    for time in TIMES[:30]:
        angle = 20 + 4 * (time - 0.25)
        mirror = {"azimuth_deg": 180 - angle} if time < 3 else None
        result = tracker.update(time, 0.5, Estimate({"azimuth_deg": angle}, mirror=mirror))
    assert (result.position["azimuth_deg"], result.mirror["azimuth_deg"]) == pytest.approx((32, 148), abs=0.3)
