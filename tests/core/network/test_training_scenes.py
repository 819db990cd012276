import numpy as np
import pytest
import soundfile
from scipy import signal, special

from solomic import InputError
from solomic.models.score_calibration import ONE_SEAT_WEIGHTS
from solomic.network import frames
from solomic.network_training import scenes
from solomic.network_training.calibrate import cllr, fit_log_odds
from solomic.network_training.corpus import TAPS, Corpus, speech_files
from solomic.network_training.meetings import Meeting
from solomic.simulation.voice import Voice


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("speech")
    for seed in range(2):
        soundfile.write(
            folder / f"{seed}.wav", 0.1 * Voice.from_seed(seed).speak(3, 8_000, np.random.default_rng(0)), 8_000
        )
    return speech_files(folder)


@pytest.fixture(scope="module")
def corpus(files):
    return Corpus.make(files, 3, np.random.default_rng(0))


def test_the_true_spectrum_is_what_welch_finds_in_noise():
    rng, response = np.random.default_rng(0), np.zeros(TAPS)
    response[[0, 40, 200]] = 1, 0.5, -0.3
    noise = signal.fftconvolve(rng.standard_normal(300 * frames.RATE), response)
    difference = np.log(signal.welch(noise, nperseg=frames.FRAME)[1][frames.BINS]) - scenes.true_log_spectra(response)
    assert difference.std() < 0.03


def test_scenes_are_finite_and_follow_their_seed(corpus):
    for seed in range(10):
        scene, again = (scenes.draw(np.random.default_rng(seed), corpus, 3) for _ in range(2))
        assert all(
            np.isfinite(part).all() and np.array_equal(part, same) for part, same in zip(scene, again, strict=True)
        )
        assert (scene.activity[..., 1] <= scene.speech[:, 0]).all()


def test_a_folder_without_speech_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no speech"):
        speech_files(tmp_path)


def test_ratios_that_say_nothing_cost_one_bit():
    assert cllr(np.zeros(4), np.zeros((3, 5))) == pytest.approx(1)


def test_training_lowers_the_loss_of_a_scene(corpus):
    pytest.importorskip("torch", reason="PyTorch is only in the extra for training")
    from solomic.network_training.fitting import TorchLayers, losses, train

    layers, scene = TorchLayers(), scenes.draw(np.random.default_rng(1), corpus, 3)
    before = losses(layers, scene)["total"].item()
    assert list(train(layers, corpus, 12, np.random.default_rng(0), print)) == [12]
    assert losses(layers, scene)["total"].item() < before


def test_the_logistic_regression_finds_the_weights_that_made_the_flags():
    rng = np.random.default_rng(0)
    cues = rng.standard_normal((20_000, 2))
    flags = rng.random(len(cues)) < special.expit(cues @ [2.0, -1.0])
    assert fit_log_odds(cues, flags) == pytest.approx((2, -1), abs=0.11)


def test_the_packaged_weights_tell_the_pairs_of_a_new_simulated_meeting(files):
    rng = np.random.default_rng(0)
    pairs = [some for _ in range(2) for some in Meeting.draw(files, rng).pairs(rng)]
    cues, is_one_seat = map(np.concatenate, zip(*pairs, strict=True))
    log_odds = cues @ ONE_SEAT_WEIGHTS
    assert np.median(log_odds[~is_one_seat]) < 0 < np.median(log_odds[is_one_seat])
