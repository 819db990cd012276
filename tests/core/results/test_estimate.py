import pytest

from solomic import Estimate
from solomic.data.space import Space
from solomic_app.cli.locate import describe

AHEAD = {"azimuth_deg": 0.0}, {"azimuth_deg": (-1.0, 1.0)}


def test_a_position_or_a_place_is_an_answer():
    assert Estimate(*AHEAD).status == Estimate(place="0").status == "ok"
    answer = Estimate(place="sofa", probability=0.9).to_json()
    assert [answer[key] for key in ("place", "probability", "position", "offset")] == ["sofa", 0.9, None, None]


def test_silence_is_unknown_in_a_recording_and_quiet_in_a_stream():
    recording, moment = Estimate(quiet=True).to_json(), Estimate(quiet=True, time=0.5).to_json()
    assert (recording["status"], moment["status"]) == ("unknown", "quiet")
    assert moment.keys() - recording.keys() == {"time", "raw_position"}


@pytest.mark.parametrize(
    ("offset", "length"), [(0.03, "about 3 cm"), (0.112, "about 10 cm"), (0.14, "about 15 cm"), (0.5, "far")]
)
def test_an_offset_is_told_in_round_figures(offset, length):
    words = describe(Space.of("azimuth_deg"), Estimate(*AHEAD, offset=offset))
    assert f"; {length} beside the calibrated positions" in words


def test_a_small_offset_and_an_unknown_answers_are_not_told():
    assert Estimate(*AHEAD, offset=0.029).offset_remark == Estimate(offset=0.2).offset_remark == ""


def test_an_axis_that_never_varies_has_no_margin():
    estimate = Estimate(
        {"azimuth_deg": 15.123, "distance_m": 1.5}, {"azimuth_deg": (15, 15.4), "distance_m": (1.5, 1.5 + 1e-15)}
    )
    assert describe(Space.of(estimate.position), estimate).startswith("azimuth 15.12° ± 0.20°, distance 1.5 m (")
