"""What a user may override in training. None means that training chooses."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from solomic.errors import InputError
from solomic.showing import short_repr

# Eigenvectors that a model keeps beside the trivial one.
COORDINATES = 10
FULL_BAND = (0.0, 24_000.0)
NARROWEST_BAND_HZ = 50.0
EPSILON_RANGE = (1e-3, 1e4)

GAUSSIAN_PROCESS, DIFFUSION_MAP = "gaussian-process", "diffusion-map"
# The first of each is the default.
CHOICES = {
    "features": ("automatic", "ripple", "spectrum", "envelope", "covariance"),
    "metric": ("floor", "pseudo-inverse", "plain"),
    "kernel": ("product", "direct"),
    "references": ("positions", "takes"),
    "interpolation": ("linear", "gaussian"),
    "answer_with": (GAUSSIAN_PROCESS, DIFFUSION_MAP),
}
COUNT_RANGES = {"lags": (1, 1000), "components": (1, 200), "cloud_rank": (1, 50), "neighbours": (1, 100)}
HELP = {
    "epsilon": "the kernel's scale ε, relative to the median squared distance to the nearest other position",
    "band_hz": "the lowest and the highest frequency to use, in Hz",
    "features": "the echoes' ripple, which holds for speech, the log spectrum, its smooth envelope, or lags of the "
    "covariance; automatic tries the first three",
    "lags": "how many lags of the covariance, spaced by half a period of the band's top",
    "components": "how many principal components of the ripple or the log spectrum",
    "keep_level": "let a recording's level count, which needs the same gain throughout",
    "metric": "how each cloud's covariance is inverted: floor (regularised), pseudo-inverse, or plain (Euclidean)",
    "cloud_rank": "how many directions of each cloud count",
    "local_scale": "widen the kernel where neighbouring positions sound far apart",
    "kernel": "the product ÃᵀÃ, or the direct kernel between pairs of clouds",
    "references": "build the kernel on each position's mean, or on single takes",
    "eigenvectors": "the eigenvectors that the estimate uses, numbered from 1",
    "neighbours": "how many neighbours in the embedding are interpolated",
    "interpolation": "fit a plane through the neighbours, or take their Gaussian-weighted mean",
    "answer_with": "the model whose estimate is the answer: the Gaussian process, or the papers' diffusion map",
}


@dataclass(frozen=True)
class Settings:
    """The choices that training makes unless they are given here. None leaves a choice to training.

    Parameters
    ----------
    epsilon : float, optional
        The kernel's scale ε, from 0.001 to 10,000, in units of the median squared distance to the nearest other
        position.
    band_hz : (float, float), optional
        The lowest and the highest frequency to use, in Hz.
    features : {"automatic", "ripple", "spectrum", "envelope", "covariance"}, default="automatic"
        What the diffusion map compares. "automatic" tries the next three; the papers use "covariance".
    lags : int, default=100
        How many lags of the covariance, spaced by half a period of the band's top.
    components : int, optional
        How many principal components of the ripple or the log spectrum.
    keep_level : bool, default=False
        Whether a recording's level counts, which needs the same gain throughout.
    metric : {"floor", "pseudo-inverse", "plain"}, default="floor"
        How each cloud's covariance is inverted: regularised, as in the papers, or not at all (Euclidean).
    cloud_rank : int, optional
        How many directions of each cloud count: by default 10, or all of them for the pseudo-inverse.
    local_scale : bool, default=True
        Whether the kernel widens where neighbouring positions sound far apart.
    kernel : {"product", "direct"}, default="product"
        The 2012 paper's eq. 9, or its eq. 10.
    references : {"positions", "takes"}, default="positions"
        Whether the kernel's points are each position's mean, or single takes.
    eigenvectors : tuple of int, optional
        Those that the diffusion map's estimate uses, numbered from 1 to 10.
    neighbours : int, optional
        How many neighbours in the embedding are interpolated.
    interpolation : {"linear", "gaussian"}, default="linear"
        A plane through those neighbours, or the papers' weighted mean.
    answer_with : {"gaussian-process", "diffusion-map"}, default="gaussian-process"
        The model whose estimate is the `position` of an answer. The other settings shape the diffusion map, so they
        move the answer only if that is chosen. The checks for "unknown" are the same for both.

    Raises
    ------
    InputError
        If a value is out of range. The message gives the range.

    Examples
    --------
    >>> from solomic import Settings
    >>> Settings(epsilon=2, band_hz=(100, 1000))
    Settings(epsilon=2, band_hz=(100, 1000))
    >>> Settings.from_preset("2011", epsilon=1).lags
    100
    """

    epsilon: float | None = None
    band_hz: tuple[float, float] | None = None
    features: str = "automatic"
    lags: int = 100
    components: int | None = None
    keep_level: bool = False
    metric: str = "floor"
    cloud_rank: int | None = None
    local_scale: bool = True
    kernel: str = "product"
    references: str = "positions"
    eigenvectors: tuple[int, ...] | None = None
    neighbours: int | None = None
    interpolation: str = "linear"
    answer_with: str = GAUSSIAN_PROCESS

    @staticmethod
    def from_preset(name: str, **changes: Any) -> "Settings":
        """Return the settings of one of the papers' experiments.

        Parameters
        ----------
        name : {"default", "2011", "2012-poles", "2012-room"}
            As in `solomic train --preset`.
        **changes
            Settings that replace the preset's.

        Returns
        -------
        Settings
            With ε left to training, unless it is among the changes.

        Raises
        ------
        InputError
            If there is no such preset.
        """
        if name not in PRESETS:
            raise InputError(f"There is no preset '{name}'. Use one of: {', '.join(PRESETS)}.")
        return replace(PRESETS[name].settings, **changes)

    def __repr__(self) -> str:
        return short_repr(self)

    def __post_init__(self) -> None:
        for name, options in CHOICES.items():
            if getattr(self, name) not in options:
                raise InputError(f"'{getattr(self, name)}' is no choice of {name}. Use one of: {', '.join(options)}.")
        # Equal settings must be written alike, since a model's digest holds them.
        plain: dict[str, object] = {"keep_level": bool(self.keep_level), "local_scale": bool(self.local_scale)}
        for name, (least, most) in COUNT_RANGES.items():
            if (count := getattr(self, name)) is not None or getattr(Settings, name) is not None:
                plain[name] = checked_count(name.replace("_", " "), count, least, most)
        if self.epsilon is not None:
            plain["epsilon"] = _epsilon(self.epsilon)
        if self.band_hz is not None:
            plain["band_hz"] = _band(self.band_hz)
        if self.eigenvectors is not None:
            plain["eigenvectors"] = _eigenvectors(self.eigenvectors)
        for name, value in plain.items():
            object.__setattr__(self, name, value)


def checked_count(name: str, value: object, least: int, most: int) -> int:
    """Return a setting as a plain whole number, or refuse it with its range."""
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"The {name} setting is {value}. Give a whole number from {least} to {most}.")
    return int(value)


def _epsilon(value: object) -> float:
    least, most = EPSILON_RANGE
    if not (isinstance(value, Real) and least <= float(value) <= most):
        raise InputError(f"ε is {value}. Give a number from {least:g} to {most:g}; most rooms want about 1.")
    return float(value)


def _band(edges: tuple[float, float]) -> tuple[float, float]:
    try:
        low, high = map(float, edges)
    except (TypeError, ValueError):
        raise InputError("A band needs two frequencies in Hz, such as 100 and 2000.") from None
    if not 0 <= low <= high - NARROWEST_BAND_HZ or high > FULL_BAND[1]:
        raise InputError(
            f"The band runs from {low:g} to {high:g} Hz. Give its low edge first, and make it at least "
            f"{NARROWEST_BAND_HZ:g} Hz wide, between 0 and {FULL_BAND[1]:g} Hz."
        )
    return low, high


def _eigenvectors(numbers: tuple[int, ...]) -> tuple[int, ...]:
    if not isinstance(numbers, tuple | list) or not numbers or len(set(numbers)) < len(numbers):
        raise InputError("Name each eigenvector once by its number, such as 1, 2.")
    return tuple(checked_count("eigenvectors", number, 1, COORDINATES) for number in numbers)


@dataclass(frozen=True)
class Preset:
    """Named settings to start from."""

    title: str
    settings: Settings


# The papers give no number of neighbours, and their values of ε depend on their signals' scale, so ε is still tuned.
_PRINTED = Settings(
    band_hz=FULL_BAND,
    features="covariance",
    keep_level=True,
    metric="pseudo-inverse",
    local_scale=False,
    references="takes",
    neighbours=5,
    interpolation="gaussian",
)
# They also leave the sound's band open, which decides whether the covariance varies smoothly from step to step.
PRESETS = {
    "default": Preset("Automatic", Settings()),
    # Over the whole band, neighbours 1° apart are no more alike than distant angles. Eq. 5 asks for a true inverse,
    # which a cloud of ten points in 100 dimensions has only when it is regularised.
    "2011": Preset(
        "2011 paper: turntable, below 500 Hz", replace(_PRINTED, band_hz=(0, 500), metric="floor", eigenvectors=(1,))
    ),
    "2012-poles": Preset("2012 paper: poles", replace(_PRINTED, lags=8, eigenvectors=(1, 2))),
    # As if sampled at 1.5 kHz. The 24 lags then span 16 ms, and reach the first echoes of both walls.
    "2012-room": Preset(
        "2012 paper: walls and sector, below 750 Hz", replace(_PRINTED, band_hz=(0, 750), lags=24, eigenvectors=(1, 2))
    ),
}
