import numpy as np
import pytest

from solomic import Plan, Settings
from solomic.data.space import Space
from solomic.features.sites import gather
from solomic.training.train import train
from support.rooms import AZIMUTH, heard, on_arm, training_set

FLOOR = Space.of(["x_m", "y_m"])


def grid(space, *ranges):
    return np.array(Plan.grid(space, ranges, 1, 1).positions)


@pytest.mark.parametrize(
    ("space", "stops", "jitter"),
    [(AZIMUTH, grid(AZIMUTH, (0, 355, 5)), 0.2), (FLOOR, grid(FLOOR, (0, 1, 0.1), (0, 2, 0.5)), 0.003)],
)
def test_jittered_passes_are_gathered_at_their_stops(space, stops, jitter):
    labels = np.tile(stops, (4, 1))
    places, index = gather(space, labels + jitter * np.random.default_rng(0).standard_normal(labels.shape))
    assert len(places) == len(stops)
    assert space.distance(places[index], labels).max() < 2 * jitter


@pytest.mark.parametrize(
    ("space", "labels"),
    [
        (AZIMUTH, np.r_[np.arange(0, 2, 0.2), np.arange(5, 60, 5)][:, None]),
        (AZIMUTH, np.r_[0:5, 60:65, 120:125, 180:185][:, None].astype(float)),
        (FLOOR, grid(FLOOR, (0, 0.1, 0.01), (0, 4, 0.5))),
        (FLOOR, np.random.default_rng(0).random((300, 2))),
        (AZIMUTH, np.random.default_rng(0).uniform(0, 60, (200, 1))),
    ],
    ids=["a fine stretch", "several arcs", "rows", "scattered", "scattered on an arc"],
)
def test_positions_that_are_meant_to_differ_stay_apart(space, labels):
    assert len(gather(space, labels)[0]) == len(labels)


def test_labels_from_an_encoder_give_a_true_answer_and_an_honest_claim():
    rng = np.random.default_rng(0)
    labels = np.tile(np.arange(0.0, 24, 2), 3) + 0.02 * rng.standard_normal(36)
    model = train(training_set(labels, [on_arm(label) for label in labels], seconds=2), Settings())
    assert model.validation.spacing == pytest.approx(2, abs=0.1)
    assert model.locate(heard(on_arm(6.8), rng)).position["azimuth_deg"] == pytest.approx(
        6.8, abs=model.validation.rmse
    )
