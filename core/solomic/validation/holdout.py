"""Cross-validation, for positions and places alike."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from solomic.features.folds import Folds
from solomic.features.spectra import Spectra
from solomic.models.match import Match, Matcher
from solomic.progress import Progress

M = TypeVar("M", bound=Match)


def cross_validate(
    model_for: Callable[[int], Matcher[M]], queries: Sequence[Spectra], folds: Folds, rate: int, progress: Progress
) -> list[M]:
    """Match each test query without the references that its fold hides.

    `model_for` gives the model for a query's number. That is mostly one model for all, since models can hide
    references without being fitted again.
    """
    matches = []
    for number, query in enumerate(queries):
        progress("Testing on held-out sound", number / len(queries))
        matches.append(model_for(number).match(query, rate, folds.held_out(number)))
    return matches
