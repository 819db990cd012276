"""What the report says, in the order that a supervisor asks."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from importlib import metadata
from pathlib import Path

import numpy as np

from solomic import Calibration, Discovery, Evaluation, Model, Take, Verdict
from solomic.data import Axis, Space
from solomic.messages import batch_origin, batch_state
from solomic.progress import Progress, silent
from solomic.project import Status
from solomic.results import AnyModel, Disagreement, Finding
from solomic.showing import clock_text, counted
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.plots.levels import LevelPlot
from solomic_app.gui.plots.places import PlaceEigenvaluePlot, PlaceEmbeddingPlot, PlaceMap
from solomic_app.gui.plots.timeline import Timeline, TimelinePlot
from solomic_app.gui.plots.truth import evaluation_plot
from solomic_app.gui.report.models import place_sections, position_sections
from solomic_app.gui.report.sheet import Sheet
from solomic_app.gui.wording import TONES, WHERE_NOT_WHO, decibels_text, duration_text, recording_text


@dataclass(frozen=True, eq=False)
class Facts:
    """What a report is made from. Gathering it is slow and may run on any thread; painting it may not."""

    name: str
    status: Status
    model: AnyModel
    verdict: Verdict
    findings: list[Finding]
    disagreements: list[Disagreement]
    axes: tuple[Axis, ...]  # none, if the labels are places
    model_sections: Callable[[Sheet], None]
    discoveries: tuple[Discovery, ...]

    @classmethod
    def gather(cls, calibration: Calibration, progress: Progress = silent) -> "Facts":
        """Collect what the report needs. A model that is out of date is refused: it describes other takes."""
        status, model, verdict = calibration.status, calibration.model, calibration.verdict(progress)
        if isinstance(model, Model):
            axes, inspection = model.space.axes, Inspection.of_model(calibration, model)
            sections = partial(position_sections, model=model, inspection=inspection, findings=calibration.audit())
        else:
            axes, sections = (), partial(place_sections, model=model, status=status)
        return cls(
            calibration.path.name,
            status,
            model,
            verdict,
            calibration.audit(),
            calibration.disagreements(),
            axes,
            sections,
            calibration.discoveries,
        )

    @property
    def is_of_meetings(self) -> bool:
        """Whether all that the project knows comes from discovered recordings, so that nothing was calibrated."""
        batches = {found.batch for found in self.discoveries}
        return all(take.batch in batches for take in self.status.usable)


def write_report(facts: Facts, path: Path, evaluation: Evaluation | None = None) -> None:
    """Write the report as a PDF file, with a section on the test set if there is one.

    A section is a function that adds to the sheet. What it needs from the project goes into `Facts`.
    """
    sheet = Sheet()
    made = f"{datetime.now():%Y-%m-%d %H:%M} · Solomic {metadata.version('solomic')}"
    title = "Meeting report" if facts.is_of_meetings else "Calibration report"
    sheet.title(title, f"{facts.name} · {made}")
    for found in facts.discoveries:
        _recording(sheet, facts, found)
    of_calibration = (_verdict, _setup, _takes, _batches, _remarks_on_takes, _morning_checks)
    for section in (_description,) if facts.is_of_meetings else of_calibration:
        section(sheet, facts)
    if evaluation:
        _test_set(sheet, evaluation)
    sheet.save(path, f"{title}: {facts.name}")


def _recording(sheet: Sheet, facts: Facts, found: Discovery) -> None:
    timeline, segments = (kind.of_recording(found, facts.status.places) for kind in (Timeline, PlaceMap))
    sheet.heading("Who spoke where" + f" in recording {found.number}" * (len(facts.discoveries) > 1))
    sheet.plots(min(114 + 24 * len(found.places), 460), (TimelinePlot, timeline))
    corrected = ", with corrections by hand" * found.is_corrected
    sheet.paragraph(f"{recording_text(found)}{corrected}. {WHERE_NOT_WHO}")
    for remark in found.remarks:
        sheet.paragraph(f"Warning: {remark}")
    seconds = found.seconds_by_place
    sheet.table((name, f"{share:.0%} of the talk, {clock_text(seconds[name])}") for name, share in found.shares.items())
    sheet.plots(260, (PlaceEmbeddingPlot, segments), (PlaceEigenvaluePlot, segments))


def _description(sheet: Sheet, facts: Facts) -> None:
    sheet.heading("Set-up")
    sheet.table(facts.status.contents.setup.items())


def _verdict(sheet: Sheet, facts: Facts) -> None:
    verdict, others = facts.verdict, [one.message for one in facts.disagreements[1:]]
    sheet.heading("The model")
    sheet.metrics([("Verdict", verdict.grade.title), *facts.model.headline()], TONES[verdict.grade])
    sheet.paragraph(" ".join(filter(None, [verdict.reason, verdict.errors, *others, *facts.model.remarks])))
    facts.model_sections(sheet)


def _setup(sheet: Sheet, facts: Facts) -> None:
    contents, region = facts.status.contents, facts.model.region
    rows = list(contents.setup.items()) or [("Equipment", "not described: the recordings were made elsewhere")]
    for index, axis in enumerate(facts.axes):
        extent = " to ".join(axis.format(round(end, 4)) for end in region.bounds[:, index]) if region else "no labels"
        rows.append((f"Axis: {axis.title}", "full circle" if axis.wraps and region and region.closed else extent))
    if region and region.varying.any():
        rows.append(("Step", contents.space.format_distance(region.spacing)))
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
    kinds = [f"{counted(len(used), 'take')} at {facts.status.coverage}"]
    if unlabelled := sum(not (take.position or take.place) for take in used):
        kinds.append(f"{unlabelled:,} without a label")
    if responses := sum(take.is_response for take in used):
        kinds.append(counted(responses, "impulse response"))
    length, channels = duration_text(sum(take.seconds for take in used)), counted(facts.model.channels, "channel")
    peak = decibels_text(20 * np.log10(max(take.peak for take in used)))
    no_doubts = f"not checked. {facts.model.unchecked}" if facts.model.unchecked else "none found"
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
    """Make one row for all takes with the same remark, so that a whole excluded day takes one line."""
    groups: dict[str, list[Take]] = {}
    for take, remark in remarks:
        groups.setdefault(remark, []).append(take)
    return [(_named(space, takes), remark) for remark, takes in groups.items()]


def _named(space: Space, takes: Sequence[Take]) -> str:
    if len(takes) == 1:
        return f"Take {takes[0].id}, {takes[0].place or _with_minus_signs(space.format(takes[0].position))}"
    ids = np.array([take.id for take in takes])
    runs = np.split(ids, np.flatnonzero(np.diff(ids) > 1) + 1)
    return "Takes " + ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _test_set(sheet: Sheet, tested: Evaluation) -> None:
    sheet.heading("The test set")
    sheet.metrics(tested.headline())
    sheet.paragraph(" ".join(tested.details()))
    sheet.plots(280, evaluation_plot(tested))
    sheet.heading("The test set's worst files")
    sheet.table((one.file or "", tested.outcome(one)) for one in (*tested.worst(), *tested.failures))


def _batches(sheet: Sheet, facts: Facts) -> None:
    said = {one.batch: one.message for one in facts.disagreements}
    sheet.heading("Batches")
    sheet.table(
        (f"Batch {batch.number}", f"{batch_state(batch)}; {batch_origin(batch)}. {said.get(batch.number, '')}")
        for batch in facts.status.batches
    )


def _morning_checks(sheet: Sheet, facts: Facts) -> None:
    contents = facts.status.contents
    sheet.heading("Morning checks")
    sheet.table((check.dated(contents.model_digest), check.verdict) for check in contents.checks)
