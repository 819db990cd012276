"""Turns audio files into takes: each file whole, or a long one cut at stretches, at marks or by a log."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import compress, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solomic import limits
from solomic.data.space import Space
from solomic.data.take import Incoming, Labels, Recording
from solomic.errors import InputError
from solomic.features.spectra import analyse
from solomic.io.audio import AudioInfo, audio_info, read_audio
from solomic.io.dataset import LeftOut
from solomic.io.options import Choice, ImportOptions, Question
from solomic.io.responses import looks_like_response
from solomic.messages.takes import TOO_FAST
from solomic.motion.jumps import find_jumps
from solomic.motion.log import SEGMENT_SECONDS, TAKE_SECONDS, TAKES_PER_SEGMENT, PositionLog, blurred, stretch_name
from solomic.motion.odometer import Odometer
from solomic.showing import some_of

# Readings that come at least this often are a log, which labels every segment. Rarer ones are marks.
LOG_SECONDS = 1.5
_LONGEST_GAP_SECONDS = 2.0
_SPEED_SAMPLES = 7
_BANGS = re.compile(r"(?i)(?<![a-z])(hand)?(clap|balloon|snap|knock)s?(?![a-z])")
Segment = tuple[float, float, Labels]  # from and to, in seconds


def file_time(path: Path) -> str:
    """Return when a file was last changed, in ISO 8601."""
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="milliseconds")


def whole_file(paths: Sequence[Path], labels: Labels, options: ImportOptions, marked: bool = False) -> Incoming:
    """Make one take of a whole recording.

    `marked` says that the labels tell whether it is an impulse response. Else the options do, or the sound is examined.
    """
    if not marked:
        labels = replace(labels, is_response=options.kind == "responses")
    load = _read_whole if marked or options.kind or labels.excluded else _read_unmarked
    return Incoming(labels, partial(load, paths, options))


def _read_whole(paths: Sequence[Path], options: ImportOptions) -> Recording:
    return read_audio(paths, options.channels, audio_track=options.audio_track, skip_gaps=True)


def _read_unmarked(paths: Sequence[Path], options: ImportOptions) -> Recording:
    recording = _read_whole(paths, options)
    if not _BANGS.search("/".join(paths[0].parts[-2:])) and looks_like_response(recording):
        raise Question(
            f"{paths[0].name} looks like an impulse response, and is not marked as one. What are these files? "
            "(If they are of both kinds, give a manifest a column 'response' with yes or no.)",
            [
                Choice("impulse responses", "kind", "responses"),
                Choice("recordings of a source, such as claps", "kind", "recordings"),
            ],
        )
    return recording


class Cut(NamedTuple):
    """The takes that were cut from one recording, with what the user should know of it."""

    takes: list[Incoming]
    remarks: list[str]
    left_out: Sequence[LeftOut] = ()


def cut_stretches(paths: Sequence[Path], stretches: Sequence[Segment], options: ImportOptions) -> Cut:
    """Make a take of each stretch, or several of a long one. Sound with two labels goes with neither."""
    info, name = audio_info(paths, options.channels, options.audio_track), stretches[0][2].source
    longest = int(min(limits.MAX_SECONDS, limits.MAX_SAMPLES / info.rate / info.channels)) - 1
    spans = np.clip([(start, stop) for start, stop, _ in stretches], 0, info.seconds)
    gaps = _long_gaps(info)
    edges = np.unique([*spans, *gaps])
    owners, disputed = np.full(len(edges), -1), np.zeros(len(edges), bool)  # from each edge to the next
    sites: dict[object, int] = {(None, ""): 0}
    site_of = np.array([sites.setdefault((labels.position, labels.place), len(sites)) for *_, labels in stretches])
    for index in np.lexsort((spans[:, 0], site_of == 0)):
        own = slice(*np.searchsorted(edges, spans[index]))
        disputed[own] |= (owners[own] >= 0) & (site_of[owners[own]] != site_of[index]) & (site_of[index] > 0)
        owners[own] = np.where(owners[own] < 0, index, owners[own])
    owners[disputed] = -1
    left_out = [LeftOut(f"{name} at {start:g} s", "a point, not a stretch") for start, stop in spans if start == stop]
    for gap in gaps:
        if (owners[own := slice(*np.searchsorted(edges, gap))] >= 0).any():
            left_out.append(LeftOut(_span_name(name, *gap), "the file has no sound there"))
        owners[own] = -1
    segments: list[Segment] = []
    for first, last in pairwise(np.flatnonzero(np.diff(owners, prepend=-1))):
        if owners[first] >= 0:
            start, stop, labels = edges[first], edges[last], stretches[owners[first]][2]
            if stop - start < limits.MIN_SECONDS - 1e-9 and not labels.is_response:
                left_out.append(LeftOut(_span_name(name, start, stop), f"shorter than {limits.MIN_SECONDS:g} s"))
            else:
                ends = np.linspace(start, stop, math.ceil((stop - start) / longest) + 1).tolist()
                segments += [(*span, labels) for span in pairwise(ends)]
    overlap = np.diff(edges)[disputed[:-1]].sum()
    remarks = [f"Of {name}, {overlap:.3g} s have two labels at once, and are left out."] if overlap >= 0.05 else []
    return Cut(_takes(paths, options, info, stretches[0][2], segments, _span_name), remarks, left_out)


def cut_at_marks(paths: Sequence[Path], marks: Sequence[tuple[float, Labels]], options: ImportOptions) -> Cut:
    """Make a labelled take around each mark, given in seconds, and unlabelled takes in between."""
    info = audio_info(paths, options.channels, options.audio_track)
    limits.check_size(round(info.seconds / SEGMENT_SECONDS), 0)
    marks = sorted(marks, key=lambda mark: mark[0])
    if outside := [second for second, _ in marks if not 0 <= second <= info.seconds + SEGMENT_SECONDS / 2]:
        raise InputError(
            f"The mark at {outside[0]:g} s lies outside {paths[0].name}, which lasts {info.seconds:.1f} s. "
            "Count the times from the start of the file."
        )
    first = marks[0][1]
    unlabelled = Labels(position=None, pass_number=first.pass_number, batch=first.batch)
    segments: list[Segment] = []
    done = 0.0
    for second, labels in marks:
        # Near an end of the file a shorter take keeps its middle closer to the mark.
        half = float(np.clip(min(second, info.seconds - second), limits.MIN_SECONDS, SEGMENT_SECONDS / 2))
        start = max(0.0, min(second - half, info.seconds - 2 * half))
        segments += [(*span, unlabelled) for span in _fill(done, start)]
        done = min(start + 2 * half, info.seconds)
        segments.append((start, done, labels))
    segments += [(*span, unlabelled) for span in _fill(done, info.seconds)]
    remark = f"{paths[0].name} is cut into takes of about a second, labelled at its marks."
    return Cut(_takes(paths, options, info, first, _with_sound(segments, info)), [remark])


def cut_by_log(
    paths: Sequence[Path], readings: Sequence[tuple[float, Labels]], space: Space, options: ImportOptions
) -> Cut:
    """Make short takes wherever a log of positions covers the sound. A reading without one is a gap in it."""
    info, name = audio_info(paths, options.channels, options.audio_track), paths[0].name
    known, remarks = _believable(name, [reading for reading in readings if reading[1].position], space, options)
    times = np.array([second for second, _ in known])
    if np.count_nonzero((times >= 0) & (times <= info.seconds)) < max(len(times) / 2, 2):
        raise InputError(
            f"Most of the log lies outside {name}, which lasts {info.seconds:.1f} s, or has no position. "
            "Count the times from the start of the file."
        )
    limits.check_size(round(min(np.ptp(times), info.seconds) / TAKE_SECONDS), 0)
    log = PositionLog(space, times, np.array([labels.position for _, labels in known]))
    segments: list[Segment] = []
    for run in np.split(times, np.flatnonzero(np.diff(times) > max(_LONGEST_GAP_SECONDS, 3 * log.interval)) + 1):
        for start, stop in _fill(max(run[0], 0), min(run[-1], info.seconds), TAKE_SECONDS):
            first, last = np.searchsorted(times, [start, stop])
            during = [labels for _, labels in known[first : max(last, first + 1)]]
            labels = next((labels for labels in during if labels.excluded), during[0])
            stretch = stretch_name(f"{known[0][1].source} {known[0][1].time}", len(segments))
            segments.append((start, stop, replace(log.label(start, stop).on(labels), stretch=stretch)))
    if not (segments := _with_sound(segments, info)):
        raise InputError(f"The log covers less than a second of {name}. Check the unit of its times.")
    takes = _takes(paths, options, info, known[0][1], segments)
    remarks.insert(0, f"{name} is cut into takes of half a second, labelled by its log.")
    if _moves_too_fast(takes):
        remarks.append(f"{TOO_FAST} Record {name} again at half the speed or less.")
        takes = [replace(take, labels=blurred(take.labels)) for take in takes]
    return Cut(takes, remarks)


def _believable(
    name: str, readings: list[tuple[float, Labels]], space: Space, options: ImportOptions
) -> tuple[list[tuple[float, Labels]], list[str]]:
    """Return the readings in order of time, less those that no source can have caused, and a remark on those."""
    known = sorted(dict(readings).items())
    if len(known) < 3:
        return known, []
    times, positions = np.array([second for second, _ in known]), np.array([labels.position for _, labels in known])
    written = np.array([second for second, _ in readings])
    if 0 < len(back := np.flatnonzero(np.diff(written) < -_LONGEST_GAP_SECONDS)) < len(written) / 10:
        raise InputError(
            f"The log of {name} goes back from {written[back[0]]:g} s to {written[back[0] + 1]:g} s. If its clock "
            "started again, correct the times; otherwise sort the rows by them."
        )
    if options.jumps == "real":
        return known, []
    jumps = find_jumps(space, times, positions)
    lost = jumps.lost.copy()
    if len(jumps.lasting):
        after = jumps.lasting[0]
        before = np.flatnonzero(~lost[:after])[-1]
        if not options.jumps:
            raise Question(
                f"At {times[after]:g} s, the log of {name} jumps from {space.format(positions[before])} to "
                f"{space.format(positions[after])}, and goes on from there. Did the source?",
                [
                    Choice("no, the tracker lost its origin: use the log only up to there", "jumps", "faults"),
                    Choice("yes: believe every reading", "jumps", "real"),
                ],
            )
        lost[after:] = True
    ends = np.flatnonzero(np.diff(lost, prepend=False, append=False)).reshape(-1, 2) - [0, 1]
    stretches = [
        f"{times[first]:g} to {times[last]:g} s" if last > first else f"{times[first]:g} s" for first, last in ends
    ]
    remark = f"The log of {name} makes impossible jumps at {some_of(stretches, 5)}. Those readings are not used."
    return list(compress(known, ~lost)), [remark] if stretches else []


def _moves_too_fast(takes: Sequence[Incoming]) -> bool:
    """Judge by the sound of a few pairs of neighbouring seconds whether the source moved too fast."""
    verdicts, pairs = [], range(0, len(takes) - 2 * TAKES_PER_SEGMENT + 1, TAKES_PER_SEGMENT)
    for first in pairs[:: max(len(pairs) // _SPEED_SAMPLES, 1)]:
        parts = [take.load() for take in takes[first : first + 2 * TAKES_PER_SEGMENT]]
        odometer = Odometer(rate := parts[0].rate)
        for samples in np.array_split(np.concatenate([part.samples for part in parts]), 2):
            odometer.add(analyse(Recording(samples, rate)))
        verdicts += odometer.too_fast
    return 2 * sum(verdicts) > len(verdicts)


def _long_gaps(info: AudioInfo) -> list[tuple[float, float]]:
    """Return the gaps in a file's sound at which a take ends. A take just goes on after a shorter one."""
    return [(start, stop) for start, stop in info.gaps if stop - start >= limits.MIN_SECONDS]


