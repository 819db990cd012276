"""Labelled stretches of a long recording, in and out."""

import datetime

import numpy as np
import openpyxl
import pytest
import soundfile

from solomic import PLACES, Calibration, ImportOptions, InputError, Question, read_source
from solomic.data.space import Space
from solomic.data.turn import Turn
from solomic.io.turns import TURN_FORMATS, write_turns
from support.lab_files import RATE

WALK = [(0, 6, "sofa"), (6, 12.5, "desk"), (62, 70, "front door")]
AUDACITY = "0.000000\t6.000000\tsofa\n6.000000\t12.500000\tdesk\n\\\t100.0\t4000.0\n62.000000\t70.000000\tfront door\n"
SHORT_GRID = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n70\n<exists>\n'
LONG_GRID = """File type = "ooTextFile"
Object class = "TextGrid"
xmin = -0.5
xmax = 7e+01
tiers? <exists>
size = 1
item []:
    item [1]:
        class = "IntervalTier"
        name = "item [2]"
        xmin = -0.5
        xmax = 7e+01
        intervals: size = 3
""" + "".join(
    f'intervals [{number}]:\nxmin = {start}\nxmax = {end:e}\ntext = "{name}"\n'
    for number, (start, end, name) in enumerate([(-0.5, 6, "sofa"), *WALK[1:]], 1)
)
ELAN = "".join(f"place\t\t00:{s // 60:02}:{s % 60:06.3f}\t00:{e // 60:02.0f}:{e % 60:06.3f}\t{n}\n" for s, e, n in WALK)


def clock(path, seconds=70):
    """Each sample tells its own time."""
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, np.arange(seconds * RATE) / RATE / 1000, RATE, "FLOAT")
    return path


@pytest.fixture
def folder(tmp_path):
    return clock(tmp_path / "walk.wav").parent


def stretches(source):
    found = []
    for item in source.items:
        heard, labels = item.load(), item.labels
        start = round(1000 * float(heard.samples[0, 0]), 2)
        found.append((start, round(start + heard.seconds, 2), labels.place or labels.position))
    return found


def read(folder, name, text, project=None, encoding="utf-8", **options):
    (folder / name).write_bytes(text.encode(encoding))
    return read_source(folder / name, ImportOptions(**options), project)


def tier(name, *intervals):
    lines = ['"IntervalTier"', f'"{name}"', 0, 70, len(intervals)]
    return "\n".join(map(str, [*lines, *(f'{start}\n{end}\n"{label}"' for start, end, label in intervals)])) + "\n"


