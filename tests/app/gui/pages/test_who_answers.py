"""The Train step names both models and lets either answer, and the Localize step says which does."""

import pytest
import soundfile

from solomic import Calibration
from solomic_app.gui import theme
from solomic_app.gui.plots.answers import answer_text
from solomic_app.gui.plots.catalogue import Catalogue
from solomic_app.gui.steps import Step
from support.plots import inside_axes, near, show_page
from support.virtual_room import RATE, heard_at
from support.window import click, settle


@pytest.fixture
def page(qtbot, window, monkeypatch, project_copy):
    return show_page(qtbot, window, monkeypatch, project_copy, Step.TRAIN)


def is_whole_on_screen(widget):
    return widget.isVisible() and widget.visibleRegion().boundingRect() == widget.rect()


def test_train_opens_on_the_verdict_and_the_map_and_settings_hide_nothing(qtbot, page, project_copy):
    inspector, model = page.inspector, project_copy.model
    parts = page.verdict, page.models, page.epsilon.slider, inspector.embedding.plot, inspector.eigenvalues
    assert all(map(is_whole_on_screen, parts))
    assert {name: error.text() for name, error in page.models.errors.items()} == {
        name: model.space.format_distance(error) for name, error in model.held_out_errors.items()
    }
    assert page.models.buttons["gaussian-process"].isChecked()
    click(inspector.show_settings)
    qtbot.wait(20)
    assert page.settings.isVisible() and all(map(is_whole_on_screen, parts))


def test_epsilon_moves_the_answer_once_the_map_is_chosen(qtbot, page, window, session, project_copy, tmp_path):
    soundfile.write(path := tmp_path / "heard.wav", (sound := heard_at(23.4)).samples, RATE, "FLOAT")

    def localized():
        window.show_step(Step.LOCALIZE)
        window.page(Step.LOCALIZE).locate_files([path])
        settle(qtbot, session)
        readout = window.page(Step.LOCALIZE).readout
        said = readout.large.text(), readout.model_name.text()
        window.show_step(Step.TRAIN)
        settle(qtbot, session)
        return said

    def dragged():
        page.epsilon.slider.setValue(page.epsilon.slider.maximum())
        settle(qtbot, session)
        return page.epsilon.answer.value.text()

    usual, name = localized()
    assert "Gaussian process" in name and page.epsilon.answer.value.text() == usual == dragged()
    assert page.verdict.grade.text() == "Good"
    click(page.epsilon.revert)

    localizer = project_copy.model.localizer
    click(page.models.buttons["diffusion-map"])
    settle(qtbot, session)
    assert project_copy.model.answers_with == "diffusion-map"
    assert project_copy.model.localizer is localizer, "nothing was trained again"
    tuned, name = localized()
    assert "diffusion map" in name and page.epsilon.answer.value.text() == tuned

    previewed = dragged()
    assert previewed != tuned and page.verdict.grade.text() != "Good"
    interval = page.epsilon.answer.caption.text()
    click(page.epsilon.keep)
    settle(qtbot, session)
    assert localized()[0] == previewed == answer_text(project_copy.model.region, project_copy.locate(sound))
    assert page.epsilon.answer.caption.text() == interval

    for _ in range(2):
        session.edit(Calibration.undo)
    settle(qtbot, session)
    assert page.models.buttons["gaussian-process"].isChecked() and page.epsilon.answer.value.text() == usual


def test_a_preset_leaves_the_choice_of_model_alone(qtbot, page, session):
    click(page.models.buttons["diffusion-map"])
    settle(qtbot, session)
    page.settings.preset.setCurrentIndex(1)
    page.settings.preset.activated.emit(1)
    entered = page.settings.entered()
    assert (entered.features, entered.answer_with) == ("covariance", "diffusion-map")
    assert page.settings.preset.currentIndex() == 1


def test_a_wrong_label_is_ringed_and_leads_the_verdict(qtbot, window, session, project_copy):
    project_copy.relabel({5: 33})
    project_copy.train()
    session.adopt(project_copy)
    window.show_step(Step.TRAIN)
    settle(qtbot, session)
    page = window.page(Step.TRAIN)
    plot = page.inspector.embedding.plot
    assert page.verdict.sentence.text().startswith("Take 5 ") and page.verdict.grade.text() != "Good"
    assert near(inside_axes(plot), theme.LIGHT.bad).sum() > 50
    assert [finding.take_ids for finding in Catalogue(project_copy)["embedding"][1].findings] == [(5,)]

    session.audit.dismiss(session.audit.findings[0])
    assert not near(inside_axes(plot), theme.LIGHT.bad).any()
