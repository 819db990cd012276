"""Asks a model about audio files, and gives its answers as estimates, as a timeline and as rows of a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from solomic.data.space import Space
from solomic.data.take import Recording
from solomic.data.turn import Turn
from solomic.errors import InputError
from solomic.io.audio import Audio, ChannelNumbers, audio_info, read_audio, read_blocks
from solomic.progress import Progress, silent
from solomic.results.answering import locate_recording
from solomic.results.estimate import Estimate
from solomic.results.model import AnyModel

# A timeline asks about windows of two such steps, and each answer speaks for the step at the window's middle.
_STEP_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 2.0  # within one turn


def locate_file(
    model: AnyModel, audio: Audio, name: str, channels: ChannelNumbers = None, audio_track: int | None = None
) -> Estimate:
    """Locate a whole file. One that cannot be used gives a failed estimate, so that others are still answered."""
    try:
        recording = read_audio(audio, channels, audio_track=audio_track, skip_gaps=True)
        return replace(locate_recording(model, recording), file=name)
    except InputError as error:
        return Estimate(reason=str(error), failed=True, file=name)


def locate_turns(
    model: AnyModel,
    audio: Audio,
    name: str,
    channels: ChannelNumbers = None,
    progress: Progress = silent,
    audio_track: int | None = None,
) -> tuple[Estimate, list[Turn]]:
    """Return the answer for where most of a file's sound came from, and its timeline. It may have any length."""
    space, runs, refusals = model.space, list[_Run](), Counter[str | None]()
    try:
        info = audio_info(audio, channels, audio_track)
        for start, end, window in _windows(read_blocks(audio, _STEP_SECONDS, channels, audio_track), info.seconds):
            progress("Locating", end / info.seconds)
            start, end = _outside_gaps(start, end, info.gaps)
            if end <= start:
                continue
            estimate = locate_recording(model, window)
            if estimate.state != "ok" or estimate.mirror:  # A turn has room for one label.
                refusals[estimate.reason or "The microphones hear two directions alike."] += 1
            elif runs and start - runs[-1].end <= _LONGEST_PAUSE_SECONDS and _agree(space, runs[-1].heard[0], estimate):
                runs[-1].end = end
                runs[-1].heard.append(estimate)
            else:
                runs.append(_Run(start, end, [estimate]))
    except InputError as error:
        return Estimate(reason=str(error), failed=True, file=name), []
    if not runs:
        reason = refusals.most_common(1)[0][0] if refusals else "It is empty."
        return Estimate(reason=reason, file=name, remark=info.remark or None), []
    totals = Counter(one.place for run in runs for one in run.heard)
    main = max(runs, key=lambda run: (totals[run.heard[0].place], len(run.heard))).heard
    answer = replace(main[len(main) // 2], file=name, remark=info.remark or None)
    return answer, [run.turn(space, name) for run in runs]


@dataclass
class _Run:
    """Neighbouring windows whose answers agree, which make one turn."""

    start: float
    end: float
    heard: list[Estimate]

    def turn(self, space: Space, file: str) -> Turn:
        positions = np.array([space.position(one.position) for one in self.heard if one.position])
        position = space.named(space.mean(positions).round(4)) if len(positions) else None
        return Turn(self.start, self.end, self.heard[0].place, file, position)


def _windows(blocks: Iterator[Recording], seconds: float) -> Iterator[tuple[float, float, Recording]]:
    """Yield each pair of neighbouring blocks as one window, with the times that its answer speaks for."""
    previous, start, frames = None, 0.0, 0
    for block in blocks:
        frames += block.frames
        is_last = frames / block.rate >= seconds
        if previous or is_last:
            end = seconds if is_last else frames / block.rate - _STEP_SECONDS / 2
            samples = np.concatenate([previous.samples, block.samples]) if previous else block.samples
            yield start, end, Recording(samples, block.rate)
            start = end
        previous = block


def _outside_gaps(start: float, end: float, gaps: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Trim a span that begins or ends where the file has no sound."""
    for first, last in gaps:
        start, end = last if first <= start < last else start, first if first < end <= last else end
    return start, end


def _agree(space: Space, one: Estimate, other: Estimate) -> bool:
    """Whether they name one place, or their intervals overlap."""
    if not (one.position and other.position and one.interval and other.interval):
        return one.place == other.place
    apart = np.abs(space.difference(space.position(one.position), space.position(other.position)))
    widths = np.diff([[interval[name] for name in space.names] for interval in (one.interval, other.interval)])[..., 0]
    return bool((apart <= np.where(widths < 0, widths + 360, widths).sum(0) / 2 + 1e-9).all())


def estimate_header(space: Space) -> list[str]:
    """Return the titles of the columns of `estimate_row`."""
    return [title for title, _ in _columns(space, Estimate())]


def estimate_row(space: Space, estimate: Estimate) -> list[object]:
    """Return an estimate as a row of a table."""
    return [value for _, value in _columns(space, estimate)]


def _columns(space: Space, one: Estimate) -> list[tuple[str, object]]:
    """Return each column's title and value. They are pairs, since an axis may have another column's title."""

    def by_axis(suffix: str, position: dict[str, float] | None) -> list[tuple[str, object]]:
        return [(name + suffix, position[name] if position else None) for name in space.names]

    first = [("file", one.file), ("time_s", one.time), ("status", one.state)]
    level, remark = [("level_db", one.level_db), ("reason", one.reason)], ("remark", one.remark)
    if space.is_places:
        named = [("place", one.place), ("probability", one.probability), ("place_true", one.true_place)]
        return [*first, *named, *level, remark]
    low, high = one.interval_ends
    positions = {"": one.position, "_low": low, "_high": high, "_diffusion": one.diffusion_position, "_true": one.truth}
    found = [column for pair in positions.items() for column in by_axis(*pair)]
    measures = [("temperature_change_c", one.temperature_change_c), *level, ("offset_m", one.offset), remark]
    return [*first, *found, *measures, *by_axis("_mirror", one.mirror)]
