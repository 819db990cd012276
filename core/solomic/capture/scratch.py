"""A few takes that are recorded like any others, and then thrown away."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from solomic.calibration import Calibration
from solomic.plan import Plan
from solomic.space import Space


class Scratch:
    """`calibration` is a temporary project with the given plan, for a `Run` to record."""

    def __init__(self, space: Space, plan: Plan) -> None:
        self._folder = TemporaryDirectory(prefix="solomic-")
        self.calibration = Calibration.create(Path(self._folder.name) / "scratch.h5", space.names)
        self.calibration.set_plan(plan)

    def close(self) -> None:
        self.calibration.close()
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
