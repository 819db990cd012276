import sys

import numpy as np
import pytest

from solomic import ImportOptions, InputError, Question, read_audio, read_source
from support.lab_files import positions, write_manifest, write_noises


def by_name(source):
    return {item.labels.source: item.labels.position for item in source.items}


@pytest.mark.parametrize(
    "expected",
    [
        {"spk_deg-30.wav": (-30,), "spk_deg0.wav": (0,), "spk_deg30.wav": (30,)},
        {"hor 15 take2.wav": (15,), "hor -15 take1.wav": (-15,), "Hor 20.WAV": (20,)},
        {"az012.5_el10.flac": (12.5, 10), "az-020.0_el-10.flac": (-20, -10), "az000_el00.flac": (0, 0)},
        {"CortexBRIR_0_32s_-45deg_16k.wav": (-45,), "CortexBRIR_0_32s_5deg_16k.wav": (5,)},
        {"2026-05-03 12,5°.wav": (12.5,), "2026-05-04 −20°.wav": (-20,)},
        {"az--30.wav": (-30,), "az-30.wav": (30,)},
        {"az_minus30.wav": (-30,), "az_12p5.wav": (12.5,)},
        {"room1_5deg.wav": (5,), "room1_10deg.wav": (10,)},
        {"20260503_141500_az10.wav": (10,), "20260503_141720_az20.wav": (20,)},
        {"x120cm_y1.5m.wav": (1.2, 1.5), "x100cm_y2m.wav": (1, 2)},
        {"az10/take1.wav": (10,), "az20/take1.wav": (20,)},
        {"el10_az5.wav": (5, 10), "el20_az6.wav": (6, 20)},
    ],
    ids=lambda expected: next(iter(expected)),
)
def test_names_that_state_their_position(tmp_path, expected):
    write_noises(tmp_path, *expected)
    (tmp_path / "._az99.wav").write_bytes(b"left by macOS")
    assert by_name(read_source(tmp_path)) == expected


@pytest.mark.parametrize(
    ("names", "readings"),
    [
        (["spk_deg-10.wav", "spk_deg-30.wav"], [[-10, -30], [10, 30]]),
        (["room-10deg.wav", "room-30deg.wav"], [[-10, -30], [10, 30]]),
        (["az30p1.wav", "az30p2.wav", "az60p1.wav"], [[30, 30, 60], [30.1, 30.2, 60.1]]),
        (["deg30p01.wav", "deg-60p01.wav"], [[30, -60], [30.01, -60.01]]),
        (["010.wav", "030.wav"], [[10, 30]]),
        (["s_1_10.wav", "s_2_30.wav"], [[1, 2], [10, 30]]),
        (["az10_0.wav", "az12_5.wav"], [[10, 12], [10, 12.5]]),
        (["10_0deg.wav", "12_5deg.wav"], [[10, 12.5], [0, 5]]),
        (["az10.wav", "az12_5.wav", "az15.wav"], [[10, 12.5, 15]]),
        (["az5_625.wav", "az11_250.wav"], [[5.625, 11.25]]),
        (["rec_001_deg_30.wav", "rec_002_deg_45.wav"], [[1, 2], [30, 45]]),
        (["30az_10el.wav", "45az_10el.wav"], [[30, 45]]),
        (["az10_1.wav", "az10_2.wav"], [[10, 10]]),
        (["30deg-1.wav", "30deg-2.wav", "007_45deg.wav"], [[30, 30, 45]]),
        (["rec1_deg-30.wav", "rec2_deg45.wav"], [[-30, 45]]),
        (["az12-5.wav"], [[12], [12.5]]),
        (["az12-5.wav", "az13-5.wav"], [[12, 13], [12.5, 13.5]]),
        (["az10.wav", "az12-5.wav"], [[10, 12], [10, 12.5]]),
        (["12_5deg.wav"], [[12.5], [5]]),
        (["az0.wav", "az0.175.wav"], [[0, 0.175], [0, 10.026761415]]),
        (["SpeakerLeft30deg.wav", "SpeakerRight30deg.wav", "SpeakerCentre0deg.wav"], [[-30, 30, 0]]),
        (["negative30deg.wav", "30deg.wav"], [[-30, 30]]),
        (["PosL_az30.wav", "PosR_az30.wav"], [[-30, 30]]),
        (["слева_az30.wav", "справа_az30.wav"], [[-30, 30]]),
        (["左/30deg.wav", "右/30deg.wav"], [[-30, 30]]),
        (["30deg-.wav", "30deg+.wav"], [[-30, 30]]),
        (["m30deg.wav", "p30deg.wav"], [[-30, 30]]),
        (["spk_-30.wav", "spk_30.wav"], [[-30, 30]]),
        (["10deg_45deg.wav", "20deg_45deg.wav"], [[10, 20]]),
    ],
    ids=lambda value: value[0] if isinstance(value[0], str) else "",
)
def test_ambiguous_names_are_asked_about_with_each_reading_on_offer(tmp_path, names, readings):
    write_noises(tmp_path, *names)
    with pytest.raises(Question) as asked:
        read_source(tmp_path)
    offered = []
    for choice in asked.value.choices:
        read = by_name(read_source(tmp_path, choice.apply(ImportOptions(others="unlabelled"))))
        offered.append([read.get(name) and read[name][0] for name in names])
    assert all(reading in offered for reading in readings), offered


