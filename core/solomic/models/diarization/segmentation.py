"""Joins labelled windows into turns, and into the utterances that are compared with known places."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from solomic.data.timeline import SoundFile, file_index
from solomic.data.turn import Turn
from solomic.data.turn_algebra import LONGEST_UTTERANCE_SECONDS
from solomic.models.diarization.windows import STEP_SECONDS

# A longer pause ends a turn, and an utterance.
_LONGEST_PAUSE_SECONDS = 1.3
_FEWEST_WINDOWS = 3


def turns(files: Sequence[SoundFile], starts: np.ndarray, names: np.ndarray) -> tuple[Turn, ...]:
    """One turn for each run of windows with the same name."""
    return tuple(Turn(*span(starts, rows), names[rows.start]) for rows in _runs(files, starts, names))


def utterances(files: Sequence[SoundFile], starts: np.ndarray, clusters: np.ndarray) -> list[slice]:
    """Runs of windows from one cluster, short enough for a head to keep fairly still and long enough to judge."""
    found: list[slice] = []
    for rows in _runs(files, starts, clusters):
        start, end = span(starts, rows)
        parts = min(int(np.ceil((end - start) / LONGEST_UTTERANCE_SECONDS)), rows.stop - rows.start)
        found += (slice(*ends) for ends in pairwise(np.linspace(rows.start, rows.stop, parts + 1, dtype=int).tolist()))
    return [rows for rows in found if rows.stop - rows.start >= _FEWEST_WINDOWS]


def span(starts: np.ndarray, rows: slice) -> tuple[float, float]:
    """The start and the end of a run of windows, in seconds."""
    return float(starts[rows.start]), float(starts[rows.stop - 1]) + STEP_SECONDS


def _runs(files: Sequence[SoundFile], starts: np.ndarray, labels: np.ndarray) -> Iterator[slice]:
    paused = np.diff(starts) > STEP_SECONDS + _LONGEST_PAUSE_SECONDS
    cuts = np.flatnonzero(paused | (labels[1:] != labels[:-1]) | (np.diff(file_index(files, starts)) > 0)) + 1
    return (slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(labels)]))
