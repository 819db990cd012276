from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from solomic.data.take import Recording
from solomic.features.spectra import analyse
from solomic.models.diffusion import fit
from solomic.models.diffusion.features import FeatureExtractor
from solomic.models.settings import Settings
from support.smooth_spectra import BINS, SmoothField

ANGLES = np.arange(0, 30)


def test_lags_are_the_covariance_of_a_one_pole_process():
    sound = lfilter([1], [1, -0.7], np.random.default_rng(0).standard_normal(400_000))
    power = analyse(Recording(sound, 8000)).power
    settings = Settings(features="covariance", lags=5)
    expected = 0.7 ** np.arange(1, 6)
    assert FeatureExtractor(settings, [(0, 4000)]).of_power(power)[0] == pytest.approx(expected, abs=0.01)
    with_level = FeatureExtractor(replace(settings, keep_level=True), [(0, 4000)]).of_power(power)[0]
    assert with_level == pytest.approx(expected / (1 - 0.7**2), abs=0.03)


@pytest.mark.parametrize("features", ["spectrum", "envelope", "covariance"])
@pytest.mark.parametrize("keep_level", [False, True])
def test_each_channels_gain_counts_only_on_request(features, keep_level):
    field = SmoothField("azimuth_deg", 10, channels=2)
    settings = Settings(features=features, keep_level=keep_level, band_hz=(100, 3000), references="takes")
    fitted, spectra = fit(field.data(ANGLES), settings), field.spectra(12.3)
    turned = replace(spectra, power=spectra.power * np.float32([[1e-4], [30]]))
    same = np.allclose(fitted.extend(turned).coordinates, fitted.extend(spectra).coordinates, atol=1e-3)
    assert same != keep_level


@pytest.mark.parametrize("features", ["spectrum", "envelope", "covariance"])
def test_a_recording_that_lacks_the_top_of_the_band_is_still_placed(features):
    field = SmoothField("azimuth_deg", 10)
    fitted = fit(field.data(ANGLES), Settings(features=features, band_hz=(100, 3600), references="takes"))
    for angle in (4.3, 15.5, 24.8):
        found = fitted.extend(field.spectra(angle).cut(BINS * 2 // 3)).position
        assert found["azimuth_deg"] == pytest.approx(angle, abs=2.5)


def test_a_recording_that_lacks_the_whole_band_gives_numbers_all_the_same():
    field = SmoothField("azimuth_deg", 10)
    fitted = fit(field.data(ANGLES), Settings(band_hz=(3000, 3600), references="takes"))
    assert np.isfinite(fitted.extend(field.spectra(5).cut(BINS // 2)).coordinates).all()
