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
from solomic.exchange.audio import AudioInfo, Channels, audio_info, read_audio
from solomic.exchange.responses import looks_like_response
from solomic.exchange.source import Choice, ImportOptions, Question
from solomic.method.features.spectra import analyse
from solomic.motion.log import PIECE_SECONDS, TAKE_SECONDS, TAKES_PER_PIECE, Log, stretch_name
from solomic.motion.odometer import Odometer
from solomic.space import Space
from solomic.take import Incoming, Labels, Recording

# Readings that come at least this often are a log, which labels every piece. Rarer ones are marks.
LOG_SECONDS = 1.5
_LONGEST_GAP_SECONDS = 2.0
_SPEED_SAMPLES = 7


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
    unlabelled = Labels(position=None, pass_number=first.pass_number, batch=first.batch)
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
    return _takes(paths, channels, info, first, pieces)


def cut_by_log(
    paths: Sequence[Path], readings: Sequence[tuple[float, Labels]], space: Space, channels: Channels
) -> list[Incoming]:
    """Short takes wherever the log knows the way. A reading without a position is a gap in it."""
    info = audio_info(paths, channels)
    known = sorted({second: labels for second, labels in readings if labels.position}.items())
    times = np.array([second for second, _ in known])
    if np.count_nonzero((times >= 0) & (times <= info.seconds)) < max(len(times) / 2, 2):
        raise InputError(
            f"Most of the log lies outside {paths[0].name}, which lasts {info.seconds:.1f} s, or has no position. "
            "Count time_s in seconds from the start of the file."
        )
    limits.check_size(round(min(np.ptp(times), info.seconds) / TAKE_SECONDS), 0)
    log = Log(space, times, np.array([labels.position for _, labels in known]))
    pieces: list[tuple[float, float, Labels]] = []
    for run in np.split(times, np.flatnonzero(np.diff(times) > max(_LONGEST_GAP_SECONDS, 3 * log.interval)) + 1):
        for start, stop in _fill(max(run[0], 0), min(run[-1], info.seconds), TAKE_SECONDS):
            first, last = np.searchsorted(times, [start, stop])
            during = [labels for _, labels in known[first : max(last, first + 1)]]
            labels = next((labels for labels in during if labels.excluded), during[0])
            stretch = stretch_name(f"{known[0][1].source} {known[0][1].time}", len(pieces))
            pieces.append((start, stop, replace(log.place(start, stop).on(labels), stretch=stretch)))
    if not pieces:
        raise InputError(f"The log covers less than a second of {paths[0].name}. Count time_s in seconds.")
    return _takes(paths, channels, info, known[0][1], pieces)


def moves_too_fast(takes: Sequence[Incoming]) -> bool:
    """By the sound of a few pairs of neighbouring seconds."""
    verdicts, pairs = [], range(0, len(takes) - 2 * TAKES_PER_PIECE + 1, TAKES_PER_PIECE)
    for first in pairs[:: max(len(pairs) // _SPEED_SAMPLES, 1)]:
        parts = [take.load() for take in takes[first : first + 2 * TAKES_PER_PIECE]]
        odometer = Odometer(rate := parts[0].rate)
        for samples in np.array_split(np.concatenate([part.samples for part in parts]), 2):
            odometer.add(analyse(Recording(samples, rate)))
        verdicts += odometer.too_fast
    return 2 * sum(verdicts) > len(verdicts)


def _takes(
    paths: Sequence[Path], channels: Channels, info: AudioInfo, first: Labels, pieces: list[tuple[float, float, Labels]]
) -> list[Incoming]:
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


def _fill(start: float, stop: float, length: float = PIECE_SECONDS) -> list[tuple[float, float]]:
    count = max(0, round((stop - start) / length))
    return list(pairwise(np.linspace(start, stop, count + 1).tolist()))
