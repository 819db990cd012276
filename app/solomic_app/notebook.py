"""The window's figures for Jupyter and for scripts. They are drawn with Qt, and need no display."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from solomic import Calibration, Evaluation, InputError, Recording, Turn, read_audio
from solomic.errors import using_temporary_folder
from solomic.live import follow
from solomic.showing import Records, records_of
from solomic_app.figure_style import FigureStyle
from solomic_app.gui.plots import export
from solomic_app.gui.plots.answers import AnswerMarks
from solomic_app.gui.plots.catalogue import Catalogue, figure_of_test_set
from solomic_app.gui.plots.choices import Choices, Contents
from solomic_app.gui.plots.embedding import QueryEmbeddingPlot
from solomic_app.gui.plots.likelihood import LikelihoodPlot
from solomic_app.gui.plots.locator import Dial, FloorPlan, RegionView, Ruler
from solomic_app.gui.plots.timeline import Timeline, TimelinePlot
from solomic_app.gui.plots.track import Track, TrackPlot

Subject = Evaluation | Recording | str | Path | Sequence[Turn] | None
_NEEDS = {
    "truth": "an Evaluation",
    **dict.fromkeys(["position", "likelihood", "track"], "a recording, in a project of positions"),
    "timeline": "a list of turns",
}


@dataclass(frozen=True, repr=False)
class Figure:
    """A figure that a notebook shows inline, and that can be saved."""

    name: str
    style: FigureStyle
    _contents: Contents

    def save(self, path: str | Path) -> None:
        """Save it as .pdf, .svg or .png, or its numbers as .csv."""
        export.save_unseen(self._contents, Path(path), self.style)

    def records(self) -> Records:
        """Give the numbers that it draws, as rows for `pandas.DataFrame`."""
        with export.unseen(*self._contents) as plot:
            return records_of(*plot.numbers(plot.data))

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        with using_temporary_folder(), tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "figure.png"))
            return path.read_bytes(), {"width": self.style.canvas[0]}

    def __repr__(self) -> str:
        return f"<Figure {self.name!r}, {self.style.width_mm:g} × {self.style.height_mm:g} mm>"


def figure(
    calibration: Calibration,
    name: str = "embedding",
    of: Subject = None,
    *,
    coordinates: Sequence[int] | int | None = None,
    colour_by: str | None = None,
    against: str | None = None,
    size: str = "standard",
    font_size: float | None = None,
    title: str | None = None,
) -> Figure:
    """Make a figure of the model, or one `of` a test set, a recording or a list of turns.

    A figure of the embedding shows the eigenvectors that `coordinates` numbers from 1. `colour_by`, and `against` for a
    single coordinate, name an axis, "take", "pass", "batch", "time" or "error".

    `size` is a named size, or millimetres as in "120x80", and `font_size` is in points. A wrong `name` raises an
    `InputError` that lists the right ones.
    """
    style = FigureStyle.named(size, font_size, title)
    return Figure(name, style, *Choices(coordinates, colour_by, against).apply([_contents(calibration, name, of)]))


def _contents(calibration: Calibration, name: str, of: Subject) -> Contents:
    if of is None and (name in (catalogue := Catalogue(calibration)).names or name not in _NEEDS):
        return catalogue[name]
    if isinstance(of, Evaluation) and (name == "truth" or name not in _NEEDS):
        return figure_of_test_set(calibration, of, name)
    offered = _figures_of(calibration, read_audio(of) if isinstance(of, str | Path) else of, name)
    if name in offered:
        return offered[name]
    if name in _NEEDS:
        raise InputError(f"The figure '{name}' is of {_NEEDS[name]}. Give that as the third argument.")
    raise InputError(f"There is no figure '{name}' of that. Choose from: {', '.join(offered) or 'those of the model'}.")


def _figures_of(
    calibration: Calibration, of: Evaluation | Recording | Sequence[Turn] | None, name: str
) -> dict[str, Contents]:
    if isinstance(of, Recording):
        return {} if calibration.space.is_places else _figures_of_a_recording(calibration, of, name)
    if not of or isinstance(of, Evaluation):
        return {}
    places = tuple(dict.fromkeys([*calibration.status.places, *(turn.place for turn in of if turn.place)]))
    return {"timeline": (TimelinePlot, Timeline(places, of, (0, max(turn.end for turn in of))))}


def _figures_of_a_recording(calibration: Calibration, heard: Recording, name: str) -> dict[str, Contents]:
    model = calibration.coordinate_model
    marked = AnswerMarks(model.locate(heard))
    figures: dict[str, Contents] = {"embedding": (QueryEmbeddingPlot, Catalogue(calibration)["embedding"][1], marked)}
    if region := model.region:
        area = RegionView(region, tuple(np.flatnonzero(region.varying).tolist()[:2]))
        is_angle = region.space.axes[area.axes[0]].unit == "°"
        track = Track(list(follow(model, [heard])) if name == "track" else (), (0, heard.seconds))
        figures["position"] = (FloorPlan if len(area.axes) > 1 else Dial if is_angle else Ruler, area, marked)
        figures["likelihood"] = (LikelihoodPlot, area, model.likelihood(heard))
        figures["track"] = (TrackPlot, region, track)
    return figures
