"""Fit the recogniser's scores to the packaged network: python -m solomic.network_training.calibrate SPEECH_FOLDER."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize

from solomic.errors import SolomicError
from solomic.features.segments import Segments, cut_into_segments
from solomic.models.places.recogniser import Comparison, Recogniser
from solomic.models.score_calibration import FITTED, ScoreCalibration
from solomic.network_training.corpus import speech_files
from solomic.network_training.homes import PLACES, Home
from solomic.numerics import log_sum, single_threaded

_BOUNDS = ((0.1, 0.95), (0.1, 3), (0.05, 1.5), (0, 4), (-5, 5), (-5, 5))


class Trials(NamedTuple):
    """Some queries against one recogniser."""

    recogniser: Recogniser
    comparisons: Comparison  # stacked
    truths: np.ndarray


def trials_of(home: Home) -> Iterator[Trials]:
    """All queries against the taught places; then the short ones, once the places have learned the long ones."""
    cut = [list(cut_into_segments(take)) for take in home.takes]
    sites = np.repeat(np.arange(PLACES), list(map(len, cut)))
    spectra = tuple(segment for own in cut for segment in own)
    taught = Recogniser.fit(Segments(spectra, sites, sites, (), sites[:0], np.zeros(len(sites), bool)))
    seconds = np.array([query.seconds for query in home.queries])
    is_long = seconds > np.median(seconds)
    learned = np.flatnonzero(is_long & (home.truths >= 0))
    grown = taught.with_segments([home.queries[row] for row in learned], home.truths[learned])
    for recogniser, rows in ((taught, np.arange(len(seconds))), (grown, np.flatnonzero(~is_long))):
        each = [recogniser.compare(home.queries[row]) for row in rows]
        correlations, reliability = (
            np.array([one.correlations for one in each]),
            np.array([one.reliability for one in each]),
        )
        yield Trials(
            recogniser, each[0]._replace(correlations=correlations, reliability=reliability), home.truths[rows]
        )


def llrs(trials: Sequence[Trials], calibration: ScoreCalibration) -> np.ndarray:
    """The LLR of every query for every place of its home: (queries, places)."""
    return np.concatenate([one.recogniser.scores_of(one.comparisons, calibration).llr for one in trials])


def cross_entropy(llr: np.ndarray, truths: np.ndarray) -> float:
    """In nats for each query, where half of them come from elsewhere."""
    odds = np.c_[llr - np.log(PLACES), np.zeros(len(llr))]
    return float(np.mean(log_sum(odds, 1) - odds[np.arange(len(odds)), truths]))


def cllr(llr: np.ndarray, truths: np.ndarray) -> float:
    """The cost in bits of the LLRs of a place against elsewhere: 0 if they are perfect, and 1 if they say nothing."""
    own, elsewhere = llr[truths >= 0, truths[truths >= 0]], llr[truths < 0]
    return float(np.logaddexp(0, -own).mean() + np.logaddexp(0, elsewhere).mean()) / (2 * np.log(2))


def fit(trials: Sequence[Trials]) -> ScoreCalibration:
    """The calibration with the least cross-entropy."""
    truths = np.concatenate([one.truths for one in trials])
    found = optimize.minimize(
        lambda values: cross_entropy(llrs(trials, ScoreCalibration(*values.tolist())), truths),
        FITTED,
        bounds=_BOUNDS,
        options={"eps": 2e-3, "maxiter": 15},
    )
    return ScoreCalibration(*found.x.round(2).tolist())


def report(trials: Sequence[Trials], calibration: ScoreCalibration) -> str:
    """The calibration as source text, and how it does on these very trials."""
    llr, truths = llrs(trials, calibration), np.concatenate([one.truths for one in trials])
    named = llr.max(1) > trials[0].recogniser.threshold
    right = np.mean((named & (llr.argmax(1) == truths))[truths >= 0])
    return (
        f"FITTED = {calibration}\nCllr {cllr(llr, truths):.3f} bits on {len(truths):,} queries. "
        f"Right at the places: {right:.1%}. Named from elsewhere: {named[truths < 0].mean():.1%}."
    )


@single_threaded()
def main() -> None:
    """Print the line that belongs in models/score_calibration.py."""
    parser = argparse.ArgumentParser(prog="python -m solomic.network_training.calibrate", description=__doc__)
    parser.add_argument("speech", type=Path, help="a folder of dry speech, with one talker in each file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--homes", type=int, default=24, help="how many to simulate, at about eight seconds each")
    options = parser.parse_args()
    try:
        files = speech_files(options.speech)
    except SolomicError as error:
        parser.error(str(error))
    homes = (Home.draw(files, np.random.default_rng([options.seed, number])) for number in range(options.homes))
    trials = [one for home in homes for one in trials_of(home)]
    print(report(trials, fit(trials)))


if __name__ == "__main__":
    main()
