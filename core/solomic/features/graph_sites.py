"""Decides which takes make up which sites of the diffusion map's graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.data.region import Region
from solomic.errors import ModelError
from solomic.features.sites import gather
from solomic.features.training_set import TrainingSet
from solomic.numerics import evenly

# The eigenproblem has one row for each reference; the other sites only link them. 1,000 is the 2012 paper's size.
_MOST_REFERENCES = {"positions": 400, "takes": 1000}
_MOST_SITES = 2000
MOST_QUERIES = 200


@dataclass(frozen=True, eq=False)
class Sites:
    """The points of the diffusion map's graph.

    Each is a labelled position with all its takes, or one take. Perturbed repeats go with their original.
    """

    rows: np.ndarray  # the training rows that are embedded: all but the repeats
    of_take: np.ndarray  # (takes,): each take's site, or -1 beyond the most sites
    first_rows: np.ndarray  # (sites,): a training row that stands for each
    labels: np.ndarray  # (sites, axes); NaN without a label
    places: np.ndarray  # (sites,): equal for sites at one position, and an index into the region's if labelled
    references: int  # the first sites are the kernel's columns, and have clouds
    region: Region | None  # of the labels
    are_means: bool  # a site is the mean of a position's takes and their repeats, and not one take

    @classmethod
    def of(cls, data: TrainingSet, made_of: str) -> "Sites":
        """Form the sites from whole "positions" or from single "takes", as the setting `references` says."""
        rows = np.flatnonzero(data.clouds == np.arange(len(data)))
        labelled = data.labelled[rows]
        places, region = len(rows) + np.arange(len(rows)), None
        if labelled.any():
            distinct, places[labelled] = gather(data.space, data.positions[rows[labelled]])
            region = Region(data.space, distinct)
        if len(np.unique(places)) < 2:
            raise ModelError("All takes come from one position. Record or import takes from more positions.")
        keys = places if made_of == "positions" else np.arange(len(rows))
        _, first, site_of_row = np.unique(keys, return_index=True, return_inverse=True)
        references = min(len(first), _MOST_REFERENCES[made_of])
        if len(first) == references:
            order = np.arange(len(first))
        elif region and labelled.all() and len(first) == len(region.positions):
            order = _farthest_first(region.points(region.positions))
        else:
            order = _evenly_first(len(first), references, labelled[first])
        number = np.full(len(first), -1)
        number[order] = np.arange(len(order))
        of_take = np.full(len(data), -1)
        of_take[rows] = number[site_of_row]
        chosen = first[order]
        return cls(
            rows=rows,
            of_take=of_take[data.clouds],
            first_rows=rows[chosen],
            labels=data.positions[rows[chosen]],
            places=places[chosen],
            references=references,
            region=region,
            are_means=made_of == "positions",
        )

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def labelled(self) -> np.ndarray:
        return ~np.isnan(self.labels).any(1)

    @property
    def dimensions(self) -> int:
        """The degrees of freedom: the axes that vary, or all of them while the labels are too few to tell."""
        if self.region is None or (len(self.region.positions) <= self.labels.shape[1] and not self.labelled.all()):
            return self.labels.shape[1]
        return max(1, int(self.region.varying.sum()))

    @property
    def needed(self) -> int:
        """How many eigenvectors the axes call for: one for each degree of freedom, and two for a full circle."""
        return self.dimensions + bool(self.region and self.region.closed)

    @property
    def well_labelled(self) -> bool:
        """Whether there are enough labels to tune on and to interpolate between."""
        if self.region is None:
            return False
        return bool(self.labelled.all()) or len(self.region.positions) >= 12 * self.dimensions**2

    @cached_property
    def anchors(self) -> np.ndarray:
        """The sites between which tuning interpolates."""
        return np.flatnonzero(self.labelled) if self.well_labelled else np.arange(len(self))

    @property
    def asked_rows(self) -> np.ndarray:
        """The takes that tuning asks for."""
        eligible = self.rows[np.isin(self.of_take[self.rows], self.anchors)]
        return eligible[evenly(len(eligible), MOST_QUERIES)]


def _farthest_first(points: np.ndarray) -> np.ndarray:
    """An order whose every beginning covers the points evenly."""
    order, gaps = [0], np.full(len(points), np.inf)
    for _ in range(min(len(points), _MOST_SITES) - 1):
        gaps = np.minimum(gaps, np.square(points - points[order[-1]]).sum(1))
        gaps[order[-1]] = -1
        order.append(int(gaps.argmax()))
    return np.array(order)


def _evenly_first(count: int, references: int, labelled: np.ndarray) -> np.ndarray:
    """References spread over the takes' order, then labelled sites, then the rest."""
    with_label = np.flatnonzero(labelled)
    wanted = [evenly(count, references), with_label[evenly(len(with_label), _MOST_SITES // 2)]]
    order = np.concatenate([*wanted, evenly(count, _MOST_SITES)])
    return order[np.sort(np.unique(order, return_index=True)[1])][:_MOST_SITES]
