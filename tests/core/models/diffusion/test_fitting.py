"""Tuning and the fitted map, on spectra with a known shape."""

from dataclasses import replace

import numpy as np
import pytest

from solomic import Cancelled, ModelError
from solomic.features import graph_sites as sites
from solomic.features.spectra import BIN_HZ
from solomic.models.diffusion import fit, tuning
from solomic.models.settings import PRESETS, Settings
from support.smooth_spectra import SmoothField, grid

QUICK = Settings(band_hz=(100, 2000), references="takes", features="spectrum")


@pytest.fixture(scope="module")
def arc():
    """Across zero, two passes. Above 1 kHz, neighbours are no more alike than distant angles."""
    field = SmoothField("azimuth_deg", 6)
    field.waves[:, round(1000 / BIN_HZ) :] *= 100
    data, seen = field.data(np.tile(np.arange(345, 375) % 360, 2)), []
    return field, data, fit(data, Settings(), watch=seen.append), seen


def test_tuning_finds_the_band_in_which_neighbours_are_alike(arc):
    fitted = fit(arc[1], Settings(features="spectrum"))
    assert fitted.band_hz[1] <= 1400
    assert np.nanmin(fitted.sweep.errors[-1]) > 3 * fitted.held_out_rmse > 0


def test_angles_between_the_steps_are_found_across_zero_in_the_labels_convention(arc):
    field, _, fitted, _ = arc
    assert field.errors(fitted, np.arange(347.3, 372) % 360).max() < 0.3
    assert fitted.extend(field.spectra(359.5)).position["azimuth_deg"] == pytest.approx(359.5, abs=0.3)
    assert fitted.boundary_rmse > fitted.held_out_rmse


def test_extension_agrees_with_training(arc):
    _, data, fitted, _ = arc
    extended = [fitted.extend(spectra).coordinates for spectra in data.read(10_000)]
    assert np.array(extended) == pytest.approx(fitted.embedding.coordinates, abs=1e-3)


def test_a_distant_recording_does_not_collapse_to_the_origin(arc):
    field, _, fitted, _ = arc
    spectra = field.spectra(347)
    spoilt = spectra.power * np.exp(np.random.default_rng(0).normal(0, 1.5, spectra.power.shape), dtype=np.float32)
    assert fitted.extend(replace(spectra, power=spoilt)).embedding[0] < -1


def test_the_sweep_fills_in_band_by_band(arc):
    _, _, fitted, seen = arc
    assert [np.isfinite(step.sweep.errors).any(1).sum() for step in seen] == list(range(1, len(seen) + 1))
    assert np.array_equal(seen[-1].embedding.coordinates, fitted.embedding.coordinates)


def test_a_fixed_epsilon_reproduces_the_preview_and_keeps_the_sweep(arc):
    _, data, fitted, _ = arc
    kept = fit(data, Settings(epsilon=7.5))
    assert (kept.epsilon, kept.band_hz) == (7.5, fitted.band_hz)
    assert kept.embedding.coordinates == pytest.approx(fitted.preview(7.5).embedding.coordinates)
    assert kept.held_out_rmse == pytest.approx(fitted.preview(7.5).held_out_rmse) != fitted.held_out_rmse
    assert np.array_equal(kept.sweep.errors, fitted.sweep.errors, equal_nan=True)


def test_a_graph_that_has_fallen_apart_is_known_as_such(arc):
    _, _, fitted, _ = arc
    assert fitted.embedding.connected and not fitted.preview(0.01).embedding.connected


def test_a_large_graph_finds_the_same_valley_with_fewer_trials(arc, monkeypatch):
    _, data, fitted, _ = arc
    monkeypatch.setattr(tuning, "MANY_REFERENCES", 10)
    monkeypatch.setattr(tuning, "candidate_epsilons", lambda _: fitted.sweep.epsilons)
    quick = fit(data, Settings())
    assert (quick.feature_kind, quick.band_hz, quick.epsilon) == (fitted.feature_kind, fitted.band_hz, fitted.epsilon)
    tried, whole = np.isfinite(quick.sweep.errors), np.isfinite(fitted.sweep.errors)
    chosen = (quick.sweep.bands == quick.band_hz).all(1)
    assert tried.sum() < 0.8 * whole.sum() and np.array_equal(tried[chosen], whole[chosen])


