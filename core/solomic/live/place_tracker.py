"""Decides which places are shown, from what the activity detector and the recogniser say."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.models.places.recogniser import PlaceMatch
from solomic.results.estimate import Estimate

# How long a name outlasts its support: while there is other sound, and in a pause.
_HOLD_SECONDS, _PAUSE_SECONDS = 1.0, 2.0
# In nats, over the odds that a file's answer needs: a stream is asked so often that chance gets many tries.
_MARGIN = 1.0


@dataclass(frozen=True, eq=False)
class PlaceScores:
    """What the latest sound says about each place."""

    activity: np.ndarray  # (places,): the detector's probability that it sounds now
    match: PlaceMatch  # the recogniser's, for the last seconds of that sound
    overlap: bool = False  # several talk at once, or did a moment ago


class PlaceTracker:
    """Shows the places on which the detector and the recogniser agree, and holds them through the gaps between words.

    The detector is quick, and tells several talkers apart. The recogniser knows better what comes from elsewhere.
    """

    def __init__(self, places: tuple[str, ...]) -> None:
        self._places = places
        self.shown: dict[int, float] = {}  # the probability of each place that is shown, the strongest first
        self._spent: dict[int, float] = {}  # the share of each one's hold that has passed
        self._time = 0.0
        self._unnamed: list[tuple[float, Estimate]] = []  # when and why sound has lately had no name

    def update(self, time: float, heard: Estimate, scores: PlaceScores | None = None) -> Estimate:
        """Give the estimate to show. `heard` names no place: it is quiet, or says why the sound may be unknown."""
        passed, self._time = (time - self._time) / (_PAUSE_SECONDS if heard.quiet else _HOLD_SECONDS), time
        sounding = self._sounding(scores) if scores else {}
        is_taken_over = sounding and scores and not scores.overlap
        held = {} if is_taken_over else self._spent
        self._spent = {site: spent + passed for site, spent in held.items() if spent + passed <= 1}
        self._spent |= dict.fromkeys(sounding, 0.0)
        earlier = {site: value for site, value in self.shown.items() if site in self._spent}
        self.shown = sounding | earlier | sounding
        if self.shown:
            names, probability = tuple(self._places[site] for site in self.shown), next(iter(self.shown.values()))
            self._unnamed = []
            return Estimate(place=names[0], probability=probability, sounding=names, level_db=heard.level_db, time=time)
        return self._why_not(time, heard)

    def _why_not(self, time: float, heard: Estimate) -> Estimate:
        """The commonest of the latest reasons, so that it lasts through the gaps between words, and can be read."""
        self._unnamed = [(when, one) for when, one in self._unnamed if time - when <= _HOLD_SECONDS]
        if heard.rejection:
            self._unnamed.insert(0, (time, heard))
        if not self._unnamed:
            return heard
        counts = Counter(one.reason for _, one in self._unnamed)
        commonest = max((one for _, one in self._unnamed), key=lambda one: (not one.quiet, counts[one.reason]))
        return replace(commonest, level_db=heard.level_db, time=time)

    def _sounding(self, scores: PlaceScores) -> dict[int, float]:
        """The places that the scores support, the best match first, each with its probability.

        A place needs good odds to appear, and only an LLR over 0 to stay. Only in an overlap can there be several. The
        recogniser then hears a mixture, in which the louder talker hides the other, who stays on the detector's word.
        """
        match, activity, sounding = scores.match, scores.activity, dict[int, float]()
        for site in np.argsort(-match.llr).tolist() if scores.overlap else [int(activity.argmax())]:
            if activity[site] > 0.5 and match.log_odds[site] > _MARGIN:
                sounding[site] = float(scipy.special.expit(match.log_odds[site]))
            elif activity[site] > 0.5 and site in self.shown and (match.llr[site] > 0 or sounding):
                sounding[site] = self.shown[site]
        return sounding
