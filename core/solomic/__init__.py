"""Find where a sound comes from with one microphone, after calibrating the room."""

from solomic.calibration import Calibration
from solomic.errors import Cancelled, DeviceError, InputError, ModelError, ProjectError, SolomicError
from solomic.evaluation import Evaluation, evaluate
from solomic.exchange.audio import read_audio
from solomic.exchange.exporting import export_copy, export_embedding, export_features, export_small_copy, export_takes
from solomic.exchange.importing import read_source
from solomic.exchange.source import ImportOptions, Question
from solomic.exchange.turns import write_turns
from solomic.geometry import Geometry
from solomic.method.discover.discovery import Discovery
from solomic.method.estimate import Estimate
from solomic.method.model import Model, PlaceModel
from solomic.method.settings import Settings
from solomic.method.verdict import Grade, Verdict
from solomic.plan import Plan
from solomic.space import PLACES
from solomic.store.project import describe, description
from solomic.take import Recording, Take
from solomic.turn import Turn

__all__ = [
    "PLACES",
    "Calibration",
    "Cancelled",
    "DeviceError",
    "Discovery",
    "Estimate",
    "Evaluation",
    "Geometry",
    "Grade",
    "ImportOptions",
    "InputError",
    "Model",
    "ModelError",
    "PlaceModel",
    "Plan",
    "ProjectError",
    "Question",
    "Recording",
    "Settings",
    "SolomicError",
    "Take",
    "Turn",
    "Verdict",
    "describe",
    "description",
    "evaluate",
    "export_copy",
    "export_embedding",
    "export_features",
    "export_small_copy",
    "export_takes",
    "read_audio",
    "read_source",
    "write_turns",
]
