"""Facts that format 1 did not store, and that its files give away only in words."""

from collections.abc import Mapping, Sequence

from solomic.take import VIRTUAL_ROOM, Take

_MICROPHONE = "Virtual microphone"
_EXAMPLES = {
    "Turntable": "turntable",
    "Two poles": "two-poles",
    "Four poles, two free": "four-poles",
    "Two wall coefficients": "walls",
    "Azimuth and elevation": "sector",
    "Floor grid": "floor",
    "One sweep of the arm": "arm-sweep",
}


def simulation(setup: Mapping[str, str], takes: Sequence[Take]) -> str:
    """Format 1 let the virtual room add to real takes. Such a project counts as real."""
    if example := _EXAMPLES.get(setup.get("Example", "").partition(", simulated from seed")[0]):
        return example
    is_virtual = setup.get("Microphone") == _MICROPHONE and all(take.source.startswith(_MICROPHONE) for take in takes)
    return VIRTUAL_ROOM if is_virtual else ""
