"""What is done with each tick of a stream: one reader for positions, and one for places."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from solomic.data.take import Recording
from solomic.limits import MIN_RATE
from solomic.live.encoder import LAG_SECONDS, STEPS_PER_TICK, TICK_SECONDS, StreamEncoder
from solomic.live.place_tracker import PlaceScores, PlaceTracker
from solomic.live.second_opinion import SecondOpinion
from solomic.live.tracker import Tracker
from solomic.live.windows import latest, resampled
from solomic.messages import answers
from solomic.models.rejection import Rejection
from solomic.network import frames
from solomic.network.inference import Encoding
from solomic.numerics import single_threaded
from solomic.results.estimate import Estimate
from solomic.results.model import AnyModel, Model, PlaceModel

# The short window follows a moving source. The long one is tried where that is too little, as with speech.
SHORT_SECONDS = 0.5
LONG_SECONDS = 1.5
# What cannot be located counts as quiet if it is this much below the last sound that could, or at first this faint.
_QUIETER_DB = 15.0
_QUIET_DB = -55.0
# While a quiet room stays as it is, it is located only this often.
_IDLE_SECONDS = 2.0
# Cost: places are judged anew after so many ticks, and the detector is given only so many of them.
_JUDGED_TICKS, _MOST_CANDIDATES = 3, 5
_NOW_STEPS = frames.step_count(SHORT_SECONDS)
_TOO_QUIET = Estimate(reason="There is too little sound to locate.", quiet=True)
_NOBODY_SPEAKS = Estimate(reason="Nobody is speaking.", quiet=True)
_NOT_SPEECH = Estimate(reason="The sound is not speech.", quiet=True, rejection=Rejection.NOT_SPEECH)


@dataclass(frozen=True, slots=True)
class LocatedWindow:
    """One window of a stream, with its smoothed estimate."""

    estimate: Estimate
    heard: Recording  # the window that it rests on
    step: Recording | None  # one more tenth of a second, if that is speech, or with any sound above the room's noise
    overlap: bool = False  # several talk at once, or did a moment ago
    probabilities: Mapping[str, float] = field(default_factory=dict)  # of the places that are shown or were asked about


class Reader(ABC):
    """Answers for each tick, and rests while the room stays as it is."""

    model: AnyModel

    def __init__(self, encoder: StreamEncoder) -> None:
        self._encoder, self._quiet_db = encoder, _QUIET_DB
        self._stood_out = self._located = -math.inf
        self._stirred = 0.0  # when something last stood out or was located

    @abstractmethod
    def read(self, window: Recording, time: float, speech_only: bool) -> LocatedWindow:
        """Answer for the tick with which the window ends. The encoder has heard it."""

    def note(self, time: float) -> None:
        """Take note of every tick, also of one that is passed over."""
        if self._encoder.stands_out:
            self._stood_out = self._stirred = time

    def _is_idle(self, time: float) -> bool:
        return time - self._stirred > LONG_SECONDS and time - self._located < _IDLE_SECONDS

    def _judged(self, estimate: Estimate, heard: Recording, level_db: float, time: float) -> Estimate:
        """Marked as quiet if there is no answer and little sound."""
        if estimate.state == "ok":
            self._quiet_db = heard.level_db - _QUIETER_DB
        elif estimate.quiet or level_db < self._quiet_db:
            estimate = replace(estimate, quiet=True, reason=_TOO_QUIET.reason, rejection=None)
        self._located, self._stirred = time, self._stirred if estimate.quiet else time
        return replace(estimate, level_db=level_db, time=time)


class PositionReader(Reader):
    """Locates any sound in the short window, or else in the long one."""

    model: Model

    def __init__(self, model: Model, encoder: StreamEncoder) -> None:
        super().__init__(encoder)
        self.model, self._tracker = model, Tracker(model.region) if model.region else None

    def read(self, window: Recording, time: float, speech_only: bool) -> LocatedWindow:
        heard, window = latest(window, SHORT_SECONDS), latest(window, LONG_SECONDS)
        level_db = heard.level_db
        if self._is_idle(time):
            return LocatedWindow(replace(_TOO_QUIET, level_db=level_db, time=time), heard, None)
        estimate = self._locate(heard)
        if estimate.state != "ok" and heard.frames < window.frames and window.level_db > self._quiet_db:
            longer = self._locate(window)
            if longer.state == "ok":
                estimate, heard = longer, window
        estimate = replace(self._judged(estimate, heard, level_db, time), raw_position=estimate.position)
        if self._tracker and estimate.state == "ok":
            estimate = self._tracker.update(time, heard.seconds, estimate)
        return LocatedWindow(estimate, heard, latest(window, TICK_SECONDS) if self._encoder.stands_out else None)

    @single_threaded()
    def _locate(self, heard: Recording) -> Estimate:
        spectra = self.model.spectra(heard, self._encoder.analyse)
        return spectra if isinstance(spectra, Estimate) else self.model.answer(spectra, heard.rate)


@dataclass(frozen=True, eq=False)
class _Judgement:
    """What the latest sound is, until it is judged anew."""

    estimate: Estimate  # the recogniser's own
    heard: Recording
    scores: PlaceScores | None = None
    speech: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # for each of the latest steps


class PlaceReader(Reader):
    """Asks the network who sounds, and the recogniser whether that sound is really from there."""

    model: PlaceModel

    def __init__(self, model: PlaceModel, encoder: StreamEncoder) -> None:
        super().__init__(encoder)
        self.model, self._tracker = model, PlaceTracker(model.places)
        self._judgement: _Judgement | None = None
        self._judged_at, self._second_opinion = -math.inf, SecondOpinion()
        self._llr = np.zeros(len(model.places))  # the recogniser's latest

    def read(self, window: Recording, time: float, speech_only: bool) -> LocatedWindow:
        is_awake = time - self._stood_out <= SHORT_SECONDS + LAG_SECONDS
        if not is_awake if speech_only else self._is_idle(time):
            heard = latest(window, TICK_SECONDS if speech_only else SHORT_SECONDS)
            quiet = replace(_NOBODY_SPEAKS if speech_only else _TOO_QUIET, level_db=heard.level_db, time=time)
            return self._shown(quiet, heard, time)
        level_db = latest(window, SHORT_SECONDS).level_db
        if not self._judgement or round((time - self._judged_at) / TICK_SECONDS) >= _JUDGED_TICKS:
            self._judgement, self._judged_at = self._judge(window, time, is_awake, speech_only), time
        judgement, scores = self._judgement, self._judgement.scores
        estimate = replace(judgement.estimate, level_db=level_db, time=time)
        if speech_only:
            step = self._spoken_step(window, judgement.speech, time)
        else:
            estimate = self._judged(estimate, judgement.heard, level_db, time)
            step = latest(window, TICK_SECONDS) if self._encoder.stands_out or estimate.place else None
        if estimate.place:  # The tracker names the place if the detector agrees.
            estimate = replace(Estimate.rejected(Rejection.NEAR, answers.near(estimate.place), level_db), time=time)
        return replace(self._shown(estimate, judgement.heard, time, scores), step=step)

    def _shown(
        self, estimate: Estimate, heard: Recording, time: float, scores: PlaceScores | None = None
    ) -> LocatedWindow:
        shown = self._tracker.update(time, estimate, scores)
        by_site = dict(enumerate(scores.match.probabilities.tolist() if scores else ())) | self._tracker.shown
        probabilities = {self.model.places[site]: probability for site, probability in by_site.items()}
        return LocatedWindow(shown, heard, None, bool(scores and scores.overlap), probabilities)

    def _spoken_step(self, window: Recording, speech: np.ndarray, time: float) -> Recording | None:
        """The oldest tick that the last judgement covered and that is not handed on yet, if it is speech."""
        ticks_left = _JUDGED_TICKS - round((time - self._judged_at) / TICK_SECONDS)
        if not speech[-STEPS_PER_TICK * ticks_left :][:STEPS_PER_TICK].any():
            return None
        return latest(window, (_JUDGED_TICKS + 1) * TICK_SECONDS).part(0, round(TICK_SECONDS * window.rate))

    @single_threaded()
    def _judge(self, window: Recording, time: float, is_awake: bool, speech_only: bool) -> _Judgement:
        """Asleep, there is only steady sound, of which the recogniser has an exact estimate without the network."""
        activity, speech, overlap = np.zeros(len(self.model.places)), np.zeros(0, bool), False
        seconds = LONG_SECONDS
        if is_awake:
            encoding = self._encoder.latest()
            speech = encoding.speech > 0.5
            if speech_only and not (
                speech[-_NOW_STEPS:].any() and self._second_opinion.confirms(window, self._encoder.channel, time)
            ):
                nobody = _NOT_SPEECH if self._encoder.stands_out else _NOBODY_SPEAKS
                return _Judgement(nobody, latest(window, SHORT_SECONDS))
            by_step = self._detect(encoding, speech_only)
            activity = by_step[:, -_NOW_STEPS:].mean(1)
            at_once = ((by_step > 0.5).sum(0) > 1) | (encoding.overlap > 0.5)
            # Where one talker takes over from another, a frame holds both.
            overlap = bool(at_once.sum() > frames.step_count(frames.FRAME_SECONDS))
            seconds = _talk_seconds(by_step[activity.argmax()] > 0.5 if activity.max() > 0.5 else speech)
        heard = latest(window, seconds)
        analyse = partial(self._encoder.analyse, is_speech=bool(speech[-_NOW_STEPS:].any()))
        # Cost: places are compared only in the band that every sample rate has.
        spectra = self.model.spectra(resampled(heard, MIN_RATE), analyse)
        if isinstance(spectra, Estimate):
            return _Judgement(spectra, heard, speech=speech)
        match = self.model.recogniser.match(spectra, MIN_RATE)
        estimate, self._llr = Estimate.of_place(match, self.model.places), match.llr
        if match.rejection is Rejection.HUM:
            return _Judgement(estimate, heard, speech=speech)
        if spectra.steady:
            activity = match.probabilities * (match.rejection is None)
        # One talker from elsewhere can seem a little like two places.
        return _Judgement(estimate, heard, PlaceScores(activity, match, overlap and bool(match.llr.max() > 0)), speech)

    def _detect(self, encoding: Encoding, speech_only: bool) -> np.ndarray:
        """The probability that each place sounds in each step, as (places, steps). It is 0 for the unlikely places."""
        ranking, used = self._llr.copy(), self.model.inputs.used
        ranking[list(self._tracker.shown)] = np.inf
        candidates = np.argsort(-ranking)[:_MOST_CANDIDATES]
        channel = used.index(self._encoder.channel) if self._encoder.channel in used else 0
        found = encoding.activity(self.model.recogniser.unit_ripples[candidates, channel])
        by_step = np.zeros((len(ranking), len(encoding)))
        by_step[candidates] = found.speaking if speech_only else found.sounding
        return by_step


def _talk_seconds(is_active: np.ndarray) -> float:
    """How long ago the first active step was. With none, how long ago the first step was."""
    return (len(is_active) - int(is_active.argmax())) * frames.STEP_SECONDS + LAG_SECONDS
