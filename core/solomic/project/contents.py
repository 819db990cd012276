"""The small parts of a project, which are read whole when it is opened."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from solomic.data.batches import Import
from solomic.data.geometry import Geometry
from solomic.data.plan import Plan
from solomic.data.space import Space
from solomic.data.take import Take
from solomic.models.settings import Settings
from solomic.project import codec
from solomic.project.records import CheckRecord, ListeningOptions
from solomic.project.runs import TrainingRun


@dataclass(frozen=True)
class Contents:
    """All of a project but its audio, its spectra and the model itself.

    Each field after `model_method` is a document: JSON under its own name, or its default where the file has none.
    """

    space: Space
    takes: tuple[Take, ...]
    model_digest: str | None  # of what the stored model was trained on
    has_audio: bool
    model_method: int  # the `METHOD_VERSION` that made it
    plan: Plan | None = None
    settings: Settings = field(default_factory=Settings)
    setup: Mapping[str, str] = field(default_factory=dict)  # how it was recorded, in words
    simulation: str = ""  # what simulated the takes; "" if they are real
    geometry: Geometry = field(default_factory=Geometry)
    imports: tuple[Import, ...] = ()
    checks: tuple[CheckRecord, ...] = ()
    runs: tuple[TrainingRun, ...] = ()
    ignored_places: tuple[str, ...] = ()
    places_made: int = 0  # the highest place id ever given, so that none is used twice
    merged_places: tuple[tuple[int, int], ...] = ()  # the id of a place that was merged, and of the one that it joined
    forgotten_at: float = 0.0  # the POSIX time of the last Forget, for listeners that still hold talk from before it
    listening: ListeningOptions = field(default_factory=ListeningOptions)
    attachments: Mapping[str, str] = field(default_factory=dict)  # by name, a mark that changes with each

    @property
    def documents(self) -> dict[str, object]:
        """The fields that are stored as JSON, by name."""
        return {name: getattr(self, name) for name in DOCUMENTS}


DOCUMENTS = dict(list(codec.field_hints(Contents).items())[5:])
