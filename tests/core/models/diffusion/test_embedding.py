"""The embedding against the Laplacian's eigenfunctions."""

import numpy as np
import pytest

from solomic.models.diffusion import fit
from solomic.models.diffusion.algorithm import decompose
from solomic.models.diffusion.embedding import spectral_gap
from solomic.models.settings import Settings
from support.smooth_spectra import SmoothField, grid

QUICK = {"band_hz": (100, 2000), "references": "takes", "features": "spectrum"}


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


@pytest.mark.parametrize("kernel", ["product", "direct"])
def test_eigenvectors_on_a_line_are_the_cosines(kernel):
    x = (np.arange(60) + 0.5) / 60
    embedding = fit(SmoothField("x_m", 0.2).data(x), Settings(epsilon=3, kernel=kernel, **QUICK)).embedding
    for n in (1, 2, 3):
        assert abs(correlation(embedding.coordinates[:, n - 1], np.cos(n * np.pi * x))) > 0.99
    rates = -np.log(embedding.eigenvalues[1:4])
    assert rates / rates[0] == pytest.approx([1, 4, 9], rel=0.1)
    assert (embedding.gap, embedding.used) == (1, (0,))


def test_a_full_circle_is_a_ring_turned_to_its_labels():
    angles = np.arange(0, 360, 6)
    fitted = fit(SmoothField("azimuth_deg", 40).data(angles), Settings(epsilon=2, **QUICK))
    x, y = fitted.embedding.coordinates[:, :2].T
    assert (fitted.embedding.gap, fitted.embedding.used, fitted.needed) == (2, (0, 1), 2)
    assert np.abs(np.angle((x + 1j * y) * np.exp(-1j * np.radians(angles)), deg=True)).max() < 10


def test_a_long_rectangle_skips_the_harmonics_of_its_long_side():
    positions = grid(np.arange(15) * 0.1, np.arange(6) * 0.1)
    embedding = fit(SmoothField(["x_m", "y_m"], 0.8).data(positions), Settings(epsilon=2, **QUICK)).embedding
    assert embedding.used[1] > 1
    for column, values in zip(embedding.used, positions.T, strict=True):
        assert correlation(embedding.coordinates[:, column], values) > 0.95


def test_a_square_has_its_axes_along_the_coordinates():
    positions = grid(np.arange(9) * 0.1, np.arange(9) * 0.1)
    embedding = fit(SmoothField(["x_m", "y_m"], 0.8).data(positions), Settings(epsilon=2, **QUICK)).embedding
    assert embedding.gap == 2
    assert min(correlation(embedding.coordinates[:, axis], positions[:, axis]) for axis in (0, 1)) > 0.97


@pytest.mark.parametrize(("rates", "gap"), [([1, 4, 9], 1), ([1, 1, 4, 4], 2), ([1, 1.1, 1.2, 2, 2], 3), ([1], 0)])
def test_the_gap_is_the_first_significant_drop(rates, gap):
    assert spectral_gap(np.exp(-0.01 * np.array([0, *rates]))) == gap


@pytest.mark.parametrize("eigenvalues", [[0.03, 0.001, 0.0005], [0.9, 0.89, 0.87, 0.85], [1, 0.9, 0.5]])
def test_no_gap_is_claimed_for_small_or_even_eigenvalues_or_a_disconnected_graph(eigenvalues):
    assert spectral_gap(np.array([1, *eigenvalues])) == 0


def test_two_islands_give_an_eigenvalue_of_one_and_a_vector_that_tells_them_apart():
    eigenvalues, vectors = decompose(np.kron(np.eye(2), np.ones((3, 3))), 1)
    assert eigenvalues[:2] == pytest.approx([1, 1])
    assert vectors[:, 0] * np.sign(vectors[0, 0]) == pytest.approx([1, 1, 1, -1, -1, -1])
