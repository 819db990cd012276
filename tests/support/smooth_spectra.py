"""Training sets whose log spectra vary smoothly and evenly with position, so that their embedding is known."""

import numpy as np

from solomic.data.space import Space
from solomic.features.spectra import BIN_HZ, Spectra
from solomic.features.training_set import TrainingSet

RATE = 8000
BINS = round(RATE / 2 / BIN_HZ) + 1


class SmoothField:
    """Each bin is a plane wave over the space's points; `length` is the distance over which spectra stay alike."""

    def __init__(self, axes, length, channels=1, noise=0.05, seed=0):
        self.space, self.noise, self.rng = Space.of(axes), noise, np.random.default_rng(seed)
        dimensions = self.space.points(np.zeros(len(self.space))).size
        self.waves = self.rng.standard_normal((channels, BINS, dimensions)) / length
        self.phases = self.rng.uniform(0, 2 * np.pi, (channels, BINS))

    def spectra(self, position):
        level = np.cos(self.waves @ self.space.points(np.ravel(position)) + self.phases)
        segments = np.exp(level + self.noise * self.rng.standard_normal((3, *level.shape))).astype(np.float32)
        return Spectra(segments.mean(0), np.zeros((len(level) - 1, BINS), np.complex64), segments)

    def data(self, positions, labelled=...):
        positions = np.reshape(positions, (-1, len(self.space))).astype(float)
        labels = np.full(positions.shape, np.nan)
        labels[labelled] = positions[labelled]
        return TrainingSet.in_memory(self.space, labels, [self.spectra(position) for position in positions], RATE)

    def errors(self, fitted, positions):
        """Of a diffusion map, on fresh spectra."""
        positions = np.reshape(positions, (-1, len(self.space)))
        found = [list(fitted.extend(self.spectra(position)).position.values()) for position in positions]
        return self.space.distance(found, positions)


def grid(*values):
    return np.stack(np.meshgrid(*values), -1).reshape(-1, len(values))
