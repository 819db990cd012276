"""Finds the strong echoes that can be followed from one calibrated position to the next.

An echo comes from a fixed image m of the microphone m₀, so its delay at x is (|x − m| − |x − m₀|) / c. Since
|x − m|² − |x|² is linear in (1, x), two peaks fix a track on a line, and three on an arc or a floor.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import scipy  # loads scipy.optimize on first use, which keeps it off the start

from solomic.data.geometry import Geometry
from solomic.data.space import CARTESIAN_AXES, POLAR_AXES, Space
from solomic.features.echogram import DELAYS_S, STEP_S, Echogram
from solomic.features.spectra import squared
from solomic.numerics import distances

SOUND_M_S = 343.0
# The arm is sought around the length that the field suggests, and each refinement moves it by about this share.
_ARM_FACTORS, _ARM_SPREAD = (1.0, 0.8, 1.25, 0.6), 0.1
# A microphone's place is found if a guess comes within about half a metre of it.
_GUESSES_M, _GUESS_SPREAD_M = np.arange(-3.0, 3.1, 1.0), 0.5
_PEAKS = {2: 14, 3: 10, 4: 6}  # of each take, by the number of takes that fix a track
_DRAWS, _SCREENING_DRAWS = 40, 12
_MOST_TRACKS, _SCREENING_TRACKS = 12, 3
# In steps of the echogram: how far from a track its peak may lie.
_SNAP = 4
# In standard deviations, at a typical position: how well an echo's amplitudes must agree with its neighbours'.
# Chains of unrelated peaks stay under 1.
_LEAST_AGREEMENT = 1.2
# Of the score that chance reaches at best. The phases then tell the false tracks from the true.
_CHANCE_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Frame:
    """Where the microphone is, and so where positions are in metres."""

    space: Space
    microphone: np.ndarray  # (3,)
    arm_m: float = 1.0  # where the axes are angles alone

    def metres(self, positions: np.ndarray) -> np.ndarray:
        """Convert (positions, axes) to Cartesian (positions, 3). An axis that the space lacks is 0."""
        named = dict(zip(self.space.names, positions.T, strict=True))
        zero = np.zeros(len(positions))
        if self.space.names[0] in CARTESIAN_AXES:
            return np.transpose([named.get(name, zero) for name in CARTESIAN_AXES])
        azimuth, elevation = (np.radians(named.get(name, zero)) for name in POLAR_AXES[:2])
        level = np.cos(elevation)
        return (
            named.get("distance_m", self.arm_m)
            * np.array([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)])
        ).T


@dataclass(frozen=True, eq=False)
class Tracks:
    """Some echoes, each with the law that gives its delay at any position."""

    frame: Frame
    laws: np.ndarray  # (tracks, 4): (c τ + |x − m₀|)² − |x|² = law · (1, x)

    def delays(self, positions: np.ndarray) -> np.ndarray:
        """Each echo's delay in seconds, as (positions, tracks)."""
        x = self.frame.metres(positions)
        squares = np.square(x).sum(1, keepdims=True) + self.laws[:, 0] + x @ self.laws[:, 1:].T
        return (
            np.sqrt(np.maximum(squares, 0)) - np.linalg.norm(x - self.frame.microphone, axis=1)[:, None]
        ) / SOUND_M_S


def can_have_tracks(space: Space) -> bool:
    """Whether the axes are geometric, so that an image source has a meaning."""
    return set(space.names) <= set(CARTESIAN_AXES) or set(space.names) <= set(POLAR_AXES)


def find_tracks(
    space: Space, positions: np.ndarray, echogram: Echogram, geometry: Geometry, arm_m: float
) -> Tracks | None:
    """Find the echo tracks in an echogram with a row for each position, or None.

    What `geometry` leaves open is searched for, around `arm_m`.
    """
    merit = np.log1p(np.square(echogram.moving.contrast) / 6)
    guesses = _frames(space, positions, geometry, arm_m)
    if len(positions) < _Finder(guesses[0], positions, merit).unknowns + 3:
        return None
    finder = _Finder(max(guesses, key=lambda one: _Finder(one, positions, merit).promise()), positions, merit)
    # Strong tracks raise the level of chance too, so it is measured again without them.
    strong, _ = finder.greedy(_MOST_TRACKS, _DRAWS, finder.chance(np.empty((0, 4))))
    least = _CHANCE_SHARE * finder.chance(strong)
    for again in range(2 * (len(guesses) > 1), -1, -1):
        laws = finder.in_phase(finder.greedy(_MOST_TRACKS, _DRAWS, least)[0], echogram)
        if not len(laws):
            return None
        finder = _Finder(finder.refined_frame(laws, echogram), positions, merit) if again else finder
    return Tracks(finder.frame, laws)


