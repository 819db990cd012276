"""A model's figures by name, and the demo's pictures, for drawing without the window."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from solomic import Calibration, Evaluation, InputError, PlaceModel, Recording
from solomic_app.gui.plots import export
from solomic_app.gui.plots.answers import AnswerMarks
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.confusion import ConfusionPlot
from solomic_app.gui.plots.coordinate import ArccosPlot, CoordinatePlot, CoordinateView
from solomic_app.gui.plots.echoes import EchoPlot, RoomPlot, read_echoes
from solomic_app.gui.plots.eigenvalues import EigenvaluePlot
from solomic_app.gui.plots.embedding import EmbeddingPlot, EmbeddingView
from solomic_app.gui.plots.held_out import HeldOutPlot
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.levels import LevelPlot
from solomic_app.gui.plots.likelihood import LikelihoodPlot
from solomic_app.gui.plots.locator import Dial, RegionView
from solomic_app.gui.plots.places import PlaceEigenvaluePlot, PlaceEmbeddingPlot, PlaceMap
from solomic_app.gui.plots.spectra import Affinity, AffinityPlot, SpectrumImage, SpectrumImagePlot
from solomic_app.gui.plots.timeline import Timeline, TimelinePlot
from solomic_app.gui.plots.truth import evaluation_plot
from solomic_app.gui.plots.tuning import ErrorCurvePlot, ErrorMapPlot

_Makers = dict[str, tuple[type[Plot], Callable[[], object]]]


class Catalogue:
    """The figures that a model has, by name. Without labels, for example, there is no held-out error."""

    def __init__(self, calibration: Calibration) -> None:
        model = calibration.model
        self._makers = _of_places(calibration, model) if isinstance(model, PlaceModel) else _of_positions(calibration)

    @property
    def names(self) -> list[str]:
        return list(self._makers)

    def __getitem__(self, name: str) -> tuple[type[Plot], object]:
        """Give a figure's kind of plot, and its data."""
        if name not in self._makers:
            raise InputError(f"This project has no figure '{name}'. Choose from: {', '.join(self.names)}.")
        kind, make = self._makers[name]
        return kind, make()


def figure_of_test_set(calibration: Calibration, tested: Evaluation, name: str) -> tuple[Any, ...]:
    """Give a figure of a test set: its estimates against the truth, or its points extended into the embedding."""
    if name == "truth":
        return evaluation_plot(tested)
    kind, view = Catalogue(calibration)[name]
    if not isinstance(view, EmbeddingView | CoordinateView):
        raise InputError(f"The figure '{name}' cannot show a test set. Choose truth, or for positions embedding.")
    if tested.model is not calibration.model:
        raise InputError("Another model answered this test set. Evaluate it again.")
    return kind, replace(view, test_set=tested)


def _of_positions(calibration: Calibration) -> _Makers:
    inspection = Inspection.of_model(calibration, calibration.coordinate_model)
    plotted = inspection.plotted

    def embedding(count: int) -> EmbeddingView:
        return replace(EmbeddingView.usual(inspection, count), findings=calibration.audit())

    makers: _Makers = {
        "embedding": (EmbeddingPlot, lambda: embedding(2)),
        "embedding-3d": (EmbeddingPlot, lambda: embedding(3)),
        "eigenvalues": (EigenvaluePlot, lambda: inspection),
        "coordinate": (CoordinatePlot, lambda: CoordinateView.usual(inspection)),
        "arccos": (ArccosPlot, lambda: CoordinateView.usual(inspection)),
        "epsilon": (ErrorCurvePlot, lambda: inspection),
        "bands": (ErrorMapPlot, lambda: inspection),
        "held-out": (HeldOutPlot, lambda: plotted),
        "affinity": (AffinityPlot, lambda: Affinity.of(inspection)),
        "spectra": (SpectrumImagePlot, lambda: SpectrumImage.of(calibration, inspection)),
        "levels": (LevelPlot, lambda: calibration.takes),
    }
    if inspection.coordinates.shape[1] < 3:
        del makers["embedding-3d"]
    if not (plotted.validation and plotted.has_positions):
        del makers["held-out"]
    if echoes := read_echoes(calibration, calibration.coordinate_model):
        makers["echoes"] = (EchoPlot, lambda: echoes)
        if room := echoes.room:
            makers["floor-plan"] = (RoomPlot, lambda: room)
    return makers


def _of_places(calibration: Calibration, model: PlaceModel) -> _Makers:
    makers: _Makers = {
        "embedding": (PlaceEmbeddingPlot, lambda: PlaceMap.of_model(model)),
        "eigenvalues": (PlaceEigenvaluePlot, lambda: PlaceMap.of_model(model)),
        "confusion": (ConfusionPlot, lambda: model.validation.confusion),
        "levels": (LevelPlot, lambda: calibration.takes),
    }
    if found := calibration.discovery:
        makers["timeline"] = (TimelinePlot, lambda: Timeline.of_recording(found, model.places))
        makers["recording"] = (PlaceEmbeddingPlot, lambda: PlaceMap.of_recording(found, model.places))
        makers["recording-eigenvalues"] = (PlaceEigenvaluePlot, makers["recording"][1])
    return makers


def save_gallery(calibration: Calibration, truth: float, heard: Recording, folder: Path) -> Sequence[str]:
    """Save the demo's pictures of a calibration of one angle and a recording from a known one. Returns their names."""
    model = calibration.coordinate_model
    assert model.region
    catalogue, area = Catalogue(calibration), RegionView(model.region, (0,))
    pictures: dict[str, tuple[Any, ...]] = {
        **{f"{name}.png": catalogue[name] for name in ("embedding", "eigenvalues", "epsilon", "arccos", "held-out")},
        "likelihood.png": (LikelihoodPlot, area, model.likelihood(heard)),
        "dial.png": (Dial, area, AnswerMarks(model.locate(heard), truth=model.space.named(truth))),
    }
    return _save(pictures, folder)


def save_figures(calibration: Calibration, names: Sequence[str], folder: Path) -> list[str]:
    """Save figures of the catalogue as PNG files, and return the files' names."""
    catalogue = Catalogue(calibration)
    return _save({f"{name}.png": catalogue[name] for name in names}, folder)


def _save(pictures: dict[str, tuple[Any, ...]], folder: Path) -> list[str]:
    for name, contents in pictures.items():
        export.save_unseen(contents, folder / name)
    return list(pictures)
