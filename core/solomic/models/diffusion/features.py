"""From power spectra to feature vectors: principal components of the log spectrum, or lags of the covariance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.errors import InputError
from solomic.features.spectra import BIN_HZ, USABLE_SHARE, Spectra, squared
from solomic.models.diffusion.algorithm import covariance_lags
from solomic.models.settings import Settings

Band = tuple[float, float]

COMPONENTS = 24
# Above the frequency where this exceeds one bin, the log spectrum is averaged over cells of this relative width.
_CELL_WIDTH = 1 / 400
_ENVELOPE_CELLS_PER_OCTAVE = 8
_DYNAMIC_RANGE = 1e-9
_RIDGE = 0.03
_TINY = 1e-30


def top_bin(band: Band) -> int:
    """Return the index of the spectrum's bin at the band's top."""
    return round(band[1] / BIN_HZ)


class FeatureExtractor:
    """Measures several bands at once, so that the takes are read once whichever band wins."""

    def __init__(self, settings: Settings, bands: Sequence[Band]) -> None:
        self._settings, self._bands = settings, list(bands)
        self.bins = max(map(top_bin, bands)) + 1
        if settings.features == "covariance":
            return
        edges = [0]
        while edges[-1] < self.bins:
            edges.append(edges[-1] + max(1, round(edges[-1] * _CELL_WIDTH)))
        # A cell that the last bin cuts short is dropped, so that cells do not depend on the other bands.
        self.edges = np.array(edges if edges[-1] == self.bins else edges[:-1])
        self._widths = np.diff(self.edges).astype(np.float32)

    def measure(self, parts: Sequence[Spectra]) -> np.ndarray:
        """Return the log spectra or the lags of some recordings, as (parts, channels, values)."""
        return self.of_power(np.array([part.power for part in parts]))

    def of_power(self, power: np.ndarray) -> np.ndarray:
        """Turn power (..., channels, bins) into (..., channels, values)."""
        if self._settings.features == "covariance":
            lags = np.stack([band_covariance(power, BIN_HZ, band, self._settings.lags) for band in self._bands], -2)
            level = 1 if self._settings.keep_level else lags[..., :1] + _TINY
            return (lags[..., 1:] / level).reshape(*power.shape[:-1], -1)
        power = power[..., : self.edges[-1]]
        # Logarithms are averaged, not powers: their bias in a short clip is then the same in every cell.
        logs = np.log(power + (_DYNAMIC_RANGE * power.mean(-1, keepdims=True) + _TINY))
        return np.add.reduceat(logs, self.edges[:-1], axis=-1) / self._widths

    def columns(self, band: Band) -> slice:
        """Return where a band lies among the measured values."""
        if self._settings.features == "covariance":
            start = self._bands.index(band) * self._settings.lags
            return slice(start, start + self._settings.lags)
        stop = int(np.searchsorted(self.edges, top_bin(band) + 1, "right")) - 1
        return slice(min(int(np.searchsorted(self.edges, band[0] / BIN_HZ)), stop - 1), stop)

    def feature_map(self, settings: Settings, band: Band, measured: np.ndarray, power: np.ndarray) -> "FeatureMap":
        """Learn a band's features from the references' values in it, and their mean power."""
        pools = np.arange(measured.shape[-1])
        if settings.features == "envelope":
            octaves = np.log2(self.edges[1:][self.columns(band)])
            pools = np.unique((octaves * _ENVELOPE_CELLS_PER_OCTAVE).astype(int), return_index=True)[1]
        values = _pooled(measured, pools)
        mean, basis = values.mean(0), None
        centred = values - mean
        if settings.features != "covariance":
            if not settings.keep_level:
                centred -= centred.mean(-1, keepdims=True)
            count = settings.components or COMPONENTS
            basis = principal_axes(centred.reshape(len(centred), -1), count).reshape(*mean.shape, -1)
        spread = float(np.sqrt(np.square(centred, dtype=float).sum() / len(centred)))
        scale = 1 / spread if spread else 1.0
        return FeatureMap(settings, band, pools, mean, basis, scale, power[:, : top_bin(band) + 1])


def band_covariance(density: np.ndarray, bin_hz: float, band: Band, lags: int) -> np.ndarray:
    """Return the (..., 1 + lags) covariance of the sound in a band, as if it were sampled at twice the band's top."""
    kept = density[..., : round(band[1] / bin_hz) + 1]
    return covariance_lags(kept * (np.arange(kept.shape[-1]) >= band[0] / bin_hz), bin_hz, lags)


