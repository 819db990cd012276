"""What would improve a calibration most, in a sentence."""

import numpy as np

from solomic.method.coordinates.holding_out import HeldOut, spread
from solomic.method.coordinates.localizer import CoordinateLocalizer
from solomic.method.coordinates.survey import Survey
from solomic.method.coordinates.validation import ENOUGH_ANSWERED

_TRIALS = 6


def advice(
    localizer: CoordinateLocalizer, survey: Survey, held_out: HeldOut, recognised: tuple[int, int] | None
) -> str:
    region, moved = survey.region, survey.in_motion
    step = region.space.format_distance(region.spacing)
    finer = "Moving more slowly" if moved else f"A finer step than {step}"
    if not held_out.interpolates:
        if moved:
            return "The source moved too fast for this room to be learned along its way. Record again, more slowly."
        return (
            f"The step of {step} is too coarse to interpolate: this calibration can only recognise its own positions, "
            f"and needs a finer step to find a source between them. {_reliability(recognised)}"
        )
    if survey.label_error > held_out.rmse / 3**0.5:
        if moved:
            return "More exact positions would help most: move more slowly, or use a turntable that prints its angle."
        return "More labels, or more exact ones, would help most."
    if held_out.answered_share < ENOUGH_ANSWERED:
        limit = "pace is near the fastest" if moved else "step is near the coarsest"
        return f"{finer} would help: this {limit} that the room allows, and speech needs less."
    if moved:  # A slower pace makes the step finer and gives each place more sound.
        return f"{finer} would help."
    rows = np.flatnonzero(held_out.counted)
    rows = rows[:: max(1, len(rows) // _TRIALS)]
    without = np.median(held_out.spreads[rows])
    if without < 1.4 * np.median([spread(localizer.match(survey.probes[row].spectra, localizer.rate)) for row in rows]):
        return f"{finer} would help little: longer recordings would do more."
    if 2 * without < held_out.rmse < region.spacing / 4:
        return f"{finer} would help little: the labels are less exact than the sound."
    return f"{finer} would help."


def _reliability(recognised: tuple[int, int] | None) -> str:
    if not recognised:
        return "To measure how reliably it does, record a second take at each."
    known, asked = recognised
    remedy = " Longer takes, or more of them, would help." if known < ENOUGH_ANSWERED * asked else ""
    return f"From sound that was kept back, it recognised {known} of {asked}.{remedy}"
