from solomic import Calibration, Plan
from solomic_app.cli import main
from solomic_app.gui.plots import export
from solomic_app.gui.plots.echoes import EchoPlot
from solomic_app.gui.steps import Step
from support.echoes import floor_echoes
from support.plots import show_page
from support.virtual_room import AZIMUTH, recorded_project


def test_a_coarse_arc_shows_its_tracks_and_a_wall(qtbot, window, monkeypatch, tmp_path, capsys):
    recorded_project(path := tmp_path / "arc.h5", Plan.grid(AZIMUTH, [(0, 180, 15)], 1, 2)).close()
    for option, value, words in (
        ("--microphone", "-1,2,0", "only with x, y and z"),
        ("--microphone", "1,2", "three numbers"),
        ("--arm", "long", "plain numbers"),
    ):
        assert main(["train", str(path), option, value]) == 1 and words in capsys.readouterr().err
    assert main(["train", str(path), "--arm", "2"]) == 0
    figures = ["--figure", "echoes", str(tmp_path / "e.csv"), "--figure", "floor-plan", str(tmp_path / "f.svg")]
    assert main(["export", str(path), *figures]) == 0
    assert "azimuth_deg,track_1_ms" in (tmp_path / "e.csv").read_text(encoding="utf-8")
    assert "reflecting wall" in (tmp_path / "f.svg").read_text(encoding="utf-8")

    tab = show_page(qtbot, window, monkeypatch, Calibration.open(path), Step.TRAIN).result
    assert tab.echoes.heading.keys[0].text.startswith("tracks") and tab.room.data.walls and tab.room.isVisible()


def test_a_floor_s_rows_stand_side_by_side(qapp):
    with export.unseen(EchoPlot, floor_echoes()) as plot:
        plot.show()
        assert plot.across.labelText == "x from 2.9 m to 4.5 m, at each y (m)"