def table(header, row):
    return "\n".join(
        [header, *(row.format(s=s, e=e, d=e - s, ms=1000 * s, me=round(1000 * e), n=n) for s, e, n in WALK)]
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", table("file,start,end,place", "walk.wav,{s},{e},{n}")),
        ("a.csv", table("File,Time (s),Duration (s),Label", "walk,{s},{d},{n}")),
        ("a.csv", table("audio_filepath,offset,duration,speaker", "walk.wav,{s},{d},{n}")),
        ("a.tsv", table("filename\tonset\toffset\tevent_label", "walk.wav\t{s}\t{e}\t{n}")),
        ("a.csv", table("file,start_ms,end_ms,place", "walk.wav,{ms},{me},{n}")),
        ("a.csv", table("file,from,to,place\n,ms,ms,", "walk.wav,{ms},{me},{n}")),
        ("walk.csv", table("StartTime,EndTime,Seat", "{s} s,{me} ms,{n}")),
        ("walk.csv", "Begin;End;Place\n0:00;0:06;sofa\n0:06;0:12,5;desk\n00:01:02;1:10;front door"),
        ("walk.csv", "start_sample,end_sample,place\n0,48000,sofa\n48000,100000,desk\n496000,560000,front door"),
        ("walk.txt", AUDACITY),
        ("walk_labels.txt", AUDACITY.replace(".", ",").replace("\n", "\r\n")),
        (
            "walk.Table.1.selections.txt",
            table(
                "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tAnnotation",
                "1\tWaveform 1\t1\t{s}\t{e}\t0\t{n}\n1\tSpectrogram 1\t1\t{s}\t{e}\t0\t{n}",
            ),
        ),
        (
            "sequence.txt",
            table(
                "Selection\tBegin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tplace",
                "1\t0\t{d}\twalk.wav\t{s}\t{n}",
            ),
        ),
        ("any.rttm", table(";; a comment", "SPEAKER walk 1 {s} {d} <NA> <NA> {n} <NA> <NA>")),
        ("walk.rttm", table("", "SPEAKER my walk 2 1 {s} {d} <NA> <NA> {n} <NA>")),
        ("walk.rttm", table("SPKR-INFO walk 1", "speaker\twalk\t1\t{s}\t{d}\t<NA>\t<NA>\t{n}\t0.93\t<NA>")),
        ("walk.txt", table('"#file:///walk.eaf"', "place\t\t{s:.1f}\t{ms}\t{e:.1f}\t{me}\t{d:.1f}\t1\t{n}")),
        ("walk.txt", table("", "default\tAnn\t{ms}\t{me}\t{n}\twalk.eaf")),
        ("walk.txt", table("", "default\t{s:.2f}\t{d:.2f}\t{n}")),
        ("walk.txt", ELAN),
        ("walk.csv", ELAN.replace("\t", ",")),
        ("walk.TextGrid", LONG_GRID),
        ("walk.TextGrid", SHORT_GRID + "1\n" + tier("who", *WALK[:2], (12.5, 62, ""), WALK[2]).rstrip()),
    ],
)
def test_every_form_gives_the_same_takes(folder, name, text):
    source = read(folder, name, text, encoding="utf-16" if "Grid" in name else "utf-8")
    assert (stretches(source), source.remarks) == (WALK, ())


def test_tiers_that_are_not_read_are_named(folder):
    source = read(folder, "walk.txt", ELAN + "words\t\t00:00:01.000\t00:00:02.000\thello")
    assert (stretches(source), source.remarks) == (WALK, ("Tiers not used: words.",))


def test_times_that_a_spreadsheet_took_for_hours_are_read_as_it_shows_them(folder):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["start", "end", "place"])
    sheet.append([datetime.time(0, 6), datetime.time(0, 1, 2), "desk"])
    sheet["A2"].number_format = "h:mm"
    book.save(folder / "walk.xlsx")
    assert stretches(read_source(folder / "walk.xlsx")) == [(6, 62, "desk")]


@pytest.mark.parametrize(
    ("labels", "project", "meant"),
    [
        (["30°", "-12,5 deg"], None, [(30,), (-12.5,)]),
        (["az30_el10", "az45_el0"], None, [(30, 10), (45, 0)]),
        (["x=120cm, y=0.4 m", "x=1m y=2m"], None, [(1.2, 0.4), (1, 2)]),
        (["30", "12,5"], Space.of("azimuth_deg"), [(30,), (12.5,)]),
        (["1,2", "0.5, 3"], Space.of(["a", "b"]), [(1, 2), (0.5, 3)]),
        (["1", "3"], None, ["1", "3"]),
        (["sofa", "17"], None, ["sofa", "17"]),
        (["30°", "45°"], PLACES, ["30°", "45°"]),
    ],
)
def test_a_label_is_a_name_or_a_position(folder, labels, project, meant):
    source = read(folder, "walk.txt", f"0\t6\t{labels[0]}\n6\t9\t{labels[1]}\n", project)
    assert stretches(source) == [(0, 6, meant[0]), (6, 9, meant[1])]


