"""Makes audio files ready to be stored: whole, or a continuous recording cut into takes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.errors import InputError
from solomic.exchange.audio import Channels, audio_info, read_audio
from solomic.exchange.responses import looks_like_response
from solomic.exchange.source import Choice, ImportOptions, Question
from solomic.take import Incoming, Labels, Recording

PIECE_SECONDS = 1.0


def file_time(path: Path) -> str:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="milliseconds")


def whole_file(paths: Sequence[Path], labels: Labels, options: ImportOptions, marked: bool = False) -> Incoming:
    """`marked` says that the labels tell whether this is a response. Else the options do, or the sound is examined."""
    if not marked:
        labels = replace(labels, is_response=options.kind == "responses")
    load = read_audio if marked or options.kind or labels.excluded else _read_unmarked
    return Incoming(labels, partial(load, paths, options.channels))


def _read_unmarked(paths: Sequence[Path], channels: Channels) -> Recording:
    recording = read_audio(paths, channels)
    if looks_like_response(recording):
        raise Question(
            f"{paths[0].name} looks like an impulse response, and is not marked as one. What are these files? "
            "(If they are of both kinds, give a manifest a column 'response' with yes or no.)",
            [Choice("impulse responses", "kind", "responses"), Choice("recordings of a source", "kind", "recordings")],
        )
    return recording


def cut_at_marks(paths: Sequence[Path], marks: Sequence[tuple[float, Labels]], channels: Channels) -> list[Incoming]:
    """One labelled take centred on each mark, given in seconds, and unlabelled takes in between."""
    info = audio_info(paths, channels)
    limits.check_size(round(info.seconds / PIECE_SECONDS), 0)
    marks = sorted(marks, key=lambda mark: mark[0])
    if outside := [second for second, _ in marks if not 0 <= second <= info.seconds + PIECE_SECONDS / 2]:
        raise InputError(
            f"The mark at {outside[0]:g} s lies outside {paths[0].name}, which lasts {info.seconds:.1f} s. "
            "Count time_s in seconds from the start of the file."
        )
    first = marks[0][1]
    unlabelled = Labels(position=None, pass_number=first.pass_number)
    pieces: list[tuple[float, float, Labels]] = []
    done = 0.0
    for second, labels in marks:
        # Near an end of the file a shorter take keeps its middle closer to the mark.
        half = float(np.clip(min(second, info.seconds - second), limits.MIN_SECONDS, PIECE_SECONDS / 2))
        start = max(0.0, min(second - half, info.seconds - 2 * half))
        pieces += [(*span, unlabelled) for span in _fill(done, start)]
        done = min(start + 2 * half, info.seconds)
        pieces.append((start, done, labels))
    pieces += [(*span, unlabelled) for span in _fill(done, info.seconds)]
    began = datetime.fromisoformat(first.time)
    return [
        Incoming(
            replace(
                labels,
                source=f"{first.source} at {(start + stop) / 2:.1f} s",
                time=(began + timedelta(seconds=start)).isoformat(timespec="milliseconds"),
            ),
            partial(read_audio, paths, channels, (round(start * info.rate), round(stop * info.rate))),
        )
        for start, stop, labels in pieces
    ]


def _fill(start: float, stop: float) -> list[tuple[float, float]]:
    count = max(0, round((stop - start) / PIECE_SECONDS))
    return list(pairwise(np.linspace(start, stop, count + 1).tolist()))
