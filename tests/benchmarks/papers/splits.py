"""The 2011 paper's second experiment: random splits of the turntable's 480 takes, and its figure 4."""

from dataclasses import replace

import numpy as np

from solomic.features.graph_features import GraphRequest
from solomic.features.graph_sites import Sites
from solomic.features.table import FeatureTable
from solomic.features.training_set import TrainingSet
from solomic.models import diffusion
from solomic.models.diffusion.band_kernel import BandKernel
from solomic.models.diffusion.criteria import neighbour_count
from solomic.models.diffusion.features import FeatureExtractor
from solomic.models.diffusion.interpolation import Interpolator
from solomic.models.settings import PRESETS, Settings
from solomic.training.train import train

TEST_SIZE = 60
TEST_SIZES = (30, 60, 90, 120, 150, 200, 240)
EPSILONS = 2.0 ** np.arange(-4, 7)
PRINTED = PRESETS["2011"].settings
TUNED = Settings(features="covariance", eigenvectors=(1,))


def _splits(scene, test_size, count):
    """Each a training set, and the rows left for testing."""
    rng = np.random.default_rng(test_size)
    for _ in range(count):
        tested, kept = np.split(rng.permutation(len(scene.originals)), [test_size])
        spectra = [scene.originals[row] for row in kept]
        yield TrainingSet.in_memory(scene.space, scene.plain.positions[kept], spectra, scene.stops.rate), tested


def _rmse(scene, settings, band, epsilons, test_size, count):
    """At each ε, over the splits. These are training's own steps, without its search."""
    extractor, squares = FeatureExtractor(settings, [band]), np.zeros(len(epsilons))
    readings = extractor.measure(scene.originals)[..., extractor.columns(band)]
    for data, tested in _splits(scene, test_size, count):
        sites = Sites.of(data, settings.references)
        table = FeatureTable.read(data, graph=GraphRequest(sites, {"covariance": extractor}), labelled=False)
        tried = BandKernel.of(band, "covariance", table.graph["covariance"], sites, settings)
        distances = tried.embedder.kernel.distances(tried.feature_map.project(readings[tested]))
        neighbours, linear = neighbour_count(settings, sites), settings.interpolation == "linear"
        for index, epsilon in enumerate(epsilons):
            basis = tried.embedder.at(epsilon)
            interpolate = Interpolator(sites.region, basis.sites[:, :1], sites.labels, neighbours, linear)
            found = interpolate(basis.extend(distances)[:, :1])
            squares[index] += np.mean(scene.space.distance(found, scene.plain.positions[tested]) ** 2)
    return np.sqrt(squares / count)


def figure_4(scene, printed, count):
    """The band and ε are tuned on the first split's training set; as printed, ε is the best on the tests themselves."""
    settings, few = PRINTED if printed else TUNED, max(1, count // 50)
    fitted = diffusion.fit(next(_splits(scene, TEST_SIZE, 1))[0], settings)
    settings = replace(settings, band_hz=fitted.band_hz)
    by_epsilon = _rmse(scene, settings, fitted.band_hz, EPSILONS, TEST_SIZE, few)
    epsilon = float(EPSILONS[by_epsilon.argmin()]) if printed else fitted.epsilon
    return {
        "rmse": _rmse(scene, settings, fitted.band_hz, [epsilon], TEST_SIZE, count)[0],
        "splits": count,
        "choice": f"{fitted.band_hz[0]:g} to {fitted.band_hz[1]:g} Hz, ε {epsilon:.3g}",
        "epsilons": EPSILONS.tolist(),
        "by_epsilon": by_epsilon.tolist(),
        "shares": [size / len(scene.originals) for size in TEST_SIZES],
        "by_share": [_rmse(scene, settings, fitted.band_hz, [epsilon], size, few)[0] for size in TEST_SIZES],
    }


def by_default(scene, count):
    errors = []
    for data, tested in _splits(scene, TEST_SIZE, count):
        model = train(data, Settings())
        for row in tested:
            position = model.locate(scene.takes[row].load()).position
            errors.append(position["azimuth_deg"] - scene.plain.positions[row, 0] if position else np.nan)
    return np.abs(errors)
