import csv
import subprocess
from dataclasses import replace
from shutil import which
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from solomic import Estimate, InputError
from solomic_app.figure_style import PRESETS, FigureStyle
from solomic_app.gui import theme
from solomic_app.gui.plots import export
from solomic_app.gui.plots.answers import AnswerMarks
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.catalogue import Catalogue
from solomic_app.gui.plots.coordinate import ArccosPlot, CoordinatePlot, CoordinateView
from solomic_app.gui.plots.eigenvalues import EigenvaluePlot
from solomic_app.gui.plots.embedding import EmbeddingPlot, EmbeddingView, QueryEmbeddingPlot
from solomic_app.gui.plots.held_out import HeldOutPlot
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.levels import LevelPlot
from solomic_app.gui.plots.likelihood import LikelihoodPlot
from solomic_app.gui.plots.locator import Dial, RegionView, Ruler
from solomic_app.gui.plots.spectra import (
    Affinity,
    AffinityPlot,
    SpectrumImage,
    SpectrumImagePlot,
    TakeSpectra,
    TakeSpectrumPlot,
)
from solomic_app.gui.plots.track import Track, TrackPlot
from solomic_app.gui.plots.tuning import ErrorCurvePlot, ErrorMapPlot
from support.plots import colourful, pixels
from support.virtual_room import heard_at


@pytest.fixture(scope="module")
def contents(qapp, trained_project) -> dict[type[Plot], tuple]:
    model, heard = trained_project.model, heard_at(22.4)
    inspection, area = Inspection.of_model(trained_project, model), RegionView(model.region, (0,))
    view, marked = EmbeddingView.usual(inspection), AnswerMarks(replace(model.locate(heard), file="=1+1.wav"))
    moments = [Estimate({"azimuth_deg": 20.0 + time}, time=time) for time in range(10)]
    return {
        EmbeddingPlot: (view,),
        QueryEmbeddingPlot: (view, marked),
        CoordinatePlot: (CoordinateView(inspection, 0, view.colour),),
        ArccosPlot: (CoordinateView(inspection, 0, view.colour),),
        EigenvaluePlot: (inspection,),
        ErrorCurvePlot: (inspection,),
        ErrorMapPlot: (inspection,),
        HeldOutPlot: (inspection.plotted,),
        AffinityPlot: (Affinity.of(inspection),),
        SpectrumImagePlot: (SpectrumImage.of(trained_project, inspection),),
        TakeSpectrumPlot: (TakeSpectra.of(trained_project, [1, 2], 1000),),
        LevelPlot: (trained_project.takes,),
        Dial: (area, marked),
        Ruler: (area, marked),
        LikelihoodPlot: (area, model.likelihood(heard)),
        TrackPlot: (model.region, Track(moments, (0, 10))),
    }


def saved(contents, kind, path):
    with export.unseen(kind, *contents[kind]) as plot:
        export.save(plot, path)
    return path


