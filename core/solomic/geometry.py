"""What a user may have measured about the rig. None of it is needed."""

from dataclasses import dataclass

import numpy as np

from solomic.errors import InputError


@dataclass(frozen=True)
class Geometry:
    arm_m: float | None = None  # from the microphone to the source, where the axes are angles alone
    # x, y and z in the labels' coordinates. An axis that the project lacks counts from the source.
    microphone_m: tuple[float, float, float] | None = None

    def __post_init__(self) -> None:
        if self.arm_m is not None and not 0.05 <= self.arm_m <= 50:
            raise InputError(f"The arm's length is {self.arm_m:g} m. Give a length from 0.05 to 50 m.")
        place = self.microphone_m
        if place is not None and not (len(place) == 3 and (np.abs(place) < 1000).all()):
            raise InputError("The microphone's place needs three numbers: x, y and z in metres.")
