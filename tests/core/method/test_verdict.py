from dataclasses import replace

import numpy as np
import pytest

from solomic import Grade, Settings
from solomic.method.coordinates.validation import Fault
from solomic.method.verdict import Limit, judge, looks_clean


def with_figures(model, **figures):
    return replace(model, localizer=replace(model.localizer, validation=replace(model.validation, **figures)))


def test_a_sound_calibration_is_good(trained_project):
    verdict = trained_project.verdict()
    assert (verdict.grade, verdict.cause) == (Grade.GOOD, None)
    assert str(verdict) == f"Good. {trained_project.model.validation.advice}"
    assert looks_clean(trained_project.model)


@pytest.mark.parametrize(
    ("figures", "grade", "cause"),
    [
        ({"rmse": 2.0}, Grade.COARSE, Limit.LARGE_ERROR),
        ({"rmse": 8.0}, Grade.NOT_USABLE, Limit.LARGE_ERROR),
        ({"rmse": 8.0, "answered": 0.6}, Grade.COARSE, Limit.STEP),
        ({"rmse": 8.0, "answered": 0.6, "error": 8.0}, Grade.NOT_USABLE, Limit.LARGE_ERROR),
        ({"rmse": 8.0, "interpolates": False, "recognised": (31, 31)}, Grade.COARSE, Limit.STEP),
        ({"rmse": 8.0, "interpolates": False, "recognised": (20, 31)}, Grade.NOT_USABLE, Limit.STEP),
        ({"rmse": 8.0, "interpolates": False}, Grade.NOT_USABLE, Limit.STEP),
        ({"fault": Fault.NO_MOVEMENT}, Grade.NOT_USABLE, Limit.FAULT),
    ],
)
def test_the_grade_follows_the_errors_share_of_a_30_degree_arc(trained_project, figures, grade, cause):
    model, figures = trained_project.model, dict(figures)
    errors = np.full_like(model.validation.errors, figures.pop("error", 0.1))
    verdict = judge(changed := with_figures(model, errors=errors, **figures))
    assert (verdict.grade, verdict.cause) == (grade, cause)
    assert not looks_clean(changed)


def test_a_grid_that_is_all_edge_is_not_blamed_on_its_labels(trained_project):
    edge = np.ones_like(trained_project.model.validation.on_boundary)
    reason = judge(with_figures(trained_project.model, rmse=8.0, answered=0.6, on_boundary=edge)).reason
    assert "three positions along each axis" in reason and "labels" not in reason


def test_without_labels_there_is_no_grade(trained_project):
    assert judge(replace(trained_project.model, localizer=None)).grade is Grade.UNMEASURED


def test_a_wrong_label_is_named_and_no_finer_step_is_advised(project_copy):
    project_copy.relabel({6: 33})
    project_copy.train(Settings(band_hz=(100, 2000), references="takes"))
    verdict = project_copy.verdict()
    assert verdict.cause is Limit.WRONG_LABELS and verdict.grade is not Grade.GOOD
    assert "Take 6 is labelled 33°" in verdict.reason and "finer" not in verdict.reason


def test_another_microphone_is_named_and_no_finer_step_is_advised(two_microphones):
    verdict = two_microphones.verdict()
    assert verdict.cause is Limit.BATCH and verdict.grade is not Grade.GOOD
    assert "another microphone" in verdict.reason and "finer" not in verdict.reason
    assert (
        judge(with_figures(two_microphones.model, rmse=5.0), [], two_microphones.disagreements()).grade
        is Grade.NOT_USABLE
    )
