"""The microphone and the walls that the echo tracks imply, seen from above.

A wall mirrors the microphone m₀ to an image m at the same height, and lies midway between the two. A track's law is
(|m|², −2m), so positions that cover an area give the image's x and y, and the square of its height above them.
"""

from dataclasses import dataclass

import numpy as np

from solomic.data.geometry import Geometry, has_arm, has_own_origin
from solomic.data.region import Region
from solomic.models.echoes.image_sources import Frame, Tracks, can_have_tracks

# A track's median contrast. Tracks through chance peaks reached 2.1 in the virtual rooms.
_CLEAR = 2.5
# An image is level with the microphone if it seems at most about 10° above or below it.
_LEVEL = np.sin(np.radians(10)) ** 2
# Within this, an image is straight above or below the microphone, and a point lies on a wall.
_NEAR_M = 0.2


@dataclass(frozen=True, eq=False)
class Wall:
    """A vertical wall, seen from above, in metres."""

    foot: np.ndarray  # (2,): its point nearest to the microphone
    normal: np.ndarray  # (2,): away from the microphone
    ends: np.ndarray  # (2, 2): of the part that reflected sound from the calibrated positions

    def beyond(self, points: np.ndarray) -> np.ndarray:
        """How far each point lies behind the wall; negative on the microphone's side."""
        return (points - self.foot) @ self.normal


@dataclass(frozen=True, eq=False)
class RoomPlan:
    """The positions, the microphone and the walls from above, in metres.

    With angles, the microphone is at the origin and 0° lies along x.
    """

    positions: np.ndarray  # (positions, 2)
    microphone: np.ndarray  # (2,)
    is_found: bool  # whether the echoes placed the microphone, and not the user or the axes
    walls: tuple[Wall, ...]


def room_plan(region: Region, geometry: Geometry, tracks: Tracks | None, contrasts: np.ndarray) -> RoomPlan | None:
    """Draw the room from the echo tracks. None if the geometry is neither known nor found.

    `contrasts` has each track's median over the positions.
    """
    known = _known_frame(region, geometry)
    if tracks and known and not _is_same(known, tracks.frame):
        tracks = None  # They were found before the geometry was entered.
    # An arm that was searched for is no measure: a floor's echo fits any length.
    frame = known or (tracks.frame if tracks and has_own_origin(region.space) else None)
    if not frame:
        return None
    points, microphone = frame.metres(region.positions), frame.microphone
    laws = tracks.laws[contrasts >= _CLEAR] if tracks and _covers_an_area(points) else np.empty((0, 4))
    images = -laws[:, 1:3] / 2
    apart = np.linalg.norm(images - microphone[:2], axis=1)
    # The echo of a floor or a ceiling confirms a microphone that was searched for.
    if not known and not (apart < _NEAR_M).any():
        return None
    centre = points.mean(0)
    heights = centre @ centre + laws[:, 0] + laws[:, 1:] @ centre - np.square(images - centre[:2]).sum(1)
    is_level = (apart >= _NEAR_M) & (np.abs(heights - (microphone[2] - centre[2]) ** 2) <= _LEVEL * apart**2)
    walls: list[Wall] = []
    for image in images[is_level][np.argsort(apart[is_level])]:
        wall = _wall(image, microphone[:2], points[:, :2])
        # An echo of two walls seems to come from one whose foot lies on or behind a nearer wall.
        if wall and all(nearer.beyond(wall.foot) < -_NEAR_M for nearer in walls):
            walls.append(wall)
    return RoomPlan(points[:, :2], microphone[:2], not known, tuple(walls))


def _known_frame(region: Region, geometry: Geometry) -> Frame | None:
    space = region.space
    if has_own_origin(space):
        return Frame(space, np.array(geometry.microphone_m)) if geometry.microphone_m else None
    if has_arm(space):
        return Frame(space, np.zeros(3), geometry.arm_m) if geometry.arm_m else None
    return Frame(space, np.zeros(3)) if can_have_tracks(space) else None


def _is_same(one: Frame, other: Frame) -> bool:
    is_arm_equal = one.arm_m == other.arm_m or not has_arm(one.space)
    return is_arm_equal and np.array_equal(one.microphone, other.microphone)


def _covers_an_area(points: np.ndarray) -> bool:
    """Whether the points span a level area or a volume. Otherwise an image could lie on any side of them."""
    _, spreads, axes = np.linalg.svd(points - points.mean(0), full_matrices=False)
    rank = (spreads > 0.01 * spreads[0]).sum()
    return bool(rank == 3 or (rank == 2 and abs(axes[2, 2]) > 0.999))


def _wall(image: np.ndarray, microphone: np.ndarray, points: np.ndarray) -> Wall | None:
    """The wall that mirrors the microphone to this image; None if it would stand before a position."""
    foot, normal = (image + microphone) / 2, (image - microphone) / np.linalg.norm(image - microphone)
    before = (foot - points) @ normal
    if before.min() <= 0:
        return None
    hits = points + (image - points) * (before / ((image - points) @ normal))[:, None]
    along = hits @ [-normal[1], normal[0]]
    return Wall(foot, normal, hits[[along.argmin(), along.argmax()]])