@pytest.mark.parametrize(
    ("name", "text", "answer", "meant"),
    [
        ("walk.txt", "0\t6\t30\n6\t9\t45\n", "--axes=azimuth_deg", [(0, 6, (30,)), (6, 9, (45,))]),
        ("walk.txt", "0\t6\t30\n6\t9\t45\n", "--pattern='{place}'", [(0, 6, "30"), (6, 9, "45")]),
        ("walk.txt", "0\t6\t18 cm\n", "--axes=x_m", [(0, 6, (0.18,))]),
        ("walk.txt", "0\t6\t30°\n6\t9\tcough\n", "--others=skip", [(0, 6, (30,))]),
        ("walk.csv", "start,end,place\n6000,12500,desk\n", "--time-unit=ms", [(6, 12.5, "desk")]),
        ("walk.csv", "start,end,place\n8000,16000,desk\n", "--time-unit=samples", [(1, 2, "desk")]),
        ("walk.csv", "start,end,who,mood\n1,2,desk,calm\n", "--label=who", [(1, 2, "desk")]),
        ("Labels 1.txt", AUDACITY, "walk.wav", WALK),
        ("walk.TextGrid", SHORT_GRID + "2\n" + tier("a", WALK[0]) + tier("b", WALK[1]), "--label=b", WALK[1:2]),
        (
            "walk.TextGrid",
            SHORT_GRID + "2\n" + tier("Ann", (0, 6, "hello")) + tier("Bo", (6, 9, "hi")),
            "--label='*'",
            [(0, 6, "Ann"), (6, 9, "Bo")],
        ),
    ],
)
def test_what_is_open_is_asked(folder, name, text, answer, meant):
    with pytest.raises(Question) as asked:
        read(folder, name, text)
    (choice,) = [choice for choice in asked.value.choices if answer in (choice.argument, choice.text)]
    assert stretches(read_source(folder / name, choice.apply(ImportOptions()))) == meant


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("walk.txt", "0\t6\tsofa\n60\t90\tdesk\n", r"row 2: The stretch from 60 to 90 s lies outside walk\.wav"),
        ("walk.txt", "0\t6\tsofa\n\nsix\t9\tdesk\n", "row 3: A label needs a start"),
        ("walk.txt", "1\t1\tsofa\n7\t7\tdesk\n", "a place needs stretches"),
        ("walk.txt", "1\t1.1\tsofa\n", "Nothing is left .*shorter than 0.25 s"),
        ("walk.txt", "0\t6\t\n", "have no text"),
        ("walk.csv", "start,end,place\n9,6,sofa\n", "row 2: The stretch ends 3 s before it starts"),
        ("walk.csv", "start,end,place\n0,1,sofa\n3,,desk\n", "row 3: The end is empty"),
        ("walk.csv", "start,end,place\n0,1:75,sofa\n", "row 2: '1:75' is not a time"),
        ("walk.csv", "start,end,place\n0,later,sofa\n", "row 2: 'later' is not a time"),
        ("walk.csv", "start_frame,end_frame,place\n0,50,sofa\n", "frames of sound or of video"),
        ("walk.rttm", "SPEAKER walk 1 0 6 sofa\n", "row 1: It is not a line of RTTM"),
        ("walk.rttm", "\nSPEAKR walk 1 0 6 <NA> <NA> sofa <NA> <NA>", "row 2: It is not a line of RTTM"),
        ("walk.rttm", "SPEAKER walk 1 0 6 <NA> sofa <NA> <NA>", "row 1: It is not a line of RTTM"),
        ("walk.rttm", "SPEAKER walk 1 0 6 <NA> <NA> <NA> sofa <NA>", "row 1: It is not a line of RTTM"),
        ("walk.rttm", "SPEAKER walk 1 6 <NA> <NA> sofa <NA> <NA>", "row 1: It is not a line of RTTM"),
        ("walk.rttm", "SPEAKER walk 1 0 6 <NA> <NA> sofa <NA> <NA> " * 2, "row 1: It is not a line of RTTM"),
        ("walk.csv", "start,end,place\n-0:02,0:06,sofa\n", "row 2: The stretch from -2 to 6 s"),
        ("walk.csv", "start,end,place\n−0:01:05,0:06,sofa\n", "row 2: The stretch from -65 to 6 s"),
        ("walk.txt", ELAN + "place\t\t00:00:01.000\tsofa", "row 4: It lacks"),
        ("walk.TextGrid", LONG_GRID.replace("size = 3", "size = 2"), "is damaged"),
        ("walk.TextGrid", LONG_GRID[:-30], "is damaged"),
        ("walk.rttm", "", "has no labels"),
        ("walk.TextGrid", "nonsense", "is not a TextGrid"),
    ],
)
def test_a_fault_is_named(folder, name, text, message):
    with pytest.raises(InputError, match=message):
        read(folder, name, text)


