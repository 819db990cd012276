import json

import pytest
from PySide6.QtGui import QImage

from solomic_app.cli import main


@pytest.fixture
def export(qapp, trained_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: main(["export", str(trained_path), *arguments])


def test_every_figure_goes_into_a_folder_and_none_is_overwritten_unasked(export, tmp_path, capsys):
    assert export("--figures", "paper", "--format", "svg", "--size", "one-column", "--json") == 0
    written = json.loads(capsys.readouterr().out)["figures"]
    assert sorted(tmp_path / name for name in written) == sorted((tmp_path / "paper").iterdir())
    assert "Eigenvalues" in (tmp_path / "paper" / "eigenvalues.svg").read_text(encoding="utf-8")
    assert export("--figures", "paper", "--format", "svg") == 1
    assert "--overwrite" in capsys.readouterr().err


def test_a_figure_has_the_size_and_title_asked_for(export, tmp_path):
    assert (
        export("--figure", "arccos", "a.png", "--figure", "arccos", "a.svg", "--size", "127x50.8", "--title", "Lab")
        == 0
    )
    assert QImage(tmp_path / "a.png").size().toTuple() == (1500, 600)
    drawing = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert ">Lab</text>" in drawing and ">ideal</text>" in drawing and "After arccos" not in drawing


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--figure", "pie", "b.pdf"], "Choose from: embedding"),
        (["--figure", "levels", "b.jpg"], "End its name in"),
        (["--figure", "levels", "a.pdf"], "the same file"),
        (["--coordinates", "1,11"], "from 1 to 10"),
        (["--colour-by", "mood"], "Choose from: azimuth_deg"),
        (["--size", "huge"], "is no size"),
        (["--size", "9000x9000"], "from 20 to 600 mm"),
        (["--font-size", "nan"], "4 to 36 pt"),
        (["--size", "one-column", "--font-size", "20"], "leave no room"),
        (["--title", "a\x07b"], "printable"),
    ],
)
def test_a_bad_request_writes_nothing(export, tmp_path, capsys, arguments, cause):
    assert export("--figure", "embedding", "a.pdf", *arguments) == 1
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_figure_shows_the_coordinates_and_the_colours_asked_for(export, tmp_path):
    figures = ("--figure", "embedding", "a.svg", "--figure", "coordinate", "b.csv")
    assert export(*figures, "--coordinates", "3,1", "--colour-by", "pass", "--against", "take") == 0
    drawing = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert all(words in drawing for words in ("ψ₃", "ψ₁", ">pass<")) and "ψ₂" not in drawing
    assert (tmp_path / "b.csv").read_text(encoding="utf-8-sig").startswith("take,take,psi_3")
