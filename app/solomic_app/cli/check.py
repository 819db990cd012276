"""`solomic check`: check a project's labels and batches, or do the morning check."""

import argparse

from solomic import Calibration, Grade, InputError, ModelError
from solomic.results import Disagreement, Finding, Limit
from solomic_app.cli import console, equipment, recording
from solomic_app.cli.batches import batch_line
from solomic_app.cli.kinds import kind_of
from solomic_app.cli.places import place_lines
from solomic_app.cli.train import model_json, model_lines


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.description = (
        "List a project's excluded takes, the batches that disagree with the rest, and the labels that its sound "
        "contradicts. With --morning or a device, record three known positions or places instead, and judge the "
        "model by them. Exits with 1 if something is wrong."
    )
    console.add_project(parser)
    parser.add_argument("--correct", action="store_true", help="apply the corrections to the labels, and train again")
    parser.add_argument("--morning", action="store_true", help="do the morning check, with the saved devices")
    parser.add_argument(
        "--other-person", action="store_true", help="try named places with another person, or in another posture"
    )
    recording.add_options(parser)
    equipment.add_options(parser)
    console.add_json(parser)


def run(options: argparse.Namespace) -> int:
    """Check, and return 1 if something is wrong."""
    hardware = (options.morning, options.input, options.output, options.key, options.turntable, options.virtual)
    morning = any(hardware) or options.other_person or options.wait is not None
    if morning and options.correct:
        raise InputError("--correct mends labels and needs no devices. Run it apart from the morning check.")
    with Calibration.open(options.project, read_only=not options.correct) as calibration:
        if options.other_person:
            calibration.project.require_places("--other-person")
        if morning:
            return kind_of(calibration.space).morning_check(calibration, options)
        return _takes(calibration, options)


def _takes(calibration: Calibration, options: argparse.Namespace) -> int:
    space, excluded = calibration.space, [take for take in calibration.status.present if take.excluded]
    findings: list[Finding] = []
    apart: list[Disagreement] = []
    unchecked = None
    with console.progress_bar() as progress:
        try:
            apart = calibration.disagreements(progress)
            findings, obstacle = calibration.audit(progress), calibration.model.unchecked
            unchecked = obstacle and f"The labels were not checked. {obstacle}"
        except ModelError as error:
            unchecked = f"The labels were not checked. {error}"
        if corrected := bool(options.correct and findings):
            with calibration.project.one_act("Correct labels"):
                calibration.correct(*findings)
                calibration.train(progress=progress)
            apart = calibration.disagreements(progress)
    missing = len(calibration.status.remaining)
    passed, figures, lines = not (unchecked or apart or (findings and not corrected)), {}, []
    verdict_names_a_take = False
    if kind_of(space).is_checked_by_verdict and not unchecked:
        model, verdict = calibration.model, calibration.verdict()
        passed, verdict_names_a_take = verdict.grade is Grade.GOOD, verdict.cause is Limit.WRONG_LABELS
        figures = model_json(model, verdict) | {"passed": passed}
        lines = [*place_lines(calibration), *model_lines(model, verdict)]
    if options.json:
        console.print_json(
            figures
            | {
                "usable": len(calibration.status.usable),
                "missing": missing,
                "excluded": [recording.take_json(space, take) for take in excluded],
                "findings": None if unchecked else [_finding_json(calibration, finding) for finding in findings],
                "disagreements": [_disagreement_json(one) for one in apart],
                "reason": unchecked,
                "corrected": corrected,
            }
        )
    else:
        counts = f"{len(calibration.status.usable)} usable takes, {len(excluded)} excluded, {missing} still to record."
        console.say(*lines or [counts])
        for take in excluded:
            console.say(f"Take {take.id} at {take.where(space)} is excluded. {take.reason}")
        for one in apart:
            console.say(one.message, batch_line(calibration.project.batch(one.batch)))
            print(f"To exclude it: solomic batches {options.project} --exclude {one.batch}")
        said = [finding.corrected_message if corrected else finding.message for finding in findings]
        if not (verdict_names_a_take and len(findings) == 1 and not corrected):
            console.say(*said or [unchecked or "No take contradicts its label."])
        if corrected:
            print("The model is trained again.")
        elif findings:
            print(f"To apply the corrections: solomic check {options.project} --correct")
    return int(not passed)


def _disagreement_json(one: Disagreement) -> dict[str, object]:
    return {"batch": one.batch, "against": one.against, "cause": one.cause.value, "message": one.message}


def _finding_json(calibration: Calibration, finding: Finding) -> dict[str, object]:
    positions = [calibration.space.named(position) for position in finding.positions]
    return {"message": finding.message, "take_ids": finding.take_ids, "positions": positions, "place": finding.place}
