"""From a training set to a diffusion map: 2012's Algorithm 1, with the band tuned beside ε."""

from functools import partial

import numpy as np

from solomic.method.diffusion.chart import Chart
from solomic.method.diffusion.criteria import Examiner, neighbour_count
from solomic.method.diffusion.diffusion_map import DiffusionMap
from solomic.method.diffusion.embedding import Eigenbasis
from solomic.method.diffusion.features import Meter
from solomic.method.diffusion.interpolation import Interpolator
from solomic.method.diffusion.pinning import pin
from solomic.method.diffusion.sites import Sites, spread
from solomic.method.diffusion.survey import survey
from solomic.method.diffusion.tuning import Search, Tuning, Watch, candidate_bands
from solomic.method.settings import Settings
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, between, silent

_MOST_SHOWN_POINTS = 5000


def fit(data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None) -> DiffusionMap:
    """The sweep is run whatever is fixed, and a fixed ε does not change the band that is chosen."""
    sites = Sites.of(data, settings)
    meter = Meter(settings, candidate_bands(settings, data))
    readings = survey(data, sites, meter, settings, between(progress, 0, 0.3))
    examiner = Examiner(sites, readings.question_rows, settings)
    chart_of = partial(Chart.of, survey=readings, sites=sites, meter=meter, settings=settings)
    search = Search(settings, data, chart_of, examiner)
    for _ in search.run(between(progress, 0.3, 1)):
        if watch:
            chart, basis = search.best()
            watch(Tuning(search.sweep, chart.embed(basis), sites.rows, chart.feature_map.band_hz))

    chart, basis = search.best()
    embedding = chart.embed(basis)
    interpolator, rmse = _interpolator(sites, basis, settings)
    boundary_rmse = None
    if sites.region and sites.well_labelled:
        rmse, boundary_rmse = examiner.held_out(sites.region, examiner.questions(chart), basis)

    positions, unlabelled = data.positions.copy(), ~data.labelled[sites.rows]
    pinned = interpolator is not None and bool(unlabelled.any())
    if interpolator and pinned:
        found = interpolator(embedding.coordinates[unlabelled][:, list(basis.used)])
        positions[sites.rows[unlabelled]] = interpolator.region.as_labelled(found)
    shown = spread(len(chart.points), _MOST_SHOWN_POINTS)
    return DiffusionMap(
        rows=sites.rows,
        positions=np.where(np.isnan(positions), positions[data.clouds], positions),
        features=chart.takes,
        embedding=embedding,
        sweep=search.sweep,
        needed=sites.needed,
        held_out_rmse=rmse,
        boundary_rmse=boundary_rmse,
        pinning_rmse=rmse if pinned else None,
        feature_map=chart.feature_map,
        embedder=chart.embedder,
        basis=basis,
        interpolator=interpolator,
        reference_rows=sites.first_rows[: sites.references],
        cloud_rows=readings.point_rows[shown],
        cloud_points=basis.extend(chart.embedder.kernel.distances(chart.points[shown])).astype(np.float32),
    )


def _interpolator(sites: Sites, basis: Eigenbasis, settings: Settings) -> tuple[Interpolator | None, float | None]:
    """Between the labelled sites; if those are few, between all sites once pinned, with the pinning's error."""
    anchors, positions, rmse = basis.sites[:, list(basis.used)], sites.labels, None
    if sites.region and sites.well_labelled:
        anchors, positions = anchors[sites.labelled], positions[sites.labelled]
    elif sites.region and len(sites.region.positions) > sites.dimensions:
        positions, rmse = pin(sites.region, anchors, positions)
    else:
        return None, None
    count = neighbour_count(settings, sites)
    return Interpolator(sites.region, anchors, positions, count, settings.interpolation == "linear"), rmse
