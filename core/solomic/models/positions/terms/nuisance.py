"""What differs between a calibration and a query, besides the position."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

# The last stands for any larger offset: nothing of the ripple is left there.
OFFSETS_M = (0.0, 0.01, 0.02, 0.03, 0.045, 0.07, 0.1, 0.15, 0.22, 0.32, 0.5, 1.0)
# Priors. A source is about as likely to be on the calibrated positions as anywhere beside them.
_OFFSET_SHARES = dict(zip(OFFSETS_M, (0.52, *[0.038] * (len(OFFSETS_M) - 2), 0.1), strict=True))
# By gain and lasting. Steady noise keeps the whole ripple, and a voice or a source that faces away keeps less.
# A changed room keeps its early echoes. So does a step aside where the field is smoother than usual, and a change
# must therefore be evident to be believed.
_STATE_SHARES = {(1.0, np.inf): 0.6, (0.75, np.inf): 0.28, (0.55, np.inf): 0.118, (0.9, 0.04): 1e-3, (0.9, 0.015): 1e-3}
# The temperature is about what it was, or anywhere within a few degrees.
_WARMING_SHARES = {0.3: 0.6, 4.0: 0.4}


@dataclass(frozen=True, eq=False)
class Nuisance:
    """The nuisance parameters: one temperature, and some conditions of the source and the room with their priors.

    The arrays have an entry for each condition.
    """

    warmer_c: float
    offset_m: np.ndarray  # δ, of the source from the calibrated region
    gain: np.ndarray  # γ, the share of the ripple that the source keeps
    lasting_s: np.ndarray  # T, the delay from which a changed room has other echoes
    shares: np.ndarray  # prior probabilities

    def select(self, rows: np.ndarray) -> "Nuisance":
        return Nuisance(self.warmer_c, self.offset_m[rows], self.gain[rows], self.lasting_s[rows], self.shares[rows])

    def at(self, warmer_c: float) -> "Nuisance":
        """The same conditions at another temperature."""
        return replace(self, warmer_c=warmer_c)

    @cached_property
    def log_prior(self) -> np.ndarray:
        return np.log(self.shares) + log_warming_prior(self.warmer_c)

    def surviving(self, delays: np.ndarray) -> np.ndarray:
        """The share of an echo's ripple that is left, the offset aside: γ / (1 + (τ/T)²), as (conditions, delays)."""
        return self.gain[:, None] / (1 + np.square(delays / self.lasting_s[:, None]))


def log_warming_prior(warmer_c: np.ndarray | float) -> np.ndarray:
    """The log prior of a change of temperature in °C, relative to no change."""
    densities = [share / width * np.exp(-0.5 * np.square(warmer_c / width)) for width, share in _WARMING_SHARES.items()]
    return np.log(sum(densities) / sum(share / width for width, share in _WARMING_SHARES.items()))


def conditions(offsets: dict[float, float], states: dict[tuple[float, float], float]) -> Nuisance:
    """Combine every offset with every (gain, lasting). Each is given with its prior probability."""
    rows = [(offset, *state, a * b) for (offset, a), (state, b) in product(offsets.items(), states.items())]
    return Nuisance(0.0, *np.transpose(rows))


ALL_CONDITIONS = conditions(_OFFSET_SHARES, _STATE_SHARES)
# Enough to find a peak under.
ROUGH_CONDITIONS = ALL_CONDITIONS.select(
    (np.isin(ALL_CONDITIONS.offset_m, (0.0, 0.07, 0.22, 1.0)) & (ALL_CONDITIONS.gain == 0.75))
    | ((ALL_CONDITIONS.offset_m == 0) & (ALL_CONDITIONS.lasting_s == 0.015))
)
