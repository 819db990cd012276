"""When a match is no answer. The first check that objects gives the reason."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solomic.method.coordinates.constants import EMPIRICAL
from solomic.method.coordinates.match import PositionMatch
from solomic.method.features.temperature import WARMER_C
from solomic.method.localizer import Rejection


@dataclass(frozen=True)
class Standards:
    """What training found out about the calibration."""

    usable: bool = True
    interpolates: bool = True
    chance_evidence: float = 0.0  # what its positions reach for sound from another of them


Check = Callable[[PositionMatch, Standards], Rejection | None]


def rejection(match: PositionMatch, standards: Standards) -> Rejection | None:
    return next(filter(None, (check(match, standards) for check in _CHECKS)), None)


def _calibration(_: PositionMatch, standards: Standards) -> Rejection | None:
    return None if standards.usable else Rejection.UNUSABLE


def _evidence(match: PositionMatch, standards: Standards) -> Rejection | None:
    """The more places are tried, the better the best of them matches by chance."""
    region, places = match.region, float(len(match.region.positions))
    if not standards.interpolates and match.metres_from_a_position > EMPIRICAL.recognised_m:
        extents = (region.bounds[1] - region.bounds[0]) * region.scales(match.position) * match.metres_per_point
        places = max(places, float(np.prod(np.maximum(extents / EMPIRICAL.recognised_m, 1))))
    needed = EMPIRICAL.least_evidence + max(np.log(places), standards.chance_evidence)
    needed += EMPIRICAL.more_for_noise * match.steady
    if match.support.gives_direction or match.support.evidence >= needed:
        return None
    if not standards.interpolates:
        return Rejection.BETWEEN
    return Rejection.FOREIGN if match.offset_m is None else Rejection.WEAK


def _mirror_image(match: PositionMatch, standards: Standards) -> Rejection | None:
    """On a full circle a mirror image is a rival that loses. On a floor, no source hits that of a lone position."""
    region = match.region
    matters = not region.closed if standards.interpolates else region.varying.sum() == 1
    matters = matters and not match.support.gives_direction
    return Rejection.MIRROR if matters and match.support.mirror_llr > 0 else None


def _temperature(match: PositionMatch, _: Standards) -> Rejection | None:
    return Rejection.TEMPERATURE if abs(match.warmer_c or 0) >= WARMER_C[-2] else None


def _inside(match: PositionMatch, _: Standards) -> Rejection | None:
    """At the region's edge, an offset is as likely to lie along the axis as beside it."""
    region, overhang = match.region, match.region.overhang(match.position)
    if overhang > 0 and match.offset_m and not match.support.gives_direction:
        overhang += match.offset_m / (match.metres_per_point * region.step)
    uncertain = float(np.linalg.norm(match.half_widths[region.varying] / region.steps[region.varying]))
    return Rejection.OUTSIDE if overhang > EMPIRICAL.overhang + min(uncertain, EMPIRICAL.overhang) else None


def _rivals(match: PositionMatch, _: Standards) -> Rejection | None:
    region = match.region
    says_nothing = (match.half_widths >= (region.bounds[1] - region.bounds[0]) / 2)[region.varying].all()
    return Rejection.AMBIGUOUS if says_nothing or match.lead < EMPIRICAL.lead or match.support.look_alike else None


_CHECKS: tuple[Check, ...] = (_calibration, _evidence, _mirror_image, _temperature, _inside, _rivals)
