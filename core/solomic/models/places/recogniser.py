"""Recognises sites by the similarity of a query to their segments, whatever their labels are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solomic.features import gcc
from solomic.features.cepstrum import log_power, segment_cepstra, segment_layout
from solomic.features.hum import is_hum_or_hiss
from solomic.features.query import Query
from solomic.features.ripple import unit_power
from solomic.features.segments import Segments, disturbed_sites
from solomic.features.spectra import Spectra
from solomic.models.rejection import Rejection
from solomic.models.score_calibration import FITTED, ScoreCalibration
from solomic.models.similarity import Similarity
from solomic.network import frames
from solomic.numerics import log_sum

# A home's temperatures in °C, and their log prior. Below 1 kHz, this step moves no echo by a tenth of a period.
_WARMER_C = np.arange(-9.0, 10, 3)
_WARMER_PRIOR = -0.5 * np.square(_WARMER_C / 4) - log_sum(-0.5 * np.square(_WARMER_C / 4))
# The prior: elsewhere is this many times as likely as all the sites together, or as five of them if they are fewer.
# It is cautious, because a wrong name is worse than none.
_ELSEWHERE_ODDS, _FEWEST_SITES = 1.5, 5
# This share of the talk from elsewhere is as like a site as a spot so many metres beside it. In a bare or regular
# room, spots far apart are that alike.
_BESIDE_SHARE, _BESIDE_M = 0.25, 0.4
# Below this lie a room's own modes, which all its spots share. It takes several sites to tell them from one's ripple.
_MODES_HZ = 310.0
# In nats: how much likelier than the next site an answer must be.
_LEAD = 1.0
# Of its site's LLR: where the pauses were loud, and where they may hold only the talker's own echoes.
_BACKGROUND_SHARES = 0.6, 1.2
# These two decide no answer, only the reason for none: speech is short, or faint by its sub-bands' mean reliability.
_SHORT_SECONDS, _FAINT_RELIABILITY = 0.6, 0.6
# In seconds: a head that moves by 10 cm at 1.5 m changes the delay across 10 cm by this much. And the longest delay.
_DELAY_SPREAD_S, _USUAL_DELAY_S = 2e-5, 3e-4


@dataclass(frozen=True, eq=False)
class PlaceMatch:
    """The recogniser's best guess for one query."""

    site: int
    probabilities: np.ndarray  # (sites,); what is left to 1 is that of elsewhere
    rejection: Rejection | None
    llr: np.ndarray  # (sites,): that the sound is from there, and not from elsewhere
    log_odds: np.ndarray  # (sites,): the same with the prior, whatever the other sites say; an answer needs over 0

    @property
    def probability(self) -> float:
        return float(self.probabilities[self.site])


class Comparison(NamedTuple):
    """A query against the references: some segments, then each site's mean, then the backgrounds."""

    correlations: np.ndarray  # (temperatures, references, sub-bands)
    reliability: np.ndarray  # (sub-bands,): of the query
    delay_llr: np.ndarray  # (references,): what the direct sound's delays add; 0 with one microphone
    sites: np.ndarray  # (segments,)


class Scores(NamedTuple):
    """What a query says of each site."""

    llr: np.ndarray  # in nats: that the sound is from there, and not from elsewhere
    is_background: np.ndarray  # it is likelier what filled the pauses there, such as a television


