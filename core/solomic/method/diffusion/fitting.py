"""From a training set to a diffusion map: 2012's Algorithm 1, with the features tuned beside ε."""

import numpy as np

from solomic.method.diffusion.band_kernel import BandKernel
from solomic.method.diffusion.candidates import Candidates
from solomic.method.diffusion.criteria import CrossValidator
from solomic.method.diffusion.diffusion_map import ByRipple, DiffusionMap
from solomic.method.diffusion.features import Band
from solomic.method.diffusion.readings import Readings, read
from solomic.method.diffusion.sites import Sites
from solomic.method.diffusion.tuning import GridSearch, Tuning, Watch
from solomic.method.numerics import evenly
from solomic.method.settings import Settings
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, between, silent

_MOST_SHOWN_POINTS = 5000


def fit(data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None) -> DiffusionMap:
    """The sweep is run whatever is fixed, and a fixed ε does not change the band that is chosen."""
    sites = Sites.of(data, settings)
    candidates = Candidates.of(settings, data, sites)
    readings = _read_all(data, sites, candidates, settings, between(progress, 0, 0.3))
    validator = CrossValidator(sites, sites.of_take[next(iter(readings.values())).question_rows], settings)

    def kernel_of(band: Band, kind: str) -> BandKernel:
        return BandKernel.of(band, kind, readings[kind], sites, settings)

    search = GridSearch(candidates, kernel_of, validator)
    for _ in search.run(between(progress, 0.3, 1)):
        if watch:
            chosen, basis = search.best()
            watch(Tuning(search.sweep, chosen.embed(basis), sites.rows, chosen.feature_map.band_hz))

    chosen, basis = search.best()
    interpolator, rmse = validator.interpolator(basis)
    boundary_rmse = None
    if sites.well_labelled:
        rmse, boundary_rmse = validator.held_out(validator.distances(chosen.embedder.kernel, chosen.questions), basis)
    embedding = chosen.embed(basis, rmse)

    positions, unlabelled = data.positions.copy(), ~data.labelled[sites.rows]
    pinned = interpolator is not None and bool(unlabelled.any())
    if interpolator and pinned:
        found = interpolator(embedding.coordinates[unlabelled][:, list(basis.used)])
        positions[sites.rows[unlabelled]] = interpolator.region.as_labelled(found)
    by_ripple = None
    if chosen.feature_map.settings.features != "ripple" and (found_ripple := search.best_ripple()):
        other, other_basis = found_ripple
        if other_interpolator := validator.interpolator(other_basis)[0]:
            by_ripple = ByRipple(other.feature_map, other.embedder.kernel, other_basis, other_interpolator)
    shown = evenly(len(chosen.points), _MOST_SHOWN_POINTS)
    return DiffusionMap(
        rows=sites.rows,
        positions=np.where(np.isnan(positions), positions[data.clouds], positions),
        features=chosen.takes,
        embedding=embedding,
        sweep=search.sweep,
        needed=sites.needed,
        boundary_rmse=boundary_rmse,
        pinning_rmse=rmse if pinned else None,
        feature_map=chosen.feature_map,
        embedder=chosen.embedder,
        basis=basis,
        interpolator=interpolator,
        validator=validator,
        questions=chosen.questions,
        reference_rows=sites.first_rows[: sites.references],
        cloud_rows=chosen.point_rows[shown],
        cloud_points=basis.extend(chosen.embedder.kernel.distances(chosen.points[shown])).astype(np.float32),
        by_ripple=by_ripple,
    )


def _read_all(
    data: TrainingSet, sites: Sites, candidates: Candidates, settings: Settings, progress: Progress
) -> dict[str, Readings]:
    """For each kind of features. The spectrum and its envelope share their readings."""
    extractors = candidates.extractors(settings, data.channels)
    distinct = list(dict.fromkeys(extractors.values()))
    readings = {
        one: read(data, sites, one, settings, between(progress, index / len(distinct), (index + 1) / len(distinct)))
        for index, one in enumerate(distinct)
    }
    return {kind: readings[extractor] for kind, extractor in extractors.items()}
