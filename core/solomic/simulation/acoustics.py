"""Impulse responses of a shoebox room, by the image method."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start
from numpy.typing import ArrayLike

from solomic.errors import InputError

Point = tuple[float, float, float]

WALLS = ("west", "east", "south", "north", "floor", "ceiling")
LOUDSPEAKER_HZ = (100.0, 10_000.0)
# Echoes are placed on a grid this much finer than the samples; what that folds back is below -45 dB.
_OVERSAMPLING = 8
_FASTEST_SOUND = 360.0


@dataclass(frozen=True)
class Room:
    """A shoebox room with its microphones, by default the 2011 paper's. Lengths are in metres."""

    size: Point = (6.0, 6.0, 2.4)
    t60: float = 0.3  # also the length of a response
    microphones: tuple[Point, ...] = ((2.6, 3.3, 1.1),)
    celsius: float = 20.0
    absorption: tuple[float, ...] | None = None  # of energy, for each of the `WALLS`; None follows from t60 (Sabine)
    loudspeaker_hz: tuple[float, float] | None = LOUDSPEAKER_HZ  # None for a flat source

    @property
    def sound_speed(self) -> float:
        return 331.3 * (1 + self.celsius / 273.15) ** 0.5

    def holds(self, point: ArrayLike) -> bool:
        return bool(np.all((np.asarray(point) > 0) & (np.asarray(point) < self.size)))

    def response(self, source: ArrayLike, rate: int) -> np.ndarray:
        """The impulse responses from a source, as float32 (taps, microphones). Direct sound from 1 m has gain one."""
        if not self.holds(source):
            raise InputError(f"The source is outside the room, which measures {' × '.join(map(str, self.size))} m.")
        taps, responses = round(self.t60 * rate), []
        length = scipy.fft.next_fast_len(taps + rate // 40, real=True)
        fine = length * _OVERSAMPLING
        for microphone in self.microphones:
            images, damping = _images(self.size, self.t60, self.absorption, microphone)
            offsets = images - np.asarray(source, float)[:, None]
            distance = np.maximum(np.sqrt(np.einsum("ij,ij->j", offsets, offsets)), 0.01)
            arrival = distance * (rate * _OVERSAMPLING / self.sound_speed)
            before, gain = arrival.astype(np.intp), damping / distance
            late = gain * (arrival - before)
            echoes = np.bincount(before, gain - late, fine)[:fine] + np.bincount(before + 1, late, fine)[:fine]
            spectrum = scipy.fft.rfft(echoes.astype(np.float32))[: length // 2 + 1]
            responses.append(scipy.fft.irfft(spectrum * _colour(length, rate, self.loudspeaker_hz), length)[:taps])
        return np.stack(responses, axis=1)


def convolve(sound: np.ndarray, response: np.ndarray) -> np.ndarray:
    """(frames + taps - 1, microphones): a mono sound as heard through a response."""
    frames = len(sound) + len(response) - 1
    length = scipy.fft.next_fast_len(frames, real=True)
    return scipy.fft.irfft(scipy.fft.rfft(sound, length) * scipy.fft.rfft(response.T, length), length).T[:frames]


@lru_cache(maxsize=16)
def _images(
    size: Point, t60: float, absorption: tuple[float, ...] | None, microphone: Point
) -> tuple[np.ndarray, np.ndarray]:
    """The microphone's images and their damping. By reciprocity they serve every source, so they are found once."""
    import pyroomacoustics as pra

    sabine, order = pra.inverse_sabine(t60, size)
    materials = pra.make_materials(**dict(zip(WALLS, absorption or (sabine,) * 6, strict=True)))
    room = pra.ShoeBox(size, materials=materials, max_order=order)
    room.add_source(microphone)
    room.add_microphone(np.divide(size, 2))
    room.image_source_model()
    images, damping = room.sources[0].images.astype(float), room.sources[0].damping[0].astype(float)
    reach = t60 * _FASTEST_SOUND + np.linalg.norm(size) / 2
    heard = np.linalg.norm(images.T - np.divide(size, 2), axis=1) < reach
    return np.ascontiguousarray(images[:, heard]), damping[heard]


@lru_cache(maxsize=8)
def _colour(length: int, rate: int, band: tuple[float, float] | None) -> np.ndarray:
    """The loudspeaker (Butterworth edges) and the converter's roll-off, without the droop of the echoes' grid."""
    hz = scipy.fft.rfftfreq(length, 1 / rate)
    roll_off = np.sin(np.pi / 2 * np.clip((0.5 - hz / rate) / 0.05, 0, 1)) ** 2
    colour = roll_off / np.sinc(hz / rate / _OVERSAMPLING) ** 2
    if band:
        low, high = 1j * hz / band[0], 1j * hz / band[1]
        colour = colour * low**2 / (low**2 + 2**0.5 * low + 1) / (high**2 + 2**0.5 * high + 1)
    return colour.astype(np.complex64)
