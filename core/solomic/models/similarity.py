"""The evidence that two pieces of sound come from one spot: their echoes ripple the spectrum alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from solomic.features.cepstrum import Blocks, Layout, layout_for
from solomic.features.spectra import Spectra
from solomic.limits import MIN_RATE
from solomic.models.gp import LENGTH_M_HZ, ripple_correlation
from solomic.numerics import log_sum

# How far a head may be from where it was, in metres, and the share of the ripple that speech keeps.
OFFSETS_M = (0.0, 0.04, 0.08, 0.12, 0.17, 0.22)
_GAIN = 0.65
# In standard deviations. A coefficient beyond this is a voice's pitch, and is limited.
_LIMIT = 2.5
# Blocks are not independent: unrelated sounds scatter this much more than the blocks' sizes say.
_SOFTENING = 1.5
_TINY = np.float32(1e-12)


def piece_layout(channels: int) -> Layout:
    """A head moves by about 10 cm, which leaves little above 1 kHz. What the lowest sample rate holds is enough."""
    return layout_for(channels, MIN_RATE, True)


def piece_features(pieces: Sequence[Spectra]) -> np.ndarray:
    """(pieces, the layout's coefficients)."""
    return np.array([piece_layout(len(piece.power)).features(piece) for piece in pieces])


@dataclass(frozen=True, eq=False)
class Likeness:
    """Compares ripples: a piece's echo blocks without what all spots share, each scaled to unit power."""

    blocks: Blocks
    shared: np.ndarray  # (coefficients,): the microphone, a teacher's voice, a hum
    sharing: np.ndarray  # (blocks,): how much of `shared` is really shared, and not the ripple of a few spots
    usual_energy: np.ndarray  # (blocks,): of a piece, without what is shared

    @classmethod
    def fit(cls, layout: Layout, features: np.ndarray, sites: np.ndarray | None = None) -> "Likeness":
        """From the layout's features of some pieces, and each one's site. Without sites, each piece is its own."""
        blocks = layout.blocks.select(layout.blocks.echoes)
        means = echoes = features[:, blocks.columns]
        if sites is not None:
            means = np.array([echoes[sites == site].mean(0) for site in np.unique(sites)])
        shared, sharing = means.mean(0), np.zeros(len(blocks), np.float32)
        if len(means) > 1:
            by_chance = blocks.per_block(means.var(0, ddof=1)) / len(means)
            sharing = np.clip(1 - by_chance / (blocks.per_block(np.square(shared)) + _TINY), 0, 1)
        unscaled = cls(blocks, shared, sharing, sharing)
        return replace(unscaled, usual_energy=blocks.per_block(np.square(unscaled._own(features))).mean(0) + _TINY)

    def ripples(self, features: np.ndarray) -> np.ndarray:
        """From (..., the layout's coefficients) to (..., the blocks' coefficients)."""
        return self.unit(np.tanh(self.unit(self._own(features)) / _LIMIT))

    def presence(self, features: np.ndarray, noise_variance: np.ndarray | float) -> np.ndarray:
        """(..., blocks): up to 1, and less in a band that the sound leaves empty or a block that its pitch swells."""
        blocks, energy = self.blocks, self.blocks.per_block(np.square(self._own(features)))
        excess = energy - np.multiply.outer(noise_variance, blocks.sizes * blocks.has_source)
        return blocks.presence(excess, self.usual_energy) * np.sqrt(np.minimum(self.usual_energy / (energy + _TINY), 1))

    def correlations(self, ripples: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(ripples, others, blocks)."""
        products = [ripples[:, span] @ others[:, span].T for span in self.blocks.spans]
        return np.stack(products, -1) / self.blocks.sizes.astype(np.float32)

    def log_ratio(
        self,
        ripples: np.ndarray,
        others: np.ndarray,
        offsets_m: Sequence[float] = OFFSETS_M,
        presence: np.ndarray | float = 1.0,
    ) -> np.ndarray:
        """(ripples, others), in nats: from one spot rather than unrelated, averaged over the offsets.

        Σ n [−½ log(1 − ρ²) + (ρ r − ρ²) / (1 − ρ²)] over the blocks, which have n coefficients and correlate by r
        where ρ is expected. `presence` is (blocks,) or (ripples, blocks).
        """
        fading = ripple_correlation(np.outer(offsets_m, self.blocks.hertz) / LENGTH_M_HZ)
        rho = _GAIN * fading * np.atleast_2d(presence)[:, None]
        looks, left = self.blocks.sizes / _SOFTENING, 1 - np.square(rho)
        constant = (-0.5 * np.log(left) - np.square(rho) / left) @ looks
        ratios = self.correlations(ripples, others) @ (looks * rho / left).astype(np.float32).mT + constant[:, None]
        return log_sum(ratios, -1) - np.log(ratios.shape[-1])

    def points(self, ripples: np.ndarray, corner_hz: float = 900.0) -> np.ndarray:
        """Unit vectors whose products are correlations, in which bands above the corner count less and less."""
        weights = (1 + np.square(self.blocks.hertz / corner_hz)) ** -0.5
        points = ripples * self.blocks.per_coefficient(weights.astype(np.float32))
        return points / (np.linalg.norm(points, axis=-1, keepdims=True) + _TINY)

    def _own(self, features: np.ndarray) -> np.ndarray:
        """Another source keeps any share of what is shared, so that is projected out and not subtracted."""
        blocks, echoes = self.blocks, features[..., self.blocks.columns]
        return echoes + blocks.per_coefficient(self.sharing) * (blocks.without(echoes, self.shared) - echoes)

    def unit(self, values: np.ndarray) -> np.ndarray:
        return values / self.blocks.per_coefficient(np.sqrt(self.blocks.mean_square(values), dtype=np.float32) + _TINY)
