"""When a match is an answer, and how wide its interval is. The calibration itself sets the thresholds."""

from dataclasses import dataclass

import numpy as np

from solomic.method.field.field import Field, Question
from solomic.method.field.search import WARMER_C, Match, Search

_Z90 = 1.645
_DECOYS = 8
# In nats: what the best of many wrong places reaches at the least, and the margin over that.
_CHANCE, _MARGIN = 6.0, 6.0
# In nats: how much likelier than any other place an answer must be.
_LEAD = 5.0
# Speech in an unchanged room reaches about this strength.
_FULL_STRENGTH = 0.5
_TOLERATED_OVERHANG = 0.4
# At most this share of a step is put down to labels; the rest of the held-out error scales with the posterior.
_LARGEST_FLOOR = 0.12
_LEAST_INFLATION = 1.3


@dataclass(frozen=True, eq=False)
class Confidence:
    least_evidence: float  # of the echoes, to tell this room and place from chance
    worst_misfit: float  # of any cell, where there are no echoes to go by
    inflation: float  # of the posterior's spread
    floor: np.ndarray  # for each axis, the error that no length of recording removes
    interpolates: bool = True

    def half_widths(self, field: Field, match: Match) -> np.ndarray:
        """A weak match may come from a changed room or a moved microphone, which shift the echoes that still match."""
        weakness = 0.0 if field.dry else float(np.clip(1 - match.strength / _FULL_STRENGTH, 0, 1))
        reach = weakness * field.echo_length / np.maximum(field.region.scales(match.position), 1e-12)
        shift = np.minimum(reach, field.region.bounds[1] - field.region.bounds[0])
        # Without echoes, a poor fit is the only sign of a weak match.
        inflation = self.inflation * (max(1.0, 3 * match.misfit / self.worst_misfit) ** 0.5 if field.dry else 1)
        return _Z90 * np.sqrt(np.square(inflation * match.spread) + np.square(self.floor) + np.square(shift))

    def doubt(self, field: Field, match: Match) -> str | None:
        """Why this match is no answer, or None if it is one."""
        if not self.interpolates:
            too_coarse = (
                "The sound is from none of the calibrated positions, and they are too far apart to interpolate."
            )
            return too_coarse if match.own_position is None else None
        region = field.region
        recognised = match.evidence >= max(self.least_evidence, match.twin_evidence)
        echoes_tell = region.space.is_room and match.twin_evidence >= self.least_evidence
        if field.dry and not echoes_tell:
            recognised |= match.score >= _LEAD and match.misfit <= self.worst_misfit
        if not recognised and field.dry:
            return (
                "The sound fits no calibrated position. Without echoes to go by, the source must be the calibrated one."
            )
        if not recognised:
            return (
                "The match is too weak: the source moved or is outside the calibrated region, the room has changed, "
                "or the sound is too faint, short or narrow in band."
            )
        if abs(match.warmer_c) > WARMER_C[-2] and match.warmer_spread_c < 1:
            return f"The temperature has changed by {WARMER_C[-1]:g} °C or more. Let it return, or calibrate again."
        uncertain = _Z90 * np.linalg.norm(
            np.hypot(self.inflation * match.spread, self.floor)[region.varying] / region.steps[region.varying]
        )
        if region.overhang(match.position) > _TOLERATED_OVERHANG + min(float(uncertain), 1.0):
            return "The source is outside the calibrated region."
        if match.rival_lead < _LEAD:
            return "The match is ambiguous: two places explain the sound about equally well."
        return None


def calibrate(field: Field, questions: list[Question], held_out: list[Match], truths: np.ndarray) -> Confidence:
    region = field.region
    rng = np.random.default_rng(0)
    decoys = [Search(field, questions[pick].decoy(rng)).best() for pick in rng.integers(len(questions), size=_DECOYS)]
    by_chance = max(_CHANCE, sorted(decoy.evidence for decoy in decoys)[-2])
    worst_misfit = max(6.0, 3 * float(np.quantile([match.misfit for match in held_out], 0.9)))

    errors = np.abs(region.space.difference([match.position for match in held_out], truths))
    floor = np.minimum(np.quantile(errors, 0.9, axis=0) / _Z90, _LARGEST_FLOOR * region.steps)
    confidence = Confidence(by_chance + _MARGIN, worst_misfit, 2 * _LEAST_INFLATION, floor)
    answered = np.array([confidence.doubt(field, match) is None for match in held_out])
    if answered.sum() < 8:  # Too few to measure on, so stay wide.
        return confidence
    spreads = np.array([match.spread for match in held_out]) + 1e-12
    needed = np.sqrt(np.maximum(np.square(errors / _Z90) - np.square(floor), 0)) / spreads
    inflation = max(_LEAST_INFLATION, float(np.quantile(needed[answered][:, region.varying], 0.9)))
    return Confidence(confidence.least_evidence, worst_misfit, inflation, floor)
