"""Solomic as a researcher meets it in Jupyter."""

import ast
import builtins
import json
from pathlib import Path

import pandas as pd
import pytest

import solomic
from solomic import Calibration, InputError, ProjectError, Recording
from solomic.data.take import Incoming, Labels
from solomic.data.turn import Turn
from solomic_app.notebook import Figure, figure
from support.lab_files import RATE, noise
from support.virtual_room import heard_at


def test_the_example_runs_and_shows_its_figures(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = json.loads((Path(__file__).parents[2] / "docs" / "example.ipynb").read_text("utf-8"))["cells"]
    names, shown = {}, []
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        code = ast.parse("".join(cell["source"]))
        last = code.body.pop() if isinstance(code.body[-1], ast.Expr) else None
        exec(compile(code, "cell", "exec"), names)
        shown += [eval(ast.unparse(last), names)] if last else []
    assert [one._repr_png_()[0][1:4] for one in shown if isinstance(one, Figure)] == [b"PNG"] * 4
    answers = names["answers"]
    assert (answers.azimuth_deg - answers.azimuth_deg_true).abs().max() == pytest.approx(answers.error.max())
    assert answers.error.count() == 10 and answers.error.max() < 0.3
    assert (
        abs(pd.DataFrame(names["room"].embedding_records()).corr("spearman", numeric_only=True).psi_1.azimuth_deg)
        > 0.99
    )
    assert not list(tmp_path.iterdir())


def test_a_calibration_in_memory_changes_whole_or_not_at_all_and_can_be_kept(tmp_path):
    pairs = [(Recording(noise(seed), RATE), {"x_m": seed, "y_m": 1}) for seed in range(4)]
    room = Calibration.from_files(None, iter(pairs[:3]))
    silent = Incoming(Labels(position=(9, 9)), lambda: Recording(0 * noise(), RATE))
    with pytest.raises(InputError, match="silent"):
        room.project.store_all([Incoming(Labels(position=(5, 5)), lambda: Recording(noise(5), RATE)), silent])
    assert room.import_files(pairs).duplicates == 3
    room.relabel({2: None})
    solomic.export_copy(room, tmp_path / "kept.h5")
    with Calibration.open(tmp_path / "kept.h5") as kept:
        assert (kept.takes, kept.audio(kept.project.take(4)).digest()) == (room.takes, pairs[3][0].digest())
    assert pd.DataFrame(room.records()).x_m.fillna(-1).tolist() == [0, -1, 2, 3]


def test_a_cell_that_opens_a_project_can_be_run_again(tmp_path, monkeypatch):
    pairs = [(Recording(noise(), RATE), "sofa")]
    first = Calibration.from_files(tmp_path / "home.h5", pairs)
    monkeypatch.setattr(builtins, "__IPYTHON__", True, raising=False)
    with Calibration.from_files(tmp_path / "home.h5", pairs) as again:
        again.rename_place("sofa", "couch")
        assert len(again.takes) == 1
        with pytest.raises(ProjectError, match="opened again since"):
            first.exclude([1])


@pytest.mark.parametrize("wrong", [[(noise(), 3)], [Recording(noise(), RATE)], Recording(noise(), RATE)])
def test_arrays_without_a_rate_or_a_label_are_explained(trained_project, wrong):
    with pytest.raises(InputError, match=r"pairs such as \(Recording"):
        solomic.evaluate(trained_project, wrong)


def test_whatever_is_public_has_a_short_repr(trained_project, places_copy):
    room, heard = trained_project, heard_at(23.4)
    tested = solomic.evaluate(room, [(heard, 23.4)])
    results = [heard, tested, tested.final, solomic.read_source([(heard, 1)]), solomic.ImportOptions(kind="responses")]
    for project in (room, places_copy):
        status = project.status
        results += [project, project.space, project.plan, project.takes[0], status, *status.batches]
        results += status.places.values()
    assert {type(one).__name__: text for one in results if len(text := repr(one)) > 300} == {}
    assert repr(room) == "<Calibration room.h5: 62 takes at 31 positions, trained>"
    assert repr(heard) == "Recording(seconds=1, channels=1, rate=16000)"


def test_figures_of_a_recording_and_of_turns(qapp, trained_project, places_copy, tmp_path):
    heard = heard_at(23.4)
    likelihood = pd.DataFrame(figure(trained_project, "likelihood", heard).records())
    assert likelihood.azimuth_deg[likelihood.log_likelihood.idxmax()] == pytest.approx(23.4, abs=0.3)
    for name in ("position", "track"):
        assert figure(trained_project, name, heard).records()[-1]["azimuth_deg"] == pytest.approx(23.4, abs=0.3)
    figure(places_copy, "timeline", [Turn(0, 4, "sofa")], size="120x50", title="Monday").save(tmp_path / "day.svg")
    assert "Monday" in (tmp_path / "day.svg").read_text("utf-8")
    for name, of, words in [("truth", None, "of an Evaluation"), ("bands", heard, "position"), ("x", None, "epsilon")]:
        with pytest.raises(InputError, match=words):
            figure(trained_project, name, of)


def test_a_test_set_is_extended_onto_the_training_takes_curve(qapp, trained_project):
    tested = solomic.evaluate(trained_project, [(heard_at(angle), angle) for angle in (15.5, 30.5)])
    for name in ("coordinate", "arccos"):
        takes, azimuths, heights = pd.DataFrame(figure(trained_project, name, tested).records()).T.to_numpy(float)
        curve = pd.Series(heights[:-2]).groupby(azimuths[:-2]).mean()
        assert pd.isna(takes[-2:]).all() and azimuths[-2:].tolist() == [15.5, 30.5]
        assert heights[-2:] == pytest.approx([curve[[15, 16]].mean(), curve[[30, 31]].mean()], abs=0.05)
    with pytest.raises(InputError, match="applies only to"):
        figure(trained_project, "eigenvalues", colour_by="pass")
