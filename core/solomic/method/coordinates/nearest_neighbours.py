"""The plainest estimator, which every other is held against."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.method.features.cepstrum import log_power
from solomic.method.features.spectra import Spectra
from solomic.region import Region

# From 100 Hz to 8 kHz.
_BINS = slice(20, 1600)


@dataclass(frozen=True, eq=False)
class NearestNeighbours:
    """The positions with the nearest log spectra, weighted by inverse distance."""

    region: Region
    log_spectra: np.ndarray  # (positions, channels, bins)

    @cached_property
    def _known(self) -> tuple[np.ndarray, np.ndarray]:
        known = self.log_spectra[..., _BINS].reshape(len(self.log_spectra), -1)
        known = known - known.mean(1, keepdims=True)
        return known, np.square(known).sum(1)

    def guess(self, spectra: Spectra, held_out: Iterable[int] = ()) -> np.ndarray | None:
        """None if the recording lacks some of the bins."""
        (known, norms), held_out = self._known, list(held_out)
        heard = log_power(spectra.power[:, : self.log_spectra.shape[-1]])[:, _BINS].ravel()
        if len(heard) != known.shape[1]:
            return None
        heard = heard - heard.mean()
        distances = np.sqrt(np.maximum(norms - 2 * known @ heard + heard @ heard, 0))
        distances[held_out] = np.inf
        near = np.argsort(distances)[: max(1, min(len(self.region.space) + 1, len(distances) - len(held_out)))]
        return self.region.space.mean(self.region.positions[near], 1 / (np.minimum(distances[near], 1e30) + 1e-9))
