"""The demo's pictures, drawn with no window."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from solomic import Calibration, Recording
from solomic_app.gui.plots import export
from solomic_app.gui.plots.answers import Sight
from solomic_app.gui.plots.coordinate import ArccosPlot, CoordinateView
from solomic_app.gui.plots.dial import Dial
from solomic_app.gui.plots.eigenvalues import EigenvaluePlot
from solomic_app.gui.plots.embedding import EmbeddingPlot, EmbeddingView
from solomic_app.gui.plots.held_out import HeldOutPlot
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.likelihood import LikelihoodPlot
from solomic_app.gui.plots.locator import Ground
from solomic_app.gui.plots.tuning import ErrorCurvePlot


def save_gallery(calibration: Calibration, truth: float, heard: Recording, folder: Path) -> Sequence[str]:
    """For a calibration of one angle, and a recording from a known one. Gives the files' names."""
    export.start_without_display()
    model = calibration.model
    assert model.region
    inspection, ground = Inspection.of_model(calibration, model), Ground(model.region, (0,))
    view = EmbeddingView.usual(inspection)
    pictures: dict[str, tuple[Any, ...]] = {
        "embedding.png": (EmbeddingPlot, view),
        "eigenvalues.png": (EigenvaluePlot, inspection),
        "epsilon.png": (ErrorCurvePlot, inspection),
        "arccos.png": (ArccosPlot, CoordinateView(inspection, 0, view.colour)),
        "held-out.png": (HeldOutPlot, inspection.population),
        "likelihood.png": (LikelihoodPlot, ground, model.likelihood(heard)),
        "dial.png": (Dial, ground, Sight(model.locate(heard), truth=model.space.named(truth))),
    }
    for name, contents in pictures.items():
        with export.unseen(*contents) as plot:
            export.save(plot, folder / name)
    return list(pictures)
