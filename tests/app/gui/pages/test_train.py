from dataclasses import fields

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QToolTip

from solomic import Calibration, Settings
from solomic.models.settings import PRESETS
from solomic_app.gui import equipment, theme
from solomic_app.gui.plots import export
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.take_plot import TakePlot
from solomic_app.gui.steps import Step
from support.plots import (
    click_at,
    colourful,
    drag_through,
    frame_region,
    inside_axes,
    move_mouse,
    near,
    save_as,
    show_page,
    spot,
)
from support.window import click, settle, type_in

TEST_SET_PLOTS = ("Estimate against truth", "Confusion")


@pytest.fixture
def show(qtbot, window, monkeypatch):
    return lambda calibration: show_page(qtbot, window, monkeypatch, calibration, Step.TRAIN)


@pytest.fixture
def page(show, project_copy):
    return show(project_copy)


@pytest.fixture(autouse=True)
def played(monkeypatch):
    recordings = []
    monkeypatch.setattr(equipment, "play_back", lambda recording, progress: recordings.append(recording))
    return recordings


def choose(box, value):
    box.choose(value)
    box.activated.emit(box.currentIndex())


def visit_every_plot(qtbot, page):
    """The titles of those that have coloured pixels."""
    drawn = set()
    for index in range(-1, page.inspector.other.count()):
        page.tabs.setCurrentIndex(index < 0)
        page.inspector.other.setCurrentIndex(max(index, 0))
        settle(qtbot, page.session)
        drawn |= {
            plot.title for plot in page.findChildren(Plot) if plot.isVisible() and colourful(inside_axes(plot)) > 20
        }
    return drawn


def test_every_plot_has_pixels_in_light_and_dark(qtbot, page, session):
    session.select([7])
    for choice, colours in (("light", theme.LIGHT), ("dark", theme.DARK)):
        theme.apply(choice)
        missing = {plot.title for plot in page.findChildren(Plot)} - visit_every_plot(qtbot, page)
        assert missing == {"Floor plan", *TEST_SET_PLOTS}, "a floor plan needs the arm's length"
        assert near(inside_axes(page.inspector.embedding.plot), colours.surface).mean() > 0.8


def test_plots_fill_in_while_training_and_the_errors_follow(qtbot, show, project_copy, monkeypatch):
    project_copy.exclude([3])
    page, sweeps = show(project_copy), []
    assert page.verdict.sentence.text() and page.verdict.grade.isHidden()
    assert not page.verdict.metrics.isEnabled()
    plot = page.inspector.embedding.plot
    draw = plot.draw
    monkeypatch.setattr(plot, "draw", lambda view: (sweeps.append(view.inspection), draw(view)))

    click(page.button)
    assert page.button.text() == "Cancel"
    settle(qtbot, page.session)

    model = project_copy.model
    assert sweeps[0].diffusion is None and sweeps[-1].diffusion is model.diffusion
    assert page.models.errors["gaussian-process"].text() == model.space.format_distance(model.validation.rmse)
    assert page.models.errors["diffusion-map"].text() == model.space.format_distance(model.diffusion.held_out_rmse)
    assert project_copy.verdict().reason in page.verdict.sentence.text()
    assert page.kept.plotted.ids[page.kept.embedded :].tolist() == [3], "the excluded take is extended"
    assert [key.text for key in page.inspector.embedding.plot.heading.keys] == ["training", "not trained on"]


def test_cancel_keeps_the_old_model(qtbot, page, project_copy):
    model = project_copy.model
    click(page.button)
    click(page.button)
    settle(qtbot, page.session)
    assert project_copy.model is model
    assert page.inspector.inspection.diffusion is model.diffusion
    assert page.button.text() == "Train again"


def test_a_preview_stores_nothing_and_keeping_it_can_be_undone(qtbot, page, project_copy, session):
    tuned, before = page.kept.embedding.epsilon, page.kept.coordinates[:, 0]
    for _ in range(8):
        page.epsilon.slider.setValue(page.epsilon.slider.value() - 1)
    settle(qtbot, session)
    preview = page.inspector.inspection.embedding
    assert preview.epsilon == pytest.approx(tuned / 2**0.5, rel=0.05)
    assert np.corrcoef(before, preview.coordinates[:, 0])[0, 1] > 0.9, "the axis did not flip"
    assert not page.epsilon.keep.isHidden()
    assert project_copy.model.diffusion.epsilon == tuned and project_copy.project.undo_name is None

    click(page.epsilon.keep)
    settle(qtbot, session)
    assert project_copy.project.settings.epsilon == preview.epsilon
    assert project_copy.model.diffusion.embedding.coordinates == pytest.approx(preview.coordinates, abs=1e-3)
    assert float(page.settings.editors["epsilon"].text()) == preview.epsilon

    session.edit(Calibration.undo)
    settle(qtbot, session)
    assert page.inspector.inspection.embedding.epsilon == tuned
    assert page.settings.entered() == Settings()