@pytest.mark.parametrize(
    "names",
    [
        ["left30deg.wav", "right30deg.wav"],
        ["30az10el.wav", "30az20el.wav"],
        ["az30_L.wav", "az30_R.wav"],
        ["az10.wav", "az20_el5.wav"],
        ["az10_up5.wav", "az10_up10.wav"],
        ["az10_150cm.wav", "az10_200cm.wav"],
        ["az10_e0.wav", "az10_e30.wav"],
    ],
)
def test_names_that_differ_in_more_than_the_position_are_not_merged(tmp_path, names):
    with pytest.raises(Question, match="--pattern"):
        read_source(write_noises(tmp_path, *names))


@pytest.mark.parametrize(
    "names", [("az-10_el-5_take2.wav", "az-20_el-0_take1.wav"), ("s10_el5_take2.wav", "s20_el0_take1.wav")]
)
def test_an_answer_keeps_the_other_axes_and_the_pass(tmp_path, names):
    with pytest.raises(Question) as asked:
        read_source(write_noises(tmp_path, *names))
    source = read_source(tmp_path, asked.value.choices[-1].apply(ImportOptions()))
    assert [(item.labels.position, item.labels.pass_number) for item in source.items] == [((10, 5), 2), ((20, 0), 1)]


def test_passes_are_read_and_sorted_as_numbers(tmp_path):
    source = read_source(write_noises(tmp_path, "hor 15 take10.wav", "hor 15 take2.wav", "hor 15-take-3.wav"))
    assert [item.labels.pass_number for item in source.items] == [2, 10, 3]


def test_a_file_with_no_position_is_never_dropped_silently(tmp_path):
    write_noises(tmp_path, "az10.wav", "hum.wav")
    with pytest.raises(Question, match=r"No position can be read from hum\.wav"):
        read_source(tmp_path)
    skipped = read_source(tmp_path, ImportOptions(others="skip"))
    assert positions(skipped) == [(10,)]
    assert "hum.wav" in skipped.remarks[0]
    assert positions(read_source(tmp_path, ImportOptions(others="unlabelled"))) == [(10,), None]


def test_a_pattern_names_axes_units_and_passes(tmp_path):
    write_noises(tmp_path, "Mon_120_0.5_r2.wav", "Tue_-80_0.25_r1.wav")
    source = read_source(sorted(tmp_path.iterdir()), ImportOptions(pattern="*_{x:cm}_{gain}_r{pass}.wav"))
    assert source.space.names == ("x_m", "gain")
    assert [(item.labels.position, item.labels.pass_number) for item in source.items] == [
        ((1.2, 0.5), 2),
        ((-0.8, 0.25), 1),
    ]


@pytest.mark.parametrize(
    ("pattern", "message"), [("b{azimuth}", "fits no name"), ("a*", "names no axis"), ("{x}{x}", "each axis once")]
)
def test_a_wrong_pattern_is_named(tmp_path, pattern, message):
    with pytest.raises(InputError, match=message):
        read_source(write_noises(tmp_path, "a1.wav"), ImportOptions(pattern=pattern))


def test_any_text_that_varies_is_asked_about(tmp_path):
    rng = np.random.default_rng(0)
    letters = list("bcfgjkqwäßжюאב東西←→#")
    for case in range(40):
        words = ["".join(rng.choice(letters, length)) for length in rng.choice(range(1, 7), 2, replace=False)]
        form = rng.choice(["{}30deg", "az30{}", "spk_{}_az30_take1", "{}/az30", "az30_el5 ({})"])
        with pytest.raises(Question, match="not understood"):
            read_source(write_noises(tmp_path / str(case), *(form.format(word) + ".wav" for word in words)))


@pytest.mark.parametrize("names", [("30cm.wav", "45cm.wav"), ("spk 30 cm.wav", "spk 45 cm.wav")])
def test_a_length_is_not_offered_as_an_angle(tmp_path, names):
    with pytest.raises(Question) as asked:
        read_source(write_noises(tmp_path, *names))
    sources = [read_source(tmp_path, one.apply(ImportOptions())) for one in asked.value.choices[:-1]]
    assert [source.space.names for source in sources] == [("distance_m",), ("x_m",)]
    assert all(positions(source) == [(0.3,), (0.45,)] for source in sources)


def test_bare_numbers_on_two_sides(tmp_path):
    with pytest.raises(Question, match=r"2 files share 1 label"):
        read_source(write_noises(tmp_path, "Links30.wav", "Rechts30.wav"))
    assert positions(read_source(tmp_path, ImportOptions(pattern="*{azimuth}", negative="Links"))) == [(-30,), (30,)]
    with pytest.raises(InputError, match="has the word 'left'"):
        read_source(tmp_path, ImportOptions(pattern="*{azimuth}", negative="left"))


