"""Axes, their units, and distances and means that wrap around."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from solomic.errors import InputError

Position = tuple[float, ...]
PositionLike = float | Sequence[float] | Mapping[str, float] | np.ndarray


class Kind(Enum):
    """What an axis measures."""

    AZIMUTH = "azimuth"
    ELEVATION = "elevation"
    DISTANCE = "distance"
    LENGTH = "length"
    PARAMETER = "parameter"  # a plain number
    PLACE = "place"  # a name, which takes carry in place of a position


POLAR_AXES = ("azimuth_deg", "elevation_deg", "distance_m")
CARTESIAN_AXES = ("x_m", "y_m", "z_m")
ROOM_AXES = POLAR_AXES + CARTESIAN_AXES
_USUAL_KINDS = dict(zip(ROOM_AXES, (Kind.AZIMUTH, Kind.ELEVATION, Kind.DISTANCE, *[Kind.LENGTH] * 3), strict=True))
_UNITS = {Kind.AZIMUTH: "°", Kind.ELEVATION: "°", Kind.DISTANCE: "m", Kind.LENGTH: "m"}
_GREEK = {"alpha": "α", "beta": "β", "theta": "θ"}
_SUBSCRIPTS = str.maketrans("x0123456789", "ₓ₀₁₂₃₄₅₆₇₈₉")
_LARGEST_VALUE = 1e9
_DECIMALS = 6


@dataclass(frozen=True, init=False)
class Axis:
    """One coordinate of a project's positions, with its unit."""

    name: str
    kind: Kind

    def __init__(self, name: str, kind: Kind | None = None) -> None:
        """Make a space of these axes. One without a kind is one of the `ROOM_AXES`, or else a plain parameter."""
        vars(self).update(name=name, kind=kind or _USUAL_KINDS.get(name, Kind.PARAMETER))

    @property
    def unit(self) -> str:
        return _UNITS.get(self.kind, "")

    @property
    def title(self) -> str:
        """Its name for a reader: azimuth for azimuth_deg, and θ₁ for theta_1."""
        if self.unit:
            return self.name.rsplit("_", 1)[0]
        letter, _, index = self.name.partition("_")
        is_symbol = letter in _GREEK and re.fullmatch(r"x?\d+", index)
        return _GREEK[letter] + index.translate(_SUBSCRIPTS) if is_symbol else self.name

    @property
    def label(self) -> str:
        """Its title with its unit, for a plot."""
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @property
    def wraps(self) -> bool:
        """Whether its values repeat after 360°."""
        return self.kind is Kind.AZIMUTH

    def format(self, value: float, decimals: int | None = None) -> str:
        number = f"{value:zg}" if decimals is None else f"{value:z.{decimals}f}"
        return f"{number} m" if self.unit == "m" else number + self.unit


