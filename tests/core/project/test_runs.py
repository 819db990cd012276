from dataclasses import replace

import h5py
import pytest

from solomic import Calibration, InputError, Settings
from solomic.project.runs import MOST_RUNS


def retrain(project, epsilon):
    """Stores the same model under other settings, which is all that a run needs."""
    project.project.set_model(replace(project.model, settings=Settings(epsilon=epsilon)), project.status.usable)


def test_a_run_keeps_its_settings_figures_and_embedding_in_the_file_and_its_copies(project_copy, tmp_path):
    first = project_copy.model
    retrain(project_copy, 3)
    project_copy.project.save_small_copy(tmp_path / "small.h5")
    for path in (project_copy.path, tmp_path / "small.h5"):
        with Calibration.open(path, read_only=True) as project:
            old, new = project.runs
            assert (old.settings, new.settings, project.status.run) == (Settings(), Settings(epsilon=3), new)
            assert (old.rmse, old.diffusion_rmse) == (first.validation.rmse, first.diffusion.held_out_rmse)
            embedding = project.project.run_embedding(old)
            assert embedding.coordinates.tolist() == first.diffusion.embedding.coordinates.tolist()
            assert embedding.take_ids.tolist() == first.take_ids.tolist()


def test_undo_returns_to_the_earlier_run_and_forgets_none(project_copy):
    retrain(project_copy, 3)
    runs = project_copy.runs
    project_copy.undo()
    assert project_copy.runs == runs and project_copy.status.run == runs[0]


def test_only_the_latest_are_kept_and_a_repeat_takes_no_place(project_copy):
    for epsilon in [*range(1, MOST_RUNS + 1), 1, 1, 99]:
        retrain(project_copy, epsilon)
    assert [run.number for run in project_copy.runs] == [2, *range(4, MOST_RUNS + 3)]
    with pytest.raises(InputError, match=r"no run 3\. The project keeps: 2, 4"):
        project_copy.project.run(3)
    project_copy.close()
    with h5py.File(project_copy.path) as file:
        assert len(file["run_embeddings"]) == MOST_RUNS
