"""The report on a project of named places."""

from dataclasses import dataclass

from solomic import PlaceModel
from solomic.exchange.source import counted
from solomic.method.verdict import judge
from solomic.store.status import Status
from solomic_app.gui.plots.confusion import ConfusionPlot
from solomic_app.gui.plots.places import PlaceEigenvaluePlot, PlaceEmbeddingPlot, PlaceMap
from solomic_app.gui.report.sheet import Sheet
from solomic_app.gui.wording import decibels_text, exclusion_text, headline, local_time


@dataclass(frozen=True, eq=False)
class PlaceFacts:
    name: str
    status: Status
    model: PlaceModel


def place_sections(sheet: Sheet, facts: PlaceFacts) -> None:
    for section in (_accuracy, _places, _setup, _takes, _embedding):
        section(sheet, facts)


def _accuracy(sheet: Sheet, facts: PlaceFacts) -> None:
    model, tested = facts.model, facts.model.validation
    sheet.figures(headline(model))
    sheet.paragraph(" ".join([str(judge(model)), *model.remarks]))
    sheet.heading("How it was measured")
    sheet.paragraph(
        "Each part of a take was named by a model that had not heard it. Other voices, sound from elsewhere and "
        "later changes to the room were not tested."
    )
    sheet.plots(min(110 + 22 * len(model.places), 460), (ConfusionPlot, tested.confusion))


def _places(sheet: Sheet, facts: PlaceFacts) -> None:
    table, rows = facts.model.validation.confusion, []
    for index, place in enumerate(map(facts.status.places.__getitem__, table.names)):
        asked = table.counts[index].sum()
        tested = f"{table.counts[index, index]} of {asked} pieces right" if asked else "not tested"
        rows.append((place.name, f"{counted(len(place.takes), 'take')}, {place.standing}", tested))
    sheet.heading("Places")
    sheet.table(rows, (0.27, 0.45, 0.28))


def _setup(sheet: Sheet, facts: PlaceFacts) -> None:
    sheet.heading("Set-up")
    sheet.table(facts.status.contents.setup.items() or [("Equipment", "not described")])


def _takes(sheet: Sheet, facts: PlaceFacts) -> None:
    rows = []
    for take in facts.status.present:
        when = local_time(take.time)
        sound = f"{when}, {take.seconds:.0f} s at {decibels_text(take.level_db)}, {counted(take.channels, 'channel')}"
        remarks = [take.source, exclusion_text(take.reason) if take.excluded else "", take.note]
        rows.append((f"{take.id}: {take.place or 'no place'}", sound, "; ".join(filter(None, remarks))))
    sheet.heading("Takes")
    sheet.table(rows, (0.27, 0.45, 0.28))


def _embedding(sheet: Sheet, facts: PlaceFacts) -> None:
    sheet.heading("The diffusion map")
    pieces = PlaceMap.of_model(facts.model)
    sheet.plots(280, (PlaceEmbeddingPlot, pieces), (PlaceEigenvaluePlot, pieces))
