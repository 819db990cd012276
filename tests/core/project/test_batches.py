from dataclasses import replace
from datetime import datetime

import h5py
import numpy as np
import pytest
import soundfile

from solomic import Calibration, ImportOptions, InputError, Recording, export_small_copy, export_takes
from solomic.data.take import VIRTUAL_ROOM, Labels
from solomic.messages import batch_name, batch_state
from support.lab_files import RATE, noise
from support.released import released


def at(time):
    return datetime.fromisoformat(time).astimezone().isoformat()


def manifest(folder, angles, first_seed=10, batches=None):
    folder.mkdir(exist_ok=True)
    lines = ["file,azimuth" + ",batch" * bool(batches)]
    for index, angle in enumerate(angles):
        soundfile.write(folder / f"{index}.wav", noise(first_seed + index), RATE)
        lines.append(f"{index}.wav,{angle}" + (f",{batches[index]}" if batches else ""))
    (folder / "labels.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder / "labels.csv"


def batches(calibration):
    return [take.batch for take in Calibration.open(calibration.path, read_only=True).takes]


@pytest.fixture
def project(tmp_path):
    with Calibration.create(tmp_path / "room.h5") as calibration:
        for seed in range(3):
            calibration.add(Recording(noise(seed), RATE), seed)
        yield calibration


def test_a_days_recording_is_one_batch_even_across_an_import_or_midnight(tmp_path):
    with Calibration.create(tmp_path / "room.h5") as calibration:
        for seed, time in enumerate(["03-14 09:00", "03-14 23:50", "03-15 00:10", "03-15 09:00", "03-15 11:00"]):
            if seed == 4:
                calibration.import_files(manifest(tmp_path / "a", [7]))
            calibration.project.store(Recording(noise(seed), RATE), Labels(position=(seed,), time=at(f"2025-{time}")))
        assert batches(calibration) == [1, 1, 1, 2, 3, 2]
        assert batch_name(calibration.project.batch(2)) == "Batch 2, recorded on 2025-03-15"
        assert "imported from labels.csv" in batch_name(calibration.project.batch(3))


def test_format_1_gets_its_batches_from_its_days_and_its_model_stays_current(tmp_path):
    path = released("format-1", tmp_path)
    with h5py.File(path, "r+") as file:
        rows = file["takes"][()]
        rows["time"] = [at(f"2025-03-{time}") for time in ("16 10:00", "14 23:40", "15 00:20", "16 18:00", "15 12:00")]
        file["takes"][...] = rows
    with Calibration.open(path) as calibration:
        assert batches(calibration) == [1, 2, 2, 1, 3]
        calibration.annotate([1], "migrated")
        with pytest.raises(InputError, match="Exclude it instead"):
            calibration.undo_import(2)
    with h5py.File(path) as file:
        assert file["takes"]["batch"].tolist() == [1, 2, 2, 1, 3]
    assert Calibration.open(path, read_only=True).status.model == "current"


def test_each_batch_is_a_session(project, tmp_path):
    project.import_files(manifest(tmp_path / "a", [7, 8]))
    assert project.project.training_set(project.takes).sessions.tolist() == [0, 0, 0, 1, 1]


def test_a_batch_is_excluded_and_included_in_one_step_and_a_bad_take_stays_out(project):
    project.exclude([2], "a bang")
    project.exclude_batch(1)
    assert not project.status.usable and batch_state(project.project.batch(1)) == "3 takes, excluded"
    project.include_batch(1)
    assert [take.reason for take in project.takes] == ["", "a bang", ""]
    with pytest.raises(InputError, match="no batch 2"):
        project.exclude_batch(2)


def test_an_undone_import_loses_nothing_and_can_come_again_with_other_labels(project, tmp_path):
    project.train()
    project.import_files(manifest(tmp_path / "a", [5, 6]))
    assert project.project.undo_name == "Import"
    project.undo()
    assert project.status.model == "current" and batch_state(project.project.batch(2)) == "2 takes, import undone"
    assert np.allclose(project.audio(project.project.take(4)).samples, noise(10), atol=1e-4)
    project.redo()
    assert len(project.status.usable) == 5
    assert project.undo_import().source == "labels.csv"
    with pytest.raises(InputError, match="no import to undo"):
        project.undo_import()

    assert len(project.import_files(manifest(tmp_path / "a", [15, 16])).added) == 2
    with pytest.raises(InputError, match="Take 4 was imported again as take 6"):
        project.include_batch(2)
    with Calibration.from_files(tmp_path / "again.h5", export_takes(project, tmp_path / "out")) as again:
        assert [(*take.position, take.batch) for take in again.takes] == [(0, 1), (1, 1), (2, 1), (15, 2), (16, 2)]
    project.undo_import(3)
    project.include_batch(2)
    assert [take.position for take in project.status.usable[3:]] == [(5,), (6,)]


def test_another_project_is_merged_with_its_batches_as_later_passes(project, tmp_path):
    source = manifest(tmp_path / "a", [0, 1, 2, 0], batches=["Monday"] * 3 + ["Friday"])
    with Calibration.from_files(tmp_path / "other.h5", source) as other:
        other.annotate([1], "door open")
        other.exclude([2], "a bang")
        added = project.import_files(other.path).added  # even while it is open for changes
        moved = [replace(t, id=t.id + 3, batch=t.batch + 1, pass_number=t.pass_number + 1) for t in other.takes]
    assert list(added) == moved and np.array_equal(
        project.audio(added[3]).samples, other.audio(other.project.take(4)).samples
    )
    assert project.import_files(other.path).duplicates == 4 and len(project.status.batches) == 3
    project.undo_import(2)
    assert len(project.status.present) == 3


def test_projects_that_cannot_be_merged_say_why(project, trained_path, tmp_path):
    export_small_copy(project, tmp_path / "small.h5")
    with Calibration.create(tmp_path / "floor.h5", ["x_m"]) as floor:
        floor.add(Recording(noise(9), RATE), 1)
    for path, words in [(tmp_path / "small.h5", "without audio"), (trained_path, "virtual room"), (floor.path, "x_m")]:
        with pytest.raises(InputError, match=words):
            project.import_files(path)
    with pytest.raises(InputError, match="has 1 channel"):
        project.import_files(floor.path, ImportOptions(channels=(2,)))
    assert len(project.takes) == 3
    with Calibration.from_files(tmp_path / "new.h5", trained_path) as new:
        assert new.simulation == VIRTUAL_ROOM


def test_undoing_an_import_keeps_what_another_brought_too(project, tmp_path):
    def usable():
        return [take.position[0] for take in Calibration.open(project.path, read_only=True).status.usable[3:]]

    project.import_files(manifest(tmp_path / "a", [5, 6, 7]))
    assert project.import_files(manifest(tmp_path / "b", [6, 7, 8], first_seed=11)).duplicates == 2
    project.undo_import(2)
    assert usable() == [6, 7, 8]
    assert batch_state(project.project.batch(2)) == "3 takes, import undone but for 2 that another import brought too"
    project.undo_import()
    assert usable() == []
    project.include_batch(3)
    assert usable() == [6, 7, 8]
    project.include_batch(2)
    project.undo_import()
    assert usable() == [5, 6, 7]

    project.import_files(manifest(tmp_path / "c", [7], first_seed=12).rename(tmp_path / "c" / "best.csv"))
    assert project.undo_import().source == "labels.csv"
    assert usable() == [7]
    assert project.undo_import().source == "best.csv"
    assert usable() == []


def test_an_undone_merge_comes_back_whole(project, tmp_path):
    project.import_files(manifest(tmp_path / "a", [5, 6, 7], batches=["Monday", "Tuesday", "Friday"]))
    project.exclude_batch(4)
    project.undo_import(3)
    project.include_batch(2)
    assert [batch_state(batch) for batch in project.status.batches[1:]] == ["1 take", "1 take", "1 take, excluded"]
