"""Recognises sites by the similarity of a query to their segments, whatever their labels are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from solomic.features import gcc
from solomic.features.cepstrum import log_power, segment_cepstra, segment_layout
from solomic.features.hum import is_hum_or_hiss
from solomic.features.query import Query
from solomic.features.ripple import unit_power
from solomic.features.segments import Segments, disturbed_sites
from solomic.features.spectra import Spectra
from solomic.models.rejection import Rejection
from solomic.models.similarity import OFFSETS_M, Similarity
from solomic.network import frames
from solomic.numerics import log_sum

# A home's temperatures in °C, and their log prior. Below 1 kHz, this step moves no echo by a tenth of a period.
_WARMER_C = np.arange(-9.0, 10, 3)
_WARMER_PRIOR = -0.5 * np.square(_WARMER_C / 4) - log_sum(-0.5 * np.square(_WARMER_C / 4))
# Before anything is heard, elsewhere is twice as likely as all the sites, or as five of them if they are fewer.
_ELSEWHERE_ODDS, _FEWEST_SITES = 2.0, 5
# In nats: how much likelier than the next site an answer must be, and just over what a sound with no ripple gets.
_LEAD = 1.0
# In metres and nats: a spot beside a site, and how much likelier than the site it is before anything is heard.
_BESIDE_M, _RIVAL_ODDS = 0.4, 0.4
# Of its site's LLR: where the pauses were loud, and where they may hold only the talker's own echoes.
_BACKGROUND_SHARES = 0.6, 1.2
_GROWN_SEGMENTS = 8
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
        """The LLR in nats that sound from elsewhere seldom reaches: the prior log odds against one site."""
        return float(np.log(_ELSEWHERE_ODDS * max(self.sites.max() + 1, _FEWEST_SITES)))

    def llr(self, spectra: Spectra, held_out: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Two LLRs for each site, in nats: that the sound is from there, and that it is what filled the pauses there.

        A head is as likely to be near one of a site's segments as anywhere around their mean, which is less noisy.
        `held_out` flags the segments to do without.
        """
        used = slice(None) if held_out is None else np.flatnonzero(~held_out)
        sites, means = self.sites[used], self._means(held_out)
        known = np.concatenate([self.ripples[used], means, self.backgrounds])
        delays = np.full((len(known), self.channels - 1), np.nan)
        delays[: len(sites)] = self.delays[used]
        by_segment, by_mean, by_pause = np.split(
            self._against(spectra, known, delays), np.cumsum([len(sites), len(means)])
        )
        counts, background = np.bincount(sites, minlength=len(means)), np.full(len(means), -np.inf)
        own = np.where(means.any(1), by_mean, -np.inf)
        np.logaddexp.at(own, sites, by_segment - np.log(counts[sites]))
        np.maximum.at(background, self.background_sites, by_pause)
        return own - np.log(2), background

    def is_background(self, own: np.ndarray, background: np.ndarray) -> np.ndarray:
        """Flags the sites at which the sound is likelier their background, given the two results of `llr`.

        A background is in the segments of the site where it was heard, so only that site has to outdo it.
        """
        share = np.where(np.isin(np.arange(len(own)), self.disturbed), *_BACKGROUND_SHARES)
        return background > np.maximum(share * own, self.threshold)

    def match(self, spectra: Spectra, rate: int, held_out: Sequence[int] = ()) -> PlaceMatch:
        """Name the likeliest site, doing without the `held_out` segments. Only bands that every `rate` has count.

        A site has to be likelier than an unrelated spot and one beside it, which shares its lowest bands.
        """
        hidden = np.isin(np.arange(len(self.sites)), held_out) if len(held_out) else None
        own, background = self.llr(spectra, hidden)
        beside = self._by_ripple(spectra, self._means(hidden), offsets_m=(_BESIDE_M,))
        # The mean of many postures is itself like a spot beside them, so a grown site is held to `threshold` instead.
        grown = np.minimum(np.bincount(self.sites, self.learned) / _GROWN_SEGMENTS, 1)
        rival = np.logaddexp(0, beside) + _RIVAL_ODDS + np.log(max(len(own) / _FEWEST_SITES, 1))
        odds = own - grown * self.threshold - (1 - grown) * rival
        # A held-out segment would find its own quiet frames among the pauses.
        kept = np.where(self.is_background(own, background) & (hidden is None), -np.inf, odds)
        best, rejection = int(kept.argmax()), None
        if is_hum_or_hiss(spectra, float(np.median(self.similarity.usual_energy / self.similarity.subbands.sizes))):
            rejection = Rejection.HUM
        elif kept[best] <= 0:
            rejection = Rejection.BACKGROUND if odds.max() > 0 else Rejection.ELSEWHERE
        elif (kept > kept[best] - _LEAD).sum() > 1:
            rejection = Rejection.AMBIGUOUS
        shares = np.exp(kept - log_sum(np.append(kept, 0)))
        return PlaceMatch(best, shares, rejection, kept + self.threshold, kept)

    def _by_ripple(self, spectra: Spectra, ripples: np.ndarray, offsets_m: Sequence[float] = OFFSETS_M) -> np.ndarray:
        """The LLR of the sound against each of these ripples, averaged over the temperatures."""
        observed, reliability = _observed(self.similarity, spectra)
        ratios = self.similarity.llr(observed, ripples, offsets_m=offsets_m, reliability=reliability)
        return log_sum(ratios + _WARMER_PRIOR[:, None], 0)

    def _against(self, spectra: Spectra, ripples: np.ndarray, delays: np.ndarray) -> np.ndarray:
        """The same, plus that of the direct sound's delays where there are several microphones."""
        ratios = self._by_ripple(spectra, ripples)
        if self.channels == 1:
            return ratios
        longest = np.fmax.reduce(np.abs(self.delays), initial=_USUAL_DELAY_S)
        variance = 2 * np.square(_DELAY_SPREAD_S * longest / _USUAL_DELAY_S)
        return ratios + np.nansum(
            gcc.delays(spectra, segment_layout(self.channels).bins).llr(delays, variance, longest), 1
        )

    def _means(self, held_out: np.ndarray | None) -> np.ndarray:
        """Each site's mean ripple. A learned segment counts double, since it is an utterance of its own."""
        if held_out is None:
            return self._all_means
        members = (np.arange(self.sites.max() + 1)[:, None] == self.sites) * ~held_out * (1 + self.learned)
        return unit_power(members.astype(np.float32) @ self.ripples, self.similarity.subbands)

    @cached_property
    def _all_means(self) -> np.ndarray:
        return self._means(np.zeros(len(self.sites), bool))


@lru_cache(1)
def _observed(similarity: Similarity, spectra: Spectra) -> tuple[np.ndarray, np.ndarray]:
    """A query's ripple at each temperature, and its reliability. One answer asks for them several times."""
    query = Query(segment_layout(len(spectra.power)), spectra)
    ripples = similarity.ripples(np.array([query.features(warmer) for warmer in _WARMER_C]))
    return ripples, similarity.reliability(query.features(), query.noise_variance)


def _summed_log_spectra(segments: Sequence[Spectra], sites: np.ndarray, count: int) -> np.ndarray:
    logs = np.array([log_power(segment.power[:, frames.BINS]) for segment in segments], np.float32)
    return np.tensordot(np.eye(count, dtype=np.float32)[sites].T, logs, 1)


def _delays(segments: Sequence[Spectra]) -> np.ndarray:
    if len(segments[0].power) == 1:
        return np.empty((len(segments), 0))
    observed = [gcc.delays(segment, segment_layout(len(segment.power)).bins) for segment in segments]
    return np.array([np.where(one.shares[:, 0] > 0.5, one.seconds[:, 0], np.nan) for one in observed])