@dataclass(frozen=True, eq=False)
class Recogniser:
    """The ripples of every site's segments, against which `match` scores a query."""

    similarity: Similarity
    channels: int
    ripples: np.ndarray  # (segments, coefficients)
    delays: np.ndarray  # (segments, pairs of microphones): of the direct sound; NaN where none stands out
    sites: np.ndarray  # (segments,)
    learned: np.ndarray  # (segments,): it joined its site by its sound, and was not taught
    backgrounds: np.ndarray  # (pauses, coefficients): the ripples of what else was sounding
    background_sites: np.ndarray
    disturbed: tuple[int, ...]  # the sites whose pauses were loud
    log_spectra: np.ndarray  # (sites, channels, the network's bins): the sum over each site's segments

    @classmethod
    def fit(cls, segments: Segments) -> "Recogniser":
        """Learn the similarity from the taught segments, and keep the ripple of every segment and pause."""
        channels = len(segments.spectra[0].power)
        features = segment_cepstra([*segments.spectra, *segments.pauses])
        taught = np.flatnonzero(~segments.learned | segments.learned.all())
        similarity = Similarity.fit(segment_layout(channels), features[taught], segments.sites[taught])
        ripples, backgrounds = np.split(similarity.ripples(features), [len(segments)])
        taken = ripples, _delays(segments.spectra), segments.sites, segments.learned
        disturbed = disturbed_sites(segments.pauses, segments.pause_sites)
        log_spectra = _summed_log_spectra(segments.spectra, segments.sites, segments.sites.max() + 1)
        return cls(similarity, channels, *taken, backgrounds, segments.pause_sites, disturbed, log_spectra)

    def with_segments(self, spectra: Sequence[Spectra], sites: np.ndarray) -> "Recogniser":
        """Add learned segments, which leave the similarity as the takes made it."""
        return replace(
            self,
            ripples=np.r_[self.ripples, self.similarity.ripples(segment_cepstra(spectra))],
            delays=np.r_[self.delays, _delays(spectra)],
            sites=np.r_[self.sites, sites],
            learned=np.r_[self.learned, np.ones(len(sites), bool)],
            log_spectra=self.log_spectra + _summed_log_spectra(spectra, sites, len(self.log_spectra)),
        )

    @cached_property
    def unit_ripples(self) -> np.ndarray:
        """The sites as the network's activity detector takes them: (sites, channels, bins)."""
        return frames.unit_ripples(self.log_spectra)

    @property
    def threshold(self) -> float:
        """The LLR in nats that an answer needs: the prior log odds against one site."""
        return float(np.log(_ELSEWHERE_ODDS * max(self.sites.max() + 1, _FEWEST_SITES)))

    def match(self, spectra: Spectra, rate: int, held_out: Sequence[int] = ()) -> PlaceMatch:
        """Name the likeliest site, doing without the `held_out` segments. Only bands that every `rate` has count."""
        hidden = np.isin(np.arange(len(self.sites)), held_out) if len(held_out) else None
        comparison = self.compare(spectra, hidden)
        scores = self.scores_of(comparison)
        # A held-out segment would find its own quiet frames among the pauses.
        llr = np.where(scores.is_background & (hidden is None), -np.inf, scores.llr)
        odds, best = llr - self.threshold, int(llr.argmax())
        rejection = None
        if is_hum_or_hiss(spectra, float(np.median(self.similarity.usual_energy / self.similarity.subbands.sizes))):
            rejection = Rejection.HUM
        elif odds[best] > 0:
            rejection = Rejection.AMBIGUOUS if (odds > odds[best] - _LEAD).sum() > 1 else None
        elif scores.llr.max() > self.threshold:
            rejection = Rejection.BACKGROUND
        else:
            rejection = _why_no_site(spectra, comparison, is_near=llr[best] > 0)
        return PlaceMatch(best, np.exp(odds - log_sum(np.append(odds, 0))), rejection, llr, odds)

    def scores(self, spectra: Spectra, held_out: np.ndarray | None = None) -> Scores:
        """Score a sound against every site, doing without the segments that `held_out` flags."""
        return self.scores_of(self.compare(spectra, held_out))

    def compare(self, spectra: Spectra, held_out: np.ndarray | None = None) -> Comparison:
        """Correlate a sound with the segments that are not held out, the sites' means, and the backgrounds."""
        used = np.arange(len(self.sites)) if held_out is None else np.flatnonzero(~held_out)
        references = np.concatenate([self.ripples[used], self._means(held_out), self.backgrounds])
        query = Query(segment_layout(self.channels), spectra)
        ripples = self.similarity.ripples(np.array([query.features(warmer) for warmer in _WARMER_C]))
        # The network's estimate has no scatter of the source: it is shallower where it is unsure.
        reliability = self.similarity.reliability(query.features(), query.noise_variance * spectra.steady)
        reliability *= 1 - (self.similarity.subbands.hertz < _MODES_HZ) / len(self.log_spectra) ** 2
        delay_llr = np.zeros(len(references), np.float32)
        if self.channels > 1:
            longest = np.fmax.reduce(np.abs(self.delays), initial=_USUAL_DELAY_S)
            variance = 2 * np.square(_DELAY_SPREAD_S * longest / _USUAL_DELAY_S)
            heard = gcc.delays(spectra, query.layout.bins)
            delay_llr[: len(used)] = np.nansum(heard.llr(self.delays[used], variance, longest), 1)
        return Comparison(self.similarity.correlations(ripples, references), reliability, delay_llr, self.sites[used])

    def scores_of(self, comparison: Comparison, calibration: ScoreCalibration = FITTED) -> Scores:
        """Turn a comparison, or a stack of them, into LLRs.

        A head is as likely to be near one of a site's segments as anywhere around their mean, which is less noisy.
        Elsewhere is an unrelated spot, or one that shares the site's lowest bands as a spot beside it does.
        """

        def llr(correlations: np.ndarray, offset_m: float | None = None) -> np.ndarray:
            ratios = self.similarity.llr(correlations, comparison.reliability[..., None, :], calibration, offset_m)
            return log_sum(ratios + _WARMER_PRIOR[:, None], -2)

        sites = np.arange(len(self.log_spectra))
        means = slice(len(comparison.sites), len(comparison.sites) + len(sites))
        each = llr(comparison.correlations) + comparison.delay_llr
        by_segment, by_mean, by_pause = np.split(each, [means.start, means.stop], axis=-1)
        beside = llr(comparison.correlations[..., means, :], _BESIDE_M)
        elsewhere = np.logaddexp(np.log(1 - _BESIDE_SHARE), np.log(_BESIDE_SHARE) + beside)
        counts = np.bincount(comparison.sites, minlength=len(sites))
        by_site = _log_sums(by_segment, comparison.sites, len(sites)) - np.log(np.maximum(counts, 1))
        own = np.where(counts > 0, np.logaddexp(by_mean, by_site) - np.log(2), -np.inf)
        # A background is in the segments of the site where it was heard, so only that site has to outdo it.
        share = np.where(np.isin(sites, self.disturbed), *_BACKGROUND_SHARES)
        background = _log_sums(by_pause, self.background_sites, len(sites))
        return Scores(own - elsewhere + calibration.bias, background > np.maximum(share * own, self.threshold))

    def _means(self, held_out: np.ndarray | None) -> np.ndarray:
        """Each site's mean ripple. A learned segment counts double, since it is an utterance of its own."""
        if held_out is None:
            return self._all_means
        members = (np.arange(self.sites.max() + 1)[:, None] == self.sites) * ~held_out * (1 + self.learned)
        return unit_power(members.astype(np.float32) @ self.ripples, self.similarity.subbands)

    @cached_property
    def _all_means(self) -> np.ndarray:
        return self._means(np.zeros(len(self.sites), bool))