def _with_sound(segments: list[Segment], info: AudioInfo) -> list[Segment]:
    """Return the short segments that touch no gap."""
    edges = np.ravel(info.gaps)
    before = np.searchsorted(edges, [start for start, _, _ in segments], "right")
    return list(
        compress(segments, (before % 2 == 0) & (before == np.searchsorted(edges, [one[1] for one in segments])))
    )


def _span_name(file: str, start: float, stop: float) -> str:
    return f"{file} from {round(start, 2):g} to {round(stop, 2):g} s"


def _middle_name(file: str, start: float, stop: float) -> str:
    return f"{file} at {(start + stop) / 2:.1f} s"


def _takes(
    paths: Sequence[Path],
    options: ImportOptions,
    info: AudioInfo,
    first: Labels,
    segments: list[Segment],
    named: Callable[[str, float, float], str] = _middle_name,
) -> list[Incoming]:
    """Return a take for each segment, whose audio is read when it is needed."""
    began = datetime.fromisoformat(first.time)
    read = partial(read_audio, paths, options.channels, audio_track=options.audio_track, skip_gaps=True)
    return [
        Incoming(
            replace(
                labels,
                source=named(first.source, start, stop),
                time=(began + timedelta(seconds=start)).isoformat(timespec="milliseconds"),
            ),
            partial(read, (round(start * info.rate), round(stop * info.rate))),
        )
        for start, stop, labels in segments
    ]


def _fill(start: float, stop: float, length: float = SEGMENT_SECONDS) -> list[tuple[float, float]]:
    """Divide a span evenly into parts of about this length."""
    count = max(0, round((stop - start) / length))
    return list(pairwise(np.linspace(start, stop, count + 1).tolist()))
