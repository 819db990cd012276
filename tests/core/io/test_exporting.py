import csv
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import loadmat

from solomic import (
    Calibration,
    Cancelled,
    Exclusion,
    ImportOptions,
    InputError,
    ModelError,
    Recording,
    export_embedding,
    export_features,
    export_small_copy,
    export_takes,
)
from solomic.data.take import Labels
from solomic.io.tables.label_files import read_grids
from solomic.io.writing import write_csv
from support.lab_files import RATE, decaying, noise


def varied_project(path, axes):
    calibration = Calibration.create(path, axes)
    at = (-0.1 - 0.2, 1.25)
    for samples, labels in [
        (
            noise(1),
            Labels(
                position=at,
                pass_number=3,
                note="=1+1",
                source="USB mic",
                cloud="-7",
                stretch="a #1",
                travel=0.9,
                label_spread=2e-5,
            ),
        ),
        (noise(2, 1) * 30, Labels(position=(1e-7, 2), steady=(800, 6000), note=' Tür "zu";\r\nzweite Zeile ')),
        (decaying(3), Labels(position=at, is_response=True, time="2020-01-02T03:04:05.678+01:00")),
        (decaying(4), Labels(position=None, note="'@home")),
        (
            np.zeros(100),
            Labels(position=at, exclusions=Exclusion.TAKE, own_reason="silence", time="2020-01-02T03:04:05.000+00:00"),
        ),
        (
            np.zeros(100),
            Labels(position=at, exclusions=Exclusion.TAKE, own_reason="silence", time="2020-01-02T03:04:15.000+00:00"),
        ),
        (np.zeros(0), Labels(position=at, exclusions=Exclusion.TAKE)),
    ]:
        calibration.project.store(Recording(samples, RATE), labels)
    return calibration


@pytest.mark.parametrize("axes", [("azimuth_deg", "distance_m"), ("time", "x"), ("a, b", "=c")])
def test_exported_takes_import_back_to_the_same_project(tmp_path, axes):
    with varied_project(tmp_path / "room.h5", axes) as original:
        manifest = export_takes(original, tmp_path / "out")
        with Calibration.from_files(tmp_path / "again.h5", manifest) as again:
            assert (again.space, again.takes) == (original.space, original.takes)
        assert original.import_files(tmp_path / "out").added == ()
    with manifest.open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["note"] == "'=1+1"


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text(st.sampled_from("=+-@'\" \t\r\n,;aé€ド")), min_size=2, max_size=2))
def test_any_text_comes_back_and_none_starts_a_formula(texts):
    with tempfile.TemporaryDirectory() as folder:
        write_csv(path := Path(folder, "table.csv"), ["a", "b"], [texts])
        assert next(read_grids(path, ImportOptions())).rows[1] == texts
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in list(csv.reader(file))[1])


def test_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "a.csv", "abcde", [[-1.5, np.float32(0.1), np.nan, None, np.True_]])
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "-1.5,0.1,,,1"


def test_a_cancelled_export_leaves_the_earlier_one_and_no_new_folder(tmp_path):
    def cancel(stage, share):
        if share > 0.5:
            raise Cancelled

    with varied_project(tmp_path / "room.h5", ("x_m", "y_m")) as calibration:
        with pytest.raises(Cancelled):
            export_takes(calibration, tmp_path / "out", progress=cancel)
        assert not (tmp_path / "out").exists()
        (tmp_path / "out").mkdir()
        (tmp_path / "out/take-00001.wav").write_text("mine")
        with pytest.raises(InputError, match="exists already"):
            export_takes(calibration, tmp_path / "out")
        with pytest.raises(Cancelled):
            export_takes(calibration, tmp_path / "out", overwrite=True, progress=cancel)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["mine"]


@pytest.mark.parametrize(("export", "name"), [(export_features, "features"), (export_embedding, "embedding")])
def test_tables_hold_the_models_numbers(trained_project, tmp_path, export, name):
    diffusion = trained_project.model.diffusion
    expected = diffusion.features if name == "features" else diffusion.embedding.coordinates
    labels = [take.position for take in trained_project.takes]
    export(trained_project, tmp_path / "a.csv")
    export(trained_project, tmp_path / "a.mat")
    table, mat = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1), loadmat(tmp_path / "a.mat")
    assert (tmp_path / "a.csv").read_text().startswith("take,pass,labelled,azimuth_deg,")
    np.testing.assert_allclose(table[:, 3:], np.hstack([labels, expected]), rtol=1e-6)
    np.testing.assert_array_equal(mat[name], expected)
    np.testing.assert_array_equal(mat["position"], labels)
    with pytest.raises(InputError, match="exists already"):
        export(trained_project, tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"\.csv or \.mat"):
        export(trained_project, tmp_path / "a.xlsx")


def test_a_stale_model_is_not_exported(project_copy, tmp_path):
    project_copy.exclude([1])
    with pytest.raises(ModelError, match="out of date"):
        export_embedding(project_copy, tmp_path / "a.csv")


def test_the_small_copy_localizes_alike(trained_project, tmp_path):
    export_small_copy(trained_project, tmp_path / "small.h5")
    export_small_copy(trained_project, tmp_path / "small.h5", overwrite=True)
    sound = trained_project.audio(trained_project.takes[7])
    with Calibration.open(tmp_path / "small.h5") as small:
        assert small.locate(sound).position == trained_project.locate(sound).position is not None
    assert (tmp_path / "small.h5").stat().st_size < trained_project.path.stat().st_size


def test_no_export_replaces_a_project_with_takes(trained_project, project_copy):
    before = project_copy.path.read_bytes()
    for source in (trained_project, project_copy):
        with pytest.raises(InputError, match="never replaces"):
            export_small_copy(source, project_copy.path, overwrite=True)
    assert project_copy.path.read_bytes() == before


def test_a_place_that_cannot_be_written_is_named(trained_project, tmp_path):
    with pytest.raises(InputError, match=r"lost.small\.h5 cannot be written: No such file"):
        export_small_copy(trained_project, tmp_path / "lost/small.h5")
