"""`solomic info`: sum up a project."""

import argparse
from dataclasses import asdict
from typing import Any

from solomic import Calibration, Discovery, Take, description
from solomic.showing import clock_text, counted
from solomic_app.cli import console, describe
from solomic_app.cli.batches import batch_json, batch_line
from solomic_app.cli.kinds import kind_of
from solomic_app.cli.train import model_json, model_lines, run_json, run_line

_MODEL_STATES = {"none": "none yet", "current": "current", "stale": "out of date, because the takes have changed"}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    console.add_project(parser)
    console.add_json(parser)
    parser.add_argument("--takes", action="store_true", help="list every take (the JSON always does)")


def run(options: argparse.Namespace) -> int:
    """Print the summary."""
    with Calibration.open(options.project, read_only=True) as calibration:
        if options.json:
            console.print_json(_as_json(calibration))
        else:
            takes = [_take_line(calibration, take) for take in calibration.takes if options.takes and not take.erased]
            console.say(*_summary(calibration) + takes)
    return 0


def _as_json(calibration: Calibration) -> dict[str, Any]:
    status, plan = calibration.status, calibration.plan
    return {
        "axes": calibration.space.names,
        "places": kind_of(calibration.space).places_json(calibration),
        "model": status.model,
        "training": model_json(calibration.model, calibration.verdict()) if status.model == "current" else None,
        "runs": [run_json(run) for run in calibration.runs],
        "plan": plan and {"takes": len(plan), "remaining": len(status.remaining), "seconds": plan.seconds},
        "simulation": calibration.simulation or None,
        "description": description(calibration),
        "geometry": asdict(status.contents.geometry),
        "has_audio": calibration.project.has_audio,
        "batches": [batch_json(batch) for batch in status.batches],
        "recordings": [
            {
                "recording": found.number,
                "files": [file.name for file in found.files],
                "corrected": found.is_corrected,
                **{name: getattr(found, name) for name in ("seconds", "places", "batch", "remarks")},
            }
            for found in calibration.discoveries
        ],
        "morning_checks": [
            {
                **{name: getattr(check, name) for name in ("time", "passed", "verdict")},
                "model_changed": check.model_digest != status.contents.model_digest,
            }
            for check in status.contents.checks
        ],
        "takes": [
            {
                "id": take.id,
                "position": take.position and calibration.space.named(take.position),
                "place": take.place or None,
                "pass": take.pass_number,
                "batch": take.batch,
                **{name: getattr(take, name) for name in ("time", "source", "seconds", "rate", "channels", "level_db")},
                **{name: getattr(take, name) for name in ("is_response", "cloud", "excluded", "reason", "note")},
                "exclusions": [str(cause.name).lower() for cause in take.exclusions],
                "has_audio": take.has_audio and calibration.project.has_audio,
                "erased": take.erased,
            }
            for take in calibration.takes
        ],
    }


def _summary(calibration: Calibration) -> list[str]:
    status, space = calibration.status, calibration.space
    excluded = sum(take.excluded and not take.erased for take in calibration.takes)
    lines = [
        f"Project: {calibration.path}" + ("" if calibration.project.has_audio else " (a copy without audio)"),
        f"Takes: {len(status.usable)} at {status.coverage}" + (f", {excluded} excluded" if excluded else ""),
    ]
    lines += describe.lines(description(calibration))
    if calibration.simulation:
        lines.append(f"Simulated: {calibration.simulation}")
    lines += kind_of(space).label_lines(calibration)
    lines += filter(None, [str(status.contents.geometry)])
    if calibration.plan:
        lines.append(f"Plan: {len(calibration.plan)} stops, {len(status.remaining)} still to record")
    lines += map(batch_line, status.batches)
    lines += map(_recording_line, calibration.discoveries)
    lines.append(f"Model: {_MODEL_STATES[status.model]}")
    lines += model_lines(calibration.model, calibration.verdict()) if status.model == "current" else []
    if calibration.project.model_is_outdated:
        lines.append(f"The stored model is from another version. To save this one: solomic train {calibration.path}")
    lines += [run_line(run, space) for run in calibration.runs if len(calibration.runs) > 1]
    digest = status.contents.model_digest
    return lines + [f"Morning check, {check.dated(digest)}: {check.verdict}" for check in status.contents.checks]


def _recording_line(found: Discovery) -> str:
    facts = [
        found.name,
        clock_text(found.seconds),
        counted(len(found.places), "place"),
        *["corrected"] * found.is_corrected,
    ]
    return " ".join([f"Recording {found.number}: {', '.join(facts)}.", *found.remarks])


def _take_line(calibration: Calibration, take: Take) -> str:
    remarks = [take.source, f"excluded: {take.reason}" if take.excluded else "", take.note]
    where = take.where(calibration.space)
    return f"{take.id:5}  {where:>10}  pass {take.pass_number}  {take.seconds:.1f} s  " + "; ".join(
        filter(None, remarks)
    )
