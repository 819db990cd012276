import numpy as np
import pytest
from scipy import signal

from solomic import Calibration, InputError, Plan, Recording
from solomic.capture import Excitation, Run, Stepping, analyse_sound
from solomic.capture.excitation import noise_from
from solomic.capture.reverberation import impulse_response, reverberation
from solomic.data.take import Labels
from support.virtual_room import AZIMUTH, quick_rig

RATE = 16_000
RESPONSE = Labels(position=None, is_response=True)


def decay(t60, noise_db, seconds=3.0, seed=0):
    rng, times = np.random.default_rng(seed), np.arange(round(seconds * RATE)) / RATE
    return (rng.standard_normal((2, len(times))) * [10 ** (-3 * times / t60), 0 * times + 10 ** (noise_db / 20)]).sum(0)


@pytest.mark.parametrize("t60", [0.2, 0.5, 1.2])
@pytest.mark.parametrize("noise_db", [-40, -90])
def test_a_known_decay_gives_its_reverberation_time(t60, noise_db):
    measured = [reverberation(decay(t60, noise_db, seed=seed), RATE) for seed in range(8)]
    assert np.mean([one.t60 for one in measured]) == pytest.approx(t60, rel=0.05)
    assert np.mean([one.range_db for one in measured]) == pytest.approx(-noise_db, abs=2)


@pytest.mark.parametrize("noise_db", [-30, -10, 20])
def test_a_decay_that_does_not_rise_far_enough_above_the_noise_gives_none(noise_db):
    assert [reverberation(decay(0.5, noise_db, seed=seed), RATE).t60 for seed in range(8)] == [None] * 8


def test_a_response_that_was_cut_short_gives_none():
    assert reverberation(np.pad(decay(2.0, -90, seconds=0.5), (0, RATE)), RATE).t60 is None


@pytest.mark.parametrize("echo", [0, 0.5])
def test_a_response_without_reverberation_gives_none(echo):
    response = 1e-6 * np.random.default_rng(0).standard_normal(RATE)
    response[[100, 500]] = 1, echo
    assert reverberation(response, RATE).t60 is None


def test_a_known_filter_gives_its_response_whatever_the_delay():
    taps, played = np.zeros(800), np.random.default_rng(1).standard_normal(RATE)
    taps[[0, 90, 799]] = 0.5, -1, 0.3
    heard = np.roll(signal.lfilter(taps, 1, np.tile(played, 2))[RATE:], 15_950)
    assert impulse_response(played, heard, RATE) == pytest.approx(np.pad(taps, (160, RATE - 960)), abs=0.01)


def test_the_spectrum_of_a_response_is_its_frequency_response():
    b, a = signal.butter(2, 1_000, fs=RATE)
    spectrum = analyse_sound(Recording(signal.lfilter(b, a, signal.unit_impulse(4_000)), RATE), RESPONSE).spectrum
    heard = spectrum.hz < 5_000
    expected = 20 * np.log10(np.abs(signal.freqz(b, a, spectrum.hz[heard], fs=RATE)[1]))
    assert spectrum.levels_db[heard] - spectrum.levels_db[0] == pytest.approx(expected, abs=0.1)


def test_white_noise_after_a_pause_shows_both_densities():
    noise = np.random.default_rng(2).standard_normal(4 * RATE) * np.repeat([1e-3, 0.1, 0.1, 0.1], RATE)
    spectrum = analyse_sound(Recording(noise, RATE), Labels(position=None, steady=(RATE, 4 * RATE))).spectrum
    per_hz = -10 * np.log10(RATE / 2)
    assert np.median(spectrum.levels_db) == pytest.approx(-20 + per_hz, abs=0.3)
    assert np.median(spectrum.floor_db) == pytest.approx(-60 + per_hz, abs=1)
    assert analyse_sound(Recording(noise[RATE:], RATE)).spectrum.floor_db is None


def test_a_tone_shows_at_its_time_and_frequency_in_its_channel():
    times = np.arange(20 * RATE) / RATE
    tone = 0.5 * np.sin(2 * np.pi * 1_000 * times) * (np.abs(times - 15) < 0.05)
    analysis = analyse_sound(Recording(np.column_stack([0 * tone, tone]), RATE), channel=1)
    image, waveform = analysis.spectrogram, analysis.waveform
    column, band = np.unravel_index(image.levels_db.argmax(), image.levels_db.shape)
    assert (column + 0.5) * image.seconds / len(image.levels_db) == pytest.approx(15, abs=0.06)
    assert image.edges_hz[band] < 1_000 < image.edges_hz[band + 1]
    assert waveform.seconds[waveform.highest > 0.49] == pytest.approx([14.95, 15])
    assert analysis.response is None


@pytest.mark.parametrize("samples", [np.zeros(RATE), np.ones(1), np.ones(37)], ids=["silence", "one", "few"])
@pytest.mark.parametrize("labels", [None, RESPONSE])
def test_silence_and_a_few_samples_can_be_drawn(samples, labels):
    analysis = analyse_sound(Recording(samples, RATE), labels)
    assert np.isfinite(analysis.spectrum.levels_db).all() and np.isfinite(analysis.spectrogram.levels_db).all()


@pytest.mark.parametrize("kind", ["white", "pink"])
def test_a_stored_take_gives_the_rooms_reverberation_time(tmp_path, kind):
    rig = quick_rig()
    rig.excitation = Excitation(kind, -16)
    with Calibration.create(tmp_path / "room.h5") as room:
        room.set_plan(Plan.grid(AZIMUTH, [(10, 11, 1)], 1, seconds=2))
        Run(room, rig).record(Stepping("turntable"))
    with Calibration.open(tmp_path / "room.h5") as room:
        take = room.takes[0]
        analysis = analyse_sound(room.audio(take), take)
    truth = reverberation(rig.room.response(rig._point(take.position), rig.rate)[:, 0], rig.rate)
    assert analysis.response.reverberation.t60 == pytest.approx(truth.t60, rel=0.1)
    assert np.median(analysis.spectrum.floor_db) == pytest.approx(-64 - 10 * np.log10(rig.rate / 2), abs=1)


@pytest.mark.parametrize("recipe", ["white", "[1, 2, 3]", '["white", -26, {}]'])
def test_a_damaged_recipe_is_refused(recipe):
    with pytest.raises(InputError):
        noise_from(recipe, 100, RATE)
