from dataclasses import replace

import pytest

from solomic import Grade, Settings
from solomic.results.verdict import Limit, judge
from solomic.validation.metrics import CalibrationDefect


def test_a_sound_calibration_is_good_and_gets_no_advice(trained_project):
    verdict = trained_project.verdict()
    assert str(verdict) == f"Good. It finds a source at its positions and between them. {verdict.errors}"
    assert len(repr(trained_project.model)) < 200


@pytest.mark.parametrize(
    ("figures", "grade", "cause", "words"),
    [
        ({"rmse": 2.0}, Grade.COARSE, Limit.LARGE_ERROR, "between them to about 2°. A finer step than 1°"),
        ({"rmse": 2.0, "label_error": 1.5}, Grade.COARSE, Limit.FEW_LABELS, "More labels"),
        ({"rmse": 2.0, "in_motion": True}, Grade.COARSE, Limit.LARGE_ERROR, "Moving more slowly"),
        ({"rmse": 8.0, "recognised": (3, 31)}, Grade.NOT_USABLE, Limit.LARGE_ERROR, "Longer takes"),
        ({"rmse": 8.0, "recognised": (26, 26)}, Grade.COARSE, Limit.LARGE_ERROR, "recognised 26 of 26"),
        ({"answered": 0.6}, Grade.COARSE, Limit.STEP, "may come out as unknown"),
        ({"interpolates": False, "recognised": (20, 31)}, Grade.COARSE, Limit.STEP, "mostly comes out as unknown"),
        ({"interpolates": False, "recognised": (9, 31)}, Grade.NOT_USABLE, Limit.STEP, "recognised 9 of 31"),
        ({"interpolates": False}, Grade.COARSE, Limit.STEP, "A second take"),
        ({"defect": CalibrationDefect.NO_MOVEMENT}, Grade.NOT_USABLE, Limit.FAULT, "not to have moved"),
    ],
)
def test_the_verdict_tells_recognising_from_finding_between(trained_project, figures, grade, cause, words):
    model = trained_project.model
    verdict = judge(replace(model, validation=replace(model.validation, **figures)))
    assert (verdict.grade, verdict.cause) == (grade, cause)
    assert words in verdict.reason


def test_without_labels_there_is_no_grade(trained_project):
    assert judge(replace(trained_project.model, localizer=None, validation=None)).grade is Grade.UNMEASURED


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
