import csv
import subprocess
from dataclasses import replace
from shutil import which

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from solomic import Estimate, InputError
from solomic_app.gui import theme
from solomic_app.gui.plots import export
from solomic_app.gui.plots.affinity import Affinity, AffinityPlot
from solomic_app.gui.plots.answers import Sight
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.coordinate import ArccosPlot, CoordinatePlot, CoordinateView
from solomic_app.gui.plots.dial import Dial
from solomic_app.gui.plots.eigenvalues import EigenvaluePlot
from solomic_app.gui.plots.embedding import EmbeddingPlot, EmbeddingView, HeardEmbeddingPlot
from solomic_app.gui.plots.held_out import HeldOutPlot
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.levels import LevelPlot
from solomic_app.gui.plots.likelihood import LikelihoodPlot
from solomic_app.gui.plots.locator import Ground
from solomic_app.gui.plots.ruler import Ruler
from solomic_app.gui.plots.spectra import SpectrumImage, SpectrumImagePlot, TakeSpectra, TakeSpectrumPlot
from solomic_app.gui.plots.track import Track, TrackPlot
from solomic_app.gui.plots.tuning import ErrorCurvePlot, ErrorMapPlot
from support.plots import colourful, pixels
from support.virtual_room import heard_at


@pytest.fixture(scope="module")
def contents(qapp, trained_project) -> dict[type[Plot], tuple]:
    model, heard = trained_project.model, heard_at(22.4)
    inspection, ground = Inspection.of_model(trained_project, model), Ground(model.region, (0,))
    view, sight = EmbeddingView.usual(inspection), Sight(replace(model.locate(heard), file="=1+1.wav"))
    moments = [Estimate({"azimuth_deg": 20.0 + time}, time=time) for time in range(10)]
    return {
        EmbeddingPlot: (view,),
        HeardEmbeddingPlot: (view, sight),
        CoordinatePlot: (CoordinateView(inspection, 0, view.colour),),
        ArccosPlot: (CoordinateView(inspection, 0, view.colour),),
        EigenvaluePlot: (inspection,),
        ErrorCurvePlot: (inspection,),
        ErrorMapPlot: (inspection,),
        HeldOutPlot: (inspection.population,),
        AffinityPlot: (Affinity.of(inspection),),
        SpectrumImagePlot: (SpectrumImage.of(trained_project, inspection),),
        TakeSpectrumPlot: (TakeSpectra.of(trained_project, [1, 2], 1000),),
        LevelPlot: (trained_project.takes,),
        Dial: (ground, sight),
        Ruler: (ground, sight),
        LikelihoodPlot: (ground, model.likelihood(heard)),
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
            rgb = pixels(export.picture(plot, density=1))
        assert (rgb[[0, -1]] == 255).all() and colourful(rgb[45:, 70:-80]) > 25, kind
        rows = table(contents, kind, tmp_path)
        assert rows and None not in rows[0] and None not in rows[0].values(), kind


def rendered(path):
    if path.suffix == ".pdf":
        if not which("pdftoppm"):
            pytest.skip("pdftoppm is not installed")
        subprocess.run(["pdftoppm", "-png", "-r", "96", "-singlefile", path, path.with_suffix("")], check=True)
        return QImage(path.with_suffix(".png"))
    if path.suffix == ".png":
        return QImage(path).scaled(export.FIGURE_SIZE, mode=Qt.TransformationMode.SmoothTransformation)
    image = QImage(export.FIGURE_SIZE, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(path)).render(painter)
    return image


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
@pytest.mark.parametrize("kind", [EmbeddingPlot, ErrorCurvePlot, AffinityPlot])
def test_each_format_shows_the_same_figure(contents, tmp_path, kind, suffix):
    def coarse(image):
        return pixels(image)[:420, :640].reshape(42, 10, 64, 10, 3).mean((1, 3))

    with export.unseen(kind, *contents[kind]) as plot:
        expected = coarse(export.picture(plot, density=1))
    difference = np.abs(coarse(rendered(saved(contents, kind, tmp_path / f"figure{suffix}"))) - expected)
    assert difference.sum() < 0.3 * (255 - expected).sum()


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

    assert straightness(ArccosPlot) > max(straightness(CoordinatePlot), 0.99)


def test_an_unknown_format_is_refused(contents, tmp_path):
    with pytest.raises(InputError, match=r"\.png, \.svg, \.pdf, \.csv"):
        saved(contents, Dial, tmp_path / "figure.jpg")
    assert not list(tmp_path.iterdir())
