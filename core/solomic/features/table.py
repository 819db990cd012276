"""The feature table: all that training keeps of the takes, from one pass over their spectra.

The spectra of 20,000 takes do not fit in memory. So each take is read once and shown to a few collectors, which keep
short rows for it, add it to its site's sums, or keep an excerpt if it is one of a bounded sample.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from solomic.features.graph_features import GraphCollector, GraphFeatures, GraphRequest
from solomic.features.position_features import PositionCollector, PositionFeatures
from solomic.features.segments import SegmentCollector, Segments
from solomic.features.spectra import Spectra
from solomic.features.training_set import TrainingSet
from solomic.progress import Progress, silent

_TAKES_PER_REPORT = 32


class Collector(Protocol):
    """Fills one part of the table as the takes go by."""

    rows: np.ndarray  # the rising rows of the training set that it needs
    bins: int  # how much of their spectra

    def add(self, index: int, spectra: Spectra) -> None:
        """Take in the spectra of `rows[index]`."""


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """The features of a training set, in one part for each kind of model."""

    data: TrainingSet
    positions: PositionFeatures | None  # for the localizer; None unless some takes have an exact position
    segments: Segments | None  # for the recogniser; None unless some takes have the name of a place
    graph: Mapping[str, GraphFeatures]  # for the diffusion map, by the kind of features; empty unless it was requested

    @classmethod
    def read(
        cls, data: TrainingSet, progress: Progress = silent, graph: GraphRequest | None = None, labelled: bool = True
    ) -> "FeatureTable":
        """Read the takes once. With `labelled` off, only the diffusion map's part is filled."""
        has_sites = labelled and data.has_site.any()
        positions = PositionCollector(data) if has_sites and not data.space.is_places else None
        segments = SegmentCollector(data, data.named_sites()[1]) if has_sites and data.space.is_places else None
        extractors = graph.extractors if graph else {}
        # Kinds of features that share an extractor, as the spectrum and its envelope do, are measured once.
        graphs = {one: GraphCollector(data, graph.sites, one) for one in extractors.values()} if graph else {}
        collect(data, [*filter(None, [positions, segments]), *graphs.values()], progress)
        measured = {extractor: collector.result() for extractor, collector in graphs.items()}
        return cls(
            data,
            positions.result() if positions else None,
            segments.result() if segments else None,
            {kind: measured[extractor] for kind, extractor in extractors.items()},
        )


def position_features(data: TrainingSet, progress: Progress = silent) -> PositionFeatures:
    """Read the localizer's part of the table alone. Some takes must have an exact position."""
    collect(data, [collector := PositionCollector(data)], progress)
    return collector.result()


def site_segments(data: TrainingSet, site_of_take: np.ndarray, progress: Progress = silent) -> Segments:
    """Read the recogniser's part of the table alone, for sites that may be positions too."""
    collect(data, [collector := SegmentCollector(data, site_of_take)], progress)
    return collector.result()


def collect(data: TrainingSet, collectors: Sequence[Collector], progress: Progress) -> None:
    """Load each take that any collector needs, once, and show it to those that do."""
    if not collectors:
        return
    rows = np.unique(np.concatenate([collector.rows for collector in collectors]))
    indexes = [{row: index for index, row in enumerate(collector.rows.tolist())} for collector in collectors]
    takes = data.load(rows, max(collector.bins for collector in collectors))
    for done, (row, spectra) in enumerate(zip(rows.tolist(), takes, strict=True)):
        if done % _TAKES_PER_REPORT == 0:
            progress("Reading the takes", done / len(rows))
        for collector, index_of in zip(collectors, indexes, strict=True):
            if row in index_of:
                collector.add(index_of[row], spectra.cut(collector.bins))
