"""What listening has learned: one spectrum for each utterance that is kept, and never more than a fixed number."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime

import numpy as np

from solomic.features.channels import Channels
from solomic.features.spectra import Spectra
from solomic.models.places.growth import from_one_spot
from solomic.models.similarity import Similarity

# In place of a place's id: an utterance from no place, and one from a spot that the user does not want offered.
STRAY, IGNORED = 0, -1
PER_PLACE, MOST_STRAYS, MOST_IGNORED = 24, 150, 50
# A spot is offered once it has so many utterances, from so many separate visits.
_LEAST_UTTERANCES, _LEAST_VISITS = 6, 3
# In nats, between two of them. One voice at two spots reaches half of this.
_ONE_SPOT = 10.0
_VISIT_GAP_SECONDS = 60.0


@dataclass(frozen=True)
class Offer:
    """A spot that keeps being used, and is no place yet."""

    number: int
    heard: tuple[float, ...]  # when each of its utterances began, as POSIX times
    seconds: float

    @property
    def times(self) -> tuple[datetime, ...]:
        """When each visit began."""
        firsts = np.array(self.heard)[np.diff(self.heard, prepend=-np.inf) > _VISIT_GAP_SECONDS]
        return tuple(datetime.fromtimestamp(time).astimezone() for time in firsts)

    def __str__(self) -> str:
        latest = ", ".join(f"{time:%a %d %b %H:%M}" for time in self.times[-3:])
        return f"Spot {self.number}: heard {len(self.times)} times, lately on {latest}"


@dataclass(frozen=True, eq=False)
class Memory:
    """The utterances that listening has kept, a row for each, from the oldest."""

    power: np.ndarray  # (utterances, channels, bins)
    cross: np.ndarray  # (utterances, channels - 1, bins)
    seconds: np.ndarray
    times: np.ndarray  # POSIX
    places: np.ndarray  # the id of the place that it joined; or STRAY, or IGNORED
    taught: np.ndarray  # a checksum of the takes that the place had then

    @classmethod
    def of(
        cls, segments: Sequence[Spectra], times: Sequence[float], places: np.ndarray, taught: np.ndarray
    ) -> "Memory":
        """Gather utterances' spectra, with their POSIX times, their places' ids and those places' checksums."""
        power, cross, seconds = zip(
            *((segment.power, segment.cross, segment.seconds) for segment in segments), strict=True
        )
        return cls(np.array(power), np.array(cross), np.array(seconds), np.array(times, float), places, taught)

    def __getitem__(self, rows: np.ndarray) -> "Memory":
        return Memory(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, later: "Memory") -> "Memory":
        return Memory(*(np.concatenate([getattr(self, f.name), getattr(later, f.name)]) for f in fields(self)))

    def segments(self, channels: Channels | None = None) -> list[Spectra]:
        """Return each utterance's spectra, of all channels or of those that are used."""
        rows = zip(self.power, self.cross, self.seconds.tolist(), strict=True)
        segments = [Spectra(power, cross, power[None], seconds, steady=False) for power, cross, seconds in rows]
        return list(map(channels.select, segments)) if channels else segments

    def thinned(self) -> "Memory":
        """Return no more than the rows allowed for each place. A place that is out of use keeps its own."""
        kept = [self._spread(self.places == STRAY, MOST_STRAYS), np.flatnonzero(self.places == IGNORED)[-MOST_IGNORED:]]
        kept += [self._spread(self.places == place, PER_PLACE) for place in np.unique(self.places[self.places > STRAY])]
        return self[np.sort(np.concatenate(kept))]

    def _spread(self, chosen: np.ndarray, most: int) -> np.ndarray:
        """Choose rows that get sparser with their age, so that one long call does not crowd out the rest."""
        rows = np.flatnonzero(chosen)
        while len(rows) > most:
            times = self.times[rows]
            rows = np.delete(rows, (np.abs(np.diff(times)) / (times.max() + 86_400 - times[:-1])).argmin())
        return rows

    def offers(self, similarity: Similarity, channels: Channels) -> list[Offer]:
        """Find the spots that keep being used: clusters of stray utterances that are like no ignored one."""
        loose, spots = self[self.places <= STRAY], list[np.ndarray]()
        if len(loose.places) < _LEAST_UTTERANCES:
            return []
        alike = from_one_spot(similarity, loose.segments(channels), _ONE_SPOT)
        free = ~alike[:, loose.places == IGNORED].any(1) & (loose.places == STRAY)
        while (sizes := (alike & free).sum(1) * free).max() >= _LEAST_UTTERANCES:
            spots.append(own := np.flatnonzero(alike[sizes.argmax()] & free))
            free &= ~alike[own].any(0)  # Its fringe is no second spot.
        found = [Offer(0, tuple(loose.times[own].tolist()), float(loose.seconds[own].sum())) for own in spots]
        used = sorted((offer for offer in found if len(offer.times) >= _LEAST_VISITS), key=lambda offer: offer.heard)
        return [replace(offer, number=number) for number, offer in enumerate(used, 1)]