def sample_covariance(samples: np.ndarray, rate: float, band: Band | None, lags: int) -> np.ndarray:
    """Return lags 1 to `lags` of the covariance of (..., frames) samples, in a band or up to half the sample rate."""
    frames, band = samples.shape[-1], band or (0, rate / 2)
    if band[1] > rate / 2:
        raise InputError(f"The band reaches {band[1]:g} Hz, and the sound ends at {rate / 2:g} Hz. Lower the band.")
    reach = int(np.ceil(lags * rate / (2 * band[1])))
    if frames <= reach:
        raise InputError(f"A recording has {frames} samples, and the lags span {reach}. Give more, or fewer lags.")
    length = 2 * scipy.fft.next_fast_len((frames + reach + 1) // 2, real=True)  # Padded, so that no lag wraps round.
    spectrum = scipy.fft.rfft(samples - samples.mean(-1, keepdims=True), length)
    return band_covariance(squared(spectrum) / (frames * rate), rate / length, band, lags)[..., 1:]


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Turns a recording's spectra into one band's features. Channels are concatenated, each without its own level."""

    settings: Settings  # with the kind of features decided
    band_hz: tuple[float, float]
    pools: np.ndarray  # where each run of values that is averaged into one value starts
    mean: np.ndarray  # (channels, values)
    basis: np.ndarray | None  # (channels, values, features); None for lags, which are used as they are
    scale: float  # brings the references' spread to 1, whatever the signal's level
    typical: np.ndarray  # (channels, bins): the takes' mean power

    def project(self, measured: np.ndarray) -> np.ndarray:
        """Turn the band's (..., channels, values) into (..., features)."""
        centred = _pooled(measured, self.pools) - self.mean
        if self.basis is None:
            return self.scale * centred.reshape(*centred.shape[:-2], -1)
        if not self.settings.keep_level:
            centred -= centred.mean(-1, keepdims=True)
        return self.scale * np.tensordot(centred, self.basis)

    @cached_property
    def _extractor(self) -> FeatureExtractor:
        return FeatureExtractor(self.settings, [self.band_hz])

    def of(self, spectra: Spectra) -> np.ndarray:
        """Return the features of a recording, which may lack the top of the band."""
        power, extractor, columns = spectra.power, self._extractor, self._extractor.columns(self.band_hz)
        if power.shape[1] >= extractor.bins:
            return self.project(extractor.of_power(power)[:, columns])
        heard = int(2 * USABLE_SHARE * power.shape[1])
        gain = power[:, :heard].sum(1, keepdims=True) / (self.typical[:, :heard].sum(1, keepdims=True) + _TINY)
        measured = extractor.of_power(np.hstack([power[:, :heard], gain * self.typical[:, heard:]]))[:, columns]
        if self.basis is None:
            return self.project(measured)
        whole = int((self.pools[1:] <= (extractor.edges[1:][columns] <= heard).sum()).sum())
        return self._from_part((_pooled(measured, self.pools) - self.mean)[:, :whole], self.basis[:, :whole])

    def _from_part(self, centred: np.ndarray, basis: np.ndarray) -> np.ndarray:
        """Fit the components to the values that were heard. One that hardly shows there stays near zero."""
        if basis.size and not self.settings.keep_level:
            basis = basis - basis.mean(1, keepdims=True)
        basis = basis.reshape(-1, basis.shape[-1])
        normal = basis.T @ basis + _RIDGE * np.eye(basis.shape[1])
        return self.scale * np.linalg.solve(normal, centred.ravel() @ basis)


def _pooled(measured: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Average each run along the last axis."""
    if len(starts) == measured.shape[-1]:
        return measured
    return np.add.reduceat(measured, starts, axis=-1) / np.diff(starts, append=measured.shape[-1]).astype(np.float32)


def principal_axes(centred: np.ndarray, most: int) -> np.ndarray:
    """Return the leading principal axes (values, components), from the Gram matrix, since the rows are the fewer."""
    variances, scores = np.linalg.eigh((centred @ centred.T).astype(float))
    count = int(np.clip((variances > 1e-5 * variances[-1]).sum(), 1, most))
    variances, scores = variances[::-1][:count], scores[:, ::-1][:, :count]
    scores = scores * np.where(scores[0] > 0, -1, 1)
    return centred.T @ (scores / np.sqrt(np.maximum(variances, _TINY))).astype(np.float32)
