"""Batches, places and recordings in motion in words."""

from solomic.data.batches import Batch, local
from solomic.data.place import ENOUGH_SECONDS, Place
from solomic.showing import counted

TOO_FAST = "The source moved too fast for this room: the sound changes too much within a second to be learned well."


def batch_origin(batch: Batch) -> str:
    """Say where a batch came from, such as 'recorded on 2025-03-14'."""
    if batch.imported and not batch.erased:
        source = batch.imported.source and f" from {batch.imported.source}"
        return f"imported{source} on {local(batch.imported.time):%Y-%m-%d}"
    return f"{'erased' if batch.erased else 'recorded'} on {local(batch.takes[0].time):%Y-%m-%d}"


def batch_name(batch: Batch) -> str:
    """Name a batch by its number and its origin."""
    return f"Batch {batch.number}, {batch_origin(batch)}"


def batch_state(batch: Batch) -> str:
    """Count a batch's takes and say which are out of use, such as '60 takes, 2 excluded'."""
    takes, excluded = counted(len(batch.takes), "take"), len(batch.takes) - len(batch.usable)
    if batch.erased:
        return f"{takes}, erased"
    if batch.withdrawn:
        kept = sum(not take.withdrawn for take in batch.takes)
        undone = f"{takes}, import undone" if batch.imported else f"{takes}, undone"
        return f"{undone} but for {kept:,} that another import brought too" if kept else undone
    if not batch.usable:
        return f"{takes}, excluded"
    return f"{takes}, {excluded:,} excluded" if excluded else takes


def place_standing(place: Place) -> str:
    """Say how much sound a place has, and whether that is enough."""
    lacking = "enough" if place.has_enough else f"{max(ENOUGH_SECONDS - place.sound_seconds, 1):.0f} s more needed"
    return f"{place.sound_seconds:.0f} s of sound, {lacking}"
