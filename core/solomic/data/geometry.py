"""What a user may have measured about the rig. None of it is needed."""

from dataclasses import dataclass

import numpy as np

from solomic.data.space import CARTESIAN_AXES, POLAR_AXES, Space
from solomic.errors import InputError

FARTHEST_M = 1000


def has_arm(space: Space) -> bool:
    """Tell whether the axes are angles alone, which leave the source's distance open."""
    return set(space.names) <= set(POLAR_AXES[:2])


def has_own_origin(space: Space) -> bool:
    """Tell whether the axes are lengths, which need not count from the microphone."""
    return set(space.names) <= set(CARTESIAN_AXES)


@dataclass(frozen=True)
class Geometry:
    """What a user has measured about the rig. It is optional, and sharpens the model of the echoes.

    Parameters
    ----------
    arm_m : float, optional
        From the microphone to the source, 0.05 to 50 m. Only where all axes are angles.
    microphone_m : (float, float, float), optional
        The microphone's x, y and z in the labels' coordinates, in metres. Only where all axes are lengths. An axis
        that the project lacks counts from the source.
    nothing_behind : bool, default False
        No sound comes from the uncalibrated side of a line of microphones, so a direction has no mirror image.

    Raises
    ------
    InputError
        If a value is out of range.

    Examples
    --------
    >>> print(solomic.Geometry(arm_m=1.2))
    Arm of 1.2 m
    """

    arm_m: float | None = None
    microphone_m: tuple[float, float, float] | None = None
    nothing_behind: bool = False

    def __post_init__(self) -> None:
        if self.arm_m is not None and not 0.05 <= self.arm_m <= 50:
            raise InputError(f"The arm's length is {self.arm_m:g} m. Give a length from 0.05 to 50 m.")
        if (place := self.microphone_m) is not None:
            if not (np.shape(place) == (3,) and (np.abs(place) < FARTHEST_M).all()):
                raise InputError("The microphone's place needs three numbers: x, y and z in metres.")
            vars(self).update(microphone_m=tuple(map(float, place)))

    def check_for(self, space: Space) -> None:
        """Raise `InputError` if something was entered that these axes have no use for."""
        axes = f"This project has {'named places' if space.is_places else 'the axes ' + ', '.join(space.names)}"
        if self.arm_m is not None and not has_arm(space):
            raise InputError(f"{axes}. The arm's length counts only where all axes are angles, so leave it out.")
        if self.nothing_behind and not has_arm(space):
            raise InputError(f"{axes}. Only a direction has a mirror behind the microphones, so leave that out.")
        if self.microphone_m is not None and not has_own_origin(space):
            raise InputError(f"{axes}. The microphone's place counts only with x, y and z, so leave it out.")

    def __str__(self) -> str:
        """List what was entered. It is "" if nothing was."""
        parts = [
            self.microphone_m and f"Microphone at {Space(CARTESIAN_AXES).format(self.microphone_m)}",
            self.arm_m and f"Arm of {self.arm_m:g} m",
            self.nothing_behind and "Nothing behind the microphones",
        ]
        return ". ".join(part for part in parts if isinstance(part, str))
