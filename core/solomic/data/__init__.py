"""Plain values that all other parts share: positions and places, takes and batches, plans, and turns."""

from solomic.data.batches import Batch
from solomic.data.geometry import has_arm, has_own_origin
from solomic.data.place import place_name, places_of
from solomic.data.plan import MAX_TAKE_SECONDS, MIN_TAKE_SECONDS, Stop
from solomic.data.region import Region
from solomic.data.space import ROOM_AXES, Axis, Position, Space
from solomic.data.take import SILENCE_DB, VIRTUAL_ROOM, Labels
from solomic.data.turn import Turn

__all__ = [
    "MAX_TAKE_SECONDS",
    "MIN_TAKE_SECONDS",
    "ROOM_AXES",
    "SILENCE_DB",
    "VIRTUAL_ROOM",
    "Axis",
    "Batch",
    "Labels",
    "Position",
    "Region",
    "Space",
    "Stop",
    "Turn",
    "has_arm",
    "has_own_origin",
    "place_name",
    "places_of",
]
