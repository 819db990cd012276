"""The clouds' distances against plain linear algebra, and the two kernels against each other."""

import numpy as np
import pytest

from solomic import ModelError
from solomic.models.diffusion.clouds import Clouds
from solomic.models.diffusion.kernel import DiffusionKernel
from solomic.models.settings import Settings
from support.smooth_spectra import grid


def random_clouds(metric, points=5, features=8, references=4):
    rng = np.random.default_rng(0)
    centres = rng.standard_normal((references, features))
    members = 100 + rng.standard_normal((references, points, features)) * np.geomspace(1, 0.05, features)
    owners = np.repeat(np.arange(references), points)
    clouds = Clouds.fit(centres, members.reshape(-1, features), owners, Settings(metric=metric))
    floor = clouds.floor * (metric == "floor") * np.eye(features)
    return clouds, np.array([np.cov(cloud.T, bias=True) + floor for cloud in members])


def mahalanobis(step, covariance):
    return step @ np.linalg.pinv(covariance, 1e-9) @ step


@pytest.mark.parametrize("points", [4, 30])
@pytest.mark.parametrize("metric", ["floor", "pseudo-inverse"])
def test_distances_are_those_of_the_inverted_centred_covariances(metric, points):
    clouds, covariances = random_clouds(metric, points)
    pairs = list(zip(clouds.centres, covariances, strict=True))
    queries = np.random.default_rng(1).standard_normal((3, 8))
    expected = [[mahalanobis(query - centre, covariance) for centre, covariance in pairs] for query in queries]
    assert clouds.distances(queries) == pytest.approx(np.array(expected), rel=1e-3)
    expected = [[mahalanobis(a - b, first + second) for a, first in pairs] for b, second in pairs]
    assert clouds.pair_distances()[0] == pytest.approx(np.array(expected), rel=1e-3, abs=1e-6)


def test_the_determinant_is_that_of_the_floored_covariances():
    clouds, covariances = random_clouds("floor")
    expected, found = np.linalg.slogdet(covariances[:, None] + covariances)[1], clouds.pair_distances()[1]
    assert found - found[0, 0] == pytest.approx(expected - expected[0, 0], abs=1e-4)


def test_a_direct_kernel_that_would_take_hours_is_refused():
    clouds = Clouds(np.zeros((400, 50)), np.zeros((400, 40, 50)), np.zeros((400, 40)), 1.0, True)
    with pytest.raises(ModelError, match="Lower the cloud rank"):
        clouds.pair_distances()


def test_the_floor_keeps_a_direction_that_a_cloud_misses():
    points, query = np.array([[-1.0, 0], [1, 0]]), np.array([[0.0, 5]])
    floored, printed = (
        Clouds.fit(np.zeros((1, 2)), points, np.zeros(2, int), Settings(metric=metric)).distances(query)
        for metric in ("floor", "pseudo-inverse")
    )
    assert printed == 0 < floored


def kernel_ratios(reach, stretch):
    """AᵀA over the direct kernel for 2012 appendix III's points and a third, from samples that reach so far beyond.

    The samples are rows of A as printed, without the shift that the product gives each row.
    """
    centres = np.array([[0.0, 1], [1, 0], [0.3, 0.2]])
    variances = np.array([[1, 1], [1, 1], [1, 1.0]]) * stretch
    clouds = Clouds(centres, np.array([np.eye(2)] * 3), variances - 0.1, 0.1, False)
    samples = grid(*[np.linspace(-reach, 1 + reach, 120)] * 2)
    direct = DiffusionKernel(clouds, centres, np.ones(3), np.array(clouds.pair_distances())).matrix(1.0)
    rows = np.exp(-clouds.distances(samples))
    # The product of two Gaussians also carries each cloud's own volume, which the normalisation S takes out.
    volumes = np.sqrt(variances.prod(1))
    return rows.T @ rows / np.outer(volumes, volumes) / direct


@pytest.mark.parametrize("stretch", [1, [[1, 0.3], [0.5, 2], [1.5, 1]]])
def test_the_product_agrees_with_the_direct_kernel_up_to_a_constant(stretch):
    ratios = kernel_ratios(6, np.array(stretch))
    assert ratios == pytest.approx(np.full((3, 3), ratios.mean()), rel=1e-4)


def test_they_do_not_agree_on_the_unit_square_of_the_papers_appendix():
    ratios = kernel_ratios(0, 1)
    assert ratios.max() > 1.5 * ratios.min()


def test_the_direct_kernel_has_the_half_that_equation_35_drops():
    centres = np.array([[0.0, 1], [1, 0]])
    clouds = Clouds(centres, np.zeros((2, 0, 2)), np.zeros((2, 0)), 1.0, False)
    matrix = DiffusionKernel(clouds, centres, np.ones(2), np.array(clouds.pair_distances())).matrix(1.0)
    assert matrix[0, 1] / matrix[0, 0] == pytest.approx(np.exp(-2 / 2))
