import datetime
import re
import unicodedata

import numpy as np
import openpyxl
import pytest

from solomic import Calibration, ImportOptions, InputError, Question, read_audio, read_source
from support.lab_files import RATE, positions, write_manifest, write_noises

CLEAN = [("a.wav", (-12.5,)), ("Tür b.wav", (0.0,)), ("c.wav", (1.125,))]


@pytest.fixture
def folder(tmp_path):
    return write_noises(tmp_path, "a.wav", "b.wav", "Tür b.wav", "sub/c.wav")


def read(folder, text, encoding="utf-8", **options):
    return read_source(write_manifest(folder, text, encoding), ImportOptions(**options))


def assert_clean(source, folder):
    assert source.space.names == ("azimuth_deg",)
    assert positions(source) == [position for _, position in CLEAN]
    for item, name in zip(source.items, ("a.wav", "Tür b.wav", "sub/c.wav"), strict=True):
        assert item.load().digest() == read_audio(folder / name).digest()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_encodings_and_delimiters(folder, encoding, delimiter):
    text = "File;Azimuth (°)\r\na.wav;-12,5°\r\nTür b.wav;0°\r\nsub\\c.wav;1,125°\r\n"
    assert_clean(read(folder, text.replace(";", delimiter), encoding), folder)


@pytest.mark.parametrize(
    "text",
    [
        "Recording, 3 May\n\nfile,Azimuth (deg)\n\na.wav,−12.5\n,\nTür b.wav,0\nsub/c.wav,+1.125\n\n",
        "sep=;\nRecording, room 4, 3 May\nazimuth_deg;Filename;\n-12,5;a.wav;\n0;Tür b.wav;\n1,125;sub/c.wav;",
        'file, Source angle\n"a.wav", "-12,5"\n"Tür b.wav", 0\nsub/c.wav, "1,125"\n',
        "file,azimuth\r,deg\ra.wav,-1.25e1\r# moved the chair\rTür b.wav,0 deg\rfile,azimuth\rsub/c.wav,1.125\r",
        "file,azimuth_deg\nA.WAV,-12.5\n" + unicodedata.normalize("NFD", "Tür b") + ",0\nD:\\lab\\Sub\\c.wav,1.125\n",
    ],
    ids=["title", "sep-line", "quoted-commas", "units-row", "windows-paths"],
)
def test_tables_as_people_save_them(folder, text):
    assert_clean(read(folder, text), folder)


@pytest.mark.parametrize(
    ("encoding", "note", "guess"),
    [("cp1252", "Tür offen", ["Windows-1252"]), ("cp1251", "дверь открыта", ["Windows-1251"]), ("utf-8", "Tür", [])],
)
def test_an_encoding_that_is_a_guess_is_named(folder, encoding, note, guess):
    source = read(folder, f"file,azimuth_deg,note\na.wav,1,{note}\n", encoding)
    assert source.items[0].labels.note == note
    assert re.findall(r"Windows-\d+", " ".join(source.remarks)) == guess


def test_an_absolute_path_whose_accents_are_composed_otherwise(folder):
    (folder / "lists").mkdir()
    source = read(folder / "lists", f"file,azimuth_deg\n{folder}/Tu\u0308r b.wav,1\n")
    assert source.items[0].load().digest() == read_audio(folder / "Tür b.wav").digest()


def test_one_typographic_minus_is_enough_to_tell_utf_8(folder):
    assert positions(read(folder, "file,Azimuth (deg),X (mm)\na.wav,−12.5,1250\nb.wav,0,750\n")) == [
        (-12.5, 1.25),
        (0, 0.75),
    ]


