"""Puts the speakers' names into a transcript that another program made. Solomic itself transcribes nothing.

pysubs2 reads and writes the cues of SRT and WebVTT. It takes braces, backslashes and anything like a time in a text for
markup, so texts pass through it percent-encoded.
"""

import html
import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from solomic.data.turn import Turn
from solomic.errors import InputError
from solomic.io.audio import check_readable
from solomic.io.speakers import Cue, Word, assign_speakers
from solomic.io.tables.spreadsheet import read_text
from solomic.io.writing import write_text
from solomic.showing import clock_text

TRANSCRIPT_FORMATS = {".srt": "SRT subtitles", ".vtt": "WebVTT subtitles", ".txt": "Plain text"}
UNKNOWN_SPEAKER = "(unknown)"
_MAX_BYTES = 2**27
_TIME = r"(?:\d+:)?\d+:\d+[.,]\d+"
_TIMING_LINE = re.compile(rf"\s*({_TIME})\s*-+>\s*({_TIME})")
_MISTYPED_TIMING = re.compile(rf"\s*(-?\d+:\d\S*\s*-+>|{_TIME}\W+\d+:\d)")
_STYLE = re.compile(r"</?[ibu]>")
_OTHER_TAGS = {
    "srt": re.compile(r"(?i)</?font\b[^<>]*>"),
    "vtt": re.compile(r"</?(?:v|c|lang|ruby|rt)(?:[ .][^<>]*)?>"),
}


def write_transcript(path: str | Path, transcript: str | Path, turns: Iterable[Turn]) -> None:
    """Write a transcript again, with the speaker of each cue.

    A cue goes to the place that talks for most of it. Where words have times, a cue is split at a change of speaker.

    Parameters
    ----------
    path : str or Path
        The file to write, whose ending chooses the format: .srt, .vtt or .txt. A file that exists is replaced.
    transcript : str or Path
        The words: SRT, WebVTT or Whisper's JSON, with times from the start of the recording.
    turns : iterable of Turn
        The timeline of that one recording, in seconds. Turns may overlap, or have no place.

    Raises
    ------
    InputError
        If the transcript cannot be read or has nothing in common with the turns, if the turns are of several
        recordings, or if `path` has another ending, is the transcript itself or cannot be written.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("words.json").write_text('{"segments": [{"start": 1, "end": 3, "text": "Shall we begin?"}]}')
    >>> write_transcript("minutes.txt", "words.json", [Turn(0.5, 4, "Anna")])
    >>> print(Path("minutes.txt").read_text().strip())
    [0:01] Anna: Shall we begin?
    """
    path, transcript, turns = Path(path), Path(transcript), list(turns)
    check_transcript_path(path, transcript, len({turn.file for turn in turns}))
    cues = assign_speakers(read_transcript(transcript), turns)
    if not any(cue.speaker for cue in cues):
        raise InputError(f"Nothing in {transcript} is said while a place talks. Choose this recording's transcript.")
    suffix = path.suffix.lower()
    write_text(path, _paragraphs(cues) if suffix == ".txt" else _subtitles(cues, suffix[1:]))


def check_transcript_path(path: Path, transcript: Path, recordings: int = 1) -> None:
    """Raise unless a transcript with the turns of so many recordings can be written under this name."""
    if path.suffix.lower() not in TRANSCRIPT_FORMATS:
        raise InputError(f"{path} cannot hold a transcript. End the name in one of {', '.join(TRANSCRIPT_FORMATS)}.")
    if os.path.realpath(path) == os.path.realpath(transcript):
        raise InputError(f"{path} is the transcript that is read. Give the one with the speakers another name.")
    if recordings > 1:
        raise InputError(f"A transcript belongs to one recording, and the turns are of {recordings}. Choose one file.")


def read_transcript(path: Path) -> list[Cue]:
    """Return the cues of SRT, WebVTT or Whisper's JSON, which are told apart by their contents."""
    check_readable(path)
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is too large for a transcript, which has at most {_MAX_BYTES >> 20} MB.")
    text = read_text(path)[0].lstrip("\ufeff")
    if re.match(r"\s*(\{|\[\s*[{\]])", text):
        cues = _read_json(path, text)
    else:
        cues = _read_subtitles(path, text, "vtt" if text.lstrip().startswith("WEBVTT") else "srt")
    if odd := next((cue for cue in cues if not 0 <= cue.start <= cue.end < 360_000), None):
        raise InputError(f"{path} has a cue from {odd.start:g} to {odd.end:g} s. Correct its times.")
    if not (cues := [cue for cue in cues if cue.markup.strip()]):
        raise InputError(f"{path} holds no words with times. Choose a transcript in SRT, WebVTT or Whisper's JSON.")
    return sorted(cues, key=lambda cue: cue.start)


