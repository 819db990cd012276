"""The sentences about a model's answers to a test set."""

import numpy as np

from solomic.data.space import Space
from solomic.showing import counted
from solomic.validation.confusion import Confusion
from solomic.validation.metrics import Scores


def position_headline(scores: Scores, coverage: float | None, space: Space) -> list[tuple[str, str]]:
    """The main figures of positions, each under its caption."""
    return [
        ("RMS error", space.format_distance(scores.rmse)),
        ("Median error", space.format_distance(scores.median)),
        ("Answered", _percent(scores.answered)),
        ("90% intervals that hold", _percent(coverage)),
    ]


def place_headline(table: Confusion) -> list[tuple[str, str]]:
    """The main figures of places, each under its caption."""
    return [("Right", _percent(table.right)), ("Wrong", _percent(table.wrong)), ("Answered", _percent(table.answered))]


def details(
    name: str, *, asked: int, known: int, failed: int, diffusion: Scores | None, table: Confusion | None, space: Space
) -> list[str]:
    """What goes with the headline. Of the recordings that were `asked`, the model was trained on `known`."""
    sentences = [f"{counted(asked, 'recording')} from {name}."]
    if known:
        sentences.append(f"The model was trained on {known:,} of them, so these figures are too good.")
    if diffusion and diffusion.answered:
        rmse, median = map(space.format_distance, (diffusion.rmse, diffusion.median))
        sentences.append(
            f"The diffusion map alone answered {_percent(diffusion.answered)}, with an RMS error of "
            f"{rmse} and a median of {median}."
        )
    if table and (elsewhere := table.counts[-1]).any():
        sentences.append(f"Of {elsewhere.sum():,} from other places, {elsewhere[:-1].sum():,} were given a name.")
    if failed:
        sentences.append(f"{counted(failed, 'file')} could not be read.")
    return sentences


def remarks(left_out: int, response_seconds: float | None) -> list[str]:
    """How the test set was used. `response_seconds` is None unless it held impulse responses."""
    said = [f"Left out as unlabelled or excluded: {counted(left_out, 'recording')}."] if left_out else []
    if response_seconds:
        said.append(f"Each impulse response was tested as {response_seconds:g} s of white noise played through it.")
    return said


def _percent(share: float | None) -> str:
    """Word a share as a percentage, which is never rounded to all or to none."""
    return "–" if share is None else f"{share if share in (0, 1) else np.clip(share, 0.01, 0.99):.0%}"
