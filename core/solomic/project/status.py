"""What follows from a project's contents, such as whether its model is up to date."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import Field, dataclass, fields, replace
from functools import cached_property
from typing import Literal

from solomic.data.batches import Batch, batches_of
from solomic.data.geometry import Geometry
from solomic.data.place import Place, places_of
from solomic.data.plan import Stop
from solomic.data.take import Take
from solomic.models.settings import Settings
from solomic.project import codec
from solomic.project.contents import Contents
from solomic.project.runs import TrainingRun
from solomic.showing import counted, short_repr

ModelState = Literal["none", "current", "stale"]

_FORMAT_1_COLUMNS = {
    *("id", "pass_number", "time", "position", "rate", "frames", "channels", "level_db", "peak", "digest"),
    *("steady", "exclusions", "own_reason", "note", "source", "is_response", "cloud"),
}
# No model depends on these. A take's batch never changes, so its id stands for it.
_BOOKKEEPING = {"noise", "batch", "place_id", "audio_erased"}
_FORMAT_1_SETTINGS = (
    *("epsilon", "band_hz", "features", "lags", "components", "keep_level", "metric", "cloud_rank", "local_scale"),
    *("kernel", "references", "eigenvectors", "neighbours", "interpolation"),
)


@dataclass(frozen=True)
class Status:
    """Where a calibration stands, computed from its contents."""

    contents: Contents

    def __repr__(self) -> str:
        return short_repr(self, "usable", "coverage", "model")

    @cached_property
    def usable(self) -> tuple[Take, ...]:
        """The takes that are in use."""
        return tuple(take for take in self.contents.takes if not take.excluded)

    @cached_property
    def present(self) -> tuple[Take, ...]:
        """The takes that are neither withdrawn nor erased. Excluded ones are among them."""
        return tuple(take for take in self.contents.takes if not take.withdrawn)

    @cached_property
    def batches(self) -> tuple[Batch, ...]:
        """All batches. Batch n is at index n - 1."""
        return batches_of(self.contents.takes, self.contents.imports)

    @cached_property
    def positions(self) -> int:
        """The number of distinct positions that have a usable take."""
        labels = {take.position for take in self.usable if take.position}
        return len(set(map(self.contents.space.key, labels)))

    @cached_property
    def places(self) -> dict[str, Place]:
        """The places that have a usable take, by name."""
        return places_of(self.usable, self.contents.ignored_places)

    @cached_property
    def place_names(self) -> dict[int, str]:
        """By id, the present name of each place in use, and of each that was merged into one of those."""
        names = {take.place_id: take.place for take in self.usable if take.place}
        for merged, joined in reversed(self.contents.merged_places):
            if joined in names:
                names.setdefault(merged, names[joined])
        return names

    @property
    def coverage(self) -> str:
        """What the takes cover, such as '60 positions' or '1 place'."""
        return counted(len(self.places) or self.positions, self.contents.space.noun)

    @cached_property
    def remaining(self) -> list[Stop]:
        """The stops of the plan that are still to record."""
        plan = self.contents.plan
        return plan.remaining(self.contents.space, self.usable) if plan else []

    @cached_property
    def digest(self) -> str:
        """A hash of everything that a model depends on."""
        return training_digest(self.usable, self.contents.settings, self.contents.geometry)

    @property
    def run(self) -> TrainingRun | None:
        """The training that made the stored model."""
        return next((run for run in self.contents.runs if run.digest == self.contents.model_digest), None)

    @property
    def model(self) -> ModelState:
        """Whether there is a model, and whether it was trained on exactly the present takes and settings."""
        if self.contents.model_digest is None:
            return "none"
        return "current" if self.contents.model_digest == self.digest else "stale"


def training_digest(takes: Iterable[Take], settings: Settings, geometry: Geometry) -> str:
    """Hash all that a model depends on, to tell later whether it is stale.

    Take columns and settings that format 1 lacks count only off their defaults, so that its digests still hold.
    """
    later = [column for column in fields(Take) if column.name not in _FORMAT_1_COLUMNS | _BOOKKEEPING]
    takes = (replace(take, has_audio=True) if take.audio_erased else take for take in takes)
    facts = [
        (take.id, take.digest, take.position, take.steady, take.cloud, *_off_default(take, later)) for take in takes
    ]
    chosen = {name: getattr(settings, name) for name in _FORMAT_1_SETTINGS}
    chosen |= _off_default(settings, fields(Settings)) + _off_default(geometry, fields(Geometry))
    return hashlib.sha256(json.dumps([1, facts, chosen], default=codec.to_plain).encode()).hexdigest()


def _off_default(record: object, among: Iterable[Field]) -> list[tuple[str, object]]:
    return [(item.name, value) for item in among if (value := getattr(record, item.name)) != item.default]
