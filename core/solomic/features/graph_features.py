"""A pass over the takes' spectra, which keeps only what some band's features need."""

from dataclasses import dataclass

import numpy as np

from solomic.features.graph_sites import MOST_QUERIES, Sites
from solomic.features.spectra import SLICES, Spectra
from solomic.features.training_set import TrainingSet
from solomic.models.diffusion.features import FeatureExtractor
from solomic.models.diffusion.ripple import RippleExtractor
from solomic.models.settings import Settings
from solomic.progress import Progress

Extractor = FeatureExtractor | RippleExtractor

_EXCERPT_SECONDS = 2.0
_MOST_REPEATS = 200
_MOST_SLICES = 40
_MOST_CLOUD_READINGS = 30_000_000


@dataclass(frozen=True, eq=False)
class GraphFeatures:
    """What one extractor measured."""

    extractor: Extractor
    takes: np.ndarray  # one for each embedded take
    sites: np.ndarray  # one for each site
    points: np.ndarray  # one for each point of a cloud
    point_rows: np.ndarray  # (points,): the embedded take, by its training row, that each point belongs to
    queries: np.ndarray  # one for each excerpt that tuning asks for
    query_rows: np.ndarray
    typical: np.ndarray  # (channels, bins): the mean power


def read(
    data: TrainingSet, sites: Sites, extractor: Extractor, settings: Settings, progress: Progress
) -> GraphFeatures:
    """A reference's cloud is its perturbed repeats (2012 §III-A) if it has any, else its takes' slices (2011 §4)."""
    is_repeat = data.clouds != np.arange(len(data))
    has_repeats = np.isin(np.arange(len(sites)), sites.of_take[is_repeat])
    members, filled = np.zeros(len(sites), np.float32), np.zeros(sites.references, int)
    asked = set(sites.asked_rows.tolist())
    points, point_rows, queries, query_rows = [], [], [], []
    for row, spectra in enumerate(data.read(extractor.bins)):
        if row % 32 == 0:
            progress("Reading the takes", row / len(data))
        site, reading = sites.of_take[row], extractor.measure([spectra])[0]
        if row == 0:
            takes, sums = (np.zeros((count, *reading.shape), np.float32) for count in (len(sites.rows), len(sites)))
            typical = np.zeros(spectra.power.shape, np.float32)
            affordable = _MOST_CLOUD_READINGS // reading.size // sites.references
            room = np.clip(affordable, SLICES, np.where(has_repeats, _MOST_REPEATS, _MOST_SLICES))
        if not is_repeat[row]:
            takes[np.searchsorted(sites.rows, row)] = reading
            typical += spectra.power / len(sites.rows)
        if site >= 0 and (settings.references == "positions" or not is_repeat[row]):
            sums[site] += reading
            members[site] += 1
        if 0 <= site < sites.references and filled[site] < room[site] and has_repeats[site] == is_repeat[row]:
            points.append(reading[None] if is_repeat[row] else extractor.measure(_parts(spectra, SLICES)))
            point_rows += [data.clouds[row]] * len(points[-1])
            filled[site] += len(points[-1])
        if row in asked:
            queries.append(extractor.measure(_excerpts(spectra, MOST_QUERIES // len(asked))))
            query_rows += [row] * len(queries[-1])
    return GraphFeatures(
        extractor,
        takes,
        (sums.T / members).T,
        np.concatenate(points),
        np.array(point_rows),
        np.concatenate(queries),
        np.array(query_rows),
        typical,
    )


def _excerpts(spectra: Spectra, most: int) -> list[Spectra]:
    """Parts as short as a usual query. Whole takes would favour a band too narrow to hear in that time."""
    count = int(np.clip(spectra.seconds / _EXCERPT_SECONDS, 1, SLICES))
    return _parts(spectra, count)[:most]


def _parts(spectra: Spectra, most: int) -> list[Spectra]:
    count = min(most, len(spectra.slices))
    if count == len(spectra.slices) and not len(spectra.cross):  # The usual case, and `excerpt` is slow for it.
        return [Spectra(power, spectra.cross, power[None]) for power in spectra.slices]
    runs = np.array_split(np.arange(len(spectra.slices)), count)
    return [spectra.excerpt(run[0], run[-1] + 1) for run in runs]
