"""A project in memory, for takes that are measured and not kept."""

from typing import Self

from solomic.calibration import Calibration
from solomic.data.plan import Plan
from solomic.data.space import Space


class ScratchProject:
    """A project in memory with the given plan, for a `Run` whose takes are not kept."""

    def __init__(self, space: Space, plan: Plan | None) -> None:
        self.calibration = Calibration.create(None, space)
        self.calibration.set_plan(plan)

    def close(self) -> None:
        self.calibration.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
