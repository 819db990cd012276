"""How long jobs report. A callback cancels its job by raising `Cancelled`."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done and the share of the whole job that is finished."""

Report = Callable[[str, bool], object]
"""Work that has no end calls this from any thread, with a sentence of news and whether that names a problem."""


def silent(stage: str, share: float) -> None:
    """The progress callback of callers that do not watch."""


def between(progress: Progress, start: float, stop: float) -> Progress:
    """Give one part of a job the stretch from `start` to `stop` of the whole."""
    return lambda stage, share: progress(stage, start + share * (stop - start))
