import pytest
from PySide6.QtCore import Qt

from solomic import Calibration, Geometry, InputError, Plan
from solomic.capture.preferences import Preferences
from solomic.data.space import Space
from solomic.io.quantities import read_positions
from solomic.simulation import examples
from solomic_app.gui.pages.project.plan_editor import LAYOUTS, ranges_of
from solomic_app.gui.steps import Step
from support.virtual_room import AZIMUTH
from support.window import answer_file_dialogs, click, open_planned, press, settle, type_in, until

FLOOR = Space.of(["x_m", "y_m"])


@pytest.fixture
def page(window):
    click(window.page(Step.START).positions)
    return window.page(Step.PROJECT)


def metrics(page):
    return [metric.value.text() for metric in page.editor.metrics.values()]


def test_every_layout_starts_as_a_plan(page):
    for name, ranges in LAYOUTS.items():
        page.editor.layouts.choose(name)
        assert page.editor.result[0].names == tuple(ranges)


def test_the_papers_plan_shows_its_cost(page):
    type_in(page.editor.rows[0].boxes[1], "59")
    type_in(page.editor.rows[0].boxes[2], "1")
    type_in(page.editor.passes, "8")
    type_in(page.editor.seconds, "10")
    positions, takes, duration, size = metrics(page)
    assert (positions, takes, size) == ("60", "480", "1.2 GB")
    assert duration.startswith("2 h")


def test_a_plan_beyond_the_limits_cannot_be_created(page):
    type_in(page.editor.rows[0].boxes[2], "0.001")
    assert "60,001 takes" in page.editor.problem.text()
    assert not page.create_project.isEnabled()


def test_named_parameters_with_listed_positions(session, page, tmp_path, monkeypatch):
    page.editor.layouts.setCurrentIndex(len(LAYOUTS) - 1)
    type_in(page.editor.rows[0].name.lineEdit(), "<b>mass")
    page.editor.as_list.click()
    page.editor.listed.setPlainText("1 2\n1,5\t150 cm")
    answer_file_dialogs(monkeypatch, tmp_path / "named.h5")
    click(page.create_project)
    assert session.project.space.names == ("<b>mass", "distance_m")
    assert session.project.plan.positions == ((1, 2), (1.5, 1.5))


def test_an_existing_file_is_never_replaced(session, window, page, tmp_path, monkeypatch):
    (path := tmp_path / "precious.h5").write_text("takes")
    answer_file_dialogs(monkeypatch, path)
    click(page.create_project)
    assert "exists already" in window.banner.text()
    assert path.read_text() == "takes"
    assert session.calibration is None


