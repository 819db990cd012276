"""A timeline of where sound came from, written for spreadsheets and label editors so that it imports again."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from solomic.data.turn import Turn
from solomic.errors import InputError
from solomic.io.joining import JOINT, joined_name
from solomic.io.writing import replacing, write_csv

TURN_FORMATS = {".csv": "CSV table", ".txt": "Audacity labels", ".rttm": "RTTM", ".TextGrid": "Praat TextGrid"}
# A label file belongs to the audio of its own name. Where that is not so, a comment or a point label begins thus.
RECORDING_TAG = "recording: "
_DECIMALS = 3


def check_turns_path(path: str | Path, recordings: int = 1) -> None:
    """Raise unless the turns of so many recordings can be written under this name. For use before the work."""
    suffix = Path(path).suffix.lower()
    if suffix not in map(str.lower, TURN_FORMATS):
        endings = ", ".join(f"{ending} ({name})" for ending, name in TURN_FORMATS.items())
        raise InputError(f"The format of {path} is not known. End the name in one of {endings}.")
    if recordings > 1 and suffix in (".txt", ".textgrid"):
        raise InputError(
            f"{path} can hold the turns of one recording, not {recordings}. End the name in .csv or .rttm."
        )


def write_turns(path: str | Path, turns: Iterable[Turn]) -> None:
    """In the format of the name's ending. Turns without a label are left out, and a file that exists is replaced."""
    path = Path(path)
    kept = [
        replace(turn, file=_from(path.parent, turn.file), start=start, end=end)
        for turn in turns
        if turn.label and (end := round(turn.end, _DECIMALS)) > (start := round(turn.start, _DECIMALS))
    ]
    check_turns_path(path, len({turn.file for turn in kept}))
    _WRITERS[path.suffix.lower()](path, kept)


def _from(folder: Path, file: str) -> str:
    """The way to the audio from the folder that the turns are written to."""
    if JOINT in file and not os.path.exists(file):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return joined_name([_from(folder, part) for part in file.split(JOINT)])
    audio = Path(file).parent.resolve() / Path(file).name
    try:
        return file and Path(os.path.relpath(audio, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return str(audio)


def _tags(turns: Sequence[Turn], name_of: Callable[[str], str]) -> list[str]:
    """For the recordings that would not be found by the name which the format gives them."""
    files = dict.fromkeys(turn.file for turn in turns if turn.file)
    return [RECORDING_TAG + file for file in files if os.path.splitext(file)[0] != name_of(file)]  # noqa: PTH122


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as draft:
        draft.write_text("".join(f"{line}\n" for line in lines), "utf-8", "replace")


def _write_table(path: Path, turns: Sequence[Turn]) -> None:
    axes = list(next((turn.position for turn in turns if turn.position), ()))
    rows = ([t.file, t.start, t.end, *(t.position.values() if t.position else [t.place])] for t in turns)
    write_csv(path, ["file", "start_s", "end_s", *(axes or ["place"])], rows)


def _write_audacity(path: Path, turns: Sequence[Turn]) -> None:
    labels = [(0.0, 0.0, tag) for tag in _tags(turns, lambda _: path.stem)]
    labels += [(turn.start, turn.end, turn.label) for turn in turns]
    _write_lines(path, (f"{start:.6f}\t{end:.6f}\t{text}" for start, end, text in labels))


def _write_rttm(path: Path, turns: Sequence[Turn]) -> None:
    """Its fields hold no spaces, so those are percent-encoded. A recording goes by its stem, unless two share one."""

    def word(text: str) -> str:
        return re.sub(r"\s|%(?=[0-9A-Fa-f]{2})", lambda match: quote(match[0]), text)

    stems = {turn.file: Path(turn.file).stem or path.stem for turn in turns}
    names = stems if len(set(stems.values())) == len(stems) else {file: file for file in stems}
    lines = [f";; {tag}" for tag in _tags(turns, names.__getitem__)]
    for turn in turns:
        times = f"{turn.start:.3f} {turn.seconds:.3f}"
        lines.append(f"SPEAKER {word(names[turn.file])} 1 {times} <NA> <NA> {word(turn.label)} <NA> <NA>")
    _write_lines(path, lines)


def _write_textgrid(path: Path, turns: Sequence[Turn]) -> None:
    from praatio import textgrid

    intervals: list[Any] = []
    for turn in sorted(turns, key=lambda turn: turn.start):  # A tier's intervals must not overlap.
        if turn.end > (start := max(turn.start, intervals[-1][1] if intervals else 0.0)):
            intervals.append((start, turn.end, turn.label))
    end = intervals[-1][1] if intervals else 1.0
    grid = textgrid.Textgrid(0, end)
    grid.addTier(textgrid.IntervalTier("position" if turns and turns[0].position else "place", intervals, 0, end))
    if points := [(0.0, tag) for tag in _tags(turns, lambda _: path.stem)]:
        grid.addTier(textgrid.PointTier("recording", points, 0, end))
    with replacing(path) as draft:
        grid.save(str(draft), "long_textgrid", includeBlankSpaces=True)


_WRITERS = {".csv": _write_table, ".txt": _write_audacity, ".rttm": _write_rttm, ".textgrid": _write_textgrid}
