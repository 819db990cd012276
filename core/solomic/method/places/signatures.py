"""The ripple that each place leaves in a spectrum, and how well a query shares it.

A query q from a place is taken as g·T + h·(P - T) + noise in each block. T is the mean of the place's pieces, and P
the piece in which the head was nearest, if any was near. The gains g and h fall with frequency as the ripple's
correlation over the head's offset does. The noise is whatever the query itself holds in that block.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.method.features.cepstrum import Blocks, Layout
from solomic.method.features.query import Query
from solomic.method.gp import LENGTH_M_HZ, ripple_correlation
from solomic.method.numerics import log_sum
from solomic.method.places.constants import EMPIRICAL

_TINY = np.float32(1e-12)


@dataclass(frozen=True, eq=False)
class Signatures:
    blocks: Blocks  # the echoes: shorter delays are the voice's own
    scale: np.ndarray  # (coefficients,): evens out a block, or a few strong echoes would decide alone
    shared: np.ndarray  # (coefficients,): the teacher's voice, the microphone and any hum, which are projected out
    pieces: np.ndarray  # (pieces, coefficients)
    places: np.ndarray  # (pieces,): each one's place, rising from 0 without a gap

    @classmethod
    def fit(cls, layout: Layout, features: np.ndarray, places: np.ndarray) -> "Signatures":
        blocks = layout.blocks.select(layout.blocks.echoes)
        features = features[:, blocks.columns]
        shared = _means(features, places).mean(0)
        variance = np.square(blocks.without(features, shared)).mean(0) + _TINY
        usual = blocks.per_coefficient(blocks.per_block(variance) / blocks.sizes)
        scale = np.sqrt(2 * usual / (variance + usual)).astype(np.float32)
        return cls(blocks, scale, shared * scale, blocks.without(features * scale, shared * scale), places)

    def evidence(self, query: Query) -> np.ndarray:
        """For each place, the log likelihood ratio of the sound being from there and not from elsewhere."""
        blocks, warmer = self.blocks, np.array(EMPIRICAL.warmer_c)
        heard = self._prepared(np.array([query.features(celsius) for celsius in warmer]))
        presence, noise = self._presence_and_noise(heard[len(heard) // 2], query.noise_variance)
        prior = -0.5 * np.square(warmer / EMPIRICAL.warmer_spread_c)[:, None]
        prior -= log_sum(prior)

        def ratios(gains: np.ndarray, ripples: np.ndarray, energies: np.ndarray) -> np.ndarray:
            """(conditions, temperatures, ripples)."""
            weights = (presence * gains / noise / EMPIRICAL.softening).astype(np.float32)
            matches = (heard * blocks.per_coefficient(weights)[:, None]) @ ripples.T
            return (matches - 0.5 * ((weights * presence * gains) @ energies.T)[:, None]).astype(float)

        here = _log_mean(ratios(self.kept(EMPIRICAL.offsets_m), *self._centres))
        near = ratios(self.kept((EMPIRICAL.piece_offset_m,)), *self._departures)[0]
        near = np.logaddexp.reduceat(near, _starts(self.places), axis=1) - np.log(np.bincount(self.places))
        offsets, gains = zip(*EMPIRICAL.elsewhere, strict=True)
        away = _log_mean(ratios(self.kept(offsets, gains), *self._centres))
        return log_sum(prior + here + np.logaddexp(near, 0) - np.log(2), 0) - log_sum(prior + away, 0)

    def kept(self, offsets_m: tuple[float, ...], gains: tuple[float, ...] = (EMPIRICAL.gain,)) -> np.ndarray:
        """(offsets, blocks): the share of a ripple that is left so far from it."""
        return np.array(gains)[:, None] * ripple_correlation(np.outer(offsets_m, self.blocks.hertz) / LENGTH_M_HZ)

    def _prepared(self, features: np.ndarray) -> np.ndarray:
        """From (rows, the layout's coefficients) to rows like `pieces`."""
        blocks = self.blocks
        limit = blocks.per_coefficient(EMPIRICAL.limit * np.sqrt(self._energy / blocks.sizes) + _TINY).astype(
            np.float32
        )
        return limit * np.tanh(blocks.without(features[:, blocks.columns] * self.scale, self.shared) / limit)

    def _presence_and_noise(self, heard: np.ndarray, noise_variance: float) -> tuple[np.ndarray, np.ndarray]:
        """The share of the usual ripple that each block's band has at all, so that an empty band expects no match."""
        blocks, freedom = self.blocks, EMPIRICAL.degrees_of_freedom
        energy = blocks.per_block(np.square(heard))
        ripple = self._bands @ (energy - blocks.sizes * noise_variance * blocks.has_source)
        presence = np.clip(ripple / (EMPIRICAL.shallow * self._bands @ self._energy + _TINY), 0, 1)
        expected = presence * self._energy / blocks.sizes + noise_variance
        return presence, (energy + freedom * expected) / (blocks.sizes + freedom)

    @cached_property
    def _bands(self) -> np.ndarray:
        """(blocks, blocks): 1 within a band and a component."""
        blocks = self.blocks
        return 1.0 * ((blocks.hertz[:, None] == blocks.hertz) & (blocks.component[:, None] == blocks.component))

    @cached_property
    def _energy(self) -> np.ndarray:
        return self.blocks.per_block(np.square(self.pieces)).mean(0)

    @cached_property
    def _centres(self) -> tuple[np.ndarray, np.ndarray]:
        centres = _means(self.pieces, self.places)
        return centres, self.blocks.per_block(np.square(centres))

    @cached_property
    def _departures(self) -> tuple[np.ndarray, np.ndarray]:
        departures = self.pieces - self._centres[0][self.places]
        return departures, self.blocks.per_block(np.square(departures))


def _starts(places: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(places, prepend=-1))


def _means(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.add.reduceat(rows, _starts(places)) / np.bincount(places)[:, None].astype(np.float32)


def _log_mean(values: np.ndarray) -> np.ndarray:
    return log_sum(values, 0) - np.log(len(values))
