"""A query: the recording whose source is to be located, with its cepstrum at any temperature."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np

from solomic.features.cepstrum import Layout, components
from solomic.features.spectra import Spectra
from solomic.features.temperature import Stretchable

T = TypeVar("T")


class Query:
    """One recording's features in a model's layout, with a cache for what a search computes from them."""

    def __init__(self, layout: Layout, spectra: Spectra, bins: int | None = None, held_out: Iterable[int] = ()) -> None:
        """Make a query of which only the first `bins` count, and which must not use the positions in `held_out`."""
        self.layout, self.spectra, self.held_out = layout, spectra, tuple(held_out)
        self.bins = min(bins or layout.bins, layout.bins)
        self.available = layout.top_bin <= self.bins  # the coefficients that it can carry
        self.noise_variance = spectra.noise_variance
        curves = components(spectra.cut(layout.bins))
        self._curves = Stretchable(np.pad(curves, ((0, 0), (0, layout.bins - curves.shape[1])), "edge"))
        self._kept: dict[Hashable, Any] = {}

    def curves(self, warmer_c: float) -> np.ndarray:
        """The (components, bins) curves, had the room not been that many °C warmer than when it was calibrated."""
        return self.keep(("curves", warmer_c), lambda: self._curves.cooled(np.array([warmer_c]))[0])

    def features(self, warmer_c: float = 0.0) -> np.ndarray:
        """The (coefficients,) cepstrum of those curves, with 0 in the bands that the recording lacks."""
        return self.keep(("features", warmer_c), lambda: self.layout.transform(self.curves(warmer_c)) * self.available)

    def mean_features(self, warmer_c: np.ndarray) -> np.ndarray:
        """The cepstrum of the channels' mean alone at many temperatures, as (temperatures, coefficients)."""
        features = self.layout.transform(self._curves.cooled(warmer_c, slice(1)))
        return features * self.available[: features.shape[1]]

    def keep(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute a value once for this query and key. A search asks for the same ones many times."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]
