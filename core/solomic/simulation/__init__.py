"""Simulated rooms, talkers and equipment, for trying Solomic without hardware and for the tests.

`VirtualRig` and `LivingRoom` stand in for the sound card. `solomic.simulation.examples` makes whole projects.
"""

from solomic.simulation.living_room import GUEST, ROOM, SPOTS, TEACHER, LivingRoom, talk, virtual_rig_for
from solomic.simulation.meeting import Meeting
from solomic.simulation.virtual_rig import AZIMUTH, FARTHEST_OFFSET_M, VirtualRig, demo_plan, placed_in_room
from solomic.simulation.voice import Voice

__all__ = [
    "AZIMUTH",
    "FARTHEST_OFFSET_M",
    "GUEST",
    "ROOM",
    "SPOTS",
    "TEACHER",
    "LivingRoom",
    "Meeting",
    "VirtualRig",
    "Voice",
    "demo_plan",
    "placed_in_room",
    "talk",
    "virtual_rig_for",
]
