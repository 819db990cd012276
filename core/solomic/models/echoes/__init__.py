"""Single echoes: their tracks over the positions, and the walls that those imply."""

from solomic.models.echoes.echo_map import EchoLine, EchoMap, tracks_of
from solomic.models.echoes.walls import RoomPlan

__all__ = ["EchoLine", "EchoMap", "RoomPlan", "tracks_of"]
