from importlib import resources

import numpy as np
import pytest
from scipy import signal

from solomic import Recording
from solomic.features.spectra import analyse
from solomic.network import architecture, frames
from solomic.network.inference import Encoding, NumpyLayers, packaged_layers
from solomic.network_training.scenes import true_log_spectra
from solomic.simulation.furnished import RATE, FurnishedRoom
from solomic.simulation.voice import Voice


@pytest.fixture(scope="module")
def room():
    room = FurnishedRoom(np.random.default_rng(3), microphones=2)
    room.snr_db, room.spots = 30, room.seats(3, 1.0)
    return room


def talk(room, seat, seconds=2, voice=1):
    speech = Voice.from_seed(voice).speak(seconds, RATE, np.random.default_rng(voice))
    return room.play(speech, room.spots[seat])[: len(speech)]


def true_ripple(room, seat):
    response = room.response(room.spots[seat])[0]
    return true_log_spectra(signal.resample(response, len(response) * frames.RATE // RATE)) @ frames.lifter()


def ripple_of(power):
    return np.log(power[frames.BINS]) @ frames.lifter()


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


def test_the_estimate_is_nearer_to_the_room_than_a_mean_of_the_spectra(room):
    heard = room.record(talk(room, 0)).samples[:, 0]
    estimated = correlation(ripple_of(analyse(Recording(heard, RATE)).power[0]), true_ripple(room, 0))
    plain = correlation(ripple_of(signal.welch(heard, nperseg=RATE // 5)[1]), true_ripple(room, 0))
    assert estimated > max(0.6, plain + 0.1)


def test_the_variance_falls_with_more_speech_and_is_about_the_true_error(room):
    encoding = Encoding.of(room.record(talk(room, 0, 2.8)).samples[:, 0], RATE)
    found = encoding.ripples(np.arange(len(encoding)) < np.array([[8], [56]]))
    assert found.variance[1].mean() < found.variance[0].mean()
    assert 0.5 < np.square(found.mean[1] - true_ripple(room, 0)).mean() / found.variance[1].mean() < 2


@pytest.mark.parametrize("rate", [8_000, 11_025, 44_100])
def test_neither_the_sample_rate_nor_the_gain_changes_the_estimate(room, rate):
    heard, whole = room.record(talk(room, 1, 1)).samples[:, 0], np.ones((1, 20))
    other = Encoding.of(1e-3 * signal.resample(heard, rate), rate).ripples(whole).mean[0]
    assert correlation(other, Encoding.of(heard, RATE).ripples(whole).mean[0]) > 0.98


def test_steps_encoded_in_parts_equal_those_encoded_at_once(room):
    heard, floor = room.record(talk(room, 1, 1)).samples[:, 0], np.full(frames.WIDTH, 1e-3, np.float32)
    parts = Encoding.joined([Encoding.of(heard, RATE, steps, floor) for steps in (range(7), range(7, 20))])
    np.testing.assert_allclose(parts.kind, Encoding.of(heard, RATE, floor=floor).kind, atol=0.02)


def test_digital_silence_and_a_gap_give_finite_numbers(room):
    heard = room.record(talk(room, 0)).samples[:, 0] * (np.arange(2 * RATE) > RATE)
    for samples in (heard, 0 * heard):
        encoding = Encoding.of(samples, RATE)
        assert np.isfinite(encoding.ripples(np.ones((1, len(encoding))))).all()
        assert encoding.speech[:15].max() < 0.5


def test_the_differences_between_channels_stay_as_they_were_measured(room):
    heard = room.record(talk(room, 0)).samples
    power = analyse(Recording(np.c_[heard[:, 0], 0.5 * heard[:, 0]], RATE)).power
    np.testing.assert_allclose(power[1, frames.BINS] / power[0, frames.BINS], 0.25, rtol=1e-3)


def test_steady_noise_keeps_its_exact_estimate(room):
    noise = room.play(np.random.default_rng(0).standard_normal(3 * RATE), room.spots[0])[RATE // 2 : 3 * RATE]
    assert analyse(room.record(noise)).speech_seconds is None


def test_noise_beside_a_tune_keeps_its_measured_ripple(room):
    time = np.arange(3 * RATE) / RATE
    notes = np.array([220, 330, 262, 392, 294, 440])[(2 * time).astype(int)]
    tune = sum(np.sin(2 * np.pi * order * notes * time) for order in (1, 2, 3)) * np.exp(-8 * (time % 0.5))
    noise = np.random.default_rng(0).standard_normal(len(time))
    heard = room.play(noise, room.spots[0]) + room.play(tune, room.spots[1])
    spectra = analyse(recording := room.record(heard[RATE // 2 : len(time)]))
    assert not spectra.steady and np.array_equal(spectra.power, analyse(recording, ripples=None).power)


@pytest.mark.parametrize("at", np.linspace(0.15, 0.4, 6))
def test_a_clap_keeps_its_measured_ripple_wherever_it_falls(room, at):
    time = np.arange(RATE) / RATE
    clap = np.random.default_rng(0).standard_normal(RATE) * np.exp(-np.abs(time - at) / 0.002)
    recording = room.record(room.play(clap, room.spots[0]))
    assert np.array_equal(analyse(recording).power, analyse(recording, ripples=None).power)


def test_two_who_talk_at_once_are_both_heard_and_the_third_seat_is_not(room):
    first, second = talk(room, 0, 3), talk(room, 1, 3, voice=2) * (np.arange(3 * RATE) > 1.5 * RATE)[:, None]
    encoding = Encoding.of(room.record(first + second).samples[:, 0], RATE)
    seats = frames.unit_ripples(np.array([true_ripple(room, seat) for seat in range(3)]))
    speaking = encoding.activity(seats).speaking > 0.5
    assert speaking[0].mean() > 0.6
    assert speaking[1, 34:].mean() > 0.6
    assert not speaking[1, :26].any()
    assert not speaking[2].any()


def test_a_convolution_is_the_dilated_correlation():
    rng = np.random.default_rng(0)
    kernel, x = rng.standard_normal((3, 1, 1)), rng.standard_normal(20)
    found = NumpyLayers({"one": kernel, "one.bias": np.ones(1)}).convolve("one", x[:, None], 1, 3, 4)
    spread = np.zeros(9)
    spread[::4] = kernel.ravel()
    np.testing.assert_allclose(found[:, 0], np.correlate(x, spread, "same") + 1, atol=1e-5)


def test_the_weights_are_small():
    assert len(resources.files("solomic.network").joinpath("weights.npz").read_bytes()) < 2_000_000


def test_inference_matches_training(room):
    torch = pytest.importorskip("torch", reason="PyTorch is only in the extra for training")
    from solomic.network_training.fitting import TorchLayers

    cut = frames.cut(room.record(talk(room, 0, 1)).samples[:, 0], RATE, range(20))
    inputs = frames.inputs(cut, frames.noise_floor(frames.power(cut)))
    seats = frames.unit_ripples(np.array([true_ripple(room, seat) for seat in range(3)]))

    def outputs(layers, inputs, seats):
        hidden = architecture.trunk(layers, inputs)
        cues, kind = architecture.activity_cues(layers, hidden, inputs)
        described, speech = architecture.scene(layers, kind)
        activity = architecture.activity(layers, architecture.matches(layers, cues, seats), described)
        return (
            *architecture.spectrum(layers, architecture.spectrum_sums(layers, hidden, inputs).sum(0)),
            speech,
            activity,
        )

    trained = TorchLayers(dict(np.load(resources.files("solomic.network") / "weights.npz")))
    expected = outputs(trained, torch.from_numpy(inputs), torch.from_numpy(seats))
    for found, wanted in zip(outputs(packaged_layers(), inputs, seats), expected, strict=True):
        np.testing.assert_allclose(found, wanted.detach(), atol=2e-3)
