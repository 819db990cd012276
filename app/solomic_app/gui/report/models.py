"""The report's sections on the model, which differ between positions and places."""

from collections.abc import Sequence
from dataclasses import fields, replace

from solomic import Model, PlaceModel, Settings
from solomic.messages import held_out_gap, place_caution, place_standing
from solomic.project import Status
from solomic.results import Finding
from solomic.showing import counted
from solomic_app.caveats import map_caveat
from solomic_app.gui.plots.confusion import ConfusionPlot
from solomic_app.gui.plots.coordinate import ArccosPlot, CoordinatePlot, CoordinateView
from solomic_app.gui.plots.eigenvalues import EigenvaluePlot
from solomic_app.gui.plots.embedding import EmbeddingPlot, EmbeddingView
from solomic_app.gui.plots.held_out import HeldOutPlot
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.places import PlaceEigenvaluePlot, PlaceEmbeddingPlot, PlaceMap
from solomic_app.gui.plots.tuning import ErrorCurvePlot, ErrorMapPlot
from solomic_app.gui.report.sheet import Panel, Sheet
from solomic_app.gui.wording import setting_title, setting_words


def position_sections(sheet: Sheet, model: Model, inspection: Inspection, findings: Sequence[Finding]) -> None:
    """Add the sections on a model of positions: its error, its diffusion map and its settings."""
    _error(sheet, model, inspection)
    _embedding(sheet, model, inspection, findings)
    _settings(sheet, model)


def place_sections(sheet: Sheet, model: PlaceModel, status: Status) -> None:
    """Add the sections on a model of places: its confusion matrix, each place, and its diffusion map."""
    table, segments, rows = model.validation.confusion, PlaceMap.of_model(model), []
    sheet.heading("How it was measured")
    sheet.paragraph(
        f"Each part of a take was named by a model that had not heard it. {place_caution(model.validation)}"
    )
    sheet.plots(min(110 + 22 * len(model.places), 460), (ConfusionPlot, table))
    for index, place in enumerate(map(status.places.__getitem__, table.names)):
        asked = table.counts[index].sum()
        tested = f"{table.counts[index, index]} of {asked} parts right" if asked else "not tested"
        rows.append((place.name, f"{counted(len(place.takes), 'take')}, {place_standing(place)}", tested))
    sheet.heading("Places")
    sheet.table(rows, (0.27, 0.45, 0.28))
    sheet.heading("The diffusion map")
    sheet.plots(280, (PlaceEmbeddingPlot, segments), (PlaceEigenvaluePlot, segments))


def _error(sheet: Sheet, model: Model, inspection: Inspection) -> None:
    tested, show = model.validation, model.space.format_distance
    if not tested or not model.region:
        return
    sheet.heading("How the error was measured")
    inside = int((~tested.on_boundary).sum())
    some = "All" if len(tested.errors) == len(model.region.positions) else f"{len(tested.errors):,} of the"
    method = (
        f"{some} {len(model.region.positions):,} positions were removed, one at a time and with all "
        "their takes, and then located from about a second of one of those takes. The held-out error is the root mean "
        f"square distance to the label, over {f'the {inside:,} inside the boundary' if inside else 'all of them'}."
    )
    if inside and tested.boundary_rmse is not None:
        method += f" On the boundary the Gaussian process must extrapolate, and is off by {show(tested.boundary_rmse)}."
    if model.diffusion.inferred_label_rmse is not None:
        method += (
            " Takes without a label were given positions through the embedding, which finds a removed label again "
            f"to {show(model.diffusion.inferred_label_rmse)}."
        )
    sheet.paragraph(f"{method} {held_out_gap(tested)}".strip())
    mapped, near = (model.space.format_distance(one) for one in (model.diffusion.held_out_rmse, tested.neighbours_rmse))
    tuned = [name for name, value in (("band", model.settings.band_hz), ("ε", model.settings.epsilon)) if value is None]
    tuning = f", after its {' and '.join(tuned)} {'were' if len(tuned) > 1 else 'was'} tuned on them" if tuned else ""
    sheet.paragraph(
        f"On the same positions, the Gaussian process is off by {show(tested.rmse)}, the diffusion map by {mapped}"
        f"{tuning}, and nearest neighbours by {near}. None of the figures covers later changes to the room."
    )
    sheet.plots(300 if model.region.varying.sum() > 1 else 210, (HeldOutPlot, inspection.plotted))


def _embedding(sheet: Sheet, model: Model, inspection: Inspection, findings: Sequence[Finding]) -> None:
    quantities = inspection.plotted.quantities
    usual = EmbeddingView.usual(inspection)
    axes = [quantity for key, quantity in quantities.items() if key.startswith("axis")] or [usual.colour]
    sheet.heading("The diffusion map")
    if caveat := map_caveat(model):
        sheet.paragraph(caveat)
    shown = [(EmbeddingPlot, replace(usual, colour=quantity, findings=findings)) for quantity in axes]
    panels: list[Panel] = [*shown, (EigenvaluePlot, inspection)]
    coordinate = CoordinateView.usual(inspection)
    panels += [(CoordinatePlot, coordinate), *[(ArccosPlot, coordinate)] * (len(axes) % 2)]
    panels += [(ErrorCurvePlot, inspection), (ErrorMapPlot, inspection)]
    for first in range(0, len(panels), 2):
        sheet.plots(220 if first else 250, *panels[first : first + 2])


def _settings(sheet: Sheet, model: Model) -> None:
    asked, chosen = model.settings, model.diffusion.chosen_settings
    rows = []
    for name in (field.name for field in fields(Settings)):
        value = getattr(asked, name)
        if value not in (None, "automatic"):
            text = setting_words(name, value)
        elif chosen.get(name):
            text = f"{setting_words(name, chosen[name])} (tuned)"
        else:
            continue
        rows.append(f"{setting_title(name)}: {text}")
    sheet.heading("The diffusion map's settings")
    sheet.paragraph(" · ".join(rows))
