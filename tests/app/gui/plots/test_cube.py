import numpy as np
import pytest

from solomic_app.gui.plots import export
from solomic_app.gui.plots.cube import Cube
from solomic_app.gui.plots.embedding import EmbeddingPlot, EmbeddingView
from solomic_app.gui.plots.inspection import Inspection

CUBE = Cube(np.array([0.0, 0, 0]), np.array([2.0, 4, 8]), (0, 0))


def test_seen_from_the_front_the_second_coordinate_is_the_depth():
    assert CUBE.seen(np.array([[2.0, 0, 4], [1, 4, 8]])) == pytest.approx(np.array([[1, 0, 1], [0, 1, -1]]))


def test_a_shadow_lies_straight_below_its_point():
    cube, point = Cube(CUBE.low, CUBE.high, (-32, 22)), np.array([[0.5, 3, 6]])
    assert cube.shadows(point) == pytest.approx(cube.seen(point * (1, 1, 0))[:, :2])


@pytest.mark.parametrize(("turn", "named"), [((-32, 22), 3), ((140, -40), 3), ((0, 0), 2), ((90, 90), 2)])
def test_each_coordinate_that_is_not_seen_end_on_has_ticks(qapp, trained_project, tmp_path, turn, named):
    usual = EmbeddingView.usual(Inspection.of_model(trained_project, trained_project.model), 3)
    with export.unseen(EmbeddingPlot, EmbeddingView(usual.inspection, usual.columns, usual.colour, turn=turn)) as plot:
        export.save(plot, tmp_path / "cube.svg")
    drawing = (tmp_path / "cube.svg").read_text(encoding="utf-8")
    assert drawing.count("ψ") == drawing.count(">0</text>") == named
