"""The scikit-learn face of the diffusion map."""

import doctest
import subprocess
import sys

import numpy as np
import pytest
import sklearn
import soundfile
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from solomic import InputError, ModelError, Recording, Settings, estimators
from solomic.estimators import CovarianceFeatures, DiffusionMap, RippleFeatures
from solomic.models import settings
from solomic.simulation.acoustics import convolve
from solomic.simulation.examples import systems
from solomic.simulation.voice import Voice

LINE = np.linspace(0, 1, 40)


@parametrize_with_checks([DiffusionMap()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("module", [estimators, settings])
def test_the_docstrings_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_importing_solomic_leaves_scikit_learn_out():
    subprocess.run([sys.executable, "-c", "import solomic, sys; sys.exit('sklearn' in sys.modules)"], check=True)


def test_without_labels_it_tunes_and_finds_a_lines_cosine_but_cannot_predict():
    points = np.column_stack([np.cos(3 * LINE), np.sin(3 * LINE)])
    fitted = DiffusionMap(1).fit(points)
    assert abs(np.corrcoef(fitted.embedding_[:, 0], np.cos(np.pi * LINE))[0, 1]) > 0.99
    assert fitted.transform(points) == pytest.approx(fitted.embedding_)
    assert fitted.eigenvalues_[0] == 1 and fitted.epsilon_ > 0
    with pytest.raises(ModelError, match="Give y"):
        fitted.predict(points)


def test_clouds_undo_a_distortion_that_the_euclidean_metric_keeps():
    features, clouds = np.exp(4 * LINE)[:, None], np.exp(4 * (LINE[:, None] + [-0.01, 0, 0.01]))[..., None]
    local, plain = (DiffusionMap(preset="2012", epsilon=30).fit(features, LINE, given) for given in (clouds, None))
    correlation = [np.corrcoef(one.embedding_[:, 0], -np.cos(np.pi * LINE))[0, 1] for one in (local, plain)]
    assert correlation[0] > 0.99 > 0.9 > correlation[1]
    with pytest.raises(ValueError, match=r"Give \(40, repeats, 1\)"):
        DiffusionMap().fit(features, LINE, clouds[:30])


def test_a_search_over_a_pipeline_splits_and_transforms_the_clouds():
    rng = np.random.default_rng(0)

    def record(poles):
        return [systems.TWO_POLES.hear(pair, 8000, 8000, rng) for pair in poles]

    poles, fresh = (rng.uniform((-0.8, 0.2), (-0.2, 0.8), (count, 2)) for count in (90, 20))
    repeats = [record(rng.normal(pair, 0.04, (16, 2))) for pair in poles]
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(CovarianceFeatures(8), DiffusionMap(preset="2012"), transform_input=["clouds"])
        search = GridSearchCV(pipeline, {"diffusionmap__epsilon": [0.01, 8]}, cv=KFold(2), error_score="raise")
        search.fit(record(poles), poles, clouds=repeats)
        assert search.best_params_ == {"diffusionmap__epsilon": 8}
        assert np.linalg.norm(search.predict(record(fresh)) - fresh, axis=1).mean() < 0.07


def test_covariance_features_are_the_plain_sums_for_arrays_recordings_and_files(tmp_path):
    samples = np.random.default_rng(0).normal(0, 0.1, 4001).astype(np.float32)
    samples -= samples.mean()
    soundfile.write(tmp_path / "take.wav", samples, 8000, "FLOAT")
    expected = [samples[lag:] @ samples[:-lag] / len(samples) for lag in range(1, 6)]
    found = CovarianceFeatures(5).transform([samples, Recording(samples, 8000), tmp_path / "take.wav"])
    assert found == pytest.approx(np.array([expected] * 3), abs=1e-7)


def test_ripples_that_were_learned_from_noise_place_speech():
    rng, angles, between = np.random.default_rng(0), np.arange(20.0), np.array([4.4, 9.6, 14.5])
    noise = [systems.TURNTABLE.hear(np.array([angle]), 32_000, 8000, rng) for angle in angles]
    pipeline = make_pipeline(RippleFeatures(rate=8000), DiffusionMap()).fit(noise, angles)
    speech = Voice.from_seed(0).speak(3, 8000, rng).astype(np.float32)
    heard = [convolve(speech, systems.TURNTABLE.response(np.array([angle]), 8000))[:, 0] for angle in between]
    assert pipeline.predict(heard) == pytest.approx(between, abs=1)


@pytest.mark.parametrize(
    ("estimator", "given", "remedy"),
    [
        (CovarianceFeatures(band_hz=(0, 500)), np.ones((2, 999)), "Give rate="),
        (CovarianceFeatures(band_hz=(0, 5000), rate=8000), np.ones((2, 999)), "Lower the band"),
        (CovarianceFeatures(), np.ones((2, 9)), "fewer lags"),
        (CovarianceFeatures(), np.ones(999), "list of recordings"),
        (RippleFeatures(rate=8000), np.ones((2, 999)), "at least 0.25 s"),
        (DiffusionMap(preset="2013"), np.eye(4), "Use one of"),
        (DiffusionMap(0), np.eye(4), "from 1 to 10"),
        (DiffusionMap(preset=Settings(), epsilon=-1), np.eye(4), "Give a number"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(estimator, given, remedy):
    with pytest.raises(InputError, match=remedy):
        estimator.fit_transform(given)