def test_a_changed_plan_is_saved_on_leaving_and_can_be_undone(qtbot, session, window, page, tmp_path):
    calibration = open_planned(session, tmp_path)
    window.show_step(Step.PROJECT)
    type_in(page.editor.rows[0].boxes[1], "20")
    window.show_step(Step.RECORD)
    settle(qtbot, session)
    assert len(calibration.plan) == 11
    press(window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    settle(qtbot, session)
    window.show_step(Step.PROJECT)
    assert len(calibration.plan) == 4
    assert page.editor.rows[0].range == (10, 13, 1)


def test_a_plan_is_added_from_the_positions_that_were_imported(qtbot, session, window, page, project_copy):
    project_copy.set_plan(None)
    session.adopt(project_copy)
    window.show_step(Step.PROJECT)
    click(page.add_plan)
    until(qtbot, page.editor.isVisible)
    assert page.editor.rows[0].range == (10, 40, 1)
    assert project_copy.status.remaining == []


def test_the_virtual_room_opens_ready_to_record_and_is_not_remembered(session, window, page):
    click(page.demo)
    assert window.step == Step.RECORD
    assert session.equipment.virtual
    assert not window.menus.recent.isEnabled()
    window.show_step(Step.SETUP)
    assert not window.page(Step.SETUP).devices.rooms.isVisible()  # real takes would be deleted with it


def test_an_example_opens_on_its_plots(qtbot, session, window, trained_path, tmp_path, monkeypatch):
    asked = []

    def create(name, path, progress):
        asked.append((name, path))
        return Calibration.open(trained_path, read_only=True)

    monkeypatch.setattr(examples, "create", create)
    answer_file_dialogs(monkeypatch, tmp_path / "example")
    window.menus.examples.aboutToShow.emit()
    assert len(window.menus.examples.actions()) == len(examples.EXAMPLES)
    window.menus.examples.actions()[1].trigger()
    until(qtbot, lambda: window.step == Step.TRAIN)
    assert asked == [(list(examples.EXAMPLES)[1], tmp_path / "example.h5")]


@pytest.mark.parametrize(
    ("text", "space", "positions"),
    [
        ("0, 5, 10,\n\n−12.5° 20", AZIMUTH, [(0,), (5,), (10,), (-12.5,), (20,)]),
        ("1,2\n1.5; 2\n0,5\t40 cm", FLOOR, [(1, 2), (1.5, 2), (0.5, 0.4)]),
    ],
)
def test_positions_as_people_type_them(text, space, positions):
    assert read_positions(text, space) == positions


@pytest.mark.parametrize(
    ("text", "space", "message"),
    [
        ("5\n90,180", AZIMUTH, "Line 2.*one number or several"),
        ("1 2 3", FLOOR, "Line 1.*x, y"),
        ("left", AZIMUTH, "not a number"),
        (" ", AZIMUTH, "Type or paste"),
    ],
)
def test_a_doubtful_list_is_not_guessed_at(text, space, message):
    with pytest.raises(InputError, match=message):
        read_positions(text, space)


def test_ranges_are_recovered_from_a_grid_and_from_nothing_else():
    ranges = [(1, 0.4, 0.2), (0, 0.5, 0.25)]
    assert ranges_of(Plan.grid(FLOOR, ranges, 1, 2), FLOOR) == ranges
    assert ranges_of(Plan.listed(AZIMUTH, [[0], [1], [5]], 1, 2), AZIMUTH) is None


@pytest.mark.parametrize(("layout", "positions"), [("Full circle", 90), ("Floor grid", 121)])
def test_the_virtual_room_takes_the_chosen_layout(page, session, layout, positions):
    page.editor.layouts.choose(layout)
    click(page.demo)
    assert session.project.space.names == tuple(LAYOUTS[layout])
    assert len(session.project.plan.positions) == positions
    for position in session.project.plan.positions:
        session.equipment.virtual.check_reach(session.project.space.named(position))


def test_the_virtual_room_keeps_a_typed_grid_and_says_that_it_moved_it(page, session, window):
    page.editor.layouts.choose("Floor grid")
    for axis, typed in zip(page.editor.rows, [(0, 0.6, 0.2), (0, 0.25, 0.05)], strict=False):
        for box, value in zip(axis.boxes, typed, strict=True):
            box.setValue(value)
    click(page.demo)
    assert ranges_of(session.project.plan, FLOOR) == [(4.5, 5.1, 0.2), (2.3, 2.55, 0.05)]
    assert "moved by x 4.5 m, y 2.3 m" in window.banner.text()


def test_the_virtual_room_refuses_a_plan_rather_than_replace_it(page, session, window):
    page.editor.layouts.choose("Line")
    page.editor.rows[0].boxes[1].setValue(9)
    click(page.demo)
    assert session.calibration is None and "do not fit into the virtual room" in window.banner.text()


def test_several_microphones_can_be_told_that_nothing_is_behind_them(qtbot, session, window, page, tmp_path):
    project, box = open_planned(session, tmp_path), page.geometry_card.nothing_behind
    window.show_step(Step.PROJECT)
    assert not box.isVisible()
    session.equipment.choose(Preferences(input_channels=(1, 2)))
    box.click()
    settle(qtbot, session)
    assert box.isVisible() and project.status.contents.geometry == Geometry(nothing_behind=True)


def test_the_arm_is_optional_and_can_be_undone(qtbot, session, window, page, tmp_path):
    project, card = open_planned(session, tmp_path), page.geometry_card
    window.show_step(Step.PROJECT)
    assert card.arm.isVisible() and not card.microphone[0].isVisible()
    for text, words in (("long", "is not a length"), ("150", "0.05 to 50 m"), ("nan", "0.05 to 50 m")):
        type_in(card.arm, text)
        assert words in card.problem.text()
    type_in(card.arm, "1,5 m")
    settle(qtbot, session)
    assert project.status.contents.geometry == Geometry(arm_m=1.5) and not card.problem.text()
    session.edit(Calibration.undo)
    settle(qtbot, session)
    assert card.arm.text() == ""


def test_the_microphone_is_saved_once_its_place_is_whole(qtbot, session, window, page, tmp_path):
    project, card = open_planned(session, tmp_path, [(4, 5, 0.5), (1, 2, 0.5)], space=FLOOR), page.geometry_card
    window.show_step(Step.PROJECT)
    for entry, text in zip(card.microphone, ("2.6", "3.3", "-0.3"), strict=True):
        assert project.status.contents.geometry == Geometry()
        type_in(entry, text)
        settle(qtbot, session)
    assert project.status.contents.geometry.microphone_m == (2.6, 3.3, -0.3) and not card.arm.isVisible()
