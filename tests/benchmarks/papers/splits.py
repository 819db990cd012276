"""The 2011 paper's second experiment: random splits of the turntable's 480 takes, through a project's training."""

import numpy as np

from solomic.features.training_set import TrainingSet
from solomic.models import diffusion
from solomic.models.settings import Settings
from solomic.simulation.examples.papers import TEST_SIZE
from solomic.training.train import train

PRINTED = Settings.from_preset("2011")
TUNED = Settings(features="covariance", eigenvectors=(1,))


def _splits(scene, count):
    """Each a training set, and the rows left for testing."""
    rng = np.random.default_rng(TEST_SIZE)
    for _ in range(count):
        tested, kept = np.split(rng.permutation(len(scene.originals)), [TEST_SIZE])
        spectra = [scene.originals[row] for row in kept]
        yield TrainingSet.in_memory(scene.space, scene.plain.positions[kept], spectra, scene.stops.rate), tested


def by_diffusion(scene, settings, count):
    """The errors of the diffusion map, whose band and ε are tuned on each split's training takes."""
    errors = []
    for data, tested in _splits(scene, count):
        fitted = diffusion.fit(data, settings)
        found = [fitted.extend(scene.originals[row]).position["azimuth_deg"] for row in tested]
        errors += list(found - scene.plain.positions[tested, 0])
    return np.abs(errors)


def by_default(scene, count):
    errors = []
    for data, tested in _splits(scene, count):
        model = train(data, Settings())
        for row in tested:
            position = model.locate(scene.takes[row].load()).position
            errors.append(position["azimuth_deg"] - scene.plain.positions[row, 0] if position else np.nan)
    return np.abs(errors)
