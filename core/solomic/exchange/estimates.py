"""Estimates as the rows of a table."""

from solomic.method.estimate import Estimate
from solomic.space import Space


def estimate_header(space: Space) -> list[str]:
    if space.is_places:
        return ["file", "time_s", "status", "place", "probability", "place_true", "level_db", "reason", "remark"]
    ends = [f"{name}_{end}" for end in ("low", "high", "diffusion", "true") for name in space.names]
    measures = ["temperature_change_c", "level_db", "reason", "offset_m", "remark"]
    return ["file", "time_s", "status", *space.names, *ends, *measures, *(f"{name}_mirror" for name in space.names)]


def estimate_row(space: Space, estimate: Estimate) -> list[object]:
    if space.is_places:
        named = [estimate.place, estimate.probability, estimate.true_place]
        return [
            estimate.file,
            estimate.time,
            estimate.state,
            *named,
            estimate.level_db,
            estimate.reason,
            estimate.remark,
        ]
    positions = (estimate.position, *estimate.interval_ends, estimate.diffusion_position, estimate.truth)
    values = [position[name] if position else None for position in positions for name in space.names]
    measures = [estimate.temperature_change_c, estimate.level_db, estimate.reason, estimate.offset, estimate.remark]
    mirror = [estimate.mirror and estimate.mirror[name] for name in space.names]
    return [estimate.file, estimate.time, estimate.state, *values, *measures, *mirror]
