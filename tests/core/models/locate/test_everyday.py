"""Queries that are not made as the calibration was, and calibrations that are not ideal. All are simulated."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from solomic import Estimate, Recording, Settings
from solomic.data.space import Space
from solomic.features.alignment import prepared, session_temperatures
from solomic.features.spectra import analyse
from solomic.features.training_set import TrainingSet
from solomic.models.rejection import Rejection
from solomic.training.train import train
from solomic.validation.findings import Obstacle
from solomic.validation.metrics import CalibrationDefect
from support.rooms import AZIMUTH, RATE, ROOM, fit, heard, on_arm, training_set, voice

ANGLES = np.arange(10.0, 41, 2)
TRUTHS = [14.7, 21.2, 26.9, 35.4]
PAIR = replace(ROOM, microphones=(ROOM.microphones[0], (2.6, 3.45, 1.1)))


@pytest.fixture(scope="module")
def data():
    return training_set(ANGLES, [on_arm(angle) for angle in ANGLES])


@pytest.fixture(scope="module")
def localizer(data):
    return fit(data).localizer


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def ask(localizer, recording):
    return localizer.match(analyse(recording), recording.rate)


def holds(match, truth):
    return match.rejection is None and abs(match.position[0] - truth) <= match.half_widths[0]


def of_recordings(labels, recordings, space=AZIMUTH):
    return TrainingSet.in_memory(space, np.reshape(labels, (len(recordings), -1)), list(map(analyse, recordings)), RATE)


@pytest.mark.parametrize("source", [None, voice])
def test_a_source_beside_the_arc_is_found_and_its_offset_widens_the_interval(localizer, rng, source):
    on, off = ([ask(localizer, heard(on_arm(a, arm), rng, 3, source=source)) for a in TRUTHS] for arm in (2, 2.08))
    assert sum(map(holds, off, TRUTHS)) >= 3
    assert np.median([match.offset_m for match in on]) < 0.02
    assert 0.04 < np.median([match.offset_m for match in off]) < 0.16
    assert np.median([match.half_widths for match in off]) > 2 * np.median([match.half_widths for match in on])


def test_a_moved_microphone_gives_no_confident_wrong_answer(localizer, rng):
    moved = replace(ROOM, microphones=(tuple(np.add(ROOM.microphones[0], (-0.02, 0.045, 0))),))
    matches = [ask(localizer, heard(on_arm(angle), rng, room=moved)) for angle in TRUTHS]
    assert sum(map(holds, matches, TRUTHS)) >= 2
    assert np.mean([match.offset_m for match in matches]) > 0.01
    assert all(
        abs(match.position[0] - truth) < 3 * match.half_widths[0] for match, truth in zip(matches, TRUTHS, strict=True)
    )


def test_mirror_images_in_a_dead_box_are_unknown(rng):
    dead = replace(ROOM, t60=0.15)
    localizer = fit(training_set(ANGLES, [on_arm(angle) for angle in ANGLES], room=dead)).localizer
    assert all(holds(ask(localizer, heard(on_arm(angle), rng, room=dead)), angle) for angle in TRUTHS)
    images = [ask(localizer, heard(on_arm(image), rng, room=dead)) for a in TRUTHS for image in (180 - a, -a)]
    assert {match.rejection for match in images} <= {Rejection.MIRROR, Rejection.WEAK}


@pytest.mark.parametrize("band", [(200, 1200), (1500, 3500)])
def test_bands_that_the_sound_leaves_empty_do_not_veto(localizer, rng, band):
    def narrow(rng, frames):
        return signal.sosfilt(signal.butter(10, band, "band", fs=RATE, output="sos"), rng.standard_normal(frames))

    match = ask(localizer, heard(on_arm(21.2), rng, source=narrow))
    assert match.rejection is None
    assert match.position[0] == pytest.approx(21.2, abs=0.6)


def clap(point, rng):
    burst = rng.standard_normal(160) * np.exp(-np.arange(160) / 30)
    sound = np.pad(signal.fftconvolve(burst, ROOM.response(point, RATE)[:, 0]), (rng.integers(2000), 6000))
    return Recording(0.5 * sound / np.abs(sound).max() + 1e-4 * rng.standard_normal(len(sound)), RATE)


def spoken(point, rng):
    return heard(point, rng, 3, source=voice)


@pytest.mark.parametrize("sound", [clap, spoken])
def test_a_few_coarse_positions_are_recognised_from_short_takes_of_other_sounds(sound, rng):
    angles = [5.0, 50, 110, 200, 280]
    fitted = fit(of_recordings(angles, [sound(on_arm(angle), rng) for angle in angles]))
    localizer = fitted.localizer
    for query in (clap, spoken):
        assert all(holds(ask(localizer, query(on_arm(angle), rng)), angle) for angle in angles)
    # In this bare room, 150° shares its lowest bands with 110° by chance, and even noise from there can pass for it.
    between = [ask(localizer, spoken(on_arm(angle), rng)) for angle in (150, 25, 80, 170, 240, 320)]
    assert [match.rejection for match in between[1:]] == [Rejection.BETWEEN] * 5
    assert between[0].rejection or abs(between[0].position[0] - 150) < 3 * between[0].half_widths[0]
    assert fitted.validation.recognised == ((5, 5) if sound is spoken else None)


@pytest.fixture(scope="module")
def pair():
    angles = np.arange(-40.0, 41, 20)
    return fit(training_set(angles, [on_arm(angle) for angle in angles], room=PAIR)).localizer


def test_where_only_the_delay_speaks_both_directions_are_given(pair, rng):
    for truth in (160, 195, 20):
        estimate = Estimate.of_position(ask(pair, heard(on_arm(truth, 1.2), rng, 2, PAIR, voice)))
        both = np.sort([estimate.position["azimuth_deg"] % 360, estimate.mirror["azimuth_deg"] % 360])
        assert both == pytest.approx(np.sort([truth, (180 - truth) % 360]), abs=10)
    assert Estimate.of_position(ask(pair, heard(on_arm(20), rng, 2, PAIR, voice))).mirror is None
    stated = replace(pair, thresholds=replace(pair.thresholds, nothing_behind=True))
    estimate = Estimate.of_position(ask(stated, heard(on_arm(20, 1.2), rng, 2, PAIR, voice)))
    assert estimate.mirror is None and estimate.position["azimuth_deg"] == pytest.approx(20, abs=4)


def test_hiss_or_buzz_that_the_channels_share_has_no_position(pair, rng):
    buzz = np.sign(np.sin(2 * np.pi * 50 * (np.arange(2 * RATE) + 0.5) / RATE))
    for shared in (rng.standard_normal(2 * RATE), buzz, buzz + rng.standard_normal(2 * RATE)):
        for gains in ([1, 1], [1, -0.5]):
            samples = 1e-3 * np.outer(shared, gains) + 5e-4 * rng.standard_normal((2 * RATE, 2))
            assert ask(pair, Recording(samples, RATE)).rejection is Rejection.HUM


def test_two_microphones_give_a_direction_at_another_distance_and_height(pair, rng):
    localizer = pair
    for truth in (-31, -8, 12, 27):
        match = ask(localizer, heard(on_arm(truth, 1.2) + np.array([0, 0, 0.25]), rng, 2, PAIR, voice))
        assert holds(match, truth)
        assert match.position[0] == pytest.approx(truth, abs=4)
    assert ask(localizer, heard(on_arm(85, 1.2), rng, 2, PAIR, voice)).rejection
    twice = heard(on_arm(30, 1.2), rng, 2, ROOM, voice).samples * [1, 1]
    assert ask(localizer, Recording(twice, RATE)).rejection


def test_sessions_of_different_temperatures_are_aligned(rng):
    warm = np.arange(len(ANGLES)) % 2
    takes = [heard(on_arm(a), rng, 4, replace(ROOM, celsius=20 + 5 * day)) for a, day in zip(ANGLES, warm, strict=True)]
    data = replace(of_recordings(ANGLES, takes), sessions=warm)
    assert session_temperatures(data) == pytest.approx(5 * warm, abs=0.4)
    localizer = fit(prepared(data)[1]).localizer
    assert [ask(localizer, heard(on_arm(a), rng)).position[0] for a in TRUTHS] == pytest.approx(TRUTHS, abs=0.2)


def test_sessions_of_one_temperature_are_left_alone(data):
    assert not session_temperatures(replace(data, sessions=np.arange(len(data)) % 2)).any()


def hum(rng):
    seconds = np.arange(2 * RATE) / RATE
    tones = sum(np.sin(2 * np.pi * (50 * k * seconds + rng.random())) / k for k in (1, 2, 3, 5))
    return Recording(0.02 * tones + 1e-3 * rng.standard_normal(len(seconds)), RATE)


@pytest.mark.parametrize(
    ("sound", "defect"),
    [
        (lambda rng: heard(on_arm(30), rng), CalibrationDefect.NO_MOVEMENT),
        (hum, CalibrationDefect.NO_SOUND),
        (lambda rng: Recording(1e-3 * rng.standard_normal(2 * RATE), RATE), CalibrationDefect.NO_SOUND),
    ],
    ids=["stuck", "hum", "hiss"],
)
def test_positions_that_all_sound_alike_are_named_and_answer_nothing(sound, defect, rng):
    data = of_recordings(np.arange(0.0, 90, 10), [sound(rng) for _ in range(9)])
    model = train(data, Settings())
    assert model.validation.defect is defect
    assert model.audit_obstacle is Obstacle.DEFECT and model.summary() == [model.unchecked]
    assert model.locate(sound(rng)).rejection is Rejection.UNUSABLE


def test_shuffled_labels_are_named_and_answer_nothing(data, rng):
    for _ in range(3):
        fitted = fit(replace(data, positions=rng.permutation(data.positions)))
        assert fitted.validation.defect is CalibrationDefect.SHUFFLED
        assert ask(fitted.localizer, heard(on_arm(20), rng)).rejection is Rejection.UNUSABLE


def test_unlabelled_takes_leave_a_labelled_calibration_as_it_is(localizer, data, rng):
    extra = [analyse(heard(on_arm(angle), rng)) for angle in rng.uniform(10, 40, len(data) + 1)]
    positions = np.r_[data.positions, np.full((len(extra), 1), np.nan)]
    model = train(TrainingSet.in_memory(AZIMUTH, positions, [*data.read(2000), *extra], RATE), Settings())
    query = heard(on_arm(21.2), rng)
    assert model.locate(query).position["azimuth_deg"] == pytest.approx(ask(localizer, query).position[0])


@pytest.mark.parametrize(("gain", "said"), [(1, "a copy of"), (-0.4, "a copy of"), (0, "silent")])
def test_a_second_channel_that_adds_nothing_gives_the_mono_result(gain, said, rng):
    def stereo(recording):
        return Recording(recording.samples * [1, gain], RATE)

    angles, query = ANGLES[:8], heard(on_arm(15.3), rng)
    takes = [heard(on_arm(angle), rng) for angle in angles]
    mono = fit(of_recordings(angles, takes)).localizer
    model = train(of_recordings(angles, list(map(stereo, takes))), Settings())
    assert f"channel 2 is {said}" in model.summary()[0]
    for asked in (query, stereo(query)):
        assert model.locate(asked).position["azimuth_deg"] == pytest.approx(ask(mono, query).position[0], abs=1e-3)


def test_a_full_circle_wraps_beside_a_plain_axis(rng):
    labels = [(angle, height) for height in (0.0, 0.06) for angle in range(0, 360, 6)]
    takes = [heard(on_arm(angle, 0.7) + np.array([0, 0, height]), rng, 1) for angle, height in labels]
    localizer = fit(of_recordings(labels, takes, Space.of(["azimuth_deg", "height"]))).localizer
    found = Estimate.of_position(ask(localizer, heard(on_arm(357.5, 0.7), rng)))
    assert found.position["azimuth_deg"] == pytest.approx(357.5, abs=1)


def test_mirror_twins_in_a_symmetric_room_are_no_shuffle(rng):
    room = replace(ROOM, microphones=((2.2, ROOM.size[1] / 2 + 0.01, 1.0),))
    grid = np.array([(x, ROOM.size[1] / 2 + y) for x in (0.9, 3.3, 4.4) for y in (-1.8, -0.7, 0.7, 1.8)])
    fitted = fit(training_set(grid, np.c_[grid, np.full(12, 1.4)], Space.of(["x_m", "y_m"]), room, seconds=2))
    assert fitted.validation.defect is None and not fitted.validation.interpolates
    for spot in grid:
        match = ask(fitted.localizer, heard(np.r_[spot, 1.4], rng, room=room))
        assert match.rejection is None and match.position == pytest.approx(spot, abs=0.05)


def test_a_fridge_that_ran_during_some_stops_is_named_and_not_located(rng):
    def fridge():
        return heard(
            (0.6, 5.2, 0.7), rng, 3, source=lambda rng, n: signal.lfilter([1], [1, -0.9], rng.standard_normal(n))
        )

    angles = np.arange(0.0, 61, 3)
    takes = [heard(on_arm(angle), rng, 3).samples + 0.5 * (24 <= angle <= 33) * fridge().samples for angle in angles]
    model = train(of_recordings(angles, [Recording(take, RATE) for take in takes]), Settings())
    assert "sounding during the takes at 24°, 27°, 30°, 33°" in model.remarks[0]
    assert [model.locate(fridge()).status for _ in range(3)] == ["unknown"] * 3
    assert model.locate(heard(on_arm(28.3), rng)).position["azimuth_deg"] == pytest.approx(28.3, abs=1)


def test_a_clap_in_noise_is_a_single_event_and_no_hiss(localizer, rng):
    noisy = 0.01 * rng.standard_normal((4 * RATE, 1))
    sound = clap(on_arm(21.2), rng).samples
    noisy[RATE : RATE + len(sound)] += sound
    spectra = analyse(Recording(noisy, RATE))
    assert not spectra.steady and len(spectra.slices) == 1
    assert holds(localizer.match(spectra, RATE), 21.2)


def test_a_single_stretch_can_be_trained(data):
    few = data.select(np.arange(len(data)) < 4)
    assert np.isfinite(fit(replace(few, groups=0 * few.groups)).validation.rmse)
