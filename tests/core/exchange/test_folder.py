import pytest

from solomic import ImportOptions, InputError, Question, read_source
from support.lab_files import positions, write_noises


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
        {f"az10_{take}.wav": (10,) for take in range(1, 6)},
        {"30deg-1.wav": (30,), "30deg-2.wav": (30,), "007_45deg.wav": (45,)},
        {"rec1_deg-30.wav": (-30,), "rec2_deg45.wav": (45,)},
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
        (["010.wav", "030.wav"], [[10, 30]]),
        (["s_1_10.wav", "s_2_30.wav"], [[1, 2], [10, 30]]),
        (["az10_0.wav", "az12_5.wav"], [[10, 12], [10, 12.5]]),
        (["10_0deg.wav", "12_5deg.wav"], [[10, 12.5], [0, 5]]),
        (["az10.wav", "az12_5.wav", "az15.wav"], [[10, 12.5, 15]]),
        (["az5_625.wav", "az11_250.wav"], [[5.625, 11.25]]),
        (["rec_001_deg_30.wav", "rec_002_deg_45.wav"], [[1, 2], [30, 45]]),
        (["30az_10el.wav", "45az_10el.wav"], [[30, 45]]),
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
        offered.append([read[name] and read[name][0] for name in names])
    assert all(reading in offered for reading in readings), offered


@pytest.mark.parametrize(
    "names",
    [
        ["left30deg.wav", "right30deg.wav"],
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


def test_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="holds no audio files"):
        read_source(tmp_path)
