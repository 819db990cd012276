"""Writes a timeline of turns for spreadsheets, label editors and diarization tools, so that it imports again."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from solomic.data.turn import Turn
from solomic.errors import InputError
from solomic.io.joining import JOINT, joined_name
from solomic.io.writing import replacing, write_csv, write_text

TURN_FORMATS = {".csv": "CSV table", ".txt": "Audacity labels", ".rttm": "RTTM", ".TextGrid": "Praat TextGrid"}
# A label file belongs to the audio of its own name. Where that is not so, a point label begins thus and has the path.
RECORDING_TAG = "recording: "
# RTTM has no comments that other tools accept, so there the path stands in a field that they do not read.
RTTM_RECORDING_TAG = "recording:"
NO_PLACE = "(no place)"  # the label of talk from no seat, which an import leaves out
OVERLAP_TIER = " (overlap "  # A TextGrid's tier 'place (overlap 1)' goes on with what does not fit into 'place'.
# Names whose underscores stand for no spaces: those that diarization tools give, and positions.
_RTTM_CODE = re.compile(r"[A-Z]+_\d\d+|(speaker|spk)_\d+|\w+=-?\d[\w=,.+-]*")
_DECIMALS = 3


def check_turns_path(path: str | Path, recordings: int = 1) -> None:
    """Raise unless the turns of so many recordings can be written under this name. For use before the work."""
    suffix = Path(path).suffix.lower()
    if suffix not in map(str.lower, TURN_FORMATS):
        endings = ", ".join(f"{ending} ({name})" for ending, name in TURN_FORMATS.items())
        words = " Subtitles need words: solomic export adds them with --transcript." * (suffix in (".srt", ".vtt"))
        raise InputError(f"The format of {path} is not known. End the name in one of {endings}.{words}")
    if recordings > 1 and suffix in (".txt", ".textgrid"):
        raise InputError(
            f"{path} can hold the turns of one recording, not {recordings}. End the name in .csv or .rttm."
        )


def write_turns(path: str | Path, turns: Iterable[Turn]) -> None:
    """Write a timeline for a spreadsheet, a label editor or a diarization tool, in a form that imports again.

    Parameters
    ----------
    path : str or Path
        The file, whose ending chooses the format: .csv, .txt (Audacity), .rttm or .TextGrid. One that exists is
        replaced.
    turns : iterable of Turn
        They may overlap. Their times are rounded to milliseconds, and talk from no place is labelled "(no place)".

    Raises
    ------
    InputError
        If the ending is another, if a .txt or a .TextGrid would have to hold several recordings, or if the file
        cannot be written.

    Examples
    --------
    >>> write_turns("talk.rttm", [Turn(0, 4, "Chen Li", "talk.wav"), Turn(3.5, 6, "Anna", "talk.wav")])
    >>> print(Path("talk.rttm").read_text().strip())
    SPEAKER talk 1 0.000 4.000 <NA> <NA> Chen_Li <NA> <NA>
    SPEAKER talk 1 3.500 2.500 <NA> <NA> Anna <NA> <NA>
    """
    path, by_file = Path(path), dict[str, list[Turn]]()
    for turn in turns:
        if (end := round(turn.end, _DECIMALS)) > (start := round(turn.start, _DECIMALS)):
            place = None if turn.position else " ".join(turn.label.split()) or NO_PLACE
            by_file.setdefault(turn.file, []).append(replace(turn, start=start, end=end, place=place))
    check_turns_path(path, len(by_file))
    kept = []
    for file, own in by_file.items():
        relative = _from(path.parent, file)
        kept += [replace(turn, file=relative) for turn in sorted(own, key=lambda turn: turn.start)]
    _WRITERS[path.suffix.lower()](path, kept)


def to_rttm_name(label: str) -> str:
    """Return a label as one field of RTTM: a space becomes an underscore, and an underscore two."""
    if _RTTM_CODE.fullmatch(label):
        return label
    label = re.sub(r'%(?=[0-9A-Fa-f]{2})|(?<= )_|_(?= )|<(?=NA>)|^"', lambda match: f"%{ord(match[0]):02X}", label)
    name = label.replace("_", "__").replace(" ", "_")
    return name.replace("_", "%20") if _RTTM_CODE.fullmatch(name) else name


def from_rttm_name(name: str) -> str:
    """Undo `to_rttm_name`."""
    if _RTTM_CODE.fullmatch(name):
        return name
    return unquote(re.sub("__?", lambda match: "_" if len(match[0]) == 2 else " ", name))


def _from(folder: Path, file: str) -> str:
    """Return the path to the audio from the folder that the turns are written to."""
    if JOINT in file and not os.path.exists(file):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return joined_name([_from(folder, part) for part in file.split(JOINT)])
    audio = Path(file).parent.resolve() / Path(file).name
    try:
        return file and Path(os.path.relpath(audio, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return str(audio)


def _tags(path: Path, turns: Sequence[Turn]) -> list[str]:
    """Return the point label that names the recording, if it would not be found by the label file's name."""
    return [RECORDING_TAG + turn.file for turn in turns[:1] if turn.file and not _is_called(turn.file, path.stem)]


