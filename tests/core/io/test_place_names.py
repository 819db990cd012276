import numpy as np
import pytest
import soundfile

from solomic import PLACES, Calibration, ImportOptions, InputError, Question, export_takes, read_source
from solomic.data.space import Space


def write(folder, *names):
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / name, 0.1 * np.random.default_rng(seed).standard_normal(4000), 8000)
    return folder


def places(source):
    assert source.space == PLACES
    return [item.labels.place for item in source.items]


def test_names_stay_text_through_a_manifest_and_an_export(tmp_path):
    names = ["007", "=1+1", "NA", "Küche, hinten", "<b>1.50</b>"]
    write(tmp_path, *(f"{number}.wav" for number in range(len(names))))
    rows = [f'{number}.wav,"{name}"' for number, name in enumerate(names)]
    (tmp_path / "list.csv").write_text("\n".join(["File,Place", *rows]), "utf-8")
    with Calibration.from_files(tmp_path / "home.h5", tmp_path / "list.csv") as calibration:
        assert list(calibration.status.places) == names
        manifest = export_takes(calibration, tmp_path / "out")
    assert "'=1+1" in manifest.read_text("utf-8") and places(read_source(manifest)) == names


def test_beside_an_axis_a_place_is_only_a_remark(tmp_path):
    (write(tmp_path, "a.wav") / "list.csv").write_text("file,place,azimuth_deg\na.wav,lab,10", "utf-8")
    assert not read_source(tmp_path / "list.csv").space.is_places
    assert places(read_source(tmp_path / "list.csv", project=PLACES)) == ["lab"]


def test_subfolders_are_places_unless_the_names_hold_positions(tmp_path):
    home = write(tmp_path / "home", "Sofa left/take1.wav", "Sofa left/take2.wav", "desk 2/001.wav", "Ku\u0308che/a.wav")
    assert sorted(places(read_source(home))) == ["Küche", "Sofa left", "Sofa left", "desk 2"]
    lab = write(tmp_path / "lab", "monday/az10.wav", "monday/az20.wav", "friday/az10.wav")
    assert not read_source(lab, ImportOptions(varying="ignore")).space.is_places
    with pytest.raises(InputError, match="have named places, and the project has positions"):
        read_source(read_source(home), project=Space.of("x_m"))


def test_numbered_subfolders_and_bare_names_are_asked_about(tmp_path):
    for folder, files, expected in (
        ("numbered", ["seat 1/a.wav", "seat 2/a.wav"], ["seat 1", "seat 2"]),
        ("bare", ["desk.wav", "sofa.wav"], ["desk", "sofa"]),
    ):
        with pytest.raises(Question) as asked:
            read_source(write(tmp_path / folder, *files))
        (choice,) = [choice for choice in asked.value.choices if "named place" in choice.text]
        assert places(read_source(tmp_path / folder, choice.apply(ImportOptions()))) == expected


def test_a_pattern_or_one_name_gives_the_place(tmp_path):
    write(tmp_path, "rec_Sofa_left_1.wav", "rec_desk_12.wav")
    assert sorted(places(read_source(tmp_path, ImportOptions(pattern="REC_{place}_{}.wav")))) == ["Sofa_left", "desk"]
    assert places(read_source(tmp_path, ImportOptions(place="door"))) == ["door", "door"]
    with pytest.raises(InputError, match="does not fit named places"):
        read_source(tmp_path, ImportOptions(pattern="{place}_{azimuth}"))
