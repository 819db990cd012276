"""What the report says, in the order that a supervisor asks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from importlib import metadata
from pathlib import Path

import numpy as np

from solomic import Evaluation, Settings, Take
from solomic.exchange.source import counted
from solomic.method.verdict import judge
from solomic.space import Space
from solomic_app.gui.pages.train.settings_form import setting_title, setting_words
from solomic_app.gui.plots.coordinate import ArccosPlot, CoordinatePlot, CoordinateView
from solomic_app.gui.plots.eigenvalues import EigenvaluePlot
from solomic_app.gui.plots.embedding import EmbeddingPlot, EmbeddingView
from solomic_app.gui.plots.held_out import HeldOutPlot
from solomic_app.gui.plots.levels import LevelPlot
from solomic_app.gui.plots.truth import picture_of
from solomic_app.gui.plots.tuning import ErrorCurvePlot, ErrorMapPlot
from solomic_app.gui.report.facts import Facts
from solomic_app.gui.report.places import PlaceFacts, place_sections
from solomic_app.gui.report.sheet import Panel, Sheet
from solomic_app.gui.wording import TONES, decibels_text, duration_text, error_text, headline


def write_report(facts: Facts | PlaceFacts, path: Path, evaluation: Evaluation | None = None) -> None:
    """A section is a function that adds to the sheet. What it needs from the project goes into `Facts`."""
    sheet = Sheet()
    made = f"{datetime.now():%Y-%m-%d %H:%M} · Solomic {metadata.version('solomic')}"
    sheet.title("Calibration report", f"{facts.name} · {made}")
    if isinstance(facts, PlaceFacts):
        place_sections(sheet, facts)
    else:
        for section in (_accuracy, _setup, _takes, _batches, _remarks_on_takes, _morning_checks, _settings, _embedding):
            section(sheet, facts)
    if evaluation:
        _test_set(sheet, evaluation)
    sheet.save(path, f"Calibration report: {facts.name}")


def _accuracy(sheet: Sheet, facts: Facts) -> None:
    model, tested, show = facts.model, facts.model.validation, facts.model.space.format_distance
    verdict = judge(model, facts.findings, facts.disagreements)
    if not tested or not model.region:
        sheet.paragraph(" ".join([str(verdict), *model.remarks]))
        return
    figures = [*headline(model), ("Step", show(tested.spacing))]
    sheet.figures([("Verdict", verdict.grade.title), *figures], TONES[verdict.grade])
    others = [one.message for one in facts.disagreements[1:]]
    sheet.paragraph(" ".join([verdict.reason, *others, *model.remarks]))
    sheet.heading("How the error was measured")
    inside = int((~tested.on_boundary).sum())
    some = "All" if len(tested.errors) == len(model.region.positions) else f"{len(tested.errors):,} of the"
    method = (
        f"{some} {len(model.region.positions):,} positions were removed, one at a time and with all "
        "their takes, and then located from about a second of one of those takes. The held-out error is the root mean "
        f"square distance to the label, over {f'the {inside:,} inside the boundary' if inside else 'all of them'}."
    )
    if tested.answered < 1:
        method += f" Of those, {tested.answered:.0%} got an answer rather than unknown."
    if inside and tested.boundary_rmse is not None:
        method += f" On the boundary, where this asks for extrapolation, it is {show(tested.boundary_rmse)}."
    if model.diffusion.pinning_rmse is not None:
        method += (
            " Takes without a label were given positions through the embedding, which finds a removed label again "
            f"to {show(model.diffusion.pinning_rmse)}."
        )
    sheet.paragraph(" ".join([method, *tested.summary(None)[1:-1]]))
    mapped, near = (error_text(model.space, one) for one in (model.diffusion.held_out_rmse, tested.neighbours_rmse))
    tuned = [name for name, value in (("band", model.settings.band_hz), ("ε", model.settings.epsilon)) if value is None]
    tuning = f", after its {' and '.join(tuned)} {'were' if len(tuned) > 1 else 'was'} tuned on them" if tuned else ""
    sheet.paragraph(
        f"On the same positions, the diffusion map alone is off by {mapped}{tuning}, and nearest neighbours by {near}. "
        "None of the figures covers later changes to the room."
    )
    sheet.plots(300 if model.region.varying.sum() > 1 else 210, (HeldOutPlot, facts.inspection.population))


def _setup(sheet: Sheet, facts: Facts) -> None:
    contents, region = facts.status.contents, facts.inspection.population.region
    rows = list(contents.setup.items()) or [("Equipment", "not described: the recordings were made elsewhere")]
    for index, axis in enumerate(contents.space.axes):
        extent = " to ".join(axis.format(round(end, 4)) for end in region.bounds[:, index]) if region else "no labels"
        rows.append((f"Axis: {axis.title}", "full circle" if axis.wraps and region and region.closed else extent))
    if plan := contents.plan:
        left = f"; {counted(len(facts.status.remaining), 'stop')} still to record" if facts.status.remaining else ""
        passes = "1 pass" if plan.passes == 1 else f"{plan.passes} passes"
        rows.append(("Plan", f"{counted(len(plan.positions), 'position')}, {passes}, {plan.seconds:g} s a take{left}"))
    sheet.heading("Set-up")
    sheet.table([(name, _with_minus_signs(text)) for name, text in rows])


def _with_minus_signs(text: str) -> str:
    return re.sub(r"(?<!\S)-(?=\d)", "−", text)


def _span(texts: Iterable[str]) -> str:
    return " to ".join(dict.fromkeys(texts))


def _takes(sheet: Sheet, facts: Facts) -> None:
    takes, used = facts.status.present, facts.status.usable
    times = sorted(datetime.fromisoformat(take.time).astimezone() for take in takes)
    levels, rates = [take.level_db for take in used], [take.rate for take in used]
    kinds = [f"{counted(len(used), 'take')} at {counted(facts.status.positions, 'position')}"]
    if unlabelled := sum(take.position is None for take in used):
        kinds.append(f"{unlabelled:,} without a label")
    if responses := sum(take.is_response for take in used):
        kinds.append(counted(responses, "impulse response"))
    length, channels = duration_text(sum(take.seconds for take in used)), counted(facts.model.channels, "channel")
    peak = decibels_text(20 * np.log10(max(take.peak for take in used)))
    no_doubts = f"not checked. {facts.unchecked}" if facts.unchecked else "none found"
    sheet.heading("Takes and their quality")
    sheet.table(
        [
            ("Used", ", ".join(kinds)),
            ("Sound", f"{length}, {channels}, {_span(map(str, (min(rates), max(rates))))} Hz"),
            ("Stored", _span(f"{moment:%Y-%m-%d %H:%M}" for moment in (times[0], times[-1]))),
            ("Level", f"{_span(map(decibels_text, (min(levels), max(levels))))}; highest peak {peak}"),
            ("Excluded", counted(len(takes) - len(used), "take") if len(used) < len(takes) else "none"),
            ("Doubtful labels", f"{len(facts.findings):,}" if facts.findings else no_doubts),
        ]
    )
    sheet.plots(170, (LevelPlot, takes))


def _remarks_on_takes(sheet: Sheet, facts: Facts) -> None:
    takes, space = facts.status.present, facts.model.space
    sheet.heading("Excluded takes")
    sheet.table(_by_remark(space, ((take, take.reason) for take in takes if take.excluded)))
    sheet.heading("Doubtful labels")
    sheet.table((counted(len(found.take_ids), "take"), found.message) for found in facts.findings)
    sheet.heading("Notes")
    sheet.table(_by_remark(space, ((take, take.note) for take in takes if take.note)))


def _by_remark(space: Space, remarks: Iterable[tuple[Take, str]]) -> list[tuple[str, str]]:
    """Takes with the same remark share a row, so that a whole excluded day takes one line."""
    groups: dict[str, list[Take]] = {}
    for take, remark in remarks:
        groups.setdefault(remark, []).append(take)
    return [(_named(space, takes), remark) for remark, takes in groups.items()]


def _named(space: Space, takes: Sequence[Take]) -> str:
    if len(takes) == 1:
        return f"Take {takes[0].id}, {_with_minus_signs(space.format(takes[0].position))}"
    ids = np.array([take.id for take in takes])
    runs = np.split(ids, np.flatnonzero(np.diff(ids) > 1) + 1)
    return "Takes " + ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _embedding(sheet: Sheet, facts: Facts) -> None:
    inspection, quantities = facts.inspection, facts.inspection.population.quantities
    usual = EmbeddingView.usual(inspection)
    axes = [quantity for key, quantity in quantities.items() if key.startswith("axis")] or [usual.colour]
    sheet.heading("The diffusion map")
    if caveat := facts.model.diffusion.caveat:
        sheet.paragraph(caveat)
    shown = [(EmbeddingPlot, EmbeddingView(inspection, inspection.columns, quantity)) for quantity in axes]
    panels: list[Panel] = [*shown, (EigenvaluePlot, inspection)]
    coordinate = CoordinateView.usual(inspection)
    panels += [(CoordinatePlot, coordinate), *[(ArccosPlot, coordinate)] * (len(axes) % 2)]
    panels += [(ErrorCurvePlot, inspection), (ErrorMapPlot, inspection)]
    for first in range(0, len(panels), 2):
        sheet.plots(220 if first else 250, *panels[first : first + 2])


def _settings(sheet: Sheet, facts: Facts) -> None:
    asked, chosen = facts.model.settings, facts.model.diffusion.chosen_settings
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


def _test_set(sheet: Sheet, tested: Evaluation) -> None:
    sheet.heading("The test set")
    sheet.figures(tested.headline())
    sheet.paragraph(" ".join(tested.details()))
    sheet.plots(280, picture_of(tested))
    sheet.heading("The test set's worst files")
    sheet.table((one.file or "", tested.outcome(one)) for one in (*tested.worst(), *tested.failures))


def _batches(sheet: Sheet, facts: Facts) -> None:
    said = {one.batch: one.message for one in facts.disagreements}
    sheet.heading("Batches")
    sheet.table(
        (f"Batch {batch.number}", f"{batch.state}; {batch.origin}. {said.get(batch.number, '')}")
        for batch in facts.status.batches
    )


def _morning_checks(sheet: Sheet, facts: Facts) -> None:
    contents = facts.status.contents
    sheet.heading("Morning checks")
    sheet.table((check.dated(contents.model_digest), check.verdict) for check in contents.checks)
