import pytest
import soundfile
from scipy.spatial.distance import cdist

from solomic.simulation import living_room
from solomic_app.gui.exchange.import_dialog import EvaluationDialog
from solomic_app.gui.panels.evaluation_panel import EvaluationPanel
from solomic_app.gui.plots.confusion import ConfusionPlot
from solomic_app.gui.steps import Step
from support.plots import save_as
from support.virtual_room import labelled_files
from support.window import click, settle


def evaluated(qtbot, window, calibration, source):
    window.session.adopt(calibration)
    window.menus.evaluate.trigger()
    dialog = window.findChild(EvaluationDialog)
    dialog.read([source])
    settle(qtbot, window.session)
    click(dialog.go)
    settle(qtbot, window.session)
    return window.findChild(EvaluationPanel)


def test_from_a_manifest_to_the_figures_and_a_table(qtbot, window, session, project_copy, tmp_path, monkeypatch):
    results = evaluated(qtbot, window, project_copy, labelled_files(tmp_path / "test", [15.5, 31.2], seed=80))
    assert results.metrics.values["Answered"] == "100%" and len(project_copy.takes) == 62
    save_as(monkeypatch, tmp_path / "out.csv")
    click(results.export)
    assert len((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()) == 3
    page = window.page(Step.TRAIN)
    page.tabs.setCurrentIndex(0)
    view = page.inspector.embedding.plot.data
    coordinates, truths = view.tested
    nearest = cdist(coordinates[:, :2], view.inspection.coordinates[:, :2]).argmin(1)
    assert view.colour.values[nearest] == pytest.approx([15.5, 31.2], abs=2)
    assert truths == pytest.approx([15.5, 31.2])
    assert "test set" in [key.text for key in page.inspector.embedding.plot.heading.keys]

    session.edit(lambda calibration: calibration.exclude([1]))
    settle(qtbot, session)
    assert session.test_set is None and not window.menus.evaluate.isEnabled()


def test_places_show_their_confusion_table(qtbot, window, places_copy, tmp_path, monkeypatch):
    soundfile.write(tmp_path / "a.wav", living_room.talk("door", 3, living_room.GUEST, 1).samples, living_room.RATE)
    (tmp_path / "test.csv").write_text("file,place\na.wav,door\n", "utf-8")
    results = evaluated(qtbot, window, places_copy, tmp_path / "test.csv")
    assert results.plots[ConfusionPlot].isVisible() and results.metrics.values["Right"] == "100%"
    save_as(monkeypatch, tmp_path / "out.pdf")
    window.menus.report.trigger()
    settle(qtbot, window.session)
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")
