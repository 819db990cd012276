"""When a match is no answer. The first check that objects gives the reason."""

from collections.abc import Callable

import numpy as np

from solomic.method.coordinates.constants import EMPIRICAL
from solomic.method.coordinates.match import PositionMatch
from solomic.method.localizer import Rejection
from solomic.method.temperature import WARMER_C

Check = Callable[[PositionMatch, bool], Rejection | None]


def rejection(match: PositionMatch, interpolates: bool) -> Rejection | None:
    return next(filter(None, (check(match, interpolates) for check in _CHECKS)), None)


def _evidence(match: PositionMatch, interpolates: bool) -> Rejection | None:
    """The more places are tried, the better the best of them matches by chance."""
    region, places = match.region, float(len(match.region.positions))
    if not interpolates and not match.at_a_position:
        extents = (region.bounds[1] - region.bounds[0])[region.varying]
        places = max(places, float(np.prod(extents / (match.spread[region.varying] + 1e-12))))
    needed = EMPIRICAL.least_evidence + np.log(places)
    if match.support.gives_direction or match.support.evidence >= needed:
        return None
    if not interpolates:
        return Rejection.BETWEEN
    return Rejection.FOREIGN if match.offset_m is None else Rejection.WEAK


def _mirror_image(match: PositionMatch, interpolates: bool) -> Rejection | None:
    """On a full circle a mirror image is a rival that loses. On a floor, no source hits that of a lone position."""
    region = match.region
    matters = not region.closed if interpolates else region.varying.sum() == 1
    matters = matters and not match.support.gives_direction
    return Rejection.MIRROR if matters and match.support.mirror_llr > 0 else None


def _temperature(match: PositionMatch, _: bool) -> Rejection | None:
    return Rejection.TEMPERATURE if abs(match.warmer_c or 0) >= WARMER_C[-2] else None


def _inside(match: PositionMatch, _: bool) -> Rejection | None:
    region = match.region
    uncertain = np.linalg.norm(match.half_widths[region.varying] / region.steps[region.varying])
    return (
        Rejection.OUTSIDE if region.overhang(match.position) > EMPIRICAL.overhang + min(float(uncertain), 1.0) else None
    )


def _rivals(match: PositionMatch, _: bool) -> Rejection | None:
    return Rejection.AMBIGUOUS if match.lead < EMPIRICAL.lead else None


_CHECKS: tuple[Check, ...] = (_evidence, _mirror_image, _temperature, _inside, _rivals)
