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
    region = survey.region
    step = region.space.format_distance(region.spacing)
    if not held_out.interpolates:
        return (
            f"The step of {step} is too coarse to interpolate: this calibration can only recognise its own positions, "
            f"and needs a finer step to find a source between them. {_reliability(recognised)}"
        )
    if survey.label_error > held_out.rmse / 3**0.5:
        return "More labels, or more exact ones, would help most."
    if held_out.answered_share < ENOUGH_ANSWERED:
        return f"A finer step would help: {step} is near the coarsest that this room allows, and speech needs less."
    rows = np.flatnonzero(held_out.counted)
    rows = rows[:: max(1, len(rows) // _TRIALS)]
    without = np.median(held_out.spreads[rows])
    if without < 1.4 * np.median([spread(localizer.match(survey.probes[row].spectra, localizer.rate)) for row in rows]):
        return f"A finer step than {step} would help little: longer recordings would do more."
    if 2 * without < held_out.rmse < region.spacing / 4:
        return f"A finer step than {step} would help little: the labels are less exact than the sound."
    return f"A finer step than {step} would help."


def _reliability(recognised: tuple[int, int] | None) -> str:
    if not recognised:
        return "To measure how reliably it does, record a second take at each."
    known, asked = recognised
    remedy = " Longer takes, or more of them, would help." if known < ENOUGH_ANSWERED * asked else ""
    return f"From sound that was kept back, it recognised {known} of {asked}.{remedy}"
