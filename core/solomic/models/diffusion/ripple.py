"""Features that leave the source out: the ripple that echoes put on the spectrum, and how the channels differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from solomic.errors import ModelError
from solomic.features.cepstrum import Subbands, components, segment_layout
from solomic.features.ripple import damp_inflated, extract_ripple
from solomic.features.spectra import BIN_HZ, Spectra
from solomic.models.diffusion.features import Band, principal_axes
from solomic.models.settings import Settings

# Every recording reaches this high, whatever its sample rate.
RIPPLE_TOP_HZ = 3500.0
RIPPLE_COMPONENTS = 80
# A source's colour, such as a voice's formants, lies at shorter delays.
_SHORTEST_DELAY_S = 0.001
_FLAT_BELOW_HZ = 200.0
# A band that holds the source correlates better than this with the nearest reference, for speech too.
_RELIABLE_CORRELATION = 0.5
_TINY = 1e-12


class RippleExtractor:
    """Measures the cepstrum of recordings. Every band's ripple is a part of the same coefficients."""

    def __init__(self, channels: int) -> None:
        self._channels, self._layout = channels, segment_layout(channels)
        self.bins = self._layout.bins

    def measure(self, parts: Sequence[Spectra]) -> np.ndarray:
        """Return the cepstra (parts, coefficients)."""
        return self._layout.transform(np.array([components(part.cut(self.bins)) for part in parts]))

    def columns(self, band: Band) -> slice:
        return slice(None)

    def subbands(self, band: Band) -> Subbands:
        """Return the sub-bands that the source does not shape, in the half octaves that end inside the band."""
        whole, ends = self._layout.subbands, np.array(self._layout.edges) * BIN_HZ
        end_hz = ends[np.searchsorted(self._layout.edges, self._layout.top_bin, "right") - 1]
        of_the_room = whole.per_coefficient((whole.quefrency >= _SHORTEST_DELAY_S) | ~whole.has_source)
        kept = of_the_room & (band[0] < end_hz) & (end_hz <= band[1])
        sizes = whole.per_subband(kept.astype(int))
        return replace(whole.select(sizes > 0), columns=np.flatnonzero(kept), sizes=sizes[sizes > 0])

    def feature_map(self, settings: Settings, band: Band, references: np.ndarray, power: np.ndarray) -> "RippleMap":
        """Learn a band's features from the references' cepstra. Only a `FeatureExtractor` needs their power."""
        subbands = self.subbands(band)
        if not len(subbands):
            raise ModelError(f"The band of {band[0]:g} to {band[1]:g} Hz is too narrow to show a ripple. Widen it.")
        cepstra = references[:, subbands.columns]
        mean = cepstra.mean(0)
        usual = np.median(subbands.mean_square(cepstra - mean), axis=0)
        weighted = _ripple(cepstra, subbands, mean, usual) * _band_weights(subbands)
        basis = principal_axes(weighted, settings.components or RIPPLE_COMPONENTS)
        return RippleMap(settings, band, self._channels, subbands, mean, usual, basis, _unit(weighted @ basis))


@dataclass(frozen=True, eq=False)
class RippleMap:
    """Turns a cepstrum into one band's ripple: a unit vector, since speech makes all of the ripple shallower."""

    settings: Settings
    band_hz: tuple[float, float]
    channels: int
    subbands: Subbands
    mean: np.ndarray  # (coefficients,): what all references share
    usual: np.ndarray  # (sub-bands,): the references' mean square about it
    basis: np.ndarray  # (coefficients, features)
    references: np.ndarray  # (references, features)

    def project(self, measured: np.ndarray) -> np.ndarray:
        """Turn cepstra (..., coefficients) into (..., features)."""
        ripple = _ripple(measured[..., self.subbands.columns], self.subbands, self.mean, self.usual)
        return _unit((ripple * _band_weights(self.subbands) * self._reliability(ripple)) @ self.basis)

    def of(self, spectra: Spectra) -> np.ndarray:
        return self.project(RippleExtractor(self.channels).measure([spectra])[0])

    def _reliability(self, ripple: np.ndarray) -> np.ndarray:
        """Weigh each coefficient by 1, or less in a half octave that disagrees with the most similar reference.

        The source is not heard there. Music from elsewhere would otherwise rule the low bands, which count most.
        """
        subbands, same_band = self.subbands, np.float32(1) * (self.subbands.hertz[:, None] == self.subbands.hertz)
        nearest = self.references[(ripple @ self.basis @ self.references.T).argmax(-1)] @ self.basis.T
        shared, own, other = (
            subbands.per_subband(one) @ same_band for one in (ripple * nearest, ripple**2, nearest**2)
        )
        correlation = shared / (np.sqrt(own * other) + _TINY)
        return subbands.per_coefficient(np.square(np.clip(correlation / _RELIABLE_CORRELATION, 0, 1)))


def _ripple(cepstra: np.ndarray, subbands: Subbands, mean: np.ndarray, usual: np.ndarray) -> np.ndarray:
    return damp_inflated(extract_ripple(cepstra, subbands, mean, jointly=True), subbands, usual)


def _band_weights(subbands: Subbands) -> np.ndarray:
    """Weigh each coefficient by its wavelength, since the distance over which it stays alike grows with that.

    The high bands have most of the coefficients. At equal weights they would make neighbours as unlike as any two.
    """
    return subbands.per_coefficient((_FLAT_BELOW_HZ / np.maximum(subbands.hertz, _FLAT_BELOW_HZ)).astype(np.float32))


def _unit(features: np.ndarray) -> np.ndarray:
    return features / (np.linalg.norm(features, axis=-1, keepdims=True) + _TINY)
