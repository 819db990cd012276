"""`solomic papers`, on smaller copies of the experiments. tests/benchmarks/papers has the papers' own sizes."""

import json
from dataclasses import replace

import numpy as np
import pytest

from solomic.simulation.examples import papers
from solomic_app.cli import main


def shrink(monkeypatch, name, queries=0, **stops):
    design = papers.DESIGNS[name]
    monkeypatch.setitem(papers.DESIGNS, name, replace(design, stops=replace(design.stops, **stops), queries=queries))


def test_the_four_poles_give_the_papers_rectangle_and_error(qapp, monkeypatch, tmp_path, capsys):
    shrink(monkeypatch, "four-poles", 50, positions=(12, 12), repeats=16)
    command = ["papers", str(tmp_path), "--only", "four-poles", "appendix", "--format", "csv", "--json"]
    assert main(command) == 0
    (row,) = json.loads(capsys.readouterr().out)["errors"]
    assert row["solomic"] <= row["paper"] == 0.0392
    numbers = {path.stem.removeprefix("2012-figure-") for path in tmp_path.iterdir()}
    assert numbers == {"5", "6a", "6b", "7a", "7b", "12", "13", "errors"}
    for axis, name in enumerate(("7a", "7b")):
        table = np.loadtxt(tmp_path / f"2012-figure-{name}.csv", delimiter=",", skiprows=1, encoding="utf-8")
        assert np.corrcoef(table[:, axis], table[:, 2])[0, 1] > 0.9
    assert "θ₂" in (tmp_path / "2012-figure-7b.csv").read_text(encoding="utf-8")
    assert main(command) == 1 and "--overwrite" in capsys.readouterr().err


def test_the_turntable_is_found_in_a_low_band_and_not_in_the_whole(qapp, monkeypatch, tmp_path, capsys):
    shrink(monkeypatch, "turntable", passes=2, rate=8000)
    monkeypatch.setattr(papers, "SPLITS", 2)
    assert main(["papers", str(tmp_path), "--only", "turntable", "--format", "svg", "--json"]) == 0
    written = json.loads(capsys.readouterr().out)
    low, whole, _ = (row["solomic"] for row in written["errors"])
    assert low < 2.5 < whole and len(written["figures"]) == 6


def test_the_product_kernel_tends_to_the_direct_one_only_if_the_samples_reach_beyond_the_square():
    rng = np.random.default_rng(0)
    assert papers.appendix_error(10_000, 2, rng, 5) < 0.002 < 0.5 < papers.appendix_error(10_000, 0, rng, 5)


@pytest.mark.parametrize(("options", "remedy"), [(["--repeats", "1"], "3 or more"), (["--seed", "-1"], "from 0 up")])
def test_bad_options_are_refused_before_the_work(tmp_path, capsys, options, remedy):
    assert main(["papers", str(tmp_path / "new"), *options]) == 1
    assert remedy in capsys.readouterr().err and not list(tmp_path.iterdir())
