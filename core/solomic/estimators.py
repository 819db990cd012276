"""The diffusion map and its features as scikit-learn estimators, for your own arrays and recordings.

They call the functions that train a project, in `solomic.models.diffusion`. No other module imports scikit-learn, and
`import solomic` does not load this one.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from numbers import Number
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from solomic.data.take import Recording
from solomic.errors import InputError, ModelError
from solomic.features.spectra import analyse
from solomic.io.audio import read_audio
from solomic.limits import MIN_SECONDS
from solomic.models.diffusion.features import Band, sample_covariance
from solomic.models.diffusion.reparametrization import Reparametrization
from solomic.models.diffusion.ripple import RippleExtractor
from solomic.models.settings import COORDINATES, Settings, checked_count
from solomic.showing import counted

__all__ = ["CovarianceFeatures", "DiffusionMap", "RippleFeatures"]

# The two presets of the 2012 paper differ only in their features.
_SHORT_NAMES = {"2012": "2012-room"}
_MOST_USUAL_DIMENSIONS = 3


class DiffusionMap(ClassNamePrefixFeaturesOutMixin, RegressorMixin, TransformerMixin, BaseEstimator):
    """Embed feature vectors by an anisotropic diffusion kernel, and estimate the parameters that control them.

    This is Algorithm 1 of [2]_. Each training point may come with a cloud of slightly perturbed repeats, whose
    covariance turns distances between features into distances between parameters.

    Parameters
    ----------
    n_components : int, optional
        How many eigenvectors make the embedding, from 1 to 10. By default one for each column of `y`, up to three.
        Without `y` it is two, or as many as the preset names.
    epsilon : float, optional
        The kernel's scale ε, in units of the median squared distance to the nearest point with another label. By
        default it is tuned: on the error of held-out labels ([1]_, eq. 15), or without `y` on the validation error
        ([2]_, eq. 19).
    n_neighbors : int, optional
        How many neighbours in the embedding `predict` interpolates. By default 4, 10 or 20 for one, two or more
        dimensions, and 5 in the papers' presets.
    preset : {"default", "2011", "2012"} or Settings, default="default"
        "2011" and "2012" follow the papers: one ε everywhere, the leading eigenvectors, and Gaussian weights. "2012"
        inverts each cloud at its full rank, and "2011" regularises it. Any name that `Settings.from_preset` knows will
        do. A `Settings` does not change the features, which are `X`.

    Attributes
    ----------
    embedding_ : ndarray of shape (m, n_components)
        The training points' coordinates, as `transform` gives them.
    eigenvalues_ : ndarray of shape (11,)
        The kernel's largest eigenvalues, from the trivial λ₀ = 1. With under 11 points there are m.
    epsilon_ : float
        The ε in use.
    n_features_in_ : int
        The number of features, d.

    Notes
    -----
    Tuning solves about 15 eigenproblems of size m, so it suits up to a few thousand points. Labels are averaged as
    plain numbers: give an angle that goes all the way round as its cosine and sine.

    References
    ----------
    .. [1] Talmon, Cohen and Gannot, "Supervised source localization using diffusion kernels", WASPAA 2011.
    .. [2] Talmon, Kushnir, Coifman, Cohen and Gannot, "Parametrization of linear systems using diffusion kernels",
       IEEE Transactions on Signal Processing, 2012.

    Examples
    --------
    A spiral in the plane has one degree of freedom.

    >>> import numpy as np
    >>> from solomic.estimators import DiffusionMap
    >>> def spiral(turn):
    ...     return np.stack([turn * np.cos(turn), turn * np.sin(turn)], axis=-1)
    >>> turns = np.linspace(3, 12, 100)
    >>> fitted = DiffusionMap().fit(spiral(turns), turns)
    >>> fitted.embedding_.shape
    (100, 1)
    >>> fitted.predict(spiral(np.array([5.0, 10.0]))).round(1)
    array([ 5., 10.])
    """

    # With metadata routing on, a pipeline or a search hands `clouds` to `fit` unasked.
    __metadata_request__fit: ClassVar = {"clouds": True}

    def __init__(
        self,
        n_components: int | None = None,
        *,
        epsilon: float | None = None,
        n_neighbors: int | None = None,
        preset: str | Settings = "default",
    ) -> None:
        self.n_components = n_components
        self.epsilon = epsilon
        self.n_neighbors = n_neighbors
        self.preset = preset

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, clouds: ArrayLike | None = None) -> Self:
        """Build the kernel, tune ε unless it is given, and embed the training points.

        Parameters
        ----------
        X : array-like of shape (m, d)
            The training points' features.
        y : array-like of shape (m,) or (m, parameters), optional
            Their parameters, such as positions. Without them the map can `transform`, and cannot `predict`.
        clouds : array-like of shape (m, repeats, d), optional
            For each point, the features of at least two slightly perturbed repeats. Without them the metric is
            Euclidean.

        Returns
        -------
        DiffusionMap
            This estimator, fitted.

        Raises
        ------
        ValueError
            If the arrays do not fit together, or hold values that are not finite.
        InputError
            If a parameter of the estimator is out of range.
        """
        checks: dict[str, Any] = {"dtype": np.float64, "ensure_min_samples": 2, "copy": True}
        if y is None:
            features, labels = validate_data(self, X, **checks), None
        else:
            features, given = validate_data(self, X, y, multi_output=True, y_numeric=True, **checks)
            labels, self._label_shape = np.array(given, float).reshape(len(features), -1), given.shape[1:]
        if clouds is not None:
            clouds = _checked_clouds(clouds, features)
        self._map = Reparametrization.fit(features, labels, clouds, *self._choices(labels))
        basis = self._map.basis
        self.embedding_ = basis.sites[:, list(basis.used)]
        self.eigenvalues_, self.epsilon_ = basis.eigenvalues, basis.epsilon
        self._n_features_out = len(basis.used)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Extend the embedding to new points.

        Parameters
        ----------
        X : array-like of shape (n, d)
            Their features.

        Returns
        -------
        ndarray of shape (n, n_components)
            The extended eigenvectors ψ (2012, eq. 13).
        """
        features = self._checked(X)
        return self._map.embed(features)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Estimate the parameters of new points from their neighbours in the embedding.

        Parameters
        ----------
        X : array-like of shape (n, d)
            Their features.

        Returns
        -------
        ndarray of shape (n,) or (n, parameters)
            The estimates (2012, eq. 15), in the unit of `y`. Every point gets one, however far it is from the others.

        Raises
        ------
        ModelError
            If the map was fitted without `y`.
        """
        features = self._checked(X)
        if self._map.labels is None:
            raise ModelError("This map was fitted without labels, so it can only transform. Give y to fit.")
        return self._map.estimate(features).reshape(-1, *self._label_shape)

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))

    def _choices(self, labels: np.ndarray | None) -> tuple[int, Settings]:
        """Return the number of dimensions, and the preset with this estimator's own parameters in it."""
        preset = self.preset
        if not isinstance(preset, Settings):
            preset = Settings.from_preset(_SHORT_NAMES.get(str(preset), str(preset)))
        named = preset.eigenvectors
        if self.n_components is not None:
            dimensions = checked_count("n_components", self.n_components, 1, COORDINATES)
        elif named and (labels is None or isinstance(self.preset, Settings)):
            dimensions = len(named)
        else:
            dimensions = 2 if labels is None else min(labels.shape[1], _MOST_USUAL_DIMENSIONS)
        if named and len(named) != dimensions:
            named = tuple(range(1, dimensions + 1))
        epsilon = preset.epsilon if self.epsilon is None else self.epsilon
        neighbours = preset.neighbours if self.n_neighbors is None else self.n_neighbors
        return dimensions, replace(preset, eigenvectors=named, epsilon=epsilon, neighbours=neighbours)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required, tags.target_tags.multi_output = False, True
        # The check's label follows one of ten independent features. A map finds what varies, not what is labelled.
        tags.regressor_tags.poor_score = True
        return tags


