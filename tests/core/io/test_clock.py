"""Sound is read on the clock that a player shows."""

import os

import numpy as np
import pytest
import soundfile

from solomic import ImportOptions, InputError, read_audio, read_source
from solomic.io.audio import audio_info, audio_tracks, read_blocks
from solomic.io.clock import PlayerClock
from support.videos import CODECS, write_video

RATE = 16000


def chirp(start, stop):
    """Its pitch tells the time: 300 Hz, and 100 Hz more for each second."""
    times = np.arange(start * RATE, stop * RATE) / RATE
    return start, 0.3 * np.sin(2 * np.pi * (300 * times + 50 * times**2))


def time_heard(recording, second=0.0):
    """The time at which the recording's sound of that second was made."""
    part = recording.samples[round(second * recording.rate) :][: recording.rate // 4, 0]
    return (np.abs(np.fft.rfft(part * np.hanning(len(part)), recording.rate)).argmax() - 300) / 100 - 0.125


@pytest.mark.parametrize("ending", [ending for ending in CODECS if ending != "avi"])  # AVI stores no gaps.
def test_late_sound_and_dropouts_keep_their_times(tmp_path, ending):
    path = write_video(tmp_path / f"a.{ending}", 34, [chirp(2, 5), chirp(9, 18), chirp(24, 31)])
    whole, info = read_audio(path), audio_info(path)
    end = 32.8 if ending == "mpg" else 34  # There a player, too, sees no later timestamp.
    assert info.seconds == whole.seconds == pytest.approx(end, abs=0.2)
    np.testing.assert_allclose(info.gaps, [(0, 2), (5, 9), (18, 24), (31, end)], atol=0.35)
    assert "no sound from 0.0 to" in whole.remark
    assert "cut off" not in whole.remark
    for second in (3, 10, 17, 25, 30):
        part = read_audio(path, span=(second * whole.rate, (second + 1) * whole.rate))
        assert (time_heard(whole, second), time_heard(part)) == pytest.approx((second, second), abs=0.11)
    assert not read_audio(path, span=(21 * whole.rate, 23 * whole.rate)).samples.any()
    assert read_audio(path, skip_gaps=True).seconds == pytest.approx(19, abs=0.7)


@pytest.mark.parametrize("ending", CODECS)
def test_an_unbroken_video_gets_no_remark(tmp_path, ending):
    recording = read_audio(write_video(tmp_path / f"a.{ending}", 3, [chirp(0, 3)]))
    assert (recording.remark, time_heard(recording, 2)) == ("", pytest.approx(2, abs=0.11))


@pytest.mark.parametrize("ending", ["ts", "mkv", "mp4", "flv"])
def test_the_clock_starts_with_the_picture_whatever_its_timestamp(tmp_path, ending):
    recording = read_audio(write_video(tmp_path / f"a.{ending}", 5, [chirp(2, 5)], start=500))
    assert (recording.seconds, time_heard(recording, 3)) == pytest.approx((5, 3), abs=0.15)


def test_a_span_long_after_sound_that_starts_very_late(tmp_path):
    path = write_video(tmp_path / "a.mp4", 24, [chirp(20, 24)])
    assert time_heard(read_audio(path, span=(21 * RATE, 22 * RATE))) == pytest.approx(21, abs=0.05)


def test_clips_that_were_joined_count_on(tmp_path):
    clips = [write_video(tmp_path / "a.ts", 20, [(0, chirp(start, start + 20)[1])]).read_bytes() for start in (0, 20)]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(clips))
    assert audio_info(path).has_restarted
    for second in (18, 38):
        assert time_heard(read_audio(path, span=(second * RATE, (second + 1) * RATE))) == pytest.approx(second, abs=0.3)


def test_jitter_is_left_alone_and_overlapping_sound_is_dropped():
    clock, block = PlayerClock(100, 1, origin=50, longest_gap=60), np.ones((100, 1))
    lengths = [sum(map(len, clock.place(block, time))) for time in (50, 51.08, 51.93, 52.5, 55.5, 9000)]
    assert (lengths, clock.gaps) == ([100, 100, 100, 50, 300, 100], [(350, 550)])


def test_takes_are_cut_by_the_clock_and_end_at_a_dropout(tmp_path):
    write_video(tmp_path / "walk.ts", 24, [chirp(0, 4), chirp(12, 24)])
    (tmp_path / "walk.txt").write_text("1\t14\tsofa\n5\t9\tsofa\n18\t22\tdesk\n")
    dataset = read_source(tmp_path / "walk.txt")
    takes = [item.load() for item in dataset.items]
    assert [item.labels.place for item in dataset.items] == ["sofa", "sofa", "desk"]
    assert [take.seconds for take in takes] == pytest.approx([3, 2, 4], abs=0.15)
    assert [time_heard(take, 0.5) for take in takes] == pytest.approx([1.5, 12.5, 18.5], abs=0.15)
    assert len(dataset.left_out) == 1


def test_a_log_labels_only_the_times_that_have_sound(tmp_path):
    write_video(tmp_path / "arm.mkv", 12, [chirp(0, 3), chirp(8, 12)])
    (tmp_path / "arm.csv").write_text("time_s,azimuth_deg\n" + "".join(f"{n},{n}\n" for n in range(13)))
    items = read_source(tmp_path / "arm.csv").items
    assert len(items) >= 12
    for item in items:
        assert time_heard(item.load(), 0.25) == pytest.approx(item.labels.position[0], abs=0.05)


@pytest.mark.parametrize("ending", ["mkv", "mp4", "ts"])
def test_an_audio_track_can_be_chosen_and_the_others_are_named(tmp_path, ending):
    tracks = [chirp(0, 2)], [(0, chirp(10, 12)[1])]
    path = write_video(tmp_path / f"az10.{ending}", 2, *tracks, titles=["Desktop", "Room"])
    assert [(track.number, track.is_default) for track in audio_tracks(path)] == [(1, True), (2, False)]
    assert f"choose another: {audio_tracks(path)[1]}" in read_audio(path).remark
    assert ending == "ts" or audio_tracks(path)[1].title == "Room"
    (tmp_path / "az10.txt").write_text("0\t2\tsofa\n")
    for files in (path, tmp_path / "az10.txt"):
        chosen = read_source(files, ImportOptions(audio_track=2)).items[0].load()
        assert (time_heard(chosen, 1), chosen.remark) == (pytest.approx(11, abs=0.11), "")
    with pytest.raises(InputError, match="no audio track 3"):
        read_audio(path, audio_track=3)


@pytest.mark.parametrize(("subtype", "channels"), [("VORBIS", 1), ("OPUS", 1), ("VORBIS", 3)])
@pytest.mark.parametrize("at_a_page", [False, True])
def test_a_cut_ogg_gets_a_remark(tmp_path, subtype, channels, at_a_page):
    path = tmp_path / "a.ogg"
    soundfile.write(path, np.random.default_rng(0).normal(0, 0.1, (6 * RATE, channels)), RATE, subtype)
    assert not read_audio(path).remark
    middle = path.stat().st_size * 2 // 3
    os.truncate(path, path.read_bytes().rindex(b"OggS", 0, middle) if at_a_page else middle)
    for remark in (read_audio(path).remark, list(read_blocks(path, 0.001))[-1].remark, audio_info(path).remark):
        assert "cut off" in remark