def test_the_map_says_when_it_does_not_hold_for_speech(show, project_copy):
    project_copy.train(Settings(features="spectrum", band_hz=(100, 2000), epsilon=1.0))
    caveat = show(project_copy).epsilon.caveat
    assert "speech" in caveat.text() and not caveat.isHidden()


def test_a_click_on_the_error_map_previews_that_band_and_epsilon(qtbot, page, project_copy):
    page.inspector.other.choose(page.inspector.error_map)
    sweep = page.kept.sweep
    row = 0 if tuple(sweep.bands[0]) != page.kept.band_hz else 1
    click_at(page.inspector.error_map, np.log10(sweep.epsilons[6]), row)
    settle(qtbot, page.session)
    assert page.preview.band_hz == tuple(sweep.bands[row])
    assert page.preview.embedding.epsilon == pytest.approx(sweep.epsilons[6], rel=0.01)
    assert project_copy.project.settings == Settings()

    click(page.epsilon.keep)
    settle(qtbot, page.session)
    assert project_copy.model.diffusion.band_hz == tuple(sweep.bands[row])
    assert page.preview is None


def test_hover_names_a_take_and_a_click_shows_and_plays_it(qtbot, page, project_copy, session, played):
    session.edit(lambda calibration: calibration.annotate(range(1, 63), "<b>cable</b>"))
    settle(qtbot, session)
    plot = page.inspector.embedding.plot
    apart = np.linalg.norm(plot.points[:, None] - plot.points, axis=-1) + 9 * np.eye(len(plot.points))
    index = apart.min(1).argmax()
    take = project_copy.project.take(plot.ids[index])
    frame_region(plot)
    move_mouse(plot, spot(plot, *plot.points[index]))
    assert f"Take {take.id}: {take.position[0]:g}°" in QToolTip.text() and "&lt;b&gt;cable" in QToolTip.text()

    click_at(plot, *plot.points[index])
    settle(qtbot, session)
    assert session.selection == (take.id,)
    assert [recording.digest() for recording in played] == [take.digest]
    page.inspector.other.choose(page.inspector.spectrum)
    settle(qtbot, session)
    shown, *neighbours = page.inspector.spectrum.data.ids
    assert shown == take.id and len(neighbours) == 5
    assert all(abs(project_copy.project.take(number).position[0] - take.position[0]) <= 3 for number in neighbours)
    assert all(other.marks.ids == (take.id,) for other in page.findChildren(TakePlot))


def test_a_lasso_selects_in_every_plot_and_excludes(qtbot, page, project_copy, session):
    page.inspector.other.choose(page.inspector.coordinate)
    plot = page.inspector.coordinate
    bottom, top = plot.points[:, 1].min() - 0.05, plot.points[:, 1].max()
    drag_through(plot, [(9.5, bottom), (9.5, top), (13.5, top), (13.5, bottom)])
    assert sorted(project_copy.project.take(number).position[0] for number in session.selection) == [
        10,
        10,
        11,
        11,
        12,
        12,
        13,
        13,
    ]
    assert near(inside_axes(page.inspector.embedding.plot), theme.LIGHT.text).sum() > 20, "rings in the embedding"

    click_at(plot, *plot.points[20], Qt.KeyboardModifier.ControlModifier)
    assert len(session.selection) > 8
    click(page.inspector.embedding.exclude)
    settle(qtbot, session)
    assert {take.id for take in project_copy.takes if take.excluded} == set(session.selection)
    assert page.verdict.grade.isHidden() and not page.verdict.metrics.isEnabled()
    assert page.inspector.embedding.exclude.text() == "Include"


def test_coordinates_colour_clouds_and_turning(page):
    panel, coordinates = page.inspector.embedding, page.kept.coordinates
    choose(panel.up, 3)
    choose(panel.colour, "pass")
    assert panel.plot.points == pytest.approx(coordinates[:, [0, 3]])
    assert panel.plot.bar.colouring.label == "pass"
    assert {"azimuth", "pass", "time", "error"} <= {panel.colour.itemText(i) for i in range(panel.colour.count())}
    panel.clouds.click()
    assert "clouds" in [key.text for key in panel.plot.heading.keys]

    choose(panel.third, 1)
    before = panel.plot.points
    drag_through(panel.plot, [(0, 0), (0.2, 0), (0.5, 0)])
    assert np.abs(panel.plot.points - before).max() > 0.2
    assert page.session.selection == ()


