"""What every trained model does with a recording, and the model of coordinates."""

from dataclasses import dataclass, replace

import numpy as np

from solomic import limits
from solomic.method.channels import Channels
from solomic.method.coordinates.localizer import CoordinateLocalizer
from solomic.method.coordinates.validation import Validation
from solomic.method.diffusion import DiffusionMap
from solomic.method.estimate import Estimate, LikelihoodMap
from solomic.method.features.spectra import Spectra, analyse
from solomic.method.numerics import single_threaded
from solomic.method.settings import Settings
from solomic.method.stand_in import StandIn
from solomic.region import Region
from solomic.space import Space
from solomic.take import SILENCE_DB, Recording

# Raised whenever a model is computed in another way. Stored ones are then trained again from the cached spectra.
METHOD_VERSION = 2


@dataclass(frozen=True, eq=False)
class BaseModel:
    space: Space
    settings: Settings
    inputs: Channels  # of the takes
    take_ids: np.ndarray  # one for each row of the training set

    @property
    def channels(self) -> int:
        return self.inputs.count

    @single_threaded()
    def locate(self, recording: Recording) -> Estimate:
        limits.check_audio(recording.frames, recording.rate, recording.channels)
        spectra = self._spectra(recording)
        if isinstance(spectra, Estimate):
            return spectra
        return replace(self._answer(spectra, recording.rate), level_db=recording.level_db)

    def _answer(self, spectra: Spectra, rate: int) -> Estimate:
        raise NotImplementedError

    @property
    def remarks(self) -> list[str]:
        """What training found about the takes, and put right."""
        if not self.inputs.faults:
            return []
        used = ", ".join(str(channel + 1) for channel in self.inputs.used)
        return [f"In the takes, {self.inputs.faults}. Solomic uses only channel {used}."]

    def _spectra(self, recording: Recording) -> Spectra | Estimate:
        """Those of the channels that the model uses, or the unknown answer that says why there are none."""
        if recording.frames + 1 < limits.MIN_SECONDS * recording.rate:
            short = f"The recording is too short, at {recording.seconds:.2g} s. Give at least {limits.MIN_SECONDS:g} s."
            return Estimate(reason=short)
        level_db, wanted = recording.level_db, len(self.inputs.used)
        if level_db < SILENCE_DB:
            return Estimate(reason="The recording is silent.", level_db=level_db, quiet=True)
        spectra = analyse(recording)
        own = Channels.of(spectra)
        if recording.channels == self.channels and set(own.silent) <= set(self.inputs.silent):
            return self.inputs.select(spectra)
        if len(own.used) == wanted:
            return own.select(spectra)
        remedy = "Choose the channels of" if len(own.used) > wanted else "Record with all of"
        has = f"{recording.channels} channel{'s' * (recording.channels > 1)}" + (
            f", but {own.faults}" if own.faults else ""
        )
        reason = f"The recording has {has}, and the calibration has {wanted}. {remedy} the calibrated microphones."
        return Estimate(reason=reason, level_db=level_db)


@dataclass(frozen=True, eq=False)
class Model(BaseModel):
    """The diffusion map, and the localizer that gives the final answer."""

    diffusion: DiffusionMap
    localizer: CoordinateLocalizer | None  # None with too few labels
    stand_in: StandIn | None = None

    @property
    def remarks(self) -> list[str]:
        return super().remarks + ([self.stand_in.remark] if self.stand_in else [])

    @property
    def region(self) -> Region | None:
        return self.localizer.region if self.localizer else None

    @property
    def validation(self) -> Validation | None:
        return self.localizer.validation if self.localizer else None

    @single_threaded()
    def likelihood(self, recording: Recording) -> LikelihoodMap | None:
        """None if there is nothing to compare: silence, a clip that is too short, or no labels."""
        spectra = self._spectra(recording)
        if isinstance(spectra, Estimate) or not self.localizer:
            return None
        return self.localizer.likelihood(spectra, recording.rate)

    def summary(self) -> list[str]:
        """The held-out figures and the advice, in sentences."""
        if not self.localizer:
            return [*self.remarks, "Too few takes have labels to measure an error. The embedding can be inspected."]
        return [*self.remarks, *self.localizer.summary(self.diffusion.held_out_rmse)]

    def _answer(self, spectra: Spectra, rate: int) -> Estimate:
        diffusion = self.diffusion.extend(spectra)
        if not self.localizer:
            too_few = "Too few takes have labels to name a position. Label some, and train again."
            return Estimate(reason=too_few, diffusion=diffusion)
        match = self.localizer.match(spectra, rate)
        match = self.stand_in.improve(match, spectra, diffusion) if self.stand_in else match
        return replace(match.estimate(), diffusion=diffusion)
