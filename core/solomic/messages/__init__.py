"""The sentences about models, which themselves return only numbers and enums.

`answers` says why an answer is unknown, `training` what a model does and what would help, `audits` what is wrong with
a label or a batch, `evaluation` how a test set went, and `timelines` what discovery found. The classes in `results`
call these, and no code tests a sentence. `takes` words batches and places, and `erasing` what is asked before that.
`diffusion` says what the diffusion map shows.
"""

from solomic.messages.diffusion import FALLEN_APART, caveat_text, no_gap
from solomic.messages.erasing import FORGET_QUESTION, erase_audio_question, erase_batch_question
from solomic.messages.takes import batch_name, batch_origin, batch_state, place_standing
from solomic.messages.training import HELD_OUT_ERROR, MODEL_NAMES, held_out_gap, place_caution

__all__ = [
    "FALLEN_APART",
    "FORGET_QUESTION",
    "HELD_OUT_ERROR",
    "MODEL_NAMES",
    "batch_name",
    "batch_origin",
    "batch_state",
    "caveat_text",
    "erase_audio_question",
    "erase_batch_question",
    "held_out_gap",
    "no_gap",
    "place_caution",
    "place_standing",
]
