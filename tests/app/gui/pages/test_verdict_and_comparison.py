from dataclasses import replace

import pytest

from solomic import Calibration, Settings
from solomic_app.gui.steps import Step
from support.plots import show_page
from support.window import click, settle, until

QUICK = Settings(band_hz=(100, 2000), references="takes", features="spectrum")


@pytest.fixture
def show(qtbot, window, monkeypatch):
    return lambda calibration: show_page(qtbot, window, monkeypatch, calibration, Step.TRAIN)


def test_recognising_positions_is_told_from_finding_those_between(show, window, project_copy, monkeypatch):
    model = project_copy.model
    monkeypatch.setattr(type(model), "remarks", ["Channel 2 is silent."])
    for known, grade, tone in ((26, "Coarse", "warning"), (3, "Not usable", "bad")):
        tested = replace(model.validation, interpolates=False, recognised=(known, 26))
        project_copy.project.set_model(replace(model, validation=tested), project_copy.status.usable)
        window.session.calibration = None  # so that adopting it again does not close it
        board = show(project_copy).verdict
        assert (board.grade.text(), board.property("tone")) == (grade, tone)
        assert board.metrics.values == {"Positions recognised": f"{known} of 26", "Between positions": "unknown"}
    assert window.steps.states[Step.TRAIN].mark == window.steps.states[Step.LOCALIZE].mark == "attention"
    assert "Channel 2 is silent." in board.sentence.text()


def test_a_model_that_is_not_usable_opens_at_its_verdict_and_is_not_called_ready(qtbot, session, window, stuck_path):
    session.adopt(Calibration.open(stuck_path, read_only=True))
    assert window.page(Step.TRAIN).isVisible()
    window.show_step(Step.LOCALIZE)
    page = window.page(Step.LOCALIZE)
    until(qtbot, lambda: page.model)
    assert "The Train step names the cause" in page.display.readout.reason.text()


def test_a_changed_microphone_is_the_cause(show, two_microphones):
    board = show(two_microphones).verdict
    assert board.grade.text() != "Good"
    assert "another microphone" in board.sentence.text() and "finer" not in board.sentence.text()


def test_dragging_epsilon_moves_the_maps_error_and_can_break_the_graph(qtbot, show, project_copy):
    page = show(project_copy)
    assert page.verdict.grade.text() == "Good"
    before = page.models.errors["diffusion-map"].text()
    page.epsilon.slider.setValue(page.epsilon.slider.maximum())
    settle(qtbot, page.session)
    assert page.models.errors["diffusion-map"].text() != before
    page.try_out(0.005)
    settle(qtbot, page.session)
    assert "fallen apart" in page.inspector.eigenvalues.heading.remark
    click(page.epsilon.revert)
    assert page.models.errors["diffusion-map"].text() == before


def test_two_runs_share_a_selection_and_one_click_returns_to_a_runs_settings(qtbot, show, project_copy):
    page = show(project_copy)
    assert not page.compare.isVisible()
    project_copy.exclude([3])
    page.train(QUICK)
    settle(qtbot, page.session)
    click(page.compare)
    settle(qtbot, page.session)
    left, right = page.comparison.panels
    assert left.isVisible() and not page.inspector.isVisible()
    assert (len(left.plot.ids), len(right.plot.ids)) == (62, 61)
    assert "Training points: positions" in left.details.text() and "Training points: takes" in right.details.text()
    left.plot.picked.emit([5, 6], False)
    assert list(right.plot.marks.ids) == list(page.session.selection) == [5, 6]

    assert not right.use.isEnabled()
    click(left.use)
    settle(qtbot, page.session)
    assert project_copy.project.settings == Settings() and project_copy.status.model == "current"
    assert [panel.choice.value().number for panel in (left, right)] == [2, 3]
