import numpy as np
import pytest
from pyqtgraph import ImageItem

from solomic import Calibration, Plan, Recording
from solomic_app.cli import main
from solomic_app.gui.plots import export
from solomic_app.gui.plots.catalogue import Catalogue
from solomic_app.gui.plots.echoes import EchoPlot
from solomic_app.gui.steps import Step
from support.echoes import floor_echoes
from support.plots import show_page
from support.virtual_room import AZIMUTH, RATE, heard_at, recorded_project
from support.window import settle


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

    page = show_page(qtbot, window, monkeypatch, Calibration.open(path), Step.TRAIN)
    page.tabs.setCurrentWidget(tab := page.errors)
    assert tab.echoes.heading.keys[0].text.startswith("tracks") and tab.room.data.walls and tab.room.isVisible()


def test_a_floor_s_rows_stand_side_by_side(qapp):
    with export.unseen(EchoPlot, floor_echoes()) as plot:
        plot.show()
        assert plot.across.labelText == "x (m), in a panel for each y"
        panels = [item for item in plot.box.allChildren() if isinstance(item, ImageItem)]
        areas = [item.mapRectToParent(item.boundingRect()) for item in panels]
        (ticks,) = plot.across._tickLevels
        assert len(areas) == 5 and len(ticks) >= 10
        for place, name in ticks:  # Each panel runs from half a step before 2.9 m.
            (area,) = (area for area in areas if area.left() < place < area.right())
            assert 2.7 + place - area.left() == pytest.approx(float(name))


@pytest.mark.parametrize(("axis", "has_echoes"), [("azimuth_deg", False), ("gain", True)])
def test_only_a_room_with_echoes_shows_them(qtbot, window, tmp_path, axis, has_echoes):
    """An anechoic filter that turns with the angle, and a room's echoes under a label that is no position."""
    calibration, noise = Calibration.create(tmp_path / "a.h5", [axis]), np.random.default_rng(0).standard_normal
    for step in range(8):
        filtered = Recording(0.05 * np.convolve(noise(2 * RATE), [1, 0.2 * step - 0.7], "same"), RATE)
        calibration.add(heard_at(20 + step, seed=step) if has_echoes else filtered, step)
    assert calibration.train().validation
    window.session.adopt(calibration)
    window.show_step(Step.TRAIN)
    settle(qtbot, window.session)
    page = window.page(Step.TRAIN)
    page.tabs.setCurrentWidget(page.errors)
    assert page.errors.held_out.isVisible() and not page.errors.echoes.isVisible()
    assert "echoes" not in Catalogue(calibration).names