@dataclass(frozen=True)
class Space:
    """The one to three axes of a project. Arrays of positions have the axes last."""

    names: tuple[str, ...]
    kinds: tuple[Kind, ...] = ()  # by default those that the names have

    def __post_init__(self) -> None:
        vars(self).update(kinds=self.kinds or tuple(Axis(name).kind for name in self.names))
        if not 1 <= len(self.names) <= 3 or len(set(self.names)) < len(self.names):
            raise InputError(f"A project needs one to three different axes, not: {', '.join(self.names) or 'none'}.")
        if not all(re.fullmatch(r"[^\x00-\x1f]{1,64}", name) for name in self.names):
            raise InputError("An axis needs a name of 1 to 64 printable characters.")

    @classmethod
    def of(cls, axes: "str | Iterable[str] | Space") -> "Space":
        """Make a space of an axis's name, several names, or a space."""
        return axes if isinstance(axes, Space) else cls((axes,) if isinstance(axes, str) else tuple(axes))

    def __repr__(self) -> str:
        return "PLACES" if self.is_places else f"Space({self.names})"

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(map(Axis, self.names, self.kinds))

    @cached_property
    def is_room(self) -> bool:
        """Whether every axis places a source in a room."""
        return all(axis.unit for axis in self.axes)

    @property
    def is_places(self) -> bool:
        return Kind.PLACE in self.kinds

    @property
    def has_parameters(self) -> bool:
        """Whether an axis is a plain number, which no room and no header explains."""
        return Kind.PARAMETER in self.kinds

    @property
    def noun(self) -> str:
        """What its labels are called."""
        return "place" if self.is_places else "position"

    @cached_property
    def unit(self) -> str:
        """The unit of `distance`."""
        if not self.is_room:
            return ""
        return "m" if any(axis.unit == "m" for axis in self.axes) else "°"

    def position(self, values: PositionLike) -> Position:
        """Check a number, a sequence or a mapping by axis name, and give it as a position."""
        if self.is_places:
            raise InputError("This project has named places, and no positions. Give the name of a place.")
        try:
            ordered = [values[name] for name in self.names] if isinstance(values, Mapping) else values
            numbers = np.asarray(ordered, float).reshape(len(self))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"A position needs one number for each of: {', '.join(self.names)}.") from None
        for axis, number in zip(self.axes, numbers, strict=True):
            if not abs(number) < _LARGEST_VALUE:
                raise InputError(f"The {axis.title} is {number:g}. Give an ordinary number.")
        return tuple(float(number) for number in numbers)

    def named(self, position: ArrayLike) -> dict[str, float]:
        """Map a position's numbers to the axes' names."""
        return dict(zip(self.names, np.ravel(position).tolist(), strict=True))

    def key(self, position: ArrayLike) -> Position:
        """Return a key that is equal for labels of the same position, such as -10° and 350°."""
        values = [round(float(value), _DECIMALS) for value in np.ravel(position)]
        at_pole = Kind.ELEVATION in self.kinds and abs(values[self.kinds.index(Kind.ELEVATION)]) == 90
        return tuple(
            (0.0 if at_pole else round(value % 360, _DECIMALS)) if axis.wraps else value + 0.0
            for axis, value in zip(self.axes, values, strict=True)
        )

    def group(self, positions: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct positions as first labelled, and each position's index among them."""
        labels = np.asarray(positions, float).reshape(-1, len(self))
        keys = np.reshape([self.key(label) for label in labels], labels.shape)
        _, first, index = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        return labels[first], index.ravel()

    def difference(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        """Return a − b on each axis, the short way round."""
        difference = np.subtract(a, b, dtype=float)
        return np.where([axis.wraps for axis in self.axes], (difference + 180) % 360 - 180, difference)

    def mean(self, positions: np.ndarray, weights: ArrayLike | None = None) -> np.ndarray:
        """Average (..., k, axes) positions with weights, around the heaviest one so that azimuths wrap."""
        shares = np.ones(positions.shape[:-1]) if weights is None else np.asarray(weights, float)
        anchor = np.take_along_axis(positions, shares.argmax(-1)[..., None, None], axis=-2)
        offsets = self.difference(positions, anchor) * shares[..., None]
        return anchor[..., 0, :] + offsets.sum(-2) / shares.sum(-1)[..., None]

    def points(self, positions: ArrayLike) -> np.ndarray:
        """Map positions to Euclidean coordinates, in which near ones lie their `distance` apart.

        Angles without a distance lie on a sphere: of radius 1 m beside a length, else of one radian in degrees.
        """
        values = np.asarray(positions, float)
        if Kind.AZIMUTH not in self.kinds and Kind.ELEVATION not in self.kinds:
            return values
        column = {kind: values[..., index] for index, kind in enumerate(self.kinds)}
        others = [values[..., index] for index, kind in enumerate(self.kinds) if kind in (Kind.LENGTH, Kind.PARAMETER)]
        azimuth, elevation = (np.radians(column.get(kind, 0.0)) for kind in (Kind.AZIMUTH, Kind.ELEVATION))
        radius = column.get(Kind.DISTANCE, 1.0 if self.unit == "m" else 180 / np.pi)
        level = radius * np.cos(elevation)
        parts = [level * np.cos(azimuth), level * np.sin(azimuth), radius * np.sin(elevation), *others]
        points = np.empty((*values.shape[:-1], len(parts)))
        for index, part in enumerate(parts):
            points[..., index] = part
        return points

    def distance(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        """Measure between positions: in degrees of arc if all axes are angles, and in metres if one is a length."""
        if not self.is_room:
            return np.linalg.norm(self.difference(a, b), axis=-1)
        chord = np.linalg.norm(self.points(a) - self.points(b), axis=-1)
        return np.degrees(2 * np.arcsin(np.minimum(np.radians(chord) / 2, 1))) if self.unit == "°" else chord

    def format(self, position: ArrayLike | None, decimals: int | None = None) -> str:
        """Word a position: '43°' for one room axis, and otherwise 'x 1.2 m, y 0.4 m'."""
        if position is None:
            return "no label"
        parts = zip(self.axes, np.ravel(position), strict=True)
        alone = len(self) == 1 and self.is_room
        return ", ".join(("" if alone else f"{axis.title} ") + axis.format(value, decimals) for axis, value in parts)

    def format_distance(self, distance: float | None) -> str:
        """Word an error or a step to two figures, with short lengths in centimetres, and a dash for none."""
        if distance is None:
            return "–"
        value, unit = (100 * distance, " cm") if self.unit == "m" and distance < 1 else (distance, self.unit)
        return f"{float(f'{value:.2g}'):g}{' m' if unit == 'm' else unit}"


PLACES = Space(("place",), (Kind.PLACE,))
