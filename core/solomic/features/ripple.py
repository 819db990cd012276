"""The ripple: the part of a cepstrum that belongs to one site.

A cepstrum also holds what all sites share, such as the microphone, the loudspeaker or a teacher's voice, and what the
source adds, such as a voice's pitch. `extract_ripple` removes the first for every model. Against the second, the
localizer estimates each sub-band's noise, the recogniser uses `limit_outliers`, and the diffusion map `damp_inflated`.
"""

import numpy as np

from solomic.features.cepstrum import Subbands

# In standard deviations. A coefficient beyond this is a voice's pitch.
_LIMIT = 2.5
# The variance that 2 s of noise leave in a coefficient, and how far chance raises a small sub-band's mean square.
_QUERY_NOISE, _TOLERATED_EXCESS = 0.1, 1.5
# From place to place a band's ripple is this much shallower than usual, with nothing missing from the sound.
_SHALLOW = 0.75
_TINY = np.float32(1e-12)


def extract_ripple(
    cepstra: np.ndarray,
    subbands: Subbands,
    shared: np.ndarray,
    *,
    sharing: np.ndarray | None = None,
    jointly: bool = False,
) -> np.ndarray:
    """Remove from (..., coefficients) cepstra their projection on the cepstrum that all sites share.

    r = c − s · (c·m / m·m) m, for the shared m. It is projected out and not subtracted, because another source keeps
    any share of it. `sharing` is s for each sub-band, and 1 by default.

    Each sub-band has a projection of its own, unless `jointly` asks for one over them all. The diffusion map does: with
    the recogniser's preparation it missed a recorded talker by 7 to 15° instead of 3°.
    """
    if jointly:
        centred = cepstra - shared
        return centred - (centred @ shared)[..., None] * shared / (shared @ shared + _TINY)
    along = subbands.per_subband(cepstra * shared) / (subbands.per_subband(np.square(shared)) + np.float32(1e-20))
    ripple = cepstra - subbands.per_coefficient(along) * shared
    return ripple if sharing is None else cepstra + subbands.per_coefficient(sharing) * (ripple - cepstra)


def unit_power(ripple: np.ndarray, subbands: Subbands) -> np.ndarray:
    """Scale each sub-band to a mean square of 1, so that mean products are correlations."""
    return ripple / subbands.per_coefficient(np.sqrt(subbands.mean_square(ripple), dtype=np.float32) + _TINY)


def limit_outliers(ripple: np.ndarray, subbands: Subbands) -> np.ndarray:
    """Softly clip the coefficients that stand far out of their sub-band, and give each sub-band unit power."""
    return unit_power(np.tanh(unit_power(ripple, subbands) / _LIMIT), subbands)


def damp_inflated(ripple: np.ndarray, subbands: Subbands, usual: np.ndarray) -> np.ndarray:
    """Weaken the sub-bands whose mean square is well above the `usual` one, and leave the others as they are."""
    excess = (subbands.mean_square(ripple) + _QUERY_NOISE) / (_TOLERATED_EXCESS * (usual + _QUERY_NOISE))
    return ripple / subbands.per_coefficient(np.square(np.maximum(excess, 1)))


def band_reliability(subbands: Subbands, excess_energy: np.ndarray, expected_energy: np.ndarray) -> np.ndarray:
    """The share of the expected ripple that each sub-band's band has at all: (..., sub-bands), from 0 to 1.

    Noise and other sources fill a spectrum's dips, and an empty band has none. `excess_energy` is what each sub-band
    holds beyond the scatter of the source.
    """
    members = subbands.band_members
    return np.clip((excess_energy @ members + 1e-9) / (_SHALLOW * expected_energy @ members + 1e-9), 0, 1)