def table(contents, kind, folder):
    with saved(contents, kind, folder / "numbers.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_every_plot_is_drawn_on_white_even_in_the_dark_theme(contents, tmp_path, monkeypatch):
    monkeypatch.setattr(theme, "_current", theme.DARK)
    for kind in contents:
        with export.unseen(kind, *contents[kind]) as plot:
            rgb = pixels(export.picture(plot))
        assert (rgb[[0, -1]] == 255).all() and colourful(rgb[45:, 70:-80]) > 25, kind
        rows = table(contents, kind, tmp_path)
        assert rows and None not in rows[0] and None not in rows[0].values(), kind


def rendered(path, style):
    """By programs that are not Qt, at one dot to each pixel of the canvas."""
    width, height, picture = *map(str, style.canvas), path.with_suffix(".png")
    command = {
        ".pdf": [
            "pdftoppm",
            "-png",
            "-scale-to-x",
            width,
            "-scale-to-y",
            height,
            "-singlefile",
            path,
            path.with_suffix(""),
        ],
        ".svg": ["rsvg-convert", "-w", width, "-h", height, "-o", picture, path],
    }.get(path.suffix)
    if command:
        if not which(command[0]):
            pytest.skip(f"{command[0]} is not installed")
        subprocess.run(command, check=True)
    return QImage(picture).scaled(*style.canvas, mode=Qt.TransformationMode.SmoothTransformation)


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
@pytest.mark.parametrize("kind", [EmbeddingPlot, ErrorCurvePlot, ErrorMapPlot, Dial])
def test_each_format_shows_the_whole_figure(contents, tmp_path, kind, suffix):
    def ink(image):
        return 255 - pixels(image)[:280, :370].reshape(28, 10, 37, 10, 3).mean((1, 3, 4))

    style, path = replace(PRESETS["one-column"], title="R&D <b>"), tmp_path / f"figure{suffix}"
    with export.unseen(kind, *contents[kind]) as plot:
        expected = ink(export.picture(plot, style))
        export.save(plot, path, style)
    found = ink(rendered(path, style))
    heading, left, bottom, right, data = np.s_[:2], np.s_[3:, :6], np.s_[-3:], np.s_[3:, -6:], np.s_[3:-4, 7:-7]
    for part in (heading, left, bottom, right, data):
        assert np.abs(found - expected)[part].sum() <= 0.35 * expected[part].sum() + 5, part


def test_the_font_has_the_chosen_size_on_paper(contents, tmp_path):
    with export.unseen(ErrorCurvePlot, *contents[ErrorCurvePlot]) as plot:
        export.save(plot, tmp_path / "a.svg", FigureStyle(120, 80, 10, title=""))
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    texts = {text.text: float(text.get("font-size")) for text in root.iter("{http://www.w3.org/2000/svg}text")}
    millimetres, units = float(root.get("width").removesuffix("mm")), float(root.get("viewBox").split()[2])
    assert millimetres == pytest.approx(120, abs=0.2) and ErrorCurvePlot.title not in texts
    assert texts["other bands"] * millimetres / units * 72 / 25.4 == pytest.approx(10, abs=0.1)


def test_the_numbers_are_the_models(contents, trained_project, tmp_path):
    embedding = trained_project.model.diffusion.embedding
    rows = table(contents, EmbeddingPlot, tmp_path)
    assert [float(row["psi_2"]) for row in rows] == pytest.approx(embedding.coordinates[:, 1].tolist())
    assert [float(row["azimuth_deg"]) for row in rows] == [take.position[0] for take in trained_project.takes]
    assert [float(row["eigenvalue"]) for row in table(contents, EigenvaluePlot, tmp_path)] == list(
        embedding.eigenvalues
    )
    assert table(contents, Dial, tmp_path)[0]["file"] == "'=1+1.wav"


def test_arccos_straightens_the_first_coordinate(contents, tmp_path):
    def straightness(kind):
        values = np.array([list(map(float, row.values())) for row in table(contents, kind, tmp_path)])
        return np.corrcoef(values[:, 1], values[:, 2])[0, 1]

    assert 1 - straightness(ArccosPlot) < min((1 - straightness(CoordinatePlot)) / 2, 0.02)


def test_an_unknown_format_is_refused(contents, tmp_path):
    with pytest.raises(InputError, match=r"\.pdf, \.svg, \.png, \.csv"):
        saved(contents, Dial, tmp_path / "figure.jpg")
    assert not list(tmp_path.iterdir())


def test_a_figure_is_copied_to_the_clipboard_at_print_resolution(qapp, trained_project):
    with export.unseen(*Catalogue(trained_project)["embedding"]) as plot:
        export.to_clipboard(plot, FigureStyle(127, 50.8))
    image = qapp.clipboard().image()
    assert image.size().toTuple() == (1500, 600) and not image.isGrayscale()