def _why_no_site(spectra: Spectra, comparison: Comparison, is_near: bool) -> Rejection:
    """The one reason that tells the user most."""
    if is_near:
        return Rejection.NEAR
    if not spectra.speech_seconds:
        return Rejection.NOT_SPEECH
    if spectra.speech_seconds < _SHORT_SECONDS:
        return Rejection.TOO_SHORT
    return Rejection.TOO_FAINT if comparison.reliability.mean() < _FAINT_RELIABILITY else Rejection.ELSEWHERE


def _log_sums(values: np.ndarray, sites: np.ndarray, count: int) -> np.ndarray:
    """For each of so many sites, log Σ exp of its (..., n) values; -inf for one without any."""
    sums = np.full((*values.shape[:-1], count), -np.inf)
    np.logaddexp.at(sums.T, sites, values.T)
    return sums


def _summed_log_spectra(segments: Sequence[Spectra], sites: np.ndarray, count: int) -> np.ndarray:
    logs = np.array([log_power(segment.power[:, frames.BINS]) for segment in segments], np.float32)
    return np.tensordot(np.eye(count, dtype=np.float32)[sites].T, logs, 1)


def _delays(segments: Sequence[Spectra]) -> np.ndarray:
    if len(segments[0].power) == 1:
        return np.empty((len(segments), 0))
    observed = [gcc.delays(segment, segment_layout(len(segment.power)).bins) for segment in segments]
    return np.array([np.where(one.shares[:, 0] > 0.5, one.seconds[:, 0], np.nan) for one in observed])
