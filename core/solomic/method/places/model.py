"""A trained model of named places."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from solomic import limits
from solomic.errors import ModelError
from solomic.method.channels import Channels
from solomic.method.estimate import Estimate
from solomic.method.features.spectra import Spectra
from solomic.method.localizer import Rejection
from solomic.method.model import BaseModel
from solomic.method.numerics import single_threaded
from solomic.method.places.embedding import PlaceEmbedding
from solomic.method.places.localizer import PlaceLocalizer, PlaceMatch
from solomic.method.places.pieces import Pieces
from solomic.method.places.validation import PlaceValidation
from solomic.method.settings import Settings
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, between
from solomic.take import Recording

MIN_PLACES = 2


@dataclass(frozen=True, eq=False)
class PlaceModel(BaseModel):
    localizer: PlaceLocalizer
    validation: PlaceValidation
    embedding: PlaceEmbedding
    piece_take_ids: np.ndarray  # for each of the localizer's pieces

    @classmethod
    def fit(cls, data: TrainingSet, inputs: Channels, settings: Settings, progress: Progress) -> "PlaceModel":
        """Of the settings, only ε counts, and only for the embedding."""
        count = len(set(data.places) - {""})
        limits.check_places(count)
        if count < MIN_PLACES:
            raise ModelError(
                f"Too few places: the takes cover {count}, and training needs at least {MIN_PLACES} to tell apart. "
                "Record or import another."
            )
        pieces = Pieces.of(data, between(progress, 0, 0.3))
        validation = PlaceValidation.measure(pieces, between(progress, 0.3, 1))
        localizer = PlaceLocalizer.fit(pieces)
        embedding = PlaceEmbedding.fit(localizer.signatures, settings.epsilon)
        return cls(data.space, settings, inputs, data.ids, localizer, validation, embedding, data.ids[pieces.rows])

    @property
    def places(self) -> tuple[str, ...]:
        """In the order in which they were first recorded."""
        return self.localizer.names

    @property
    def region(self) -> None:
        """Names have no coordinates."""

    @property
    def embedded_places(self) -> np.ndarray:
        """For each row of the embedding, an index into `places`."""
        return self.localizer.signatures.places[self.embedding.pieces]

    def summary(self) -> list[str]:
        return [*self.remarks, *self.validation.summary()]

    @single_threaded()
    def guess(self, recording: Recording) -> tuple[Estimate, PlaceMatch | None]:
        """The answer, and the best guess behind it even if it is unknown."""
        if isinstance(spectra := self._spectra(recording), Estimate):
            return spectra, None
        match = self.localizer.match(spectra, recording.rate)
        return match.estimate(), match

    def likelihood(self, recording: Recording) -> Mapping[str, float] | None:
        """Every place's probability. None if there is nothing to compare: silence, hum, or a clip that is too short."""
        match = self.guess(recording)[1]
        return match.probabilities if match and match.rejection is not Rejection.HUM else None

    def _answer(self, spectra: Spectra, rate: int) -> Estimate:
        return self.localizer.match(spectra, rate).estimate()
