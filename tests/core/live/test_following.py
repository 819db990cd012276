from itertools import islice, takewhile

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from solomic import InputError, Recording
from solomic.live import follow, follow_file
from solomic.live.following import Follower
from solomic.network import architecture
from solomic.simulation.voice import Voice
from support.virtual_room import RATE, heard_at


def angles(readings):
    return np.array([reading.position["azimuth_deg"] if reading.position else np.nan for reading in readings])


def test_a_moving_source_is_tracked_without_delay(trained_project, virtual_rig):
    virtual_rig.hide(lambda seconds: 15 + 2 * seconds)
    readings = list(islice(follow(trained_project.model, virtual_rig.stream()), 50))
    times = np.array([reading.time for reading in readings])
    assert np.diff(times) == pytest.approx(0.1)
    assert np.sqrt(np.mean((angles(readings) - 15 - 2 * times) ** 2)) < 0.3


def test_quiet_a_source_a_jump_a_stranger_and_quiet_again(trained_project, virtual_rig):
    stream, last = follow(trained_project.model, virtual_rig.stream()), []
    for where in (None, 17.3, 33.8, 120, None):
        virtual_rig.hide(where)
        last.append(list(islice(stream, 20))[-1])
    assert [reading.state for reading in last] == ["quiet", "ok", "ok", "unknown", "quiet"]
    assert angles(last[1:3]) == pytest.approx([17.3, 33.8], abs=0.3)
    assert last[3].reason and last[3].position is None and last[3].to_json()["status"] == "unknown"
    low, high = last[2].interval["azimuth_deg"]
    assert low < last[2].position["azimuth_deg"] < high < low + 1


def test_a_voice_is_followed_with_each_step_encoded_once(trained_project, virtual_rig, monkeypatch):
    model, encoded, trunk = trained_project.model, [], architecture.trunk
    monkeypatch.setattr(architecture, "trunk", lambda layers, x: encoded.append(len(x)) or trunk(layers, x))
    virtual_rig.voice = Voice.from_seed(0)
    virtual_rig.hide(23.4)
    track = angles(islice(follow(model, virtual_rig.stream()), 30))[10:]
    assert np.isfinite(track).mean() > 0.8 and np.nanmax(np.abs(track - 23.4)) < 1
    assert 0 < sum(encoded) <= 2 * 32


def test_the_blocks_length_makes_no_difference_unless_a_backlog_is_passed_over(trained_project):
    heard, model = heard_at(25.5, seconds=1), trained_project.model
    small = [heard.part(start, start + 333) for start in range(0, heard.frames, 333)]
    assert list(follow(model, small)) == list(follow(model, [heard]))
    assert [one.estimate.time for one in Follower(model).hear(heard, keep_up=True)] == [0.8, 0.9, 1.0]


def test_an_endless_stream_is_read_only_as_far_as_needed(trained_project):
    blocks = iter(lambda: Recording(np.zeros(RATE), RATE), None)
    readings = list(takewhile(lambda reading: reading.time < 30, follow(trained_project.model, blocks)))
    assert {reading.state for reading in readings} == {"quiet"}


def test_a_file_at_another_rate_gives_its_track(trained_project, tmp_path):
    both = np.concatenate([heard_at(angle, seconds=1.5).samples for angle in (14.2, 36.6)])
    soundfile.write(tmp_path / "long.flac", resample_poly(both, 441, 160), 44_100)
    shares = []
    track = angles(follow_file(trained_project.model, tmp_path / "long.flac", lambda _, share: shares.append(share)))
    assert track[[10, -1]] == pytest.approx([14.2, 36.6], abs=0.3) and shares[-1] == 1

    soundfile.write(tmp_path / "short.wav", both[:1000], RATE)
    with pytest.raises(InputError, match="too short for a track"):
        list(follow_file(trained_project.model, tmp_path / "short.wav"))
