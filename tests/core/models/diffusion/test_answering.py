"""The diffusion map as the model that answers."""

import numpy as np
import pytest

from solomic import Grade, Recording, Rejection, Settings
from solomic.results.verdict import Limit, judge
from solomic.simulation.acoustics import convolve
from solomic.simulation.examples import systems
from solomic.simulation.voice import Voice
from solomic.training.train import train
from support.virtual_room import RATE, heard_at

ANGLES = np.linspace(11.3, 38.7, 20)


@pytest.fixture(scope="module")
def by_map(trained_project):
    data = trained_project.project.training_set(trained_project.status.usable)
    return lambda **changes: train(data, Settings(answer_with="diffusion-map", **changes))


@pytest.fixture(scope="module")
def tuned(by_map):
    return by_map()


def test_its_estimate_is_the_position_within_an_honest_interval(tuned, trained_project):
    answers = [tuned.locate(heard_at(angle, 1.5, seed=seed)) for seed, angle in enumerate(ANGLES)]
    assert all(answer.position == pytest.approx(answer.diffusion.position) for answer in answers)
    low, high = np.transpose([answer.interval["azimuth_deg"] for answer in answers])
    assert ((low <= ANGLES) & (high >= ANGLES)).mean() >= 0.8 and (high - low).max() < 2
    usual = trained_project.model.locate(heard_at(ANGLES[0], 1.5, seed=0))
    assert usual.diffusion == answers[0].diffusion and usual.position != answers[0].position


def test_a_source_outside_is_still_unknown(tuned):
    answer = tuned.locate(heard_at(90))
    assert answer.position is None and answer.rejection and answer.diffusion.position


def test_both_models_errors_are_given_and_the_answering_one_leads(tuned, trained_project):
    for model, name in ((tuned, "diffusion-map"), (trained_project.model, "gaussian-process")):
        figures = model.to_json()
        assert (figures["answer_with"], figures["held_out_rmse"]) == (name, model.held_out_errors[name])
        assert figures["gaussian_process_held_out_rmse"] != figures["diffusion_held_out_rmse"]
        assert all(words in str(judge(model)) for words in ("Gaussian process", "diffusion map"))


def test_a_bad_epsilon_moves_the_answer_widens_its_interval_and_lowers_the_verdict(by_map, tuned):
    blurred, sound = by_map(epsilon=5000), heard_at(23.4)
    good, bad = (model.locate(sound) for model in (tuned, blurred))
    assert abs(bad.position["azimuth_deg"] - good.position["azimuth_deg"]) > 0.05
    assert np.ptp(bad.interval["azimuth_deg"]) > 2 * np.ptp(good.interval["azimuth_deg"])
    assert (judge(tuned).grade, judge(blurred).cause) == (Grade.GOOD, Limit.DIFFUSION_MAP)
    assert blurred.embedding.gap == 0


def test_speech_that_the_papers_features_misplace_is_unknown(by_map):
    model, rng = by_map(features="covariance", keep_level=True, band_hz=(100, 900)), np.random.default_rng(0)
    speech = 0.05 * Voice.from_seed(0).speak(3, RATE, rng).astype(np.float32)
    heard = [convolve(speech, systems.TURNTABLE.response(np.array([angle]), RATE)) for angle in ANGLES[::3]]
    answers = [model.locate(Recording(sound, RATE)) for sound in heard]
    assert Rejection.CONTRADICTED in [answer.rejection for answer in answers]
    for answer, angle in zip(answers, ANGLES[::3], strict=True):
        assert not answer.position or abs(answer.position["azimuth_deg"] - angle) < 4 * model.diffusion.half_widths[0]
