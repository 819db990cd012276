"""Steadies the names of places: one is shown once it keeps coming, and is held through the gaps between words."""

import math
from dataclasses import replace

from solomic.method.estimate import Estimate
from solomic.method.places.localizer import PlaceMatch

# A place's standing is a running mean of its answers. Three confident ones in a row show it.
_MEMORY_SECONDS = 0.35
_SHOWN_FROM = 0.55
# An answer counts in full from this probability on, and not at all at one half.
_CONFIDENT = 0.75
# How long a name outlasts its last answer: while there is other sound, and in a pause.
_HOLD_SECONDS, _PAUSE_SECONDS = 1.1, 2.0
_LONGEST_STEP_SECONDS = 0.2


class PlaceTracker:
    def __init__(self) -> None:
        self._standing: dict[str, float] = {}
        self._shown: Estimate | None = None
        self._time = 0.0
        self._spent = 0.0  # the share of the hold that has passed

    def update(self, time: float, heard: Estimate, guess: PlaceMatch | None = None) -> Estimate:
        """`heard` is the latest window's own answer, and `guess` its best guess."""
        step, self._time = time - self._time, time
        self._standing = {name: value * math.exp(-step / _MEMORY_SECONDS) for name, value in self._standing.items()}
        self._spent += step / (_PAUSE_SECONDS if heard.quiet else _HOLD_SECONDS)
        if self._shown and guess and guess.leans and guess.place == self._shown.place:
            self._spent = 0.0
        elif self._spent > 1:
            self._shown = None
        if heard.place is not None:
            weight = min(max(((heard.probability or 0) - 0.5) / (_CONFIDENT - 0.5), 0), 1)
            gained = weight * (1 - math.exp(-min(step, _LONGEST_STEP_SECONDS) / _MEMORY_SECONDS))
            standing = self._standing[heard.place] = self._standing.get(heard.place, 0) + gained
            if standing >= _SHOWN_FROM or (self._shown and self._shown.place == heard.place):
                self._shown, self._spent = heard, 0.0
        if self._shown:
            return replace(
                heard, place=self._shown.place, probability=self._shown.probability, reason=None, quiet=False
            )
        if heard.place is None:
            return heard
        return replace(heard, place=None, probability=None, reason="The sound has not settled on a place yet.")
