"""The papers' method: features, clouds, the anisotropic kernel, its embedding, and interpolation in it.

Start with `algorithm`, which has each formula under its equation's number, in the order of Algorithm 1.

- `reparametrization` runs those steps on plain arrays, for `solomic.estimators`.
- `diffusion_map` runs them on a project's takes. It gets features from `features` or `ripple`, and `tuning` tries one
  `band_kernel` after another against the `criteria`.
- Both keep the steps' results in `clouds`, `kernel`, `embedding` and `interpolation`.

"2011" is Talmon, Cohen and Gannot, Supervised source localization using diffusion kernels; "2012" is Talmon, Kushnir,
Coifman, Cohen and Gannot, Parametrization of linear systems using diffusion kernels.
"""

from solomic.models.diffusion.algorithm import straightened
from solomic.models.diffusion.diffusion_map import Caveat, DiffusionMap, fit, fit_table, graph_request
from solomic.models.diffusion.embedding import Embedding, spectral_gap
from solomic.models.diffusion.tuning import Sweep, Tuning, Watch

__all__ = [
    "Caveat",
    "DiffusionMap",
    "Embedding",
    "Sweep",
    "Tuning",
    "Watch",
    "fit",
    "fit_table",
    "graph_request",
    "spectral_gap",
    "straightened",
]
