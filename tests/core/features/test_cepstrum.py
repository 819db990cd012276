import numpy as np
import pytest

from solomic import Recording
from solomic.features.cepstrum import layout_for
from solomic.features.spectra import BIN_HZ, analyse
from solomic.features.temperature import Stretchable

LAYOUT = layout_for(1, 16_000, True)
SUBBANDS = LAYOUT.subbands
HERTZ = np.arange(1601) * BIN_HZ


@pytest.mark.parametrize("rate", [8_000, 11_250, 44_100])
def test_white_noise_has_its_density_at_every_rate(rate):
    spectra = analyse(Recording(0.1 * np.random.default_rng(0).standard_normal(4 * rate), rate))
    assert spectra.power.shape == (1, rate / 2 / BIN_HZ + 1)
    assert spectra.power.mean() == pytest.approx(0.01 / rate, rel=0.03)


def test_an_echo_lands_in_the_subbands_of_its_delay():
    response = np.zeros(2000)
    response[[100, 100 + 208]] = 1, 0.3  # 13 ms
    energy = SUBBANDS.per_subband(LAYOUT.features(analyse(Recording(response, 16_000), is_response=True)) ** 2)
    wide = SUBBANDS.hertz > 1400
    assert energy[wide & (SUBBANDS.quefrency >= 0.008) & (SUBBANDS.quefrency < 0.013)].sum() > 0.9 * energy[wide].sum()


def test_noise_leaves_the_predicted_scatter_at_every_delay():
    rng = np.random.default_rng(0)
    spectra = [analyse(Recording(rng.standard_normal(32_000), 16_000)) for _ in range(20)]
    variances = SUBBANDS.per_subband(np.var([LAYOUT.features(one) for one in spectra], axis=0)) / SUBBANDS.sizes
    assert variances[SUBBANDS.sizes > 30] == pytest.approx(spectra[0].noise_variance, rel=0.3)


def test_a_stretch_is_undone():
    def curves(stretch):
        return np.cos(2 * np.pi * 0.04 * HERTZ / stretch)[None]

    undone = LAYOUT.transform(Stretchable(curves((300.15 / 293.15) ** 0.5)).cooled(np.array([7.0]))[0])
    assert undone == pytest.approx(LAYOUT.transform(curves(1)), abs=0.1)
