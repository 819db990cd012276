"""The demo's pictures, drawn with no window."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from solomic import Calibration, Recording
from solomic_app.gui.plots import export
from solomic_app.gui.plots.answers import Sight
from solomic_app.gui.plots.catalogue import Catalogue
from solomic_app.gui.plots.dial import Dial
from solomic_app.gui.plots.likelihood import LikelihoodPlot
from solomic_app.gui.plots.locator import Ground


def save_gallery(calibration: Calibration, truth: float, heard: Recording, folder: Path) -> Sequence[str]:
    """For a calibration of one angle, and a recording from a known one. Gives the files' names."""
    model = calibration.coordinate_model
    assert model.region
    catalogue, ground = Catalogue(calibration), Ground(model.region, (0,))
    pictures: dict[str, tuple[Any, ...]] = {
        **{f"{name}.png": catalogue[name] for name in ("embedding", "eigenvalues", "epsilon", "arccos", "held-out")},
        "likelihood.png": (LikelihoodPlot, ground, model.likelihood(heard)),
        "dial.png": (Dial, ground, Sight(model.locate(heard), truth=model.space.named(truth))),
    }
    return _save(pictures, folder)


def save_figures(calibration: Calibration, names: Sequence[str], folder: Path) -> list[str]:
    """Those of the catalogue. Gives the files' names."""
    catalogue = Catalogue(calibration)
    return _save({f"{name}.png": catalogue[name] for name in names}, folder)


def _save(pictures: dict[str, tuple[Any, ...]], folder: Path) -> list[str]:
    export.start_without_display()
    for name, contents in pictures.items():
        with export.unseen(*contents) as plot:
            export.save(plot, folder / name)
    return list(pictures)
