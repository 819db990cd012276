"""The models: each is fitted to the feature table, and matches a query to a site.

`positions` finds a source at or between calibrated positions, `places` names a place, `diffusion` is the papers'
method, `diarization` finds places in unlabelled sound, and `echoes` follows single echoes. They return numbers and
enums. `rejection` lists why an answer can be unknown, and where each reason is decided.
"""

from solomic.models.match import LikelihoodMap
from solomic.models.places.memory import Offer
from solomic.models.settings import CHOICES, COUNT_RANGES, DIFFUSION_MAP, EPSILON_RANGE, GAUSSIAN_PROCESS, HELP, PRESETS

__all__ = [
    "CHOICES",
    "COUNT_RANGES",
    "DIFFUSION_MAP",
    "EPSILON_RANGE",
    "GAUSSIAN_PROCESS",
    "HELP",
    "PRESETS",
    "LikelihoodMap",
    "Offer",
]