def _frames(space: Space, positions: np.ndarray, geometry: Geometry, arm_m: float) -> list[Frame]:
    if space.names[0] in POLAR_AXES:
        arms = (
            np.multiply(_ARM_FACTORS, arm_m) if space.unit == "°" and not geometry.arm_m else (geometry.arm_m or 1.0,)
        )
        return [Frame(space, np.zeros(3), float(arm)) for arm in arms]
    if geometry.microphone_m:
        return [Frame(space, np.array(geometry.microphone_m))]
    x = Frame(space, np.zeros(3)).metres(positions)
    axes, rank = _principal_axes(x)
    # Off a line or a floor, only the microphone's distance from it matters.
    along = [_GUESSES_M if rank < 3 else _GUESSES_M[::2]] * rank + [(0.6, 1.5, 3.0) if rank == 1 else (0.5,)] * (
        rank < 3
    )
    return [Frame(space, x.mean(0) + offsets @ axes[: len(along)]) for offsets in np.array(list(product(*along)))]


def _principal_axes(x: np.ndarray) -> tuple[np.ndarray, int]:
    """(3, 3), and along how many of them the points spread."""
    _, spreads, axes = np.linalg.svd(x - x.mean(0))
    return axes, int((spreads > 0.01 * spreads[0]).sum())