def _is_called(file: str, stem: str) -> bool:
    return os.path.splitext(file)[0] == stem  # noqa: PTH122


def _write_table(path: Path, turns: Sequence[Turn]) -> None:
    axes = list(next((turn.position for turn in turns if turn.position), ()))
    labels = (turn.position.values() if turn.position else [turn.place] for turn in turns)
    rows = ([turn.file, turn.start, turn.end, *label] for turn, label in zip(turns, labels, strict=True))
    write_csv(path, ["file", "start_s", "end_s", *(axes or ["place"])], rows)


def _write_audacity(path: Path, turns: Sequence[Turn]) -> None:
    labels = [(0.0, 0.0, tag) for tag in _tags(path, turns)] + [(turn.start, turn.end, turn.label) for turn in turns]
    write_text(path, "".join(f"{start:.6f}\t{end:.6f}\t{text}\n" for start, end, text in labels))


def _write_rttm(path: Path, turns: Sequence[Turn]) -> None:
    """Write each recording under its stem, as other tools expect. Its first line has its path, if that is needed."""
    ids, lines = dict[str, str](), []
    for turn in turns:
        orthography = "<NA>"
        if turn.file not in ids:
            stem = re.sub(r"[\s%]", "_", Path(turn.file.partition(JOINT)[0]).stem or path.stem)
            ids[turn.file] = f"{stem}-{len(ids) + 1}" if stem in ids.values() else stem
            if turn.file and not _is_called(turn.file, ids[turn.file]):
                orthography = RTTM_RECORDING_TAG + re.sub(r"[\s%]", lambda match: quote(match[0]), turn.file)
        times, name = f"{turn.start:.3f} {turn.seconds:.3f}", to_rttm_name(turn.label)
        lines.append(f"SPEAKER {ids[turn.file]} 1 {times} {orthography} <NA> {name} <NA> <NA>\n")
    write_text(path, "".join(lines))


def _write_textgrid(path: Path, turns: Sequence[Turn]) -> None:
    """Write as many tiers as there are turns at once, since a tier's intervals must not overlap."""
    from praatio import textgrid

    tiers: list[list[Any]] = [[]]
    for turn in turns:
        if (free := next((tier for tier in tiers if not tier or tier[-1][1] <= turn.start), None)) is None:
            tiers.append(free := [])
        free.append((turn.start, turn.end, turn.label))
    end = max((turn.end for turn in turns), default=1.0)
    grid, name = textgrid.Textgrid(0, end), "position" if any(turn.position for turn in turns) else "place"
    for number, intervals in enumerate(tiers):
        grid.addTier(textgrid.IntervalTier(f"{name}{OVERLAP_TIER}{number})" if number else name, intervals, 0, end))
    if points := [(0.0, tag) for tag in _tags(path, turns)]:
        grid.addTier(textgrid.PointTier("recording", points, 0, end))
    with replacing(path) as draft:
        grid.save(str(draft), "long_textgrid", includeBlankSpaces=True)


_WRITERS = {".csv": _write_table, ".txt": _write_audacity, ".rttm": _write_rttm, ".textgrid": _write_textgrid}