def test_a_fixed_band_joins_the_sweep(arc):
    _, data, fitted, _ = arc
    kept = fit(data, Settings(band_hz=(300, 900)))
    assert kept.band_hz == (300, 900)
    assert len(kept.sweep.bands) == len(fitted.sweep.bands) + 1


def test_previews_do_not_flip(arc):
    _, _, fitted, _ = arc
    pictures = np.array([fitted.preview(epsilon).embedding.coordinates[:, :3] for epsilon in np.geomspace(0.5, 20, 25)])
    assert ((pictures[1:] * pictures[:-1]).sum(1) > 0).all()


def test_what_the_plots_show(arc):
    _, data, fitted, _ = arc
    rows, matrix = fitted.affinity()
    assert data.positions[rows, 0].tolist() == (np.arange(345, 375) % 360).tolist()
    assert np.linalg.eigvalsh(matrix)[::-1][:4] == pytest.approx(fitted.embedding.eigenvalues[:4])
    assert fitted.neighbours(10, 1).tolist() == [40]
    owners, points = fitted.cloud_coordinates()
    assert points[:, 0] == pytest.approx(fitted.embedding.coordinates[owners, 0], abs=0.05)


def test_three_axes_with_two_channels():
    field = SmoothField(["x_m", "y_m", "z_m"], 0.6, channels=2)
    fitted = fit(field.data(grid(*[np.arange(5) * 0.1] * 3)), QUICK)
    assert len(fitted.embedding.used) == 3
    assert field.errors(fitted, field.rng.uniform(0.05, 0.35, (20, 3))).mean() < 0.03


def test_a_full_circle_is_interpolated_through_zero():
    field = SmoothField("azimuth_deg", 40)
    assert field.errors(fit(field.data(np.arange(0, 360, 10)), QUICK), [1, 177, 353, 358]).max() < 1.5


def test_an_axis_that_never_varies_needs_no_eigenvector():
    field = SmoothField(["x_m", "y_m"], 0.5)
    fitted = fit(field.data(grid(np.arange(12) * 0.1, [2.0])), QUICK)
    assert fitted.embedding.used == (0,)
    assert field.errors(fitted, [0.43, 2.0]) < 0.02


@pytest.mark.parametrize("labelled", [..., slice(0, None, 10)])
def test_more_positions_than_the_kernel_holds_are_thinned(monkeypatch, labelled):
    monkeypatch.setattr(sites, "_MOST_REFERENCES", {"takes": 25})
    monkeypatch.setattr(sites, "_MOST_SITES", 50)
    field = SmoothField("x_m", 0.2)
    fitted = fit(field.data(np.linspace(0, 1, 81), labelled), QUICK)
    assert (len(fitted.affinity()[0]), len(fitted.rows)) == (25, 81)
    assert field.errors(fitted, np.linspace(0.1, 0.9, 15)).max() < 0.02


@pytest.mark.parametrize("settings", [Settings(), PRESETS["2012-room"].settings, replace(QUICK, kernel="direct")])
@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("length", [1e-4, 1e12])
def test_a_tiny_calibration_of_unrelated_or_identical_spectra_still_fits(settings, count, length):
    field = SmoothField("x_m", length, noise=0)
    fitted = fit(field.data([0, 1, 3][:count]), settings)
    assert fitted.held_out_rmse > 0.1
    assert np.isfinite(field.errors(fitted, [0.5])).all()


def test_unrelated_spectra_get_an_honest_figure():
    assert fit(SmoothField("x_m", 1e-4).data(np.tile(np.arange(40), 2)), Settings()).held_out_rmse > 7


def test_refusals_name_the_cause():
    field = SmoothField("x_m", 1)
    with pytest.raises(ModelError, match="one position"):
        fit(field.data([1, 1]), Settings())
    with pytest.raises(ModelError, match="takes end at 4000 Hz"):
        fit(field.data([1, 2, 3]), Settings(band_hz=(5000, 6000)))


def test_progress_rises_and_can_cancel(arc):
    shares = []

    def progress(_, share):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit(arc[1], Settings(), progress)
    assert shares == sorted(shares)