def test_lengths_and_radians_are_converted(folder):
    source = read(folder, "file;X (cm);y_m;Elevation [rad]\na.wav;120;35 mm;0\nb.wav;1,5 m;2;3,14159265359\n")
    assert source.space.names == ("x_m", "y_m", "elevation_deg")
    assert positions(source) == [(1.2, 0.035, 0), (1.5, 2, 180)]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("file,x\na.wav,120\n", [120, 1.2, 0.12]),
        ("file;x (mm)\na.wav;1.250\nb.wav;750\n", [0.00125, 1.25]),
        ("file\tx (mm)\na.wav\t1,250\n", [0.00125, 1.25]),
        ("file,azimuth\na.wav,0.5235987756\n", [0.5235987756, 30]),
    ],
)
def test_what_can_be_read_in_two_ways_is_asked_about(folder, text, readings):
    manifest = write_manifest(folder, text)
    with pytest.raises(Question) as asked:
        read_source(manifest)
    answered = [read_source(manifest, choice.apply(ImportOptions())) for choice in asked.value.choices]
    assert [positions(source)[0][0] for source in answered] == pytest.approx(readings)
    assert all(choice.argument in str(asked.value) for choice in asked.value.choices)


def test_other_cells_settle_a_thousands_mark(folder):
    assert positions(read(folder, "file;x (mm)\na.wav;1.250\nb.wav;1.250,5\n")) == [(1.25,), (1.2505,)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\nfile,azimuth_deg\na.wav,1\n\nb.wav,about 5\n", "row 5: 'about 5' is not a number"),
        ("file,azimuth_deg\na.wav,12,5\n", "row 2: It has more cells than the header"),
        ("file,azimuth_deg,pass\na.wav,10,\nb.wav,12,5,\n", "row 3: It has more cells than the header"),
        ("file,azimuth_deg\na.wav,1\nlost.wav,2\n", "row 3: There is no file 'lost.wav'"),
        ("file,azimuth_deg\na.wav,1\n,2\n", "row 3: It names no file"),
        ("file,x_m,y_m\na.wav,1,\n", "row 2: The y is empty"),
        ("file,azimuth_deg\na.wav,1.2.3\n", "row 2: '1.2.3' is not a number"),
        ("file,azimuth_deg\na.wav,45789\n", "row 2: .* a cell made a date"),
        ("file,azimuth_deg\na.wav,12 cm\n", "row 2: 'cm' is no unit of the azimuth"),
        ("file,x (yd)\na.wav,12\n", "row 2: 'yd' is no unit of the x"),
        ("file,azimuth_deg,pass\na.wav,1,1.5\n", "row 2: The column 'pass' holds '1.5'"),
        ("file,azimuth_deg,response\na.wav,1,maybe\n", "row 2: .* Write yes or no"),
        ('file,azimuth_deg,note\na.wav,1,"open\nb.wav,2,\n', "row 2: a quotation mark"),
        ("file,azimuth_deg\na.wav,1\na.wav,2\n", "row 3: a.wav is labelled 2° here and 1° in row 2"),
        ("file,azimuth,angle\na.wav,1,2\n", "row 1: 'azimuth' and 'angle' both give the azimuth"),
        ("file,x_m,mic y (cm)\na.wav,1,2\n", "row 1: 'mic y .cm.' may or may not be an axis"),
        ("file,a,b\na.wav,1,2\n", "row 1: .* the header has none: file, a, b.* --axes"),
        ("file,azimuth_deg\n", "lists no files"),
        ("a.wav,1\n", "no header with a column named 'file'"),
        ("", "no header"),
    ],
)
def test_a_fault_is_named_with_its_row(folder, text, message):
    with pytest.raises(InputError, match=message):
        read(folder, text)


def test_plain_parameters_clouds_and_unlabelled_rows(folder):
    text = "file,b,a,cloud,pass,room\na.wav,2,1,one,0,x\nb.wav,,,one,1,x\n"
    source = read(folder, text, axes=("a", "b"))
    labels = [(item.labels.position, item.labels.cloud, item.labels.pass_number) for item in source.items]
    assert labels == [((1, 2), "one", 1), (None, "one", 2)]
    assert source.summary() == "2 recordings at 1 position: a 1, b 2; 1 with no label."
    assert "Columns not used: room." in source.remarks


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "manifest.xlsx")
    return book, folder / "manifest.xlsx"


