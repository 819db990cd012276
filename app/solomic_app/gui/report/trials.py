"""The report's sections on how the calibration fared afterwards: its batches, morning checks and a test set."""

from solomic import Evaluation
from solomic_app.gui.plots.truth import picture_of
from solomic_app.gui.report.facts import Facts
from solomic_app.gui.report.sheet import Sheet


def evaluation_sections(sheet: Sheet, tested: Evaluation) -> None:
    sheet.heading("The test set")
    sheet.figures(tested.headline())
    sheet.paragraph(" ".join(tested.details()))
    sheet.plots(280, picture_of(tested))
    sheet.heading("The test set's worst files")
    sheet.table((one.file or "", tested.outcome(one)) for one in (*tested.worst(), *tested.failures))


def batches(sheet: Sheet, facts: Facts) -> None:
    said = {one.batch: one.message for one in facts.disagreements}
    sheet.heading("Batches")
    sheet.table(
        (f"Batch {batch.number}", f"{batch.state}; {batch.origin}. {said.get(batch.number, '')}")
        for batch in facts.status.batches
    )


def morning_checks(sheet: Sheet, facts: Facts) -> None:
    contents = facts.status.contents
    sheet.heading("Morning checks")
    sheet.table((check.dated(contents.model_digest), check.verdict) for check in contents.checks)
