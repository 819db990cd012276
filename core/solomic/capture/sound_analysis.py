"""One channel of a recording as a technician looks at it: waveform, spectrogram, spectrum and impulse response."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import scipy  # loads scipy.signal on first use, which keeps it off the start

from solomic.capture.excitation import noise_from
from solomic.capture.input_buffer import START_UP_SECONDS
from solomic.capture.measures import decibels
from solomic.capture.reverberation import Reverberation, impulse_response, reverberation
from solomic.capture.taking import BUILD_UP_SECONDS
from solomic.data.take import SILENCE_DB, Labels, Recording

_COLUMNS = 400  # about one for each pixel
_LOWEST_HZ = 40.0
_FRAME_SECONDS = 0.04
_PAUSE_SECONDS = 0.25
_PAUSE_DB = 10.0  # below the sound
_SHORTEST_SHOWN_SECONDS = 0.3  # of a response


@dataclass(frozen=True, eq=False)
class Waveform:
    """The lowest and highest sample in each short stretch, with full scale at 1."""

    seconds: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    analysed: tuple[float, float] | None  # the seconds between which a take is used, unless all of it is


@dataclass(frozen=True, eq=False)
class Spectrogram:
    """Power density in dBFS/Hz as (times, bands). The times divide `seconds` evenly."""

    seconds: float
    edges_hz: np.ndarray  # of the bands, evenly spaced on a logarithmic axis
    levels_db: np.ndarray


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Power density in dBFS/Hz, in sixth-octave bands."""

    hz: np.ndarray
    levels_db: np.ndarray
    floor_db: np.ndarray | None  # of the background; None if the recording has no pause in which to hear it


@dataclass(frozen=True, eq=False)
class Response:
    """An impulse response's envelope in dB below its peak, and its reverberation."""

    seconds: np.ndarray
    levels_db: np.ndarray
    reverberation: Reverberation


@dataclass(frozen=True, eq=False)
class SoundAnalysis:
    """The views of one channel, each reduced to about as many points as a plot can show."""

    waveform: Waveform
    spectrogram: Spectrogram
    spectrum: Spectrum
    response: Response | None  # None unless it is known what was played, or the recording is an impulse response

    def over_floor_of(self, other: "SoundAnalysis") -> "SoundAnalysis":
        """Return it with the noise floor of another recording by the same equipment, if that has one."""
        floor_db = other.spectrum.floor_db
        return self if floor_db is None else replace(self, spectrum=replace(self.spectrum, floor_db=floor_db))


def analyse_sound(recording: Recording, labels: Labels | None = None, channel: int = 0) -> SoundAnalysis:
    """Analyse one channel, counted from 0. A take's `labels` say which part is steady and what was played."""
    labels = labels or Labels(position=None)
    samples, rate = recording.samples[:, channel], recording.rate
    start, stop = labels.steady or (0, len(samples))
    steady = samples[start:stop]
    response = steady if labels.is_response else None
    if labels.noise:
        response = impulse_response(noise_from(labels.noise, len(steady), rate), steady, rate)
        background = samples[round(START_UP_SECONDS * rate) : start - round((BUILD_UP_SECONDS + 0.05) * rate)]
    else:
        background = _pause(samples, steady, rate)
    edges = _band_edges(rate, 6)
    spectrum = Spectrum(
        np.sqrt(edges[:-1] * edges[1:]),
        _density_db(steady, rate, edges, whole=labels.is_response),
        _density_db(background, rate, edges) if len(background) else None,
    )
    starts = _column_starts(len(samples))
    waveform = Waveform(
        starts / rate,
        np.minimum.reduceat(samples, starts),
        np.maximum.reduceat(samples, starts),
        (start / rate, stop / rate) if len(steady) < len(samples) else None,
    )
    heard = _response(response, rate) if response is not None and response.any() else None
    return SoundAnalysis(waveform, _spectrogram(samples, rate), spectrum, heard)


def _pause(samples: np.ndarray, sound: np.ndarray, rate: int) -> np.ndarray:
    """The quietest quarter of a second, or nothing unless it is well below the sound. Digital silence is no pause."""
    length = round(_PAUSE_SECONDS * rate)
    if len(samples) < 2 * length:
        return samples[:0]
    stretches = np.lib.stride_tricks.sliding_window_view(samples, length)[:: length // 2]
    levels = decibels([stretch.var() for stretch in stretches])
    quiet = np.flatnonzero((levels > SILENCE_DB) & (levels < decibels(sound.var()) - _PAUSE_DB))
    return stretches[quiet[levels[quiet].argmin()]] if len(quiet) else samples[:0]


def _density_db(samples: np.ndarray, rate: int, edges: np.ndarray, whole: bool = False) -> np.ndarray:
    """Welch's estimate in bands. An impulse response is transformed `whole`, since a window would fade its start."""
    window, length = ("boxcar", len(samples)) if whole else ("hann", min(len(samples), rate // 2))
    hz, density = scipy.signal.welch(samples, rate, window, length, nfft=max(length, 256), detrend=False)
    return decibels(_in_bands(hz, density, edges))


def _spectrogram(samples: np.ndarray, rate: int) -> Spectrogram:
    length = min(round(_FRAME_SECONDS * rate), max(len(samples) // 8, 16))
    hop, edges = length // 2, _band_edges(rate, 12)
    # Each frame stands for one hop, about its middle.
    padded = np.pad(samples, (hop // 2, length - hop // 2 - 1))
    hz, _, density = scipy.signal.spectrogram(padded, rate, "hann", length, length - hop, detrend=False)
    starts = _column_starts(density.shape[1])
    columns = np.add.reduceat(density.T, starts) / np.diff(starts, append=density.shape[1])[:, None]
    return Spectrogram(len(samples) / rate, edges, decibels(_in_bands(hz, columns, edges)))


def _response(response: np.ndarray, rate: int) -> Response:
    measured = reverberation(response, rate)
    # The rest is noise, and would squeeze the echoes into a corner.
    shown = max(1.5 * measured.t60 if measured.t60 else 1.0, _SHORTEST_SHOWN_SECONDS)
    power = response[: np.abs(response).argmax() + round(shown * rate)].astype(float) ** 2
    starts = _column_starts(len(power))
    return Response(starts / rate, decibels(np.maximum.reduceat(power, starts) / power.max()), measured)


def _column_starts(count: int) -> np.ndarray:
    return np.linspace(0, count, min(count, _COLUMNS), endpoint=False).astype(int)


def _band_edges(rate: int, per_octave: int) -> np.ndarray:
    return np.geomspace(_LOWEST_HZ, rate / 2, round(per_octave * np.log2(rate / 2 / _LOWEST_HZ)) + 1)


def _in_bands(hz: np.ndarray, density: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Average a density over each band, along its last axis. A bin counts by how much of it lies in the band."""
    bins = np.append(hz, hz[-1] + hz[1]) - hz[1] / 2
    means = []
    for low, high in pairwise(edges):
        first, last = np.searchsorted(bins, low, "right") - 1, np.searchsorted(bins, high)
        overlap = np.diff(np.clip(bins[first : last + 1], low, high))
        means.append(density[..., first:last] @ overlap / overlap.sum())
    return np.stack(means, axis=-1)
