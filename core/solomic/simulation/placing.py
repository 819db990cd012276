"""A plan that was typed for a real room, brought into the virtual one."""

from dataclasses import replace

import numpy as np

from solomic.errors import InputError
from solomic.plan import Plan
from solomic.simulation.virtual_rig import VirtualRig, demo_plan
from solomic.space import CARTESIAN_AXES, Position


def placed_in_room(rig: VirtualRig, plan: Plan) -> tuple[Plan, Position]:
    """The same positions, moved along x, y and z if the room does not hold them, and how far they were moved.

    Those axes count from a corner of the virtual room, so a grid that starts at zero would lie in its wall.
    """
    space, positions = rig.space, np.array(plan.positions)
    sides = dict(zip(CARTESIAN_AXES, rig.room.size, strict=True))
    movable, middle = np.isin(space.names, CARTESIAN_AXES), (positions.min(0) + positions.max(0)) / 2
    usual, centre = np.mean(demo_plan(space).positions, 0), np.array([sides.get(name, 0) / 2 for name in space.names])
    for target in (middle, usual, centre):
        shift = np.where(movable, target - middle, 0).round(1)
        moved = tuple(map(space.position, (positions + shift).round(9)))
        try:
            for position in moved:
                rig.check_reach(space.named(position))
        except InputError:
            continue
        return replace(plan, positions=moved, skipped=()), space.position(shift)
    size = " × ".join(f"{side:g}" for side in rig.room.size)
    raise InputError(f"These positions do not fit into the virtual room, which measures {size} m. Plan a smaller area.")