def test_a_workbook(folder):
    rows = [["Room 4"], [], [None, "File", "Azimuth (deg)"], [None, "a.wav", -12.5], [None, "Tür b.wav", "0°"]]
    _, path = workbook(folder, about=[["Nothing here"]], takes=[*rows, [None, "sub\\c.wav", 1.125]])
    assert_clean(read_source(path), folder)


def test_a_merged_cell_labels_all_its_rows(folder):
    book, path = workbook(folder, takes=[["file", "azimuth"], ["a.wav", 5], ["b.wav"]])
    book["takes"].merge_cells("B2:B3")
    book.save(path)
    assert positions(read_source(path)) == [(5,), (5,)]


@pytest.mark.parametrize("cell", ["=B2+5", datetime.date(2026, 5, 12)])
def test_a_date_or_an_uncalculated_formula_is_no_position(folder, cell):
    _, path = workbook(folder, takes=[["file", "azimuth"], ["a.wav", 5], ["b.wav", cell]])
    with pytest.raises(InputError, match=r"row 3: .* is not a number"):
        read_source(path)


def test_two_sheets_of_takes_are_asked_about(folder):
    _, path = workbook(folder, old=[["file", "azimuth"], ["a.wav", 5]], new=[["file", "azimuth"], ["a.wav", 7]])
    with pytest.raises(Question, match="--sheet=new"):
        read_source(path)
    assert positions(read_source(path, ImportOptions(sheet="new"))) == [(7,)]


def test_a_continuous_recording_is_cut_and_labelled_at_its_marks(tmp_path):
    whole = read_audio(write_noises(tmp_path, "arm.wav", seconds=10) / "arm.wav").samples
    source = read(tmp_path, "file,time_s,azimuth_deg\narm.wav,0:10,40\narm.wav,0,10\narm.wav,4.3,22\n")
    assert positions(source) == [(10,), *[None] * 3, (22,), *[None] * 5, (40,)]
    takes = [item.load().samples for item in source.items]
    np.testing.assert_array_equal(np.concatenate(takes), whole)
    np.testing.assert_array_equal(takes[4], whole[round(3.8 * RATE) : round(4.8 * RATE)])
    times = [item.labels.time for item in source.items]
    assert times == sorted(set(times))
    with pytest.raises(InputError, match=r"mark at 4300 s lies outside arm\.wav"):
        read(tmp_path, "file,time_s,azimuth_deg\narm.wav,0,10\narm.wav,4300,22\n")


def test_a_clock_column_beside_separate_files_cuts_nothing(folder):
    assert positions(read(folder, "file,Time (s),azimuth_deg\na.wav,0,10\nb.wav,15,20\n")) == [(10,), (20,)]


def test_a_project_takes_its_own_axes_in_any_order_and_no_others(folder):
    with Calibration.create(folder / "room.h5", ["x_m", "y_m"]) as calibration:
        calibration.import_files(write_manifest(folder, "file,y_m,x_m\na.wav,2,1\n"))
        with pytest.raises(InputError, match="are in azimuth_deg, and the project's are in x_m, y_m"):
            calibration.import_files(write_manifest(folder, "file,azimuth_deg\nb.wav,2\n"))
        assert [take.position for take in calibration.takes] == [(1, 2)]


@pytest.mark.parametrize(("rows", "message"), [(20_001, "20,001 takes"), (30_002, "over 30,000 rows")])
def test_too_many_rows_are_refused_before_any_file_is_looked_for(tmp_path, monkeypatch, rows, message):
    monkeypatch.setattr("solomic.io.tables.spreadsheet.MAX_ROWS", 30_000)
    with pytest.raises(InputError, match=message):
        read(tmp_path, "file,azimuth_deg\n" + "lost.wav,1\n" * rows)
