"""The peers, run in their own environment on the log spectra in an .npz file. Prints JSON.

Each is tuned on held-out positions, as Solomic is; the Gaussian process also by its marginal likelihood.
"""

import json
import sys
import time
import warnings
from itertools import product

import numpy as np
from datafold.dynfold import DiffusionMaps
from datafold.pcfold import GaussianKernel
from pydiffmap.diffusion_map import DiffusionMap
from scipy.sparse.linalg import ArpackError
from sklearn.decomposition import PCA
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, Matern, WhiteKernel
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsRegressor

FOLDS = 4
BANDS = ("tuned", "wide")
COMPONENTS = (4, 24, 200)
NEIGHBOURS = (2, 3, 5, 8, 12, 20)


class Problem:
    def __init__(self, path):
        self.file = np.load(path)
        self.takes = self.file["positions"]
        self.places, self.place_of = np.unique(self.takes, axis=0, return_inverse=True)
        self.axes = self.places.shape[1]

    def view(self, band, components, averaged=True):
        """Training features with their positions and folds, and the queries' features."""
        features, asked = self.file[band].astype(float), self.file[f"{band}_asked"].astype(float)
        means = np.array([features[self.place_of == place].mean(0) for place in range(len(self.places))])
        features, place_of = (means, np.arange(len(means))) if averaged else (features, self.place_of)
        pca = PCA(min(components, *means.shape), random_state=0).fit(means)
        features, asked = pca.transform(features), pca.transform(asked)
        scale = np.sqrt(features.var(0).sum())
        return features / scale, self.places[place_of], place_of % FOLDS, asked / scale


def held_out(predict, features, positions, folds):
    """`predict` gives one array of answers for each of its options; this gives each option's mean squared error."""
    squares = 0
    for fold in range(FOLDS):
        out = folds == fold
        # The first and last positions are extrapolation, which would swamp the differences between options.
        inner = ((positions[out] > positions.min(0)) & (positions[out] < positions.max(0))).all(1)
        found = np.array(predict(features[~out], positions[~out], features[out]))
        squares = squares + np.square(found - positions[out])[:, inner].sum((1, 2))
    return np.nan_to_num(squares / len(features), nan=np.inf)


def neighbours(features, positions, asked):
    return [KNeighborsRegressor(k, weights="distance").fit(features, positions).predict(asked) for k in NEIGHBOURS]


def nearest_neighbours(problem):
    tried = []
    for band, components in product(BANDS, COMPONENTS):
        errors = held_out(neighbours, *problem.view(band, components)[:3])
        tried.append((errors.min(), len(tried), band, components, errors.argmin()))
    *_, band, components, option = min(tried)
    features, positions, _, asked = problem.view(band, components)
    return neighbours(features, positions, asked)[
        option
    ], f"{band} band, {components} components, k {NEIGHBOURS[option]}"


def gaussian_process(problem):
    tried = []
    for band, components in product(BANDS, COMPONENTS):
        features, positions, folds, asked = problem.view(band, components)
        for shape in (RBF(3.0), Matern(3.0)):
            kernel = ConstantKernel() * shape + ConstantKernel(0.1) * DotProduct() + WhiteKernel(0.01, (1e-8, 1))
            some = slice(None, None, 1 + len(features) // 300)
            kernel = GaussianProcessRegressor(kernel, normalize_y=True).fit(features[some], positions[some]).kernel_

            def predict(features, positions, asked, kernel=kernel):
                process = GaussianProcessRegressor(kernel, normalize_y=True, optimizer=None).fit(features, positions)
                return [process.predict(asked).reshape(len(asked), -1)]

            error = held_out(predict, features, positions, folds)[0]
            tried.append((error, f"{band} band, {components} components", predict(features, positions, asked)[0]))
    _, choice, found = min(tried, key=lambda one: one[0])
    return found, choice


def embed_datafold(features, asked, epsilon, count):
    """Its kernel is exp(−d²/2ε), and pydiffmap's exp(−d²/4ε)."""
    fitted = DiffusionMaps(GaussianKernel(epsilon=epsilon / 2), n_eigenpairs=count + 1).fit(features)
    return fitted.eigenvectors_[:, 1:], fitted.transform(asked)[:, 1:]


def embed_pydiffmap(features, asked, epsilon, count):
    fitted = DiffusionMap.from_sklearn(n_evecs=count, k=min(200, len(features) - 1), epsilon=epsilon / 4, alpha=1.0)
    return fitted.fit_transform(features), fitted.transform(asked)


def sweep(embed, problem):
    """The same values of ε as Solomic's, with the fewest eigenvectors and with four more."""
    features, positions, folds, asked = problem.view("tuned", 24)
    elsewhere = pairwise_distances(positions) > 0
    unit = np.median(np.where(elsewhere, pairwise_distances(features) ** 2, np.inf).min(1))
    counts = (problem.axes, problem.axes + 4)

    def predictor(epsilon):
        def predict(features, positions, asked):
            try:
                known, new = embed(features, asked, float(epsilon * unit), counts[-1])
                return [found for count in counts for found in neighbours(known[:, :count], positions, new[:, :count])]
            except (ArpackError, ValueError, RuntimeError):  # A graph that has fallen apart.
                return np.full((len(counts) * len(NEIGHBOURS), len(asked), problem.axes), np.nan)

        return predict

    epsilons = problem.file["epsilons"]
    errors = np.array([held_out(predictor(epsilon), features, positions, folds) for epsilon in epsilons])
    row, option = np.unravel_index(errors.argmin(), errors.shape)
    choice = f"ε {epsilons[row]:.3g}, {counts[option // len(NEIGHBOURS)]} eigenvectors"
    return predictor(epsilons[row])(features, positions, asked)[option], choice


def datafold_sweep_seconds(problem, averaged):
    """Its fits and extensions alone, without the scoring."""
    features, _, fold_of, _ = problem.view("tuned", 24, averaged)
    unit, start = np.median(np.sort(pairwise_distances(problem.view("tuned", 24)[0]) ** 2)[:, 1]), time.process_time()
    for epsilon in problem.file["epsilons"]:
        for fold in range(FOLDS):
            try:
                embed_datafold(features[fold_of != fold], features[fold_of == fold], float(epsilon * unit), 10)
            except (ArpackError, ValueError, RuntimeError):
                continue
    return time.process_time() - start


def main():
    warnings.simplefilter("ignore")
    problem, answers = Problem(sys.argv[1]), {}
    for name, method in {
        "scikit-learn, nearest neighbours": nearest_neighbours,
        "scikit-learn, Gaussian process": gaussian_process,
        "datafold": lambda problem: sweep(embed_datafold, problem),
        "pydiffmap": lambda problem: sweep(embed_pydiffmap, problem),
    }.items():
        start = time.process_time()
        found, choice = method(problem)
        answers[name] = found.tolist(), time.process_time() - start, choice
    sweeps = {"datafold": datafold_sweep_seconds(problem, averaged=False)}
    if len(problem.places) < len(problem.takes):
        sweeps["datafold, on the positions' means"] = datafold_sweep_seconds(problem, averaged=True)
    json.dump({"answers": answers, "sweeps": sweeps}, sys.stdout)


if __name__ == "__main__":
    main()
