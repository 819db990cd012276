"""Diarization by place: which seat talks when, in a recording without labels. `pipeline.diarize` has the steps."""

from solomic.models.diarization.listening import BLOCK_SECONDS
from solomic.models.diarization.pipeline import Diarization, diarize
from solomic.models.diarization.refusals import Obstacle, Refusal
from solomic.models.diarization.talk import Talk

__all__ = ["BLOCK_SECONDS", "Diarization", "Obstacle", "Refusal", "Talk", "diarize"]
