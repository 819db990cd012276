"""Decides who says each cue of a transcript, from a timeline of turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from solomic.data.turn import Turn

# A word's time and a turn's edge are both rough. A change of speaker must explain this much more of the words' time.
_CHANGE_SECONDS = 0.15
_SHORTEST_SECONDS = 0.1  # that a word is taken to last; Whisper gives some no length
_NEAR_SECONDS = 1.0  # A cue in no turn goes to one that is this close.


class Word(NamedTuple):
    """Where a word begins in its cue's markup, and when it is said, in seconds."""

    offset: int
    start: float
    end: float


@dataclass(frozen=True)
class Cue:
    """One subtitle, or one segment of a transcript, with its times in seconds."""

    start: float
    end: float
    markup: str  # as in WebVTT: <, > and & are escaped, and <i>, <b> and <u> are styles
    words: tuple[Word, ...] = ()  # those that have times
    speaker: str | None = None


def assign_speakers(cues: Sequence[Cue], turns: Sequence[Turn]) -> list[Cue]:
    """Return the cues with their speakers. One whose words have times is split where the speaker changes."""
    starts, ends = np.array([(turn.start, turn.end) for turn in turns]).reshape(-1, 2).T
    named: list[Cue] = []
    for cue in cues:
        near = np.flatnonzero((starts < cue.end + _NEAR_SECONDS) & (ends > cue.start - _NEAR_SECONDS))
        named += _split(cue, [turns[index] for index in near.tolist()]) if len(near) else [cue]
    return named


def _split(cue: Cue, turns: list[Turn]) -> Iterator[Cue]:
    words = cue.words if len(cue.words) > 1 else (Word(0, cue.start, cue.end),)
    # Of speakers who explain the words equally well, the first wins: one with a place, whose turn fits the cue best.
    turns.sort(key=lambda turn: (not turn.label, abs(turn.start - cue.start) + abs(turn.end - cue.end)))
    speakers = list(dict.fromkeys(turn.label or None for turn in turns))
    shared = np.zeros((len(words), len(speakers)))  # the seconds of each word in which each speaker talks
    starts, ends = np.array([(word.start, max(word.end, word.start + _SHORTEST_SECONDS)) for word in words]).T
    for turn in turns:
        overlap = np.minimum(ends, turn.end) - np.maximum(starts, turn.start)
        shared[:, speakers.index(turn.label or None)] += overlap.clip(0)
    if not shared.any():
        nearest = min(turns, key=lambda turn: max(turn.start - cue.end, cue.start - turn.end))
        yield replace(cue, speaker=nearest.label or None)
        return
    runs = [list(run) for _, run in groupby(zip(_best_path(shared), words, strict=True), lambda pair: pair[0])]
    offsets = [0, *(run[0][1].offset for run in runs[1:]), len(cue.markup)]
    for index, run in enumerate(runs):
        start = run[0][1].start if index else cue.start
        end = run[-1][1].end if index < len(runs) - 1 else cue.end
        markup = cue.markup[offsets[index] : offsets[index + 1]].strip()
        yield Cue(start, max(end, start + 0.001), markup, speaker=speakers[run[0][0]])


def _best_path(shared: np.ndarray) -> list[int]:
    """Return each word's speaker, such that most time is explained with few changes (Viterbi's algorithm)."""
    totals = np.round(shared, 6)
    for word in range(1, len(totals)):
        totals[word] += np.maximum(totals[word - 1], totals[word - 1].max() - _CHANGE_SECONDS)
    path = [int(totals[-1].round(6).argmax())]
    for before in totals[-2::-1]:
        stays = before[path[-1]] > before.max() - _CHANGE_SECONDS + 1e-6
        path.append(path[-1] if stays else int(before.argmax()))
    return path[::-1]
