"""The linear systems of the papers' experiments: from controlling parameters to an impulse response."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.data.space import Space
from solomic.data.take import Recording
from solomic.simulation.acoustics import Room, convolve

_EXCITATION = 0.05


@dataclass(frozen=True)
class System:
    """A linear system whose impulse response depends on a few parameters."""

    space: Space
    bounds: tuple[tuple[float, float], ...]  # of each parameter
    response: Callable[[np.ndarray, int], np.ndarray]  # (taps, channels) for a position and a sample rate
    noise_db: float | None = None  # of the microphone, relative to the sound; the 2012 paper has none

    def hear(self, position: np.ndarray, frames: int, rate: int, rng: np.random.Generator) -> Recording:
        """Record fresh white noise through the system, in its steady state."""
        response = self.response(position, rate)
        played = _EXCITATION * rng.standard_normal(frames + len(response) - 1, np.float32)
        heard = convolve(played, response)[len(response) - 1 :][:frames]
        if self.noise_db is not None:
            heard += heard.std() * 10 ** (self.noise_db / 20) * rng.standard_normal(heard.shape, np.float32)
        return Recording(heard, rate)


def _all_pole(poles: np.ndarray) -> np.ndarray:
    """Return the impulse response of a filter with these poles (2012 eq. 22). The slowest dies away within it."""
    return scipy.fft.irfft(1 / scipy.fft.rfft(np.poly(poles), 256)).astype(np.float32)[:, None]


_POLE_BOUNDS = ((-0.8, -0.2), (0.2, 0.8))
TWO_POLES = System(Space(("theta_1", "theta_2")), _POLE_BOUNDS, lambda poles, _: _all_pole(poles))
# The paper prints the product for both further poles.
FOUR_POLES = replace(TWO_POLES, response=lambda poles, _: _all_pole(np.append(poles, [poles.prod()] * 2)))


def direction(azimuth_deg: float, elevation_deg: float = 0.0) -> np.ndarray:
    """Return the unit vector that points at these angles."""
    azimuth, elevation = np.radians([azimuth_deg, elevation_deg])
    return np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])


def _room_2012(west: float = 0.15, east: float = 0.15) -> Room:
    """Make the 2012 paper's room from two walls' reflection coefficients. Its echoes last an eighth of a second."""
    absorption = tuple(1 - reflection**2 for reflection in (west, east, 0.15, 0.15, 0.15, 0.15))
    return Room((6.0, 6.0, 3.0), 0.125, ((3.0, 1.0, 1.0),), absorption=absorption, loudspeaker_hz=None)


def _in_sector(angles: np.ndarray, rate: int) -> np.ndarray:
    """Return a response from the sector.

    The azimuth counts from the walls experiment's source, at 5π/8: from the x axis it would touch a wall.
    """
    room = _room_2012()
    return room.response(room.microphones[0] + 3 * direction(112.5 + angles[0], angles[1]), rate)


WALLS = System(
    Space(("beta_x1", "beta_x2")),
    ((0.15, 0.55),) * 2,
    lambda walls, rate: _room_2012(*walls.tolist()).response((1.9, 3.8, 1.0), rate),
)
SECTOR = System(Space(("azimuth_deg", "elevation_deg")), ((0.0, 11.25),) * 2, _in_sector)


def turntable(room: Room) -> System:
    """Make the 2011 paper's arm of 2 m, which turns about the first microphone."""
    return System(
        Space(("azimuth_deg",)),
        ((0.0, 59.0),),
        lambda angle, rate: room.response(room.microphones[0] + 2 * direction(angle[0]), rate),
        noise_db=-30,
    )


TURNTABLE = turntable(Room())
_OFFICE = Room((5.0, 4.0, 2.6), 0.35, ((1.0, 0.8, 1.6),))
FLOOR = System(
    Space(("x_m", "y_m")), ((2.4, 3.6), (2.0, 2.8)), lambda xy, rate: _OFFICE.response((*xy, 1.1), rate), noise_db=-30
)
