"""Speakers' names in another program's transcript."""

import json

import pytest

from solomic import InputError, Turn
from solomic.io.speakers import Cue, Word, assign_speakers
from solomic.io.transcripts import write_transcript

TURNS = [Turn(0, 4, "Anna"), Turn(4, 8, "Bo")]
SRT = "1\n00:00:01,000 --> 00:00:03,000\nIt is\n42\n\n2\n00:00:05,000 --> 00:00:07,500\n7\n"
VTT = (
    "WEBVTT\n\nNOTE from 00:00.000 to 00:09.000\n\nfirst\n00:01.000 --> 00:03.000 align:start\n<v Al>It is\n42</v>\n\n"
    "NOTE checked\n\nsecond\n00:00:05.000 --> 00:00:07.500\n7\n"
)
SEGMENTS = [{"start": 1, "end": 3, "text": " It is\n42"}, {"start": 5, "end": 7.5, "text": " 7"}]
CPP = [{"offsets": {"from": 1000 * one["start"], "to": 1000 * one["end"]}, "text": one["text"]} for one in SEGMENTS]


@pytest.fixture
def named(tmp_path):
    def write(words, ending, turns=TURNS, encoding="utf-8"):
        (tmp_path / "words").write_bytes((words if isinstance(words, str) else json.dumps(words)).encode(encoding))
        write_transcript(tmp_path / f"named.{ending}", tmp_path / "words", turns)
        return (tmp_path / f"named.{ending}").read_text("utf-8")

    return write


@pytest.mark.parametrize("words", [SRT, SRT.replace("\n", "\r\n"), VTT, {"segments": SEGMENTS}, {"transcription": CPP}])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_form_gives_the_same_cues(named, words, encoding):
    assert named(words, "srt", encoding=encoding) == SRT.replace("It", "Anna: It").replace("\n7", "\nBo: 7") + "\n"


def test_text_has_a_paragraph_for_each_run_of_a_speaker(named):
    segments = [{"start": start, "end": start + 1, "text": f"At {start}."} for start in (0, 2, 5, 75)]
    assert named(segments, "txt") == "[0:00] Anna: At 0. At 2.\n\n[0:05] Bo: At 5.\n\n[1:15] (unknown): At 75.\n"


def test_names_and_words_stay_text(named):
    name, text = (
        "<b>Jürgen</b> & {Co} -->",
        r"a < b && {\i1} C:\new\Notes 50%20 <unk> &amp; --> 0:00:01.000 0:00:02.000",
    )
    words, turns = [{"start": 1, "end": 2, "text": text}], [Turn(0, 4, name)]
    assert named(words, "txt", turns) == f"[0:01] {name}: {text}\n"
    assert named(words, "srt", turns).splitlines()[2] == f"{name}: {text}"
    vtt = named(words, "vtt", turns)
    assert (vtt.count("-->"), vtt.count("<"), vtt.count(">")) == (1, 1, 2)
    assert "<v &lt;b&gt;Jürgen&lt;/b&gt; &amp; {Co} --&gt;>a &lt; b" in vtt
    for subtitles in (vtt, f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n"):
        assert named(subtitles, "txt") == f"[0:01] Anna: {text}\n"


def test_styles_are_kept_in_subtitles(named):
    words = '1\n00:00:01,000 --> 00:00:02,000\n<font color="red"><i>R&D</i></font>\n'
    assert [named(words, ending).strip().splitlines()[-1] for ending in ("srt", "vtt", "txt")] == [
        "Anna: <i>R&D</i>",
        "<v Anna><i>R&amp;D</i>",
        "[0:01] Anna: R&D",
    ]


TIMED = [{"word": word, "start": time, "end": time + 0.5} for word, time in [("Ready", 3), ("Sí", 4.5), ("go", 5)]]
WHOLE = {"start": 2.5, "end": 6, "text": " Ready? ¡Sí, 2 go!"}


@pytest.mark.parametrize(
    "words",
    [
        {"segments": [WHOLE | {"words": [*TIMED[:2], {"word": "2"}, TIMED[2]]}]},
        {"segments": [WHOLE], "words": TIMED},
        "WEBVTT\n\n00:02.500 --> 00:06.000\nReady?<00:03.500> <00:04.500><c>¡Sí, 2</c> <00:05.000>go!\n",
    ],
)
def test_a_cue_is_split_at_a_change_of_speaker(named, words):
    first, second = "00:00:02,500 --> 00:00:03,500\nAnna: Ready?", "00:00:04,500 --> 00:00:06,000\nBo: ¡Sí, 2 go!"
    assert named(words, "srt") == f"1\n{first}\n\n2\n{second}\n\n"


@pytest.mark.parametrize(
    ("span", "speaker"),
    [((1, 9), "Anna"), ((4, 5), "Bo"), ((8.2, 8.8), "Anna"), ((9.8, 12), None), ((14.2, 14.6), "Cy"), ((30, 31), None)],
)
def test_a_cue_goes_to_who_talks_for_most_of_it(span, speaker):
    turns = [Turn(0, 10, "Anna"), Turn(3.9, 5.1, "Bo"), Turn(8, 12, None), Turn(15, 16, "Cy")]
    assert [cue.speaker for cue in assign_speakers([Cue(*span, "words")], turns)] == [speaker]


@pytest.mark.parametrize(
    "turns", [[Turn(0, 9, "Anna"), Turn(2, 3, "Bo")], [Turn(0, 1.1, "Bo"), Turn(1.1, 2, "Anna"), Turn(3, 9, "Anna")]]
)
def test_an_overlap_a_pause_or_a_rough_edge_splits_no_sentence(turns):
    cue = Cue(1, 4, "a b c d e f", tuple(Word(2 * n, 0.9 + n / 2 + 0.1 * (n == 0), 1.1 + n / 2) for n in range(6)))
    assert assign_speakers([cue], turns) == [Cue(1, 4, cue.markup, speaker="Anna")]


@pytest.mark.parametrize(
    ("words", "ending", "message"),
    [
        ("Just the words.", "srt", "no words with times"),
        ("", "srt", "no words with times"),
        ({"text": "hello"}, "srt", "not Whisper's JSON"),
        ('{"segments": [', "srt", "not Whisper's JSON"),
        (SRT.replace("00:00:07,500", "later"), "srt", "line 7"),
        (SRT.replace("5,000 -->", "5,000 –"), "srt", "line 7"),
        (SRT.replace("07,500", "04,000"), "srt", "from 5 to 4 s"),
        (SRT.replace("00:00:", "01:00:"), "srt", "this recording's transcript"),
        (SRT, "rttm", "cannot hold a transcript"),
    ],
)
def test_a_fault_is_named(named, words, ending, message):
    with pytest.raises(InputError, match=message):
        named(words, ending)


def test_the_transcript_itself_is_never_overwritten(tmp_path):
    (path := tmp_path / "words.srt").write_text(SRT)
    with pytest.raises(InputError):
        write_transcript(path, path, TURNS)
    assert path.read_text() == SRT
