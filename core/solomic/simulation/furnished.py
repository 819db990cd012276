"""A random furnished room, quick enough to give every sound a response of its own.

By reciprocity the room is a cloud of images of the microphone, which serves every source. The first 60 ms are a box's
own images, which furniture weakens and shifts. Later ones are drawn at random, and some objects scatter sound too.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, signal
from scipy.spatial.transform import Rotation

from solomic.data.take import Recording

# Of each image: its position, how it turns the microphones' offsets, its gain, and metres to add to its path.
_Images = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

RATE = 16_000
LEVEL = 0.02
HEAD = np.array([1, 1, 0.6])  # A head moves less in height.
_EARLY_M, _LATE_IMAGES, _OBJECTS = 20.0, 2_500, 10
_OVERSAMPLING = 6
_POSE_SECONDS = 3.0


class FurnishedRoom:
    """A room of random size and reverberation, with its microphones at least `clearance` metres from the walls.

    A bare room is symmetric, with the microphone on its axis. `t60_range` is in seconds, as is the `longest` response.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        microphones: int = 1,
        clearance: float = 0.4,
        bare: bool = False,
        t60_range: tuple[float, float] = (0.25, 0.75),
        longest: float = 0.35,
    ) -> None:
        self.rng, self.size = rng, rng.uniform([4.2, 3.8, 2.4], [8, 6.5, 3.1])
        self.t60 = t60_range[0] * (t60_range[1] / t60_range[0]) ** rng.random()
        self.snr_db, self.celsius = rng.uniform(15, 35), 20.0
        self.microphone = np.append(rng.uniform(clearance, self.size[:2] - clearance), rng.uniform(0.75, 1.6))
        if bare:
            self.microphone[1] = self.size[1] / 2
        turns = rng.uniform(0, 2 * np.pi) + np.linspace(0, 2 * np.pi, microphones, endpoint=False)
        self.capsules = rng.uniform(0.03, 0.08) * (microphones > 1) * _heading(turns)
        self.taps = fft.next_fast_len(round(min(0.7 * self.t60, longest) * RATE), real=True)
        clouds = [self._box(3 * _EARLY_M, 0.1)] if bare else [self._box(_EARLY_M, 1), self._tail(), self._objects()]
        self._points, self._turns, self._gains, self._detours = (
            np.concatenate(part, dtype=np.float32) for part in zip(*clouds, strict=True)
        )

    def _box(self, reach: float, furniture: float) -> _Images:
        """The images in the walls, up to `reach` metres away."""
        steps = [np.arange(-count, count + 1) for count in np.ceil(reach / self.size).astype(int)]
        cells = np.array(np.meshgrid(*steps)).reshape(3, -1).T
        signs = 1 - 2 * (cells % 2)
        points = self.size * (cells + 0.5) + signs * (self.microphone - self.size / 2)
        near = np.linalg.norm(points - self.size / 2, axis=1) < reach
        points, signs, bounces = points[near], signs[near], np.abs(cells[near])
        # Eyring: the mean loss at a wall, in nepers. Each pair of walls takes its own share.
        free_path = 2 / (1 / self.size).sum()
        losses = 6.9 * free_path / (343 * self.t60) * self.rng.uniform(0.7, 1.3, 3)
        rough = furniture * np.sqrt(bounces.sum(1))
        gains = np.exp(-bounces @ losses + self.rng.normal(0, 0.15 * rough))
        points += self.rng.normal(0, 0.03, points.shape) * rough[:, None]
        return points, signs[:, None] * np.eye(3), gains, 0 * gains

    def _tail(self) -> _Images:
        """Random images that stand for the late reverberation."""
        farthest = 343 * self.taps / RATE
        metres = self.rng.uniform(_EARLY_M, farthest, _LATE_IMAGES)
        turns = Rotation.from_quat(self.rng.normal(size=(2 * _LATE_IMAGES, 4))).as_matrix()
        stands_for = 4 * np.pi * metres**2 * (farthest - _EARLY_M) / (_LATE_IMAGES * self.size.prod())
        gains = self.rng.choice([-1, 1], _LATE_IMAGES) * np.sqrt(stands_for) * np.exp(-6.9 * metres / (343 * self.t60))
        return self.size / 2 + metres[:, None] * turns[::2, 0], turns[1::2], gains, 0 * gains

    def _objects(self) -> _Images:
        """Things in the room that scatter sound."""
        points = self.rng.uniform(0.2, [*(self.size[:2] - 0.2), 1.0], (_OBJECTS, 3))
        detours = np.linalg.norm(points - self.microphone, axis=1)
        turns = Rotation.from_quat(self.rng.normal(size=(_OBJECTS, 4))).as_matrix()
        return points, turns, self.rng.normal(0, 0.25, _OBJECTS), detours

    def spot(self, apart_from: Iterable[np.ndarray] = (), metres: float = 1.0) -> np.ndarray:
        """Where a head may be: that far on the floor from the others, or as far as the room allows."""
        spots = self.rng.uniform([0.5, 0.5, 1.05], [*(self.size[:2] - 0.5), 1.65], (200, 3))
        margins = [np.linalg.norm(spots - self.microphone, axis=1) / 0.6, np.ones(len(spots))]
        margins += [np.linalg.norm(spots[:, :2] - other[:2], axis=1) / metres for other in apart_from]
        return spots[np.min(margins, axis=0).argmax()]

    def seats(self, count: int, metres: float) -> list[np.ndarray]:
        """Spots that are so many metres apart."""
        seats: list[np.ndarray] = []
        while len(seats) < count:
            seats.append(self.spot(seats, metres))
        return seats

    def around(self, degrees: ArrayLike, radius: float, up: float = 0.0) -> np.ndarray:
        """A point on a circle around the microphone."""
        return self.microphone + radius * _heading(np.radians(degrees)) + [0, 0, up]

    def response(self, source: np.ndarray, turned: float = 0.0) -> np.ndarray:
        """The impulse responses (channels, taps) of a source that is 7 dB weaker behind.

        It faces the microphone unless it is `turned`, in radians.
        """
        towards = self.microphone - source
        facing = _heading(np.arctan2(towards[1], towards[0]) + turned).astype(np.float32)
        fine, speed, channels = self.taps * _OVERSAMPLING, 331.3 * np.sqrt(1 + self.celsius / 273.15), []
        for capsule in self.capsules.astype(np.float32):
            rays = self._points - source.astype(np.float32) + (self._turns.reshape(-1, 3) @ capsule).reshape(-1, 3)
            lengths = np.sqrt(np.einsum("ij,ij->i", rays, rays)) + 1e-3
            paths = lengths + self._detours
            gains = self._gains / paths * (0.72 + 0.28 * (rays @ facing) / lengths)
            arrivals = paths.astype(float) * (RATE * _OVERSAMPLING / speed)
            slots = arrivals.astype(np.intp)
            late = gains * (arrivals - slots)
            channels.append(np.bincount(slots, gains - late, fine)[:fine] + np.bincount(slots + 1, late, fine)[:fine])
        spectra = fft.rfft(np.array(channels, np.float32))[:, : self.taps // 2 + 1]
        hz = fft.rfftfreq(self.taps, 1 / RATE)
        low = 1j * hz / 100
        return fft.irfft(spectra * (low / (1 + low)) ** 2 * np.clip((8_000 - hz) / 600, 0, 1)).astype(np.float32)

    def play(
        self, sound: np.ndarray, source: np.ndarray, sway: float = 0.0, to: np.ndarray | None = None
    ) -> np.ndarray:
        """The sound at the microphones, (frames, channels), with the echoes' tail.

        A head sways by `sway` metres RMS, or walks `to` another spot.
        """
        heard = np.zeros((len(sound) + self.taps, len(self.capsules)), np.float32)
        pose = round(RATE * (0.1 if to is not None else _POSE_SECONDS)) if sway or to is not None else len(sound)
        for start in range(0, len(sound), pose):
            if to is None:
                head, turned = self.rng.normal(source, sway * HEAD), self.rng.normal(0, 0.5) * bool(sway)
            else:
                head, turned = source + (to - source) * start / len(sound), 0.0
            response = self.response(np.clip(head, 0.1, self.size - 0.1), turned)
            part = signal.fftconvolve(sound[None, start : start + pose].astype(np.float32), response, axes=1).T
            heard[start : start + len(part)] += part
        return heard * (LEVEL / heard.std())

    def record(self, heard: np.ndarray) -> Recording:
        """Add the rumble of a building, and clip at full scale."""
        rumble = signal.lfilter([1], [1, -0.85], self.rng.standard_normal(heard.shape, np.float32), axis=0)
        return Recording(np.clip(heard + rumble * (LEVEL / rumble.std() / 10 ** (self.snr_db / 20)), -1, 1), RATE)


def _heading(radians: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(radians), np.sin(radians), np.zeros_like(radians)], -1)
