import json
from dataclasses import replace

import numpy as np
import pytest

from solomic import Calibration, Cancelled, InputError
from solomic.features.spectra import analyse
from solomic.features.training_set import TrainingSet
from solomic.models.diffusion import fit
from solomic.simulation.examples import EXAMPLES, create, systems
from solomic.simulation.examples.experiments import ArmSweep, Stops
from solomic_app.cli import main


@pytest.fixture
def small_walls(monkeypatch):
    experiment = replace(EXAMPLES["walls"].experiment, positions=(5, 5), repeats=3)
    monkeypatch.setitem(EXAMPLES, "walls", replace(EXAMPLES["walls"], experiment=experiment))
    return experiment


@pytest.mark.parametrize("name", [name for name, example in EXAMPLES.items() if isinstance(example.experiment, Stops)])
def test_a_seed_gives_the_same_takes_of_the_stated_number(name):
    example = EXAMPLES[name]
    first, again, other = (example.experiment.takes(seed) for seed in (0, 0, 1))
    assert example.size.startswith(f"{len(first):,} takes")
    assert first[-1].load().digest() == again[-1].load().digest() != other[-1].load().digest()
    assert first[-1].load().seconds == example.experiment.seconds


def test_two_poles_have_their_analytic_correlation():
    sound = systems.TWO_POLES.hear(np.array([-0.3, 0.7]), 200_000, 8000, np.random.default_rng(0)).samples[:, 0]
    assert np.corrcoef(sound[1:], sound[:-1])[0, 1] == pytest.approx((0.7 - 0.3) / (1 - 0.7 * 0.3), abs=0.01)


def test_the_poles_embed_as_a_rectangle_with_the_poles_along_its_axes():
    example = EXAMPLES["two-poles"]
    takes = replace(example.experiment, positions=(9, 9)).takes(0)
    positions, group = np.array([take.labels.position for take in takes]), example.experiment.repeats + 1
    data = TrainingSet.in_memory(systems.TWO_POLES.space, positions, [analyse(take.load()) for take in takes], 8000)
    fitted = fit(replace(data, clouds=np.arange(len(data)) // group * group), example.settings)
    similarity = np.corrcoef(fitted.embedding.coordinates[:, :2].T, positions[fitted.rows].T)[:2, 2:]
    assert similarity == pytest.approx(np.eye(2), abs=0.15)


def test_the_sweep_is_uneven_and_labelled_at_its_marks_alone():
    sweep = ArmSweep(seconds=12, marks=3, rate=8000)
    pace, takes = np.diff(sweep.angles(0)), sweep.takes(0)
    assert pace.max() > 2 * pace.min() > 0
    assert [take.labels.position[0] for take in takes if take.labels.position] == pytest.approx([0, 29.5, 59], abs=5)
    assert [take.load().seconds for take in takes] == [1] * 12


def test_the_command_makes_a_trained_project_that_answers(small_walls, tmp_path, capsys):
    path = tmp_path / "walls.h5"
    assert main(["example", "walls", str(path)]) == 0
    assert "100 takes of 4 s" in capsys.readouterr().out
    with Calibration.open(path, read_only=True) as calibration:
        assert len(calibration.model.diffusion.rows) == 25
        for query in small_walls.queries(5, 3, seed=1):
            found = calibration.model.diffusion.extend(analyse(query.load())).position
            assert list(found.values()) == pytest.approx(query.labels.position, abs=0.08)
    stored = path.read_bytes()
    assert main(["example", "walls", str(path)]) == 1
    assert "exists already" in capsys.readouterr().err
    assert path.read_bytes() == stored


def test_an_example_is_trained_with_its_papers_preset_on_request(small_walls, tmp_path, capsys):
    assert main(["example", "walls", str(tmp_path / "walls.h5"), "--preset", "--json"]) == 0
    trained = json.loads(capsys.readouterr().out)
    assert (trained["features"], trained["band_hz"]) == ("covariance", [0, 750])
    assert main(["example", "floor", str(tmp_path / "floor.h5"), "--preset"]) == 1
    assert "neither paper" in capsys.readouterr().err


def test_a_stopped_or_unknown_example_leaves_no_file(small_walls, tmp_path):
    def cancel(_, share):
        if share > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        create("walls", tmp_path / "walls.h5", cancel)
    with pytest.raises(InputError, match="Choose one of: turntable"):
        create("wall", tmp_path / "walls.h5")
    assert not list(tmp_path.iterdir())
