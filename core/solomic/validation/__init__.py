"""Tests a model on held-out sound, and audits its labels, in numbers and enums.

`holdout` is the cross-validation, `positions` and `places` turn its matches into the figures in `metrics`, and
`defects` finds the calibrations that know nothing. The verdict on all that is in `results`.
"""

from solomic.validation.confusion import Confusion
from solomic.validation.metrics import USABLE_SHARE, Validation

__all__ = ["USABLE_SHARE", "Confusion", "Validation"]