class _RecordingTransformer(TransformerMixin, BaseEstimator):
    """A transformer whose input is recordings of any length, and so no table."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class CovarianceFeatures(_RecordingTransformer):
    """Turn recordings into the papers' features: the first lags of their covariance (2012, eq. 2).

    They include the source's own spectrum and level, so every recording needs the same kind of sound.

    Parameters
    ----------
    n_lags : int, default=24
        How many lags, D, from lag 1 on. The papers use 8 for poles, 24 for rooms and 100 for the turntable.
    band_hz : (float, float), optional
        The lowest and highest frequency to use. The lags are then those of a signal sampled at twice the highest.
        In a room they must reach the first echoes: the presets use (0, 750) for 2012 and (0, 500) for 2011.
    rate : float, optional
        The sample rate of plain arrays, in Hz. It is needed only with `band_hz`.

    Examples
    --------
    Find the pole of a filter from its output.

    >>> import numpy as np
    >>> from scipy.signal import lfilter
    >>> from sklearn.pipeline import make_pipeline
    >>> from solomic.estimators import CovarianceFeatures, DiffusionMap
    >>> rng = np.random.default_rng(0)
    >>> def record(poles):
    ...     return [lfilter([1], [1, -pole], rng.standard_normal(16_384)) for pole in poles]
    >>> poles = np.linspace(0.2, 0.8, 40)
    >>> pipeline = make_pipeline(CovarianceFeatures(8), DiffusionMap()).fit(record(poles), poles)
    >>> pipeline.predict(record([0.3, 0.7])).round(1)
    array([0.3, 0.7])
    """

    def __init__(self, n_lags: int = 24, *, band_hz: Band | None = None, rate: float | None = None) -> None:
        self.n_lags = n_lags
        self.band_hz = band_hz
        self.rate = rate

    def fit(self, X: Iterable[Any], y: ArrayLike | None = None) -> Self:
        """Return this transformer, which has nothing to learn."""
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """Measure each recording.

        Parameters
        ----------
        X : sequence of m recordings, or of m sequences of repeats
            Each is a `Recording`, the path of an audio file, or a 1-D array of samples.

        Returns
        -------
        ndarray of shape (m, channels * n_lags) or (m, repeats, channels * n_lags)
            The lags of one channel after another.

        Raises
        ------
        InputError
            If a recording is shorter than the lags, or its sample rate is unknown or too low for the band.
        """
        settings = Settings(lags=self.n_lags, band_hz=self.band_hz)

        def measure(sound: Recording | np.ndarray) -> np.ndarray:
            if isinstance(sound, Recording):
                return sample_covariance(sound.samples.T, sound.rate, settings.band_hz, settings.lags).ravel()
            return sample_covariance(sound, _known(self.rate) if self.band_hz else 1, settings.band_hz, settings.lags)

        return _for_each(X, measure)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class RippleFeatures(_RecordingTransformer):
    """Turn recordings into ripples: the fine structure that a room's echoes put on the spectrum (its cepstrum).

    The source's colour and level are left out, so a map that was trained with noise also places speech.

    Parameters
    ----------
    n_components : int, default=80
        How many principal components to keep, at most. There are fewer than training recordings.
    band_hz : (float, float), default=(100, 2000)
        The lowest and highest frequency to use, up to 3,500 Hz. Coarser steps between positions need a lower band.
    rate : float, optional
        The sample rate of plain arrays, in Hz.

    Examples
    --------
    >>> import numpy as np
    >>> from solomic.estimators import RippleFeatures
    >>> noise = np.random.default_rng(0).standard_normal((12, 9_000))
    >>> echoed = [sound[500:8_500] + sound[delay:][:8_000] / 2 for delay, sound in enumerate(noise)]
    >>> RippleFeatures(5, rate=8_000).fit_transform(echoed).shape
    (12, 5)
    """

    def __init__(self, n_components: int = 80, *, band_hz: Band = (100, 2000), rate: float | None = None) -> None:
        self.n_components = n_components
        self.band_hz = band_hz
        self.rate = rate

    def fit(self, X: Iterable[Any], y: ArrayLike | None = None) -> Self:
        """Learn what all the recordings share, and the principal components of the rest.

        Parameters
        ----------
        X : sequence of m recordings
            Each is a `Recording`, the path of an audio file, or a 1-D array of samples, of at least 0.25 s.
        y : ignored

        Returns
        -------
        RippleFeatures
            This transformer, fitted.
        """
        settings, sounds = Settings(components=self.n_components, band_hz=self.band_hz), list(X)
        self.n_channels_ = int(_for_each(sounds[:1], lambda sound: np.array(self._recording(sound).channels)).max())
        cepstra = _for_each(sounds, self._cepstrum)
        self._map = RippleExtractor(self.n_channels_).feature_map(
            settings, self.band_hz, cepstra.reshape(-1, cepstra.shape[-1]), np.empty(0)
        )
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """Measure each recording.

        Parameters
        ----------
        X : sequence of m recordings, or of m sequences of repeats
            As in `fit`.

        Returns
        -------
        ndarray of shape (m, components) or (m, repeats, components)
            Unit vectors.

        Raises
        ------
        InputError
            If a recording is too short, has other channels than those of `fit`, or has no known sample rate.
        """
        check_is_fitted(self)
        return self._map.project(_for_each(X, self._cepstrum))

    def _recording(self, sound: Recording | np.ndarray) -> Recording:
        return sound if isinstance(sound, Recording) else Recording(sound, _known(self.rate))

    def _cepstrum(self, sound: Recording | np.ndarray) -> np.ndarray:
        recording = self._recording(sound)
        if recording.seconds < MIN_SECONDS or recording.channels != self.n_channels_:
            raise InputError(
                f"A recording has {recording.seconds:.2g} s and {counted(recording.channels, 'channel')}. "
                f"Give each at least {MIN_SECONDS:g} s and {counted(self.n_channels_, 'channel')}."
            )
        return RippleExtractor(self.n_channels_).measure([analyse(recording, with_pauses=False)])[0]


def _checked_clouds(clouds: ArrayLike, features: np.ndarray) -> np.ndarray:
    points = np.asarray(check_array(clouds, dtype=np.float64, allow_nd=True, input_name="clouds"))
    if points.ndim != 3 or points.shape[::2] != features.shape or points.shape[1] < 2:
        raise ValueError(
            f"clouds has the shape {points.shape}. Give ({len(features)}, repeats, {features.shape[1]}): the features "
            "of at least two repeats for each row of X. A pipeline computes them with transform_input=['clouds']."
        )
    return points


def _known(rate: float | None) -> float:
    if rate is None:
        raise InputError("The sample rate of plain arrays is unknown. Give rate=, or pass Recordings.")
    return rate


def _for_each(sounds: Iterable[Any], measure: Callable[[Recording | np.ndarray], np.ndarray]) -> np.ndarray:
    """Measure every recording in a sequence, or in a sequence of sequences, and stack the results alike."""
    found = []
    for sound in sounds:
        if isinstance(sound, Recording | str | Path):
            found.append(measure(sound if isinstance(sound, Recording) else read_audio(sound)))
        elif isinstance(sound, Number):
            raise InputError("These are the samples of one recording. Give a list of recordings, such as [samples].")
        elif len(sound) and isinstance(sound[0], Number):
            found.append(measure(check_array(sound, ensure_2d=False, input_name="a recording")))
        else:
            found.append(_for_each(sound, measure))
    if len({one.shape for one in found}) != 1:
        raise InputError("Give at least one recording, all with the same channels, and as many repeats of each.")
    return np.array(found)