def _read_subtitles(path: Path, text: str, kind: str) -> list[Cue]:
    import pysubs2

    lines, is_in_cue, previous = [], False, ""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if timing := _TIMING_LINE.match(line):
            is_in_cue = True
            lines.append("\n0\n" * (kind == "vtt") + " --> ".join(map(_with_hours, timing.groups())))
        elif _MISTYPED_TIMING.match(line) and (previous.strip() or "0").isdecimal():
            raise InputError(f"{path}, line {number}: The times cannot be read. Write 00:01:02,500 --> 00:01:04,000.")
        else:
            # Between the cues of WebVTT stand notes, styles and the cues' own names.
            is_in_cue &= bool(line) or kind == "srt"
            lines.append(quote(line.strip()) * is_in_cue)
        previous = line
    # Each cue is followed by a number, or else the library would take a last line such as '42' for one.
    events = pysubs2.SSAFile.from_string("\n".join([*lines, "", "0"]), "srt")
    return [_cue(one.start / 1000, one.end / 1000, unquote(one.plaintext), kind) for one in events]


def _with_hours(time: str) -> str:
    *units, fraction = re.split("[:.,]", time)
    return ":".join(unit.zfill(2) for unit in ["0", *units][-3:]) + "," + fraction.ljust(3, "0")[:3]


def _cue(start: float, end: float, text: str, kind: str) -> Cue:
    """Make a cue of a subtitle's text. WebVTT may give the times of its words, as in `one <00:01.500>two`."""
    text = _OTHER_TAGS[kind].sub("", text)
    parts = re.split(rf"<({_TIME})>", text) if kind == "vtt" else [text]
    times = [start, *(_seconds(time) for time in parts[1::2]), end]
    markup, words = "", []
    for index, part in enumerate(parts[::2]):
        words += [Word(len(markup), times[index], times[index + 1])] * bool(part.strip())
        for text_or_style in re.split(f"({_STYLE.pattern})", part):
            plain = html.unescape(text_or_style) if kind == "vtt" and ";" in text_or_style else text_or_style
            markup += text_or_style if _STYLE.fullmatch(text_or_style) else _escaped(plain)
    return Cue(start, end, markup, tuple(words))


def _seconds(time: str) -> float:
    return sum(float(unit) * 60**power for power, unit in enumerate(reversed(time.replace(",", ".").split(":"))))


def _read_json(path: Path, text: str) -> list[Cue]:
    """Read Whisper's result. pysubs2 loads it too, but without the times of the words."""
    try:
        result = json.loads(text)
        if isinstance(result, list):
            result = {"segments": result}
        if "transcription" in result:  # from whisper.cpp
            segments = [
                {"start": one["offsets"]["from"] / 1000, "end": one["offsets"]["to"] / 1000, "text": one["text"]}
                for one in result["transcription"]
            ]
        else:
            segments = result["segments"]
        return [_json_cue(segment, result.get("words") or ()) for segment in segments]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is damaged, or is not Whisper's JSON, which has segments with a start, an end and a text. "
            "Transcribe again with --output_format json."
        ) from None


def _json_cue(segment: dict[str, Any], all_words: Sequence[dict[str, Any]]) -> Cue:
    """Find the words in the segment's text, so that its spaces and punctuation stay as they are."""
    start, end, markup = float(segment["start"]), float(segment["end"]), _escaped(segment["text"].strip())
    words, done = [], 0
    for word in segment.get("words") or [word for word in all_words if start <= word["start"] < end]:
        spelling = _escaped(word.get("word", word.get("text", "")).strip())
        if spelling and (found := markup.find(spelling, done)) >= 0:
            if word.get("start") is not None and word.get("end") is not None:  # WhisperX times no numbers.
                after_space = markup.rfind(" ", done, found) + 1
                words.append(Word(after_space or found, float(word["start"]), float(word["end"])))
            done = found + len(spelling)
    return Cue(start, end, markup, tuple(words))


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _speaker(cue: Cue) -> str:
    return " ".join((cue.speaker or UNKNOWN_SPEAKER).split())


def _subtitles(cues: Sequence[Cue], kind: str) -> str:
    import pysubs2

    subtitles = pysubs2.SSAFile()
    for cue in cues:
        # An empty line would end the cue.
        cue = replace(cue, markup="\n".join(filter(str.strip, cue.markup.strip().splitlines())))
        if kind == "vtt":
            text = f"<v {_escaped(_speaker(cue))}>{cue.markup}"
        else:  # SRT has no escapes, so a line that would start a cue joins the one before it.
            text = re.sub(f"\n(?={_TIMING_LINE.pattern})", " ", f"{_speaker(cue)}: {html.unescape(cue.markup)}")
        encoded = quote(text, errors="replace")
        subtitles.append(pysubs2.SSAEvent(round(1000 * cue.start), round(1000 * cue.end), encoded))
    return unquote(subtitles.to_string(kind))


def _paragraphs(cues: Sequence[Cue]) -> str:
    """Return a paragraph for each run of one speaker, with the time at which it begins."""
    paragraphs = []
    for speaker, group in groupby(cues, _speaker):
        run = list(group)
        words = html.unescape(_STYLE.sub("", " ".join(cue.markup for cue in run)))
        paragraphs.append(f"[{clock_text(int(run[0].start))}] {speaker}: {' '.join(words.split())}\n")
    return "\n".join(paragraphs)