def test_sound_with_two_labels_and_scraps_are_left_out_by_name(folder):
    source = read(folder, "walk.txt", "0\t10\tsofa\n4\t5\tdesk\n8\t12\tsofa\n20\t20.1\tdesk\n30\t30\tbang\n")
    assert stretches(source) == [(0, 4, "sofa"), (5, 10, "sofa"), (10, 12, "sofa")]
    assert "1 s have two labels" in source.remarks[0]
    assert [name for name, _ in source.left_out] == ["walk.wav at 30 s", "walk.wav from 20 to 20.1 s"]


def test_a_start_alone_lasts_until_the_next_and_a_long_stretch_is_split(tmp_path):
    clock(tmp_path / "day.wav", 420)
    source = read(tmp_path, "day.csv", "start,place\n0:20,desk\n0:05,sofa\n")
    assert stretches(source) == [(5, 20, "sofa"), (20, 220, "desk"), (220, 420, "desk")]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [("time,duration", "14:05:00,70", "14:07:00,70"), ("start,end", *["2026-05-03T14:05,2026-05-03T14:06"] * 2)],
)
def test_when_whole_files_were_recorded_cuts_nothing(folder, header, first, second):
    clock(folder / "other.wav")
    source = read(folder, "a.csv", f"file,{header},azimuth\nwalk.wav,{first},10\nother.wav,{second},20\n")
    assert stretches(source) == [(0, 70, (10,)), (0, 70, (20,))]


def test_a_folder_is_read_by_its_label_files(folder):
    clock(folder / "more" / "talk.wav", 9)
    clock(folder / "unused.wav", 1)
    (folder / "walk.txt").write_text(AUDACITY)
    (folder / "unused.txt").write_text("Some notes, at length")
    (folder / "more" / "talk.csv").write_text("start,end,place\n1,2,sofa\n")
    source = read_source(folder)
    assert stretches(source) == [*WALK, (1, 2, "sofa")]
    assert [name for name, _ in source.left_out] == ["unused.wav", "unused.txt"]
    assert stretches(read_source([folder / "walk.txt", folder / "unused.wav", folder / "walk.wav"])) == WALK


def test_label_files_beside_telling_names_are_asked_about(tmp_path):
    for name in ("monday", "friday"):
        clock(tmp_path / name / "talk.wav", 3).with_suffix(".txt").write_text("1\t2\tsofa\n")
    with pytest.raises(Question, match="Which count"):
        read_source(tmp_path)
    for answer, places in (("files", {"sofa"}), ("names", {"monday", "friday"})):
        assert {one[2] for one in stretches(read_source(tmp_path, ImportOptions(labelled_by=answer)))} == places


@pytest.mark.parametrize("ending", TURN_FORMATS)
@pytest.mark.parametrize("name", ["talks/a walk", "out/turns"])
@pytest.mark.parametrize(
    "labels",
    [
        ["1", "2"],
        ['=Tür "links"', "50%20 off"],
        ["Chen Li", "my_desk _2"],
        ["SPEAKER_00", "SPEAKER 01"],
        [{"x_m": 1.25, "y_m": -0.4}, {"x_m": 1e-5, "y_m": 2.0}],
    ],
    ids=["numbered", "odd-names", "spaces", "codes", "positions"],
)
def test_turns_that_were_written_import_again(tmp_path, monkeypatch, ending, name, labels):
    monkeypatch.chdir(tmp_path)
    clock(tmp_path / "talks" / "a walk.wav", 9)
    clock(tmp_path / "out" / "turns.wav", 1)
    are_places, spans = isinstance(labels[0], str), [(0.5, 2), (2, 8.25)]
    turns = [
        Turn(*span, label if are_places else None, "talks/a walk.wav", None if are_places else label)
        for span, label in zip(spans, labels, strict=True)
    ]
    write_turns(name + ending, [*turns, Turn(8.25, 9, None, "talks/a walk.wav")])
    meant = labels if are_places else [tuple(label.values()) for label in labels]
    assert stretches(read_source(name + ending)) == [(*span, one) for span, one in zip(spans, meant, strict=True)]


