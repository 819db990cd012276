"""The sentences about models, which themselves return only numbers and enums.

`answers` says why an answer is unknown, `training` what a model does and what would help, `audits` what is wrong with
a label or a batch, `evaluation` how a test set went, and `timelines` what discovery found. The classes in `results`
call these, and no code tests a sentence.
"""

from solomic.messages.training import held_out_gap, place_caution

__all__ = ["held_out_gap", "place_caution"]