def test_every_setting_can_be_entered_and_a_bad_one_is_named(qtbot, page, project_copy):
    form = page.settings
    assert set(form.editors) == {field.name for field in fields(Settings)} - {"answer_with"}
    for preset in PRESETS.values():
        choose(form.preset, preset.settings)
        assert form.entered() == preset.settings
    choose(form.preset, Settings())

    type_in(form.editors["band_hz"], "wide")
    click(page.button)
    assert form.problem.isVisible() and "such as 100–2000" in form.problem.text()
    assert not page.session.jobs.running

    type_in(form.editors["band_hz"], "200 - 900")
    type_in(form.editors["epsilon"], "0,8")
    click(page.button)
    settle(qtbot, page.session)
    assert project_copy.model.settings == Settings(epsilon=0.8, band_hz=(200, 900))


def test_a_project_without_labels_can_be_inspected(qtbot, show, project_copy):
    project_copy.relabel(dict.fromkeys(range(1, 63)))
    page = show(project_copy)
    click(page.button)
    settle(qtbot, page.session)
    page.session.select([7])
    assert not page.verdict.metrics.values
    missing = {plot.title for plot in page.findChildren(Plot)} - visit_every_plot(qtbot, page)
    assert missing == {"Held-out error by position", "Echoes", "Floor plan", *TEST_SET_PLOTS}
    assert page.inspector.embedding.plot.bar.colouring.label == "take"


def test_a_new_project_says_what_to_do(show, tmp_path):
    page = show(Calibration.create(tmp_path / "new.h5"))
    assert page.empty.isVisible() and not page.button.isVisible()


def test_a_plot_can_be_enlarged_and_saved(qtbot, page, window, tmp_path, monkeypatch):
    plot = page.inspector.eigenvalues
    usual = plot.size()
    click(plot.enlarge_button)
    qtbot.waitUntil(lambda: plot.width() > 1.9 * usual.width() and plot.height() > 1.9 * usual.height())
    click(plot.enlarge_button)
    qtbot.waitUntil(lambda: plot.size() == usual)

    project = page.session.project.path
    kept = project.read_bytes()
    save_as(monkeypatch, project)
    page.inspector.save(plot, ".png")
    assert "must end in .png" in window.banner.text() and project.read_bytes() == kept
    save_as(monkeypatch, tmp_path / "gone" / "a.png")
    page.inspector.save(plot, ".png")
    assert "cannot be written" in window.banner.text()
    save_as(monkeypatch, tmp_path / "a.png")
    dialog = page.inspector.figure_dialog
    dialog.offer(plot)
    dialog.kind.choose(".png")
    dialog.width_mm.setValue(25)
    assert "leave no room" in dialog.problem.text() and not dialog.save.isEnabled()
    dialog.width_mm.setValue(127)
    click(dialog.save)
    assert QImage(tmp_path / "a.png").width() == 1500  # five inches


def test_keep_stores_the_previewed_band_though_the_model_is_out_of_date(qtbot, show, project_copy):
    project_copy.exclude(range(1, len(project_copy.takes), 3))
    page = show(project_copy)
    page.epsilon.slider.setValue(page.epsilon.slider.value() + 40)
    settle(qtbot, page.session)
    preview = page.preview
    click(page.epsilon.keep)
    settle(qtbot, page.session)
    assert project_copy.project.settings.band_hz == project_copy.model.diffusion.band_hz == preview.band_hz
    assert project_copy.model.diffusion.epsilon == preview.embedding.epsilon


def test_the_first_visit_is_laid_out_at_once_and_says_that_the_model_is_being_read(window, project_copy, monkeypatch):
    monkeypatch.setattr(Calibration, "audit", lambda *_: [])
    window.session.adopt(project_copy)
    window.show_step(Step.TRAIN)
    page = window.page(Step.TRAIN)
    assert page.verdict.y() == 0 and window.next.width() >= window.next.sizeHint().width()
    texts = [item.toPlainText() for item in page.inspector.eigenvalues.box.allChildren() if hasattr(item, "textItem")]
    assert texts == ["Reading the model…"]


def test_a_saved_figure_leaves_out_the_selection(page, session):
    plot = page.inspector.embedding.plot
    unselected = export.picture(plot)
    session.select([7, 8])
    assert export.picture(plot) == unselected