class _Finder:
    """Searches for tracks in one frame. `merit`, (positions, delays), is what a track gains by passing there."""

    def __init__(self, frame: Frame, positions: np.ndarray, merit: np.ndarray) -> None:
        self.frame, self._positions, self._merit = frame, positions, merit
        x = frame.metres(positions)
        axes, rank = _principal_axes(x)
        self.unknowns, self._squares = rank + 1, np.square(x).sum(1)
        self._direct = np.linalg.norm(x - frame.microphone, axis=1)
        self._design = np.c_[np.ones(len(x)), (x - x.mean(0)) @ axes[:rank].T]
        self._to_law = np.r_[[[1, 0, 0, 0]], np.c_[-axes[:rank] @ x.mean(0), axes[:rank]]]
        self._x = x

    def promise(self) -> float:
        """A quick score of this frame: the merit of its best few tracks."""
        return float(self.greedy(_SCREENING_TRACKS, _SCREENING_DRAWS, 0)[1].sum())

    def chance(self, without: np.ndarray) -> float:
        """How well the best of so many tracks does if each position's peaks are at random delays."""
        merit = self._merit.copy()
        for steps in self._steps(without):
            np.put_along_axis(merit, self._around(steps), 0, axis=1)
        shifts = np.random.default_rng(1).integers(-60, 60, len(merit))
        shifted = _Finder(self.frame, self._positions, np.array(list(map(np.roll, merit, shifts))))
        return float(shifted.greedy(1, _DRAWS, 0)[1].sum())

    def greedy(self, most: int, draws: int, least: float) -> tuple[np.ndarray, np.ndarray]:
        """The laws of the best tracks, and their scores. Each takes its peaks away from those that follow."""
        merit, steps = self._merit.copy(), self._steps(self._proposals(draws))
        scores = self._sum(merit, steps)
        steps = steps[np.argsort(-scores)[: 60 * most]]
        laws: list[np.ndarray] = []
        found = []
        while len(laws) < most and len(steps):
            fitted = steps[np.argsort(-self._sum(merit, steps))[:12]]
            for _ in range(2):
                tried = self._fit(*self._snapped(merit, fitted))
                fitted = self._steps(tried)
            scores = self._sum(merit, fitted)
            if scores.max() <= least:
                break
            laws.append(tried[scores.argmax()])
            found.append(scores.max())
            np.put_along_axis(merit, self._around(fitted[scores.argmax()]), 0, axis=1)
        return np.reshape(laws, (-1, 4)), np.array(found)

    def refined_frame(self, laws: np.ndarray, echogram: Echogram) -> Frame:
        """The frame in which tracks pass closest to the peaks that these pass by."""
        delays, weights = self._phase_delays(laws, echogram)
        is_polar = self.frame.space.names[0] in POLAR_AXES
        start = np.log([self.frame.arm_m]) if is_polar else self.frame.microphone

        def frame(values: np.ndarray) -> Frame:
            return (
                replace(self.frame, arm_m=float(np.exp(values[0])))
                if is_polar
                else replace(self.frame, microphone=values)
            )

        def misses(values: np.ndarray) -> np.ndarray:
            finder = _Finder(frame(values), self._positions, self._merit)
            fitted = Tracks(finder.frame, finder._fit(delays, weights)).delays(self._positions).T
            moved = (values - start) / (_ARM_SPREAD if is_polar else _GUESS_SPREAD_M)
            return np.r_[((fitted - delays) * np.sqrt(weights / weights.max()) * 3 / STEP_S).ravel(), moved]

        return frame(scipy.optimize.least_squares(misses, start, loss="soft_l1", max_nfev=8).x)

    def in_phase(self, laws: np.ndarray, echogram: Echogram) -> np.ndarray:
        """The laws, nudged so that each echo keeps one phase along its track, and without those that do not."""
        if not len(laws):
            return laws
        for _ in range(3):
            laws = self._fit(*self._phase_delays(laws, echogram))
        observed, floor = echogram.at(Tracks(self.frame, laws).delays(self._positions))
        expected = observed[np.argsort(distances(self._x, self._x), axis=1)[:, 1:5]].mean(1)
        match, power = ((observed * expected.conj()).real / floor).sum((0, 1)), (squared(expected) / floor).sum((0, 1))
        return laws[match >= _LEAST_AGREEMENT * np.sqrt(len(observed) * power / 2)]

    def _phase_delays(self, laws: np.ndarray, echogram: Echogram) -> tuple[np.ndarray, np.ndarray]:
        """Like `_snapped`, by the filter that matches each echo's mean amplitudes, which is far more exact."""
        nudges, delays = np.linspace(-2, 2, 17) * STEP_S, Tracks(self.frame, laws).delays(self._positions)
        observed, floor = echogram.at((delays[..., None] + nudges).reshape(len(delays), -1))
        observed, floor = (values.reshape(*values.shape[:2], -1, len(nudges)) for values in (observed, floor))
        fit = ((observed * observed[..., len(nudges) // 2].mean(0)[..., None].conj()).real / floor).sum(1)
        return (delays + nudges[fit.argmax(-1)]).T, np.clip(fit.max(-1), 1e-3, 10).T

    def _proposals(self, draws: int) -> np.ndarray:
        """Laws through one high peak each of some well-spread positions, if they have a real image."""
        merit, rng = self._merit, np.random.default_rng(0)
        heights = np.where((merit > np.roll(merit, 1, 1)) & (merit >= np.roll(merit, -1, 1)), merit, 0)
        count = _PEAKS[self.unknowns]
        targets = self._targets(DELAYS_S[np.argpartition(-heights, count)[:, :count]].T).T
        drawn = np.unique(np.sort(rng.random((4 * draws, len(merit))).argsort(1)[:, : self.unknowns]), axis=0)
        volumes = np.abs(np.linalg.det(self._design[drawn]))
        drawn = drawn[np.argsort(-volumes)[: min(draws, (volumes > 0.05 * volumes.max()).sum())]]
        picks = np.indices((count,) * self.unknowns).reshape(self.unknowns, -1)
        through = np.take_along_axis(targets[drawn], picks[None], axis=2)
        laws = (np.linalg.inv(self._design[drawn]) @ through).mT.reshape(-1, self.unknowns) @ self._to_law
        # The image's squared distance from the line or plane of the positions. A frame that is off makes it less.
        centre = self._x.mean(0)
        from_centre = centre @ centre + laws[:, 0] + laws[:, 1:] @ centre
        along = (laws[:, 1:] + 2 * centre) @ self._to_law[1:, 1:].T / 2
        return laws[1.15 * from_centre + 0.5 >= np.square(along).sum(1)]

    def _targets(self, delays: np.ndarray) -> np.ndarray:
        return np.square(SOUND_M_S * delays + self._direct) - self._squares

    def _fit(self, delays: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Laws through (tracks, positions) delays, by weighted least squares."""
        weighted = self._design.T * (weights / np.square(SOUND_M_S * delays + self._direct))[:, None]
        solved = np.linalg.solve(weighted @ self._design, weighted @ self._targets(delays)[..., None])
        return solved[..., 0] @ self._to_law

    def _steps(self, laws: np.ndarray) -> np.ndarray:
        """(tracks, positions): the nearest delay's index; 0, where no merit is, for one out of range."""
        squares = laws.astype(np.float32) @ np.r_[[np.ones(len(self._x))], self._x.T].astype(np.float32)
        squares += self._squares.astype(np.float32)
        steps = (np.sqrt(np.maximum(squares, 0)) - self._direct.astype(np.float32)) / np.float32(SOUND_M_S * STEP_S)
        steps = (steps + np.float32(0.5)).astype(np.int32)
        return steps * ((steps > 0) & (steps < len(DELAYS_S)))

    def _sum(self, merit: np.ndarray, steps: np.ndarray) -> np.ndarray:
        return merit.take(steps + np.arange(len(merit), dtype=np.int32) * merit.shape[1]).sum(1)

    def _around(self, steps: np.ndarray) -> np.ndarray:
        return np.clip(steps[..., None] + np.arange(-_SNAP, _SNAP + 1), 0, len(DELAYS_S) - 1)

    def _snapped(self, merit: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The delays of the peaks near (tracks, positions) steps, and how much each counts."""
        around = self._around(steps)
        heights = merit[np.arange(len(merit))[:, None], around]
        pull = np.square(np.square(heights)) + 1e-9
        return STEP_S * (around * pull).sum(-1) / pull.sum(-1), np.square(heights.max(-1)) + 1e-3
