"""Find where a sound comes from with one microphone, after calibrating the room.

Start with `Calibration`. Behind it, sound becomes `features`, `models` are fitted to those, and `results` hands out the
answers. `capture` records, `io` reads and writes other programs' files, `project` stores, and `live` listens.
The papers' equations are in `models.diffusion.algorithm`, and the reasons for "unknown" in `models.rejection`.
docs/architecture.md has the whole map, a reading order and a glossary.
"""

from solomic.calibration import Calibration
from solomic.data.geometry import Geometry
from solomic.data.plan import Plan
from solomic.data.space import PLACES
from solomic.data.take import Exclusion, Recording, Take
from solomic.data.turn import Turn
from solomic.describing import describe, description
from solomic.discovering import Discovery
from solomic.errors import Cancelled, DeviceError, InputError, ModelError, ProjectError, SolomicError
from solomic.evaluation import Evaluation, evaluate
from solomic.exporting import export_copy, export_embedding, export_features, export_small_copy, export_takes
from solomic.io.audio import read_audio
from solomic.io.importing import read_source
from solomic.io.options import ImportOptions, Question
from solomic.io.transcripts import write_transcript
from solomic.io.turns import write_turns
from solomic.models.rejection import Rejection
from solomic.models.settings import Settings
from solomic.results.estimate import Estimate
from solomic.results.model import Model, PlaceModel
from solomic.results.verdict import Grade, Verdict

__all__ = [
    "PLACES",
    "Calibration",
    "Cancelled",
    "DeviceError",
    "Discovery",
    "Estimate",
    "Evaluation",
    "Exclusion",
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
    "Rejection",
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
    "write_transcript",
    "write_turns",
]
