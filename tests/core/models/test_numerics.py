"""The Gaussian process, the search, the interval and the delays, against dense formulas and known cases."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from solomic import Recording
from solomic.data.region import Region
from solomic.data.space import Space
from solomic.features import gcc
from solomic.features.cepstrum import layout_for, segment_layout
from solomic.features.spectra import analyse
from solomic.models.gp import NUGGETS, GaussianProcess, MaternKernel, marginal_likelihood, ripple_correlation
from solomic.models.positions.interval import ErrorModel
from solomic.models.positions.search import Search
from solomic.models.positions.terms.field import Field, LocalGP
from solomic.models.positions.terms.lengths import Lengths
from solomic.models.positions.terms.term import Seed
from solomic.models.score_calibration import FITTED
from solomic.models.similarity import Similarity
from solomic.numerics import distances

LINE = Region(Space.of("p"), np.linspace(0, 1, 21)[:, None])


def drawn(rng, kernel, count):
    return np.linalg.cholesky(kernel) @ rng.standard_normal((len(kernel), count))


@pytest.mark.parametrize("seed", range(3))
def test_predictions_and_misses_are_those_of_the_dense_formulas(seed):
    rng, kernel = np.random.default_rng(seed), MaternKernel(0.4, 2.0, 3.0)
    points, asked, values = rng.random((12, 2)), rng.random((5, 2)), rng.standard_normal(12)
    process = GaussianProcess(kernel, points, values[None, None], np.array([0.1]), np.array([2.5]))
    k_inv, k_star = np.linalg.inv(kernel(points, points) + 0.1 * np.eye(12)), kernel(asked, points)
    mean, variance = process.predict(asked)
    assert mean[0, 0] == pytest.approx(k_star @ k_inv @ values)
    assert variance[0] == pytest.approx(2.5 * np.diag(kernel(asked, asked) - k_star @ k_inv @ k_star.T))
    without_first = process.select(np.arange(12) > 0).predict(points[:1])[0]
    assert process.misses()[0, 0, 0] == pytest.approx(values[0] - without_first.item())


def test_the_marginal_likelihood_is_the_gaussian_density():
    rng = np.random.default_rng(0)
    points, values = rng.random((9, 1)), rng.standard_normal((3, 9))
    kernel = MaternKernel(0.3)(points, points)
    eigenvalues, vectors = np.linalg.eigh(kernel)
    likelihood, variance = marginal_likelihood(eigenvalues, np.square(values @ vectors).sum(0)[:, None], 3)[..., 0]
    dense = [
        stats.multivariate_normal(cov=scale * (kernel + nugget * np.eye(9))).logpdf(values).sum()
        for nugget, scale in zip(NUGGETS, variance, strict=True)
    ]
    assert likelihood - 27 / 2 * np.log(2 * np.pi) == pytest.approx(dense)


@pytest.mark.parametrize("length", [0.04, 0.15])
def test_a_field_finds_its_own_length_and_predicts_as_the_dense_process(length):
    rng, whole = np.random.default_rng(0), layout_for(1, 8000, True).subbands
    subbands, points = whole.select(np.arange(len(whole)) == whole.sizes.argmax()), LINE.own_points
    kernel = ripple_correlation(distances(points, points) / length) + 0.02 * np.eye(21)
    features = drawn(rng, kernel, subbands.sizes[0])
    lengths = Lengths.of_ripple(LINE, subbands, features, np.zeros(1))
    assert lengths.length.item() == pytest.approx(length, rel=0.2)

    field = Field(LINE, subbands, 0 * features[0], features, lengths, neighbours=21)
    query, asked = rng.standard_normal(subbands.sizes[0]), np.array([[0.33]])
    products = LocalGP(field, 7, (), np.ones(len(query), bool)).products(query, asked)
    k_star, kernel = (ripple_correlation(distances(a, points) / lengths.length.item()) for a in (asked, points))
    mean = k_star @ np.linalg.solve(kernel + lengths.nugget.item() * np.eye(21), features)
    assert products.match.item() == pytest.approx((mean @ query).item(), rel=1e-2)
    assert products.predicted.item() == pytest.approx(np.square(mean).sum(), rel=1e-2)


@dataclass
class Bumps:
    """A likelihood term of known Gaussian peaks: their middles, spreads and heights."""

    peaks: list

    def seeds(self, query, earlier):
        return [Seed(np.array([round(middle, 1)]), LINE.steps) for middle, _, _ in self.peaks]

    def log_likelihood(self, query, positions, nuisance):
        each = [height - 0.5 * np.square((positions[:, 0] - middle) / spread) for middle, spread, height in self.peaks]
        return np.logaddexp.reduce(each)[None]


@pytest.mark.parametrize("height", [200, 0, -100, -5000])
@pytest.mark.parametrize("spread", [0.002, 0.03])
def test_the_search_resolves_a_gaussian_however_low_it_scores(height, spread):
    (peak,) = Search(LINE, [Bumps([(0.4237, spread, height)])], SimpleNamespace(held_out=())).peaks()
    assert peak.position.item() == pytest.approx(0.4237, abs=spread / 10)
    assert peak.spread.item() == pytest.approx(spread, rel=0.1)


def test_the_search_ranks_peaks_by_their_mass_and_not_their_height():
    bumps = Bumps([(0.225, 0.001, 20), (0.725, 0.004, 19.5)])
    wide, narrow = Search(LINE, [bumps], SimpleNamespace(held_out=())).peaks()
    assert wide.position.item() == pytest.approx(0.725, abs=1e-3)
    assert wide.log_mass - narrow.log_mass == pytest.approx(np.log(4) - 0.5, abs=0.1)


@pytest.mark.parametrize(("understated", "floor"), [(1.0, 0.0), (3.0, 0.0), (1.0, 0.004)])
def test_the_interval_holds_nine_of_ten_fresh_errors(understated, floor):
    rng = np.random.default_rng(0)
    spreads = rng.uniform(0.001, 0.006, (2, 2000, 1))
    errors = np.abs(rng.normal(0, np.hypot(understated * spreads, floor)))
    model = ErrorModel.fit(LINE, errors[0], spreads[0], 0.0)
    assert 0.88 < np.mean(errors[1] < model.half_widths(spreads[1], np.zeros(1))) < 0.995


def delayed(rng, seconds, echo=0.0):
    spectrum, turn = np.fft.rfft(rng.standard_normal(32_000)), -2j * np.pi * np.fft.rfftfreq(32_000, 1 / 16_000)
    pair = np.fft.irfft([spectrum, spectrum * (np.exp(turn * seconds) + echo * np.exp(turn * 0.004))]).T
    return gcc.delays(analyse(Recording(0.1 * pair + 0.03 * rng.standard_normal(pair.shape), 16_000)), 1400)


@pytest.mark.parametrize("seconds", [-2.3e-3, -41e-6, 170e-6])
def test_a_delay_is_found_to_a_fraction_of_a_sample_beside_an_echo(seconds):
    heard = delayed(np.random.default_rng(0), seconds, echo=0.6)
    assert heard.seconds[0, 0] == pytest.approx(-seconds, abs=3e-6)
    assert heard.shares[0, 0] > 0.9


def test_unrelated_channels_and_channels_in_phase_have_no_delay():
    rng = np.random.default_rng(0)
    assert gcc.delays(analyse(Recording(0.1 * rng.standard_normal((32_000, 2)), 16_000)), 1400).shares.sum() < 0.2
    assert delayed(rng, 0.0).shares.sum() == 0


def test_the_similarity_ratio_is_that_of_two_correlated_gaussians():
    rng, layout = np.random.default_rng(0), segment_layout(1)
    first, other = rng.standard_normal((2, 1, len(layout.order))).astype(np.float32)
    similarity = Similarity.fit(layout, first)
    a, b = similarity.ripples(first), similarity.ripples(0.6 * first + 0.8 * other)
    dense = (stats.norm(0.65 * a, np.sqrt(1 - 0.65**2)).logpdf(b) - stats.norm.logpdf(b)).sum()
    calibration = FITTED._replace(gain=0.65, looks=0.5, reach_m=0.0)
    llr = similarity.llr(similarity.correlations(b, a), calibration=calibration)
    assert llr.item() == pytest.approx(dense / 2, rel=1e-3)
    assert similarity.llr(similarity.correlations(similarity.ripples(other), a)).item() < 0
