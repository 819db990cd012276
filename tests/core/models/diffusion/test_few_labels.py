"""Takes without a label, and perturbed repeats."""

from dataclasses import replace

import numpy as np
import pytest

from solomic.models.diffusion import fit
from solomic.models.settings import Settings
from support.smooth_spectra import SmoothField, grid

QUICK = Settings(band_hz=(100, 2000), references="takes", features="spectrum")
PACE = np.linspace(0, 1, 81)
UNEVEN = PACE + 0.08 * np.sin(2 * np.pi * PACE)


@pytest.mark.parametrize("labelled", [[], [7]])
def test_without_enough_labels_the_takes_are_put_in_order_and_nothing_is_claimed(labelled):
    field = SmoothField("azimuth_deg", 10)
    fitted = fit(field.data(60 * UNEVEN, labelled), Settings())
    steps = np.diff(fitted.embedding.coordinates[::4, 0])
    assert (steps > 0).all() or (steps < 0).all()
    assert (fitted.sweep.criterion, fitted.held_out_rmse, fitted.inferred_label_rmse) == ("validation", None, None)
    assert np.isnan(fitted.positions).sum() == 81 - len(labelled)
    assert fitted.extend(field.spectra(20)).position is None


def test_five_labels_suffice_for_an_uneven_sweep_across_zero():
    field, angles = SmoothField("azimuth_deg", 10), (330 + 60 * UNEVEN) % 360
    fitted = fit(field.data(angles, slice(0, None, 20)), Settings())
    errors = field.space.distance(fitted.positions, angles[:, None])
    assert np.sqrt(np.mean(errors**2)) < min(1, fitted.inferred_label_rmse)
    assert fitted.positions[::20, 0].tolist() == angles[::20].tolist()
    assert field.errors(fitted, [335, 359, 14]).max() < 1.5


def test_six_labels_suffice_for_a_full_circle():
    field, angles = SmoothField("azimuth_deg", 40), np.arange(0, 360, 5)
    fitted = fit(field.data(angles, slice(0, None, 12)), QUICK)
    assert field.space.distance(fitted.positions, angles[:, None]).max() < 8


def test_nine_labels_suffice_for_a_rectangle():
    field, positions = SmoothField(["x_m", "y_m"], 0.8), grid(np.arange(11) * 0.1, np.arange(7) * 0.1)
    fitted = fit(field.data(positions, [row * 11 + column for row in (0, 3, 6) for column in (0, 5, 10)]), QUICK)
    assert field.space.distance(fitted.positions, positions).mean() < 0.04


def test_a_few_unlabelled_takes_among_many_labelled_ones_are_interpolated():
    angles = np.append(np.arange(30), [4.5, 20.2])
    fitted = fit(SmoothField("azimuth_deg", 10).data(angles, slice(30)), QUICK)
    assert fitted.sweep.criterion == "held-out"
    assert fitted.positions[30:, 0] == pytest.approx([4.5, 20.2], abs=0.2)


def test_perturbed_repeats_undo_a_distortion_that_plain_distances_keep():
    """The spectra change ever faster along the line; the clouds, which grow with them, make the pace even again."""
    field, x = SmoothField("x_m", 10, noise=0.0001), np.linspace(0, 1, 40)
    nudged = (x[:, None] + np.append(0, np.linspace(-0.02, 0.02, 8))).ravel()
    data = field.data(np.exp(3 * nudged) / 10, [])
    positions = np.full((len(data), 1), np.nan)
    positions[::9, 0] = x
    data = replace(data, positions=positions, clouds=np.arange(len(data)) // 9 * 9)
    settings = replace(QUICK, epsilon=4, local_scale=False, components=4)
    local, plain = fit(data, settings), fit(data, replace(settings, metric="plain"))
    assert local.rows.tolist() == list(range(0, 360, 9))
    assert local.positions[:, 0].tolist() == np.repeat(x, 9).tolist()
    similarity = [np.corrcoef(one.embedding.coordinates[:, 0], -np.cos(np.pi * x))[0, 1] for one in (local, plain)]
    assert similarity[0] > 0.99 > 0.9 > similarity[1]
