"""What a user is handed: a trained model, its estimates, the findings of its audits, and the verdict on it.

These classes join the numbers and enums of `models` and `validation` to the sentences of `messages`.
"""

from solomic.models.echoes.walls import RoomPlan
from solomic.results.drift import Tolerance
from solomic.results.echo_map import EchoLine, EchoMap, tracks_of
from solomic.results.estimate import Estimate
from solomic.results.findings import Disagreement, Finding
from solomic.results.model import AnyModel, Model, PlaceModel
from solomic.results.verdict import Grade, Limit, Verdict, judge

__all__ = [
    "AnyModel",
    "Disagreement",
    "EchoLine",
    "EchoMap",
    "Estimate",
    "Finding",
    "Grade",
    "Limit",
    "Model",
    "PlaceModel",
    "RoomPlan",
    "Tolerance",
    "Verdict",
    "judge",
    "tracks_of",
]
