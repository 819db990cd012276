"""The papers' method: features, clouds, the anisotropic kernel, its embedding, and interpolation in it.

"2011" is Talmon, Cohen and Gannot, Supervised source localization using diffusion kernels; "2012" is Talmon, Kushnir,
Coifman, Cohen and Gannot, Parametrization of linear systems using diffusion kernels.
"""

from solomic.models.diffusion.diffusion_map import DiffusionMap, fit, fit_table, graph_request
from solomic.models.diffusion.embedding import Embedding
from solomic.models.diffusion.tuning import Sweep, Tuning, Watch

__all__ = ["DiffusionMap", "Embedding", "Sweep", "Tuning", "Watch", "fit", "fit_table", "graph_request"]
