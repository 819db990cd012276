"""The diffusion map's part of the feature table: its sites, their clouds, and the excerpts that tuning asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from solomic.features.graph_sites import MOST_QUERIES, Sites
from solomic.features.spectra import SLICES, Spectra
from solomic.features.training_set import TrainingSet

_EXCERPT_SECONDS = 2.0
_MOST_REPEATS = 200
_MOST_SLICES = 40
_MOST_CLOUD_VALUES = 30_000_000


class Extractor(Protocol):
    """Measures one kind of the diffusion map's features."""

    bins: int  # how much of a spectrum it needs

    def measure(self, parts: Sequence[Spectra]) -> np.ndarray:
        """An array of one shape for each of the spectra."""


E = TypeVar("E", bound=Extractor)


@dataclass(frozen=True, eq=False)
class GraphRequest:
    """What the diffusion map asks the feature table to measure."""

    sites: Sites
    extractors: Mapping[str, Extractor]  # by the kind of features


@dataclass(frozen=True, eq=False)
class GraphFeatures(Generic[E]):
    """What one extractor measured. The arrays have a row for each item, and then the extractor's own shape."""

    extractor: E
    takes: np.ndarray  # one for each embedded take
    sites: np.ndarray  # one for each site
    points: np.ndarray  # one for each point of a cloud
    point_rows: np.ndarray  # (points,): the embedded take, by its training row, that each point belongs to
    queries: np.ndarray  # one for each excerpt that tuning asks for
    query_rows: np.ndarray
    typical: np.ndarray  # (channels, bins): the mean power


class GraphCollector(Generic[E]):
    """Builds `GraphFeatures` with one extractor.

    A reference's cloud is its perturbed repeats (2012 §III-A) if it has any, and else its takes' slices (2011 §4).
    """

    def __init__(self, data: TrainingSet, sites: Sites, extractor: E) -> None:
        self.rows, self.bins = np.arange(len(data)), extractor.bins
        self._sites, self._extractor, self._originals = sites, extractor, data.clouds
        self._is_repeat = data.clouds != self.rows
        self._has_repeats = np.isin(np.arange(len(sites)), sites.of_take[self._is_repeat])
        self._asked = set(sites.asked_rows.tolist())
        self._members, self._cloud_sizes = np.zeros(len(sites), np.float32), np.zeros(sites.references, int)
        self._points: list[np.ndarray] = []
        self._queries: list[np.ndarray] = []
        self._point_rows: list[int] = []
        self._query_rows: list[int] = []

    def add(self, index: int, spectra: Spectra) -> None:
        sites, measure = self._sites, self._extractor.measure
        site, is_repeat, values = sites.of_take[index], self._is_repeat[index], measure([spectra])[0]
        if index == 0:
            self._allocate(values, spectra)
        if not is_repeat:
            self._takes[np.searchsorted(sites.rows, index)] = values
            self._typical += spectra.power / len(sites.rows)
        if site >= 0 and (sites.are_means or not is_repeat):
            self._sums[site] += values
            self._members[site] += 1
        is_reference = 0 <= site < sites.references
        if is_reference and self._cloud_sizes[site] < self._room[site] and self._has_repeats[site] == is_repeat:
            self._points.append(points := values[None] if is_repeat else measure(_parts(spectra, SLICES)))
            self._point_rows += [self._originals[index]] * len(points)
            self._cloud_sizes[site] += len(points)
        if index in self._asked:
            self._queries.append(queries := measure(_excerpts(spectra, MOST_QUERIES // len(self._asked))))
            self._query_rows += [index] * len(queries)

    def result(self) -> GraphFeatures[E]:
        """Hand over what was collected, once all takes have been added."""
        points = np.concatenate(self._points)
        self._points.clear()  # They are much of the memory.
        return GraphFeatures(
            extractor=self._extractor,
            takes=self._takes,
            sites=(self._sums.T / self._members).T,
            points=points,
            point_rows=np.array(self._point_rows),
            queries=np.concatenate(self._queries),
            query_rows=np.array(self._query_rows),
            typical=self._typical,
        )

    def _allocate(self, values: np.ndarray, spectra: Spectra) -> None:
        """The first take shows how large the extractor's values are, and so how many points a cloud can afford."""
        sites = self._sites
        self._takes = np.zeros((len(sites.rows), *values.shape), np.float32)
        self._sums = np.zeros((len(sites), *values.shape), np.float32)
        self._typical = np.zeros(spectra.power.shape, np.float32)
        affordable = _MOST_CLOUD_VALUES // values.size // sites.references
        self._room = np.clip(affordable, SLICES, np.where(self._has_repeats, _MOST_REPEATS, _MOST_SLICES))


def _excerpts(spectra: Spectra, most: int) -> list[Spectra]:
    """Cut a take into parts as short as a usual query. Whole takes would favour a band too narrow for that."""
    count = int(np.clip(spectra.seconds / _EXCERPT_SECONDS, 1, SLICES))
    return _parts(spectra, count)[:most]


def _parts(spectra: Spectra, most: int) -> list[Spectra]:
    count = min(most, len(spectra.slices))
    if count == len(spectra.slices) and not len(spectra.cross):  # The usual case, and `excerpt` is slow for it.
        return [Spectra(power, spectra.cross, power[None]) for power in spectra.slices]
    runs = np.array_split(np.arange(len(spectra.slices)), count)
    return [spectra.excerpt(run[0], run[-1] + 1) for run in runs]
