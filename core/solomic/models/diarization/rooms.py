"""Tests whether a recording holds a room at all, and whether several files hold the same one."""

from collections.abc import Sequence

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.models.diarization.windows import Block

# Late echoes correlate by 0.16 to 0.5 from one moment to the next in a room, and by up to 0.07 at a headset.
_ROOM = 0.11
# One pair of windows scatters by this much, and about so many in a row are as good as one.
_SCATTER, _DEPENDENT_PAIRS = 0.1, 3
# Two recordings are from one room if so much of their sound is from the same places, or their pauses are so alike.
_SHARED_SOUND, _SAME_FLOOR_DB = 0.15, 1.0


def lacks_room(blocks: Sequence[Block], sigmas: float = 0.0) -> bool:
    """Whether the late echoes persist less than a room's would, by so many standard errors."""
    pairs = np.concatenate([np.empty(0), *(block.persistence for block in blocks)])
    return bool(len(pairs) and pairs.mean() + sigmas * _SCATTER * np.sqrt(_DEPENDENT_PAIRS / len(pairs)) < _ROOM)


def room_numbers(blocks: Sequence[Sequence[Block]], clusters: Sequence[np.ndarray]) -> np.ndarray:
    """Give each file a number that is equal within one room, from its blocks and its windows' clusters."""
    count = max(own.max() for own in clusters) + 1
    shares = np.array([np.bincount(own[own >= 0], minlength=count) / len(own) for own in clusters])
    floors = np.array([np.median([block.floor_db for block in own], axis=0) for own in blocks])
    alike = [
        (np.minimum(share, shares).sum(1) > _SHARED_SOUND) | (np.abs(floor - floors).mean(1) < _SAME_FLOOR_DB)
        for share, floor in zip(shares, floors, strict=True)
    ]
    return scipy.sparse.csgraph.connected_components(np.array(alike), directed=False)[1]
