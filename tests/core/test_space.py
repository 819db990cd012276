import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solomic import InputError, Plan, Recording
from solomic.data.region import Region
from solomic.data.space import Space

AZIMUTH, SPHERE, FLOOR = Space.of("azimuth_deg"), Space.of(["azimuth_deg", "elevation_deg"]), Space.of(["x_m", "y_m"])
angles = st.floats(-720, 720)


def arc(*values):
    return Region(AZIMUTH, np.array(values, float)[:, None])


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(angles, angles, angles)
def test_distance_is_the_shorter_arc_wherever_zero_lies(a, b, turn):
    assert AZIMUTH.distance([a + turn], [b + turn]) == pytest.approx(abs((a - b + 180) % 360 - 180), abs=1e-4)


def test_distances_have_the_unit_of_their_axes():
    assert SPHERE.distance([0, 89], [180, 89]) == pytest.approx(2)
    polar = Space.of(["azimuth_deg", "distance_m"])
    assert (polar.unit, polar.distance([0, 3], [90, 4])) == ("m", pytest.approx(5))
    assert (FLOOR.format_distance(0.0283), AZIMUTH.format_distance(0.0714)) == ("2.8 cm", "0.071°")


def test_angles_average_on_the_circle():
    assert AZIMUTH.mean(np.array([[350.0], [20.0]]), [2, 1]) % 360 == pytest.approx(0)


def test_labels_of_one_place_are_one_position():
    assert len(SPHERE.group([(-10, 0), (350, 0), (0, 90), (45, 90)])[0]) == 2


@pytest.mark.parametrize("names", [[], ["a", "a"], list("abcd"), [""]])
def test_impossible_axes_are_refused(names):
    with pytest.raises(InputError, match=r"axes|axis"):
        Space.of(names)


def test_an_arc_across_zero_is_one_run_and_answers_as_it_was_labelled():
    region = arc(340, 350, 0, 10, 20)
    assert (region.closed, region.bounds.ravel().tolist(), region.spacing) == (False, [-20, 20], pytest.approx(10))
    assert region.as_labelled(np.array([[-5.0], [365.0]])).ravel().tolist() == [355, 5]
    assert arc(-10, 0, 10).as_labelled(np.array([355.0])) == -5
    assert region.on_boundary.sum() == 2
    assert (region.overhang(np.array([355.0])), region.overhang(np.array([35.0]))) == (0, pytest.approx(1.5))


def test_a_full_circle_has_no_boundary():
    region = arc(*range(0, 360, 10))
    assert region.closed
    assert not region.on_boundary.any()
    assert not arc(*range(0, 300, 10)).closed


def test_each_axis_of_a_grid_has_its_own_step():
    region = Region(FLOOR, np.array(Plan.grid(FLOOR, [(0, 1, 0.1), (0, 2, 0.5)], 1, 1).positions))
    assert region.steps == pytest.approx([0.1, 0.5])
    assert (~region.on_boundary).sum() >= 9 * 3
    assert region.overhang(np.array([0.55, 2.5])) == pytest.approx(1)


def test_plans_include_both_ends_and_visit_no_place_twice():
    assert len(Plan.grid(AZIMUTH, [(0, 360, 5)], 2, 10)) == 144
    assert Plan.grid(AZIMUTH, [(0.3, 0, 0.1)], 1, 10).positions == ((0.3,), (0.2,), (0.1,), (0.0,))


@pytest.mark.parametrize(("step", "words"), [(0, "step that is not zero"), (1e-9, "a project holds")])
def test_impossible_plans_are_refused_at_once(step, words):
    with pytest.raises(InputError, match=words):
        Plan.grid(AZIMUTH, [(0, 59, step)], 1, 10)


def test_integer_samples_are_scaled_to_full_scale():
    assert Recording(np.array([16384, -32768], np.int16), 8000).samples.ravel().tolist() == [0.5, -1]


@pytest.mark.parametrize(
    ("samples", "rate", "words"),
    [([np.nan, 0.1], 8000, "not numbers"), ([0.1], 100, "sample rate"), (np.zeros((2, 900)), 8000, "900 channels")],
)
def test_impossible_sound_is_refused(samples, rate, words):
    with pytest.raises(InputError, match=words):
        Recording(samples, rate)
