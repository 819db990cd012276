"""A plan as the editor shows it: as a list, or as ranges."""

from solomic import InputError, Plan
from solomic.space import Space

Range = tuple[float, float, float]


def write_positions(plan: Plan) -> str:
    return "\n".join("  ".join(f"{value:z.10g}" for value in position) for position in plan.positions)


def ranges_of(plan: Plan, space: Space) -> list[Range] | None:
    """The from, to and step that give exactly this plan, if there are any."""
    columns = [list(dict.fromkeys(values)) for values in zip(*plan.positions, strict=True)]
    ranges = [(seen[0], seen[-1], round(abs(seen[1] - seen[0]), 9) if len(seen) > 1 else 1) for seen in columns]
    try:
        return ranges if Plan.grid(space, ranges, plan.passes, plan.seconds).positions == plan.positions else None
    except InputError:  # a scattered list spans a grid beyond the limits
        return None
