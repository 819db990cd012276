"""Fit the scores of places and seats to the network: python -m solomic.network_training.calibrate SPEECH_FOLDER."""

import argparse
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from solomic.errors import SolomicError
from solomic.features.segments import Segments, cut_into_segments
from solomic.models.places.recogniser import Comparison, Recogniser
from solomic.models.score_calibration import FITTED, ScoreCalibration
from solomic.network_training.corpus import speech_files
from solomic.network_training.homes import PLACES, Home
from solomic.network_training.meetings import Meeting
from solomic.numerics import log_sum, single_threaded

_LEAST = ScoreCalibration(0.1, 0.1, 0.05, -5)
_MOST = ScoreCalibration(0.95, 3, 1.5, 5)
_WEIGHT_PRECISION = 0.1


class Trials(NamedTuple):
    """Some queries against one recogniser."""

    recogniser: Recogniser
    comparisons: Comparison  # stacked
    truths: np.ndarray  # (queries,): the place, or -1

    @classmethod
    def of(cls, recogniser: Recogniser, home: Home, asked: np.ndarray) -> "Trials":
        """Ask the flagged queries. Those from a place that the recogniser lacks are from elsewhere."""
        each = [recogniser.compare(query) for query in compress(home.queries, asked)]
        stacked = {name: np.array([getattr(one, name) for one in each]) for name in ("correlations", "reliability")}
        truths = np.where(home.truths > recogniser.sites.max(), -1, home.truths)
        return cls(recogniser, each[0]._replace(**stacked), truths[asked])

    def llr(self, calibration: ScoreCalibration) -> np.ndarray:
        """For every query and place."""
        return self.recogniser.scores_of(self.comparisons, calibration).llr

    def surprise(self, calibration: ScoreCalibration) -> float:
        """The sum of −log of the truths' probabilities, with their frequencies for the prior."""
        odds = self.llr(calibration) + np.log(np.sum(self.truths == 0) / np.sum(self.truths < 0))
        odds = np.c_[odds, np.zeros(len(odds))]
        return float(np.sum(log_sum(odds, 1) - odds[np.arange(len(odds)), self.truths]))


def trials_of(home: Home) -> Iterator[Trials]:
    """All queries against one, two and all places; then the short ones, once the places have learned the long ones."""
    cut = [list(cut_into_segments(take)) for take in home.takes]
    for count in (1, 2, PLACES):
        sites = np.repeat(np.arange(count), list(map(len, cut[:count])))
        taught = Recogniser.fit(Segments(tuple(chain(*cut[:count])), sites, sites, (), sites[:0], sites < 0))
        yield Trials.of(taught, home, np.ones(len(home.queries), bool))
    seconds = np.array([query.seconds for query in home.queries])
    is_long = seconds > np.median(seconds)
    learned = is_long & (home.truths >= 0)
    yield Trials.of(taught.with_segments(list(compress(home.queries, learned)), home.truths[learned]), home, ~is_long)


def cllr(own: np.ndarray, elsewhere: np.ndarray) -> float:
    """The cost in bits of LLRs for the true place and for sound from elsewhere: 0 if perfect, 1 if they say nothing."""
    return float(np.logaddexp(0, -own).mean() + np.logaddexp(0, elsewhere).mean()) / (2 * np.log(2))


def fit(trials: Sequence[Trials]) -> ScoreCalibration:
    """The calibration with the least cross-entropy."""
    count = sum(len(one.truths) for one in trials)
    found = optimize.minimize(
        lambda values: sum(one.surprise(ScoreCalibration(*values.tolist())) for one in trials) / count,
        FITTED,
        bounds=optimize.Bounds(_LEAST, _MOST),
        options={"eps": 2e-3, "maxiter": 20},
    )
    return ScoreCalibration(*found.x.round(2).tolist())


def report(trials: Sequence[Trials], calibration: ScoreCalibration) -> Iterator[str]:
    """The calibration as source text, and how it does on these very trials with each number of places."""
    yield f"FITTED = {calibration}"
    for count in (1, 2, PLACES):
        chosen = [one for one in trials if one.recogniser.sites.max() + 1 == count]
        llr, truths = (
            np.concatenate([one.llr(calibration) for one in chosen]),
            np.concatenate([one.truths for one in chosen]),
        )
        named, at = llr.max(1) > chosen[0].recogniser.threshold, truths >= 0
        right = np.mean((named & (llr.argmax(1) == truths))[at])
        cost = cllr(llr[at, truths[at]], llr[~at])
        yield f"With {count}: Cllr {cost:.3f} bits, {right:.1%} right, and {named[~at].mean():.1%} named from elsewhere"


def fit_log_odds(cues: np.ndarray, truths: np.ndarray) -> tuple[float, ...]:
    """The weights of a logistic regression from (pairs, cues) to flags. A weak prior keeps them finite."""

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = cues @ weights
        surprise = np.sum(np.logaddexp(0, log_odds) - truths * log_odds) + _WEIGHT_PRECISION * weights @ weights / 2
        return surprise, (special.expit(log_odds) - truths) @ cues + _WEIGHT_PRECISION * weights

    return tuple(optimize.minimize(cost, np.zeros(cues.shape[1]), jac=True).x.round(1).tolist())


@single_threaded()
def main() -> None:
    """Print the lines that belong in models/score_calibration.py."""
    parser = argparse.ArgumentParser(prog="python -m solomic.network_training.calibrate", description=__doc__)
    parser.add_argument("speech", type=Path, help="a folder of dry speech, with one talker in each file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--homes", type=int, default=20, help="how many to simulate, at about eight seconds each")
    parser.add_argument("--meetings", type=int, default=400, help="how many to simulate, at under a second each")
    options = parser.parse_args()
    try:
        files = speech_files(options.speech)
    except SolomicError as error:
        parser.error(str(error))
    homes = (Home.draw(files, np.random.default_rng([options.seed, number])) for number in range(options.homes))
    trials = [one for home in homes for one in trials_of(home)]
    print(*report(trials, fit(trials)), sep="\n", flush=True)
    rng = np.random.default_rng(options.seed)
    pairs = [some for _ in range(options.meetings) for some in Meeting.draw(files, rng).pairs(rng)]
    print(f"ONE_SEAT_WEIGHTS = {fit_log_odds(*map(np.concatenate, zip(*pairs, strict=True)))}")


if __name__ == "__main__":
    main()
