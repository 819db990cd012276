"""From a project's takes to the arrays that a model is fitted to."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

import numpy as np

from solomic.data.batches import PAUSE
from solomic.data.geometry import Geometry
from solomic.data.space import Space
from solomic.data.take import Take
from solomic.errors import ModelError
from solomic.features.spectra import Spectra
from solomic.features.training_set import TrainingSet


def training_set_of(
    takes: tuple[Take, ...],
    space: Space,
    geometry: Geometry,
    spectra: Callable[[Iterable[Take], int | None], Iterator[Spectra]],
) -> TrainingSet:
    """Check that the takes can be trained on together, and lay their labels out as arrays."""
    if not takes:
        raise ModelError("The project has no usable takes. Record or import some first.")
    if len({take.channels for take in takes}) > 1:
        raise ModelError("The takes differ in their number of channels. Exclude those that do not belong.")
    _check_distances(takes, space)
    return TrainingSet(
        space=space,
        ids=np.array([take.id for take in takes]),
        positions=np.array([take.position or (np.nan,) * len(space) for take in takes]),
        passes=np.array([take.pass_number for take in takes]),
        clouds=_first_rows([take.cloud for take in takes]),
        sessions=_sessions(takes),
        groups=_first_rows([take.stretch for take in takes]),
        label_spread=np.array([take.label_spread for take in takes]),
        rate=min(take.rate for take in takes),
        load=lambda rows, bins: spectra((takes[row] for row in rows), bins),
        geometry=geometry,
        places=np.array([take.place for take in takes], object),
        learned=np.array([take.learned for take in takes]),
    )


def _check_distances(takes: tuple[Take, ...], space: Space) -> None:
    labels = np.array([take.position for take in takes if take.position])
    if len(space) > 1 and len(labels) and space.named(np.abs(labels).max(0)).get("distance_m") == 0:
        raise ModelError(
            "Every take is labelled with a distance of 0 m, which is the microphone's own place. Relabel them "
            "with the true distance, or import them into a new project without that axis."
        )


def _first_rows(names: list[str]) -> np.ndarray:
    """Find, for each name, the first row that has it. An empty name is shared with no other."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(name, row) if name else row for row, name in enumerate(names)])


def _sessions(takes: tuple[Take, ...]) -> np.ndarray:
    """Number the takes' sessions: a session is one pass of one batch, up to a long pause."""
    seconds = np.array([datetime.fromisoformat(take.time).timestamp() for take in takes])
    moments = np.sort(seconds)
    runs = np.searchsorted(moments[1:][np.diff(moments) > PAUSE.total_seconds()], seconds, "right")
    keys = [(run, take.batch, take.pass_number) for run, take in zip(runs, takes, strict=True)]
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()