@pytest.mark.parametrize("names", [["Anna Maria", "Anna Lena"], ["Speaker 1", "Speaker 2"]])
@pytest.mark.parametrize("rest", ["", " <NA>", " <NA> <NA>", " 0.5 <NA>"])
def test_names_with_spaces_in_rttm_stay_apart(folder, names, rest):
    text = "".join(f"SPEAKER walk 1 {6 * n} 6 <NA> <NA> {name}{rest}\n" for n, name in enumerate(names))
    assert stretches(read(folder, "walk.rttm", text)) == [(0, 6, names[0]), (6, 12, names[1])]


@pytest.mark.parametrize("ending", TURN_FORMATS)
def test_overlaps_and_talk_from_no_place_are_written_and_make_no_takes(folder, ending):
    spans = [(9, 14, "Bo"), (0, 10, "Anna"), (2, 3, "Bo"), (2.5, 4, "Cy"), (13, 20, None)]
    write_turns(path := folder / f"walk{ending}", [Turn(*span, str(folder / "walk.wav")) for span in spans])
    assert [path.read_text().count(name) for name in ("Anna", "Bo", "Cy", "(no")] == [1, 2, 1, 1]
    source = read_source(path)
    assert stretches(source) == [(0, 2, "Anna"), (4, 9, "Anna"), (10, 13, "Bo")]
    assert [name for name, _ in source.left_out] == ["walk.wav from 14 to 20 s"]


def test_every_line_of_rttm_has_the_ten_fields_that_other_tools_read(tmp_path):
    turns = [Turn(n, n + 1, "Chen Li", str(tmp_path / "elsewhere" / "team talk.wav")) for n in range(2)]
    write_turns(tmp_path / "out.rttm", turns)
    rows = [line.split() for line in (tmp_path / "out.rttm").read_text().splitlines()]
    assert [(len(row), row[0], row[1], row[7]) for row in rows] == [(10, "SPEAKER", "team_talk", "Chen_Li")] * 2


def test_rttm_of_the_last_release_still_finds_its_recording(folder):
    clock(folder / "talks" / "a walk.wav", 9)
    text = ";; recording: talks/a walk.wav\nSPEAKER a%20walk 1 1.000 2.000 <NA> <NA> Chen%20Li <NA> <NA>\n"
    assert stretches(read(folder, "turns.rttm", text)) == [(1, 3, "Chen Li")]


def test_turns_of_several_recordings_and_of_joined_microphones(tmp_path):
    files = [str(clock(tmp_path / day / "talk.wav", 4)) for day in ("monday", "friday")]
    turns = [Turn(1, 2, "sofa", files[0]), Turn(1, 3, "desk", files[1])]
    for ending in (".csv", ".rttm"):
        write_turns(tmp_path / f"turns{ending}", turns)
        assert stretches(read_source(tmp_path / f"turns{ending}")) == [(1, 2, "sofa"), (1, 3, "desk")]
    with pytest.raises(InputError, match="one recording, not 2"):
        write_turns(tmp_path / "turns.txt", turns)
    for ending in TURN_FORMATS:
        write_turns(tmp_path / f"turns{ending}", [Turn(1, 2, "sofa", " + ".join(files))])
        assert read_source(tmp_path / f"turns{ending}").items[0].load().samples.shape == (RATE, 2)


def test_importing_the_same_labels_in_another_form_adds_nothing(folder):
    (folder / "walk.txt").write_text(AUDACITY)
    (folder / "walk.csv").write_text(table("start,end,place", "{s},{e},{n}"))
    with Calibration.from_files(folder / "home.h5", folder / "walk.txt") as home:
        assert home.import_files(folder / "walk.csv").duplicates == 3
        assert [take.source for take in home.takes][1] == "walk.wav from 6 to 12.5 s"
