"""Solomic's three answers to a scene's queries. Each gives positions, NaN for unknown, and what it chose."""

import time
from dataclasses import dataclass

import numpy as np

from solomic.models import diffusion
from solomic.models.settings import PRESETS, Settings
from solomic.training.train import train


@dataclass(frozen=True)
class Answers:
    found: np.ndarray
    seconds: float  # of one core, for training with all its tuning
    choice: str


def _timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def by_diffusion(scene, settings):
    fitted, seconds = _timed(diffusion.fit, scene.whole, settings)
    found = np.array([list(fitted.extend(spectra).position.values()) for spectra in scene.asked])
    low, high = fitted.band_hz
    used = ", ".join(str(column + 1) for column in fitted.embedding.used)
    return Answers(found, seconds, f"{fitted.feature_kind}, {low:g} to {high:g} Hz, ε {fitted.epsilon:.3g}, ψ {used}")


def as_printed(scene):
    return by_diffusion(scene, PRESETS[scene.design.preset].settings)


def as_tuned(scene):
    return by_diffusion(scene, Settings())


def by_default(scene):
    """From the takes alone, without perturbed repeats."""
    model, seconds = _timed(train, scene.plain, Settings())
    positions = (model.locate(query.load()).position for query in scene.queries)
    found = [list(position.values()) if position else [np.nan] * len(scene.space) for position in positions]
    return Answers(np.array(found), seconds, "")
