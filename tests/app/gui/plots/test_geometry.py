"""Ticks, wrapping and remarks, on cases whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from solomic import Estimate
from solomic.data.region import Region
from solomic.data.space import Space
from solomic_app.gui.plots.answers import AnswerMarks, interval_ends, margins_text, position_text
from solomic_app.gui.plots.axes import log_ticks, round_ticks
from solomic_app.gui.plots.eigenvalues import gap_remark
from solomic_app.gui.plots.inspection import Inspection, PlottedTakes
from solomic_app.gui.plots.locator import Dial, RegionView
from solomic_app.gui.plots.track import Track, TrackPlot
from support.virtual_room import AZIMUTH

CIRCLE = Region(AZIMUTH, np.arange(0.0, 360, 10)[:, None])
ACROSS_ZERO = Region(AZIMUTH, np.arange(340.0, 381)[:, None] % 360)


@pytest.fixture
def drawn(qtbot):
    def drawn(kind, data, marks=None):
        plot = kind()
        qtbot.addWidget(plot)
        plot.plot(data)
        plot.mark(marks)
        plot.show()
        return plot

    return drawn


def test_ticks_are_round():
    assert round_ticks(-0.7, 1.3, 5) == pytest.approx([-0.5, 0, 0.5, 1])
    assert round_ticks(0, 360, 5, angles=True).tolist() == [0, 90, 180, 270, 360]
    assert round_ticks(0.9, 2.1, 8, whole=True).tolist() == [1, 2]
    assert 10 ** log_ticks(-1.1, 1.1, 5) == pytest.approx([0.1, 0.3, 1, 3, 10])


@pytest.mark.parametrize("region", [CIRCLE, ACROSS_ZERO])
def test_an_interval_through_zero_stays_short(region):
    answer = Estimate({"azimuth_deg": 0.2}, {"azimuth_deg": (359.7, 0.7)})
    assert np.ravel(interval_ends(region, [answer])) == pytest.approx([-0.3, 0.7])
    assert margins_text(region, answer).startswith("± 0.5")


def test_digits_follow_the_step():
    floor = Region(Space(("x_m", "y_m")), np.array([(x, y) for x in (0, 0.1, 0.2) for y in (0, 0.1, 0.2)]))
    assert position_text(floor, {"x_m": 0.12345, "y_m": -0.00001}) == "0.123, 0.000 m"
    assert position_text(CIRCLE, {"azimuth_deg": -12.345}) == "−12.3°"


def test_a_full_circle_is_a_compass_and_an_arc_has_its_middle_on_top(drawn):
    east = drawn(Dial, RegionView(CIRCLE, (0,)), AnswerMarks(Estimate({"azimuth_deg": 90.0})))
    assert east._estimate.points[0] == pytest.approx([1, 0])
    left, middle, right = (
        drawn(Dial, RegionView(ACROSS_ZERO, (0,)), AnswerMarks(Estimate({"azimuth_deg": angle})))._estimate.points[0]
        for angle in (350.0, 0.0, 10.0)
    )
    assert middle == pytest.approx([0, 1]) and left == pytest.approx(right * [-1, 1]) and left[0] < 0


def test_a_wide_interval_ends_where_the_dial_does(drawn):
    def band(region, low, high):
        answer = Estimate({"azimuth_deg": 10.0}, {"azimuth_deg": (low, high)})
        return np.transpose(drawn(Dial, RegionView(region, (0,)), AnswerMarks(answer))._interval.getData())[[0, -1]]

    assert band(ACROSS_ZERO, 354, 26) == pytest.approx(band(ACROSS_ZERO, 354, 20))
    assert band(ACROSS_ZERO, 354, 19) != pytest.approx(band(ACROSS_ZERO, 354, 20))
    assert band(CIRCLE, 340, 40)[:, 0] == pytest.approx(np.sin(np.radians([-20, 40])))


def test_a_track_is_not_joined_across_the_seam(drawn):
    answers = [Estimate({"azimuth_deg": angle}, time=time) for time, angle in enumerate((357.0, 359.0, 1.0, 3.0))]
    _, angles = drawn(TrackPlot, CIRCLE, Track(answers, (0, 4)))._lines[0].getData()
    assert np.nanmax(np.abs(np.diff(angles))) == 2


def test_an_axis_named_in_html_stays_text(drawn):
    plot = drawn(TrackPlot, Region(Space(("<b>gain</b>",)), np.arange(5.0)[:, None]))
    assert plot.up.label.toPlainText().strip() == "<b>gain</b>"


def test_a_figure_is_exported_as_zoomed(drawn):
    plot = drawn(TrackPlot, CIRCLE, Track([], (0, 30)))
    plot.box.setXRange(5, 8, padding=0)
    plot.box.sigRangeChangedManually.emit([True, True])
    copy = plot.on_paper(plot.size())
    assert copy.box.viewRange()[0] == pytest.approx([5, 8])
    copy.discard()


def test_the_remark_says_when_the_gap_disagrees_with_the_axes(trained_project):
    arc = Inspection.of_model(trained_project, trained_project.model)
    around = [replace(take, position=(360 * number / 62,)) for number, take in enumerate(arc.plotted.takes)]
    circle = replace(arc, plotted=PlottedTakes(AZIMUTH, around))

    def remark(inspection, gap):
        return gap_remark(replace(inspection, embedding=replace(inspection.embedding, gap=gap)))

    assert "but" not in remark(arc, 1) and "but" not in remark(circle, 2)
    assert "3 dimensions, but the project has 1 axis" in remark(arc, 3)
    assert "but a full circle needs 2 to form a ring" in remark(circle, 1)
    guessing = replace(arc, embedding=replace(arc.embedding, rmse=arc.plotted.validation.chance_rmse))
    assert "suggests" not in remark(guessing, 1)
    assert circle.plotted.quantities["axis 0"].colouring.scheme == "cyclic"