def test_a_third_side_is_still_asked_about(tmp_path):
    write_noises(tmp_path, "left30deg.wav", "right30deg.wav", "rear30deg.wav")
    with pytest.raises(Question, match="rear"):
        read_source(tmp_path, ImportOptions(negative="left"))


def test_whatever_is_left_out_of_a_folder_is_named(tmp_path):
    write_noises(tmp_path, "az10.wav", ".old/az20.wav")
    (tmp_path / "az30.raw").write_bytes(b"samples")
    source = read_source(tmp_path)
    assert source.remarks == ("Left out (hidden): .old.", "Left out (not named as an audio file): az30.raw.")
    write_noises(tmp_path, "az40.wav")
    (tmp_path / "takes.csv").write_bytes(b"file,azimuth_deg\naz10.wav,10\n")
    assert [name for name, _ in read_source(tmp_path).left_out] == ["az40.wav", ".old", "az30.raw"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_linked_folders_are_read_once(tmp_path):
    write_noises(tmp_path, "takes/az10/take1.wav", "elsewhere/take1.wav")
    for name, target in {"az20": "../elsewhere", "again": "az10", "up": "..", "loop": "loop", "az5.wav": "no"}.items():
        (tmp_path / "takes" / name).symlink_to(target)
    source = read_source(tmp_path / "takes")
    assert by_name(source) == {"az10/take1.wav": (10,), "az20/take1.wav": (20,)}
    assert {name for name, _ in source.left_out} == {"again/", "up/", "loop", "az5.wav"}


@pytest.mark.parametrize(
    ("form", "marks"),
    [
        ("az{}_{}.wav", ("mic1", "mic2", "mic10")),
        ("az{}_{}.wav", ("1", "2")),
        ("{1}/az{0}.flac", ("tr1", "tr2")),
        ("{1}/az{0}_{1}.wav", ("ch1", "ch2")),
        ("Az{}.{}.WAV", ("l", "r")),
    ],
)
def test_a_file_for_each_microphone_is_joined_on_request(tmp_path, form, marks):
    names = [[form.format(angle, mark) for mark in marks] for angle in (1, 20)]
    with pytest.raises(Question) as asked:
        read_source(write_noises(tmp_path, *names[0], *names[1]))
    (join,) = (choice for choice in asked.value.choices if choice.option == "join")
    assert join.value == marks
    source = read_source(tmp_path, ImportOptions(join=marks))
    assert by_name(source) == {" + ".join(names[0]): (1,), " + ".join(names[1]): (20,)}
    channels = [read_audio(tmp_path / name).samples for name in names[1]]
    np.testing.assert_array_equal(source.items[1].load().samples, np.hstack(channels))
    (tmp_path / names[1][0]).unlink()
    with pytest.raises(InputError, match=f"has no partner for '{marks[0]}'"):
        read_source(tmp_path, ImportOptions(join=marks))


def test_a_manifest_joins_the_rows_that_agree(tmp_path):
    write_noises(tmp_path, "a_mic1.wav", "a_mic2.wav", "b_mic1.wav", "b_mic2.wav")
    rows, options = (
        "file,az\na_mic1.wav,0\nb_mic1.wav,5\na_mic2.wav,0\nb_mic2.wav,",
        ImportOptions(join=("MIC2", "mic1")),
    )
    source = read_source(write_manifest(tmp_path, rows + "5"), options)
    assert by_name(source) == {"a_mic2.wav + a_mic1.wav": (0,), "b_mic2.wav + b_mic1.wav": (5,)}
    assert source.items[0].load().digest() == read_audio([tmp_path / "a_mic2.wav", tmp_path / "a_mic1.wav"]).digest()
    with pytest.raises(InputError, match=r"row 3: b_mic1\.wav is joined with b_mic2\.wav of row 5, but differs"):
        read_source(write_manifest(tmp_path, rows + "6"), options)


def test_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="holds no audio files"):
        read_source(tmp_path)


@pytest.mark.parametrize("form", ["clap_{}_mic{}.wav", "spk_deg-{}_Ch {}.wav", "Track0{1}/{0}.wav"])
def test_microphones_in_the_names_are_asked_about_first(tmp_path, form):
    write_noises(tmp_path, *(form.format(angle, mic) for angle in (30, 60) for mic in (1, 2)))
    options = ImportOptions()
    for asked_about in ("join", "pattern hyphen"):
        with pytest.raises(Question) as asked:
            read_source(tmp_path, options)
        assert asked.value.choices[0].option in asked_about
        options = asked.value.choices[0].apply(options)
    assert [item.load().channels for item in read_source(tmp_path, options).items] == [2, 2]


def test_microphones_that_are_not_joined_get_a_remark(tmp_path):
    write_noises(tmp_path, "sofa/a_mic1.wav", "sofa/a_mic2.wav", "desk/a_mic1.wav", "desk/a_mic2.wav")
    assert "--join=mic1,mic2 would join" in read_source(tmp_path).remarks[0]
