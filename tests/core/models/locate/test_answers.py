"""The default answer, on fresh simulated recordings between the calibrated positions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from solomic import Recording, Settings
from solomic.data.space import Space
from solomic.features.spectra import analyse
from solomic.features.training_set import TrainingSet
from solomic.models.rejection import Rejection
from solomic.training.train import train
from support.rooms import AZIMUTH, RATE, ROOM, arm_model, heard, on_arm, training_set, voice

TRUTHS = np.random.default_rng(1).uniform(11, 39, 10)


@pytest.fixture(scope="module")
def model():
    return arm_model(np.arange(10.0, 41))


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def rmse(estimates, truths, space=AZIMUTH):
    assert [estimate.reason for estimate in estimates] == [None] * len(truths)
    found = [list(estimate.position.values()) for estimate in estimates]
    return np.sqrt(np.mean(space.distance(found, np.reshape(truths, (len(found), -1))) ** 2))


def test_noise_is_found_within_its_interval_and_the_claim_does_not_flatter(model, rng):
    estimates = [model.locate(heard(on_arm(angle), rng)) for angle in TRUTHS]
    low, high = np.array([estimate.interval["azimuth_deg"] for estimate in estimates]).T
    assert rmse(estimates, TRUTHS) < model.validation.rmse < min(0.3, model.validation.neighbours_rmse)
    assert np.mean((low < TRUTHS) & (high > TRUTHS)) >= 0.8
    assert (high - low).max() < 0.6


def test_a_voice_is_found(model, rng):
    assert rmse([model.locate(heard(on_arm(angle), rng, 3, source=voice)) for angle in TRUTHS], TRUTHS) < 0.15


def test_a_sweep_is_found(model, rng):
    def sweep(_, frames):
        return signal.chirp(np.arange(frames) / RATE, 50, frames / RATE, 7900, "logarithmic")

    assert rmse([model.locate(heard(on_arm(angle), rng, 3, source=sweep)) for angle in TRUTHS[:3]], TRUTHS[:3]) < 0.15


def test_a_second_source_as_loud_costs_little(model, rng):
    mixes = [heard(on_arm(angle), rng).samples + heard(on_arm(200), rng).samples for angle in TRUTHS]
    assert rmse([model.locate(Recording(mix, RATE)) for mix in mixes], TRUTHS) < 0.2


@pytest.mark.parametrize("warmer", [-8, 0, 3.3, 8])
def test_a_change_of_temperature_is_measured_and_compensated(model, rng, warmer):
    estimate = model.locate(heard(on_arm(23.4), rng, room=replace(ROOM, celsius=20 + warmer)))
    assert estimate.position["azimuth_deg"] == pytest.approx(23.4, abs=0.15)
    assert estimate.temperature_change_c == pytest.approx(warmer, abs=0.2)


def test_a_changed_room_widens_the_interval_or_gives_unknown(model, rng):
    def half_width(**changes):
        estimate = model.locate(heard(on_arm(23.4), rng, room=replace(ROOM, **changes)))
        if estimate.interval:
            low, high = estimate.interval["azimuth_deg"]
            assert low < 23.4 < high
            return (high - low) / 2

    curtains = [half_width(absorption=(0.9,) * count + (0.36,) * (6 - count)) for count in (0, 1, 3)]
    assert curtains[1] < 0.6
    assert curtains[2] is None or curtains[2] > 2 * curtains[0]
    assert half_width(size=(6.3, 6.2, 2.4)) is None
    assert (half_width(celsius=35) or np.inf) > 1


@pytest.mark.parametrize(("rate", "gain"), [(44_100, 0.01), (8_000, 5), (96_000, 1)])
def test_sample_rate_and_level_do_not_matter(model, rng, rate, gain):
    original = heard(on_arm(17.7), rng)
    changed = Recording(gain * signal.resample_poly(original.samples, rate, RATE), rate)
    assert model.locate(changed).position == pytest.approx(model.locate(original).position, abs=0.08)


def test_what_is_not_from_the_calibrated_region_is_unknown(model, rng):
    mirrored = [on_arm(angle) for angle in (-25, 155, 205, 44, 60, 5)]
    other_room = replace(ROOM, size=(6.7, 6.4, 2.9))
    tone = np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)
    recordings = [heard(point, rng) for point in mirrored] + [heard(on_arm(25), rng, room=other_room)]
    cases = [(recording, {Rejection.WEAK, Rejection.MIRROR, Rejection.OUTSIDE}) for recording in recordings]
    cases += [(Recording(sound, RATE), {Rejection.HUM}) for sound in (1e-3 * rng.standard_normal(2 * RATE), tone)]
    for recording, reasons in [*cases, (Recording(np.eye(1, RATE, 99)[0], RATE), {Rejection.WEAK})]:
        estimate = model.locate(recording)
        assert (estimate.status, estimate.interval) == ("unknown", None)
        assert estimate.rejection in reasons
    assert model.locate(heard(on_arm(41.5), rng)).rejection is Rejection.OUTSIDE


def test_silence_short_clips_and_other_channels_say_so(model, rng):
    sound = heard(on_arm(20.5), rng).samples
    assert model.locate(Recording(np.zeros(RATE), RATE)).quiet
    assert model.locate(Recording(sound[:3000], RATE)).rejection is Rejection.TOO_SHORT
    assert model.locate(Recording(np.c_[sound, sound[::-1]], RATE)).rejection is Rejection.CHANNELS
    for padded in (np.c_[sound, sound], np.c_[sound, -0.3 * sound], np.c_[0 * sound, sound]):
        mono = model.locate(Recording(sound, RATE))
        assert model.locate(Recording(padded, RATE)).position == pytest.approx(mono.position, abs=1e-4)


def test_the_likelihood_peaks_at_the_source(model, rng):
    likelihood = model.likelihood(heard(on_arm(33.3), rng))
    assert likelihood.grid[0][np.nanargmax(likelihood.log_likelihood)] == pytest.approx(33.3, abs=0.2)
    assert likelihood.log_likelihood[0] < -20


def test_a_coarse_calibration_knows_its_own_positions_and_says_that_this_is_all(rng):
    model = arm_model(np.arange(0.0, 200, 40))
    assert not model.validation.interpolates
    assert not model.validation.interpolates
    assert model.locate(heard(on_arm(80), rng)).position["azimuth_deg"] == pytest.approx(80, abs=0.5)
    assert model.locate(heard(on_arm(63), rng)).rejection is Rejection.BETWEEN
    assert model.locate(heard(on_arm(100), rng)).status == "unknown"  # the mirror image of 80°
    assert model.validation.recognised == (5, 5)


@pytest.mark.parametrize("angles", [np.arange(-16, 17, 2.0) % 360, np.arange(0, 360, 4.0)], ids=["arc", "circle"])
def test_zero_is_no_edge(angles, rng):
    model = arm_model(angles)
    for truth in (359.1, 0.0, 0.7):
        estimate = model.locate(heard(on_arm(truth), rng))
        low, high = estimate.interval["azimuth_deg"]
        assert rmse([estimate], [truth]) < 0.5
        assert 0 <= estimate.position["azimuth_deg"] < 360
        assert (truth - low) % 360 < (high - low) % 360 < 3


@pytest.mark.parametrize("axes", [2, 3])
def test_scattered_positions_on_a_floor_and_in_a_volume(axes, rng):
    space, corner = Space.of(["x_m", "y_m", "z_m"][:axes]), np.array([4.0, 1.2, 1.4])
    places = corner[:axes] + rng.uniform(0, 0.7 if axes == 2 else 0.4, (60, axes))
    model = train(training_set(places, [np.r_[place, corner[axes:]] for place in places], space, seconds=3), Settings())
    truths = corner[:axes] + rng.uniform(0.1, 0.3, (5, axes))
    assert rmse([model.locate(heard(np.r_[truth, corner[axes:]], rng)) for truth in truths], truths, space) < 0.03


def test_a_second_microphone_helps(rng):
    pair = replace(ROOM, microphones=(ROOM.microphones[0], (2.75, 3.3, 1.1)))
    queries = [heard(on_arm(angle), rng, 2, pair, voice) for angle in TRUTHS]
    angles = np.arange(5.0, 46, 4)
    one, two = arm_model(angles), arm_model(angles, pair)
    alone = [one.locate(Recording(query.samples[:, 0], RATE)) for query in queries]
    assert rmse([two.locate(query) for query in queries], TRUTHS) < rmse(alone, TRUTHS)


@pytest.mark.parametrize("kind", ["response", "sweep"])
def test_responses_and_sweeps_calibrate_for_noise(kind, rng):
    angles = np.arange(10.0, 41, 2)
    sweep = signal.chirp(np.arange(3 * RATE) / RATE, 50, 3, 7900, "logarithmic")
    sounds = [ROOM.response(on_arm(angle), RATE)[:, 0] for angle in angles]
    sounds = sounds if kind == "response" else [signal.fftconvolve(sweep, sound) for sound in sounds]
    spectra = [analyse(Recording(sound, RATE), kind == "response") for sound in sounds]
    assert {len(one.slices) for one in spectra} == {1}
    model = train(TrainingSet.in_memory(AZIMUTH, angles[:, None], spectra, RATE), Settings())
    assert rmse([model.locate(heard(on_arm(angle), rng)) for angle in TRUTHS], TRUTHS) < min(0.2, model.validation.rmse)


def test_a_system_without_echoes_is_found_by_its_envelope_and_a_foreign_one_is_not(rng):
    def through(*poles):
        return Recording(0.01 * signal.lfilter([1], np.poly(poles), rng.standard_normal(2 * RATE)), RATE)

    space, poles = Space.of("pole"), np.linspace(-0.8, 0.8, 17)
    model = train(TrainingSet.in_memory(space, poles[:, None], [analyse(through(p)) for p in poles], RATE), Settings())
    truths = [-0.63, 0.02, 0.47]
    estimates = [model.locate(through(truth)) for truth in truths]
    assert rmse(estimates, truths, space) < 0.02
    assert estimates[0].temperature_change_c is None
    assert model.locate(through(0.9j, -0.9j)).status == "unknown"
