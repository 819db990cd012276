"""A trained model: the diffusion map, the field that sharpens its estimate, and how well both did."""

from dataclasses import dataclass, replace

import numpy as np

from solomic import limits
from solomic.method.diffusion import DiffusionMap
from solomic.method.estimate import Estimate, LikelihoodMap
from solomic.method.field.confidence import Confidence
from solomic.method.field.field import Field, Question
from solomic.method.field.hearing import hear
from solomic.method.field.likelihood import likelihood_map
from solomic.method.field.search import Match, Search
from solomic.method.settings import Settings
from solomic.method.spectra import Spectra
from solomic.method.threads import single_threaded
from solomic.method.validation import Validation
from solomic.region import Region
from solomic.space import Space
from solomic.take import SILENCE_DB, Recording

# Raised whenever models must be trained again; stored ones then count as stale.
METHOD_VERSION = 1
# The temperature is reported only if the sound pins it down this well.
_TEMPERATURE_KNOWN_C = 1.5


@dataclass(frozen=True, eq=False)
class Model:
    """With too few labels there is only the diffusion map, and the last three members are None."""

    space: Space
    settings: Settings
    channels: int
    take_ids: np.ndarray  # one for each row of the training set
    diffusion: DiffusionMap
    field: Field | None
    confidence: Confidence | None
    validation: Validation | None

    @property
    def region(self) -> Region | None:
        return self.field.region if self.field else None

    @single_threaded()
    def locate(self, recording: Recording) -> Estimate:
        limits.check_audio(recording.frames, recording.rate, recording.channels)
        usable = self._usable(recording)
        if isinstance(usable, Estimate):
            return usable
        plain, weighted = self._spectra(usable)
        estimate = Estimate(diffusion=self.diffusion.extend(plain), level_db=usable.level_db)
        if not self.field or not self.confidence:
            return replace(
                estimate, reason="Too few takes have labels to name a position. Label some, and train again."
            )
        question = Question(self.field, weighted, usable.rate)
        match = Search(self.field, question).best()
        if self.field.dry and self.channels > 1 and match.misfit > self.confidence.worst_misfit:
            # Not the calibrated source. With no echoes to outweigh it, its colour would pass for a direction's.
            match = Search(self.field, question.without_source()).best()
        if doubt := self.confidence.doubt(self.field, match):
            return replace(estimate, reason=doubt)
        if not self.confidence.interpolates:
            position = self.field.region.positions[match.own_position]
            match = replace(match, position=position, spread=np.zeros_like(position))
        return self._answer(estimate, self.field.region, match, self.confidence.half_widths(self.field, match))

    @single_threaded()
    def likelihood(self, recording: Recording) -> LikelihoodMap | None:
        """None if there is nothing to compare: silence, a clip that is too short, or no labels."""
        usable = self._usable(recording)
        if isinstance(usable, Estimate) or not self.field:
            return None
        return likelihood_map(self.field, Question(self.field, self._spectra(usable)[1], usable.rate))

    def summary(self) -> list[str]:
        """The held-out figures and the advice, in sentences."""
        tested, show = self.validation, self.space.format_distance
        if not tested:
            return ["Too few takes have labels to measure an error. The embedding can be inspected."]
        diffusion = self.diffusion.held_out_rmse
        others = ("" if diffusion is None else f"diffusion map alone {show(diffusion)}, ") + (
            f"nearest neighbours {show(tested.neighbours_rmse)}"
        )
        caution = "Holding out a whole position doubles the gap around it, so fresh recordings usually do better."
        if tested.counts_guesses:
            caution += (
                f" Across that gap {1 - tested.answered:.0%} came out as unknown, and their best guesses count here."
            )
        return [f"Held-out error: {show(tested.rmse)} ({others}).", caution, tested.advice]

    def _spectra(self, recording: Recording) -> tuple[Spectra, Spectra]:
        return hear(recording, self.field.layout.bins if self.field else 400)

    def _usable(self, recording: Recording) -> Recording | Estimate:
        """The channels to analyse, or the unknown answer that says why there are none."""
        if recording.frames + 1 < limits.MIN_SECONDS * recording.rate:
            return Estimate(
                reason=f"The recording is too short, at {recording.seconds:.2g} s. "
                f"Give at least {limits.MIN_SECONDS:g} s."
            )
        levels = recording.channel_levels_db
        if levels.max() < SILENCE_DB:
            return Estimate(reason="The recording is silent.", level_db=float(levels.max()), quiet=True)
        samples = recording.samples
        if recording.channels > self.channels:  # Recorders pad with silent channels, or save mono twice.
            samples = samples[:, levels >= SILENCE_DB]
            samples = samples[:, :1] if (samples == samples[:, :1]).all() else samples
        if samples.shape[1] != self.channels:
            remedy = "Choose the channels of" if recording.channels > self.channels else "Record with all of"
            return Estimate(
                reason=f"The recording has {recording.channels} channel(s), and the calibration has {self.channels}. "
                f"{remedy} the calibrated microphones.",
                level_db=float(levels.max()),
            )
        return recording if samples is recording.samples else Recording(samples, recording.rate)

    def _answer(self, estimate: Estimate, region: Region, match: Match, half_widths: np.ndarray) -> Estimate:
        low, position, high = region.as_labelled(match.position + np.outer([-1, 0, 1], half_widths))
        return replace(
            estimate,
            position=self.space.named(position),
            interval=dict(zip(self.space.names, zip(low.tolist(), high.tolist(), strict=True), strict=True)),
            temperature_change_c=match.warmer_c if match.warmer_spread_c < _TEMPERATURE_KNOWN_C else None,
        )
