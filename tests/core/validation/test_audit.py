import numpy as np
import pytest

from solomic import Settings
from solomic.training.train import train
from solomic.validation.findings import Mislabel, Mistake, Obstacle
from support.rooms import on_arm, training_set

ANGLES = np.arange(10.0, 50, 2)


def corrections(passes, mishap):
    """What the audit says, and what it should: the true angle of every take that is not at its label."""
    labels = np.tile(ANGLES, passes)
    truths = labels.copy()
    mishap(truths)
    stops = truths + 0.1 * np.random.default_rng(0).standard_normal(len(truths))
    data = training_set(labels, [on_arm(stop) for stop in stops], passes=np.repeat(range(passes), 20) + 1, seconds=2)
    findings = train(data, Settings()).findings
    told = {
        key: angle for finding in findings for key, (angle,) in zip(finding.take_ids, finding.positions, strict=True)
    }
    assert told == {row + 1: truths[row] for row in np.flatnonzero(truths != labels)}
    return [finding.mislabel for finding in findings]


@pytest.mark.parametrize("passes", [1, 2])
def test_right_labels_are_left_alone(passes):
    assert corrections(passes, lambda truths: None) == []


@pytest.mark.parametrize("passes", [1, 3])
def test_a_mistyped_angle_is_named(passes):
    found = corrections(passes, lambda truths: truths.put(16, 24))
    assert found == [Mislabel(Mistake.WRONG_POSITION, (17,), (42,), ((24,),))]


@pytest.mark.parametrize(("passes", "first", "stop"), [(1, 9, 20), (2, 9, 20), (2, 31, 40)])
def test_a_skipped_step_is_blamed_on_its_own_pass(passes, first, stop):
    def skip(truths):
        truths[first:stop] += 2

    (found,) = corrections(passes, skip)
    assert (found.mistake, found.pass_number, found.take_ids[0]) == (Mistake.SKIPPED_STEP, stop // 20, first + 1)
    assert found.is_certain == (passes > 1)


def test_labels_are_checked_even_if_most_takes_have_none():
    truths = np.r_[ANGLES, ANGLES + 0.7, ANGLES + 1.3]
    labels = np.where(np.arange(len(truths)) < len(ANGLES), truths, np.nan)
    truths[16] = 24
    data = training_set(labels, [on_arm(truth) for truth in truths], seconds=2)
    model = train(data, Settings())
    assert model.unchecked is None
    assert [finding.take_ids for finding in model.findings] == [(17,)]


def test_it_is_said_when_the_labels_cannot_be_checked():
    data = training_set([10, 30, np.nan, np.nan], [on_arm(angle) for angle in (10, 30, 15, 20)], seconds=1)
    assert train(data, Settings()).audit_obstacle is Obstacle.FEW_LABELS
