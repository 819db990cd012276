"""solomic train"""

import argparse
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from solomic import Calibration, Grade, PlaceModel, Verdict
from solomic.data.space import Space
from solomic.progress import between
from solomic.project.project import Project
from solomic.project.runs import TrainingRun
from solomic.results.model import AnyModel
from solomic.results.verdict import Limit
from solomic.showing import counted
from solomic_app.caveats import has_no_gap, map_caveat
from solomic_app.cli import console, training_options
from solomic_app.cli.places import confusion_lines


def configure(parser: argparse.ArgumentParser) -> None:
    console.add_project(parser)
    console.add_json(parser)
    training_options.add_options(parser)


def run(options: argparse.Namespace) -> int:
    with Calibration(Project.open(options.project)) as calibration, console.progress_bar() as progress:
        base = (
            calibration.project.settings
            if options.from_run is None
            else calibration.project.run(options.from_run).settings
        )
        settings = training_options.settings_from(options, base)
        geometry = training_options.geometry_from(options, calibration.status.contents.geometry)
        model = calibration.train(settings, between(progress, 0, 0.85), geometry=geometry)
        verdict = calibration.verdict(between(progress, 0.85, 1))
    if options.json:
        console.print_json(model_json(model, verdict))
    else:
        console.say(f"Trained on {counted(len(model.take_ids), 'take')}.", *model_lines(model, verdict))
        if step := _next_step(options.project, model, verdict):
            print(step)
    return 0


def _next_step(project: Path, model: AnyModel, verdict: Verdict) -> str:
    """Empty where the verdict's own remedy comes next."""
    if verdict.cause is Limit.WRONG_LABELS:
        return f"To apply the corrections: solomic check {project} --correct"
    if verdict.cause is Limit.BATCH:
        return f"To see the batches, and to exclude one: solomic batches {project}"
    if verdict.grade is Grade.NOT_USABLE:
        return ""
    if model.space.is_places:
        return f"To try it: solomic listen {project}"
    return f"To try it: solomic locate {project} FILE" if model.region else ""


def model_json(model: AnyModel, verdict: Verdict) -> dict[str, Any]:
    judged = {"verdict": verdict.grade.value, "cause": verdict.cause and verdict.cause.value, "advice": verdict.reason}
    return judged | model.to_json()


def model_lines(model: AnyModel, verdict: Verdict) -> list[str]:
    """The verdict, which includes the advice, and then the model's figures."""
    lines = [str(verdict), *model.remarks, *model.figures()]
    if isinstance(model, PlaceModel):
        return [*lines, *confusion_lines(model.validation.confusion)]
    diffusion, (low, high) = model.diffusion, model.diffusion.band_hz
    if verdict.grade is Grade.NOT_USABLE:
        return [*lines, *filter(None, [diffusion.caveat])]
    leading = diffusion.embedding.eigenvalues[1:7]
    decimals = max(3, -math.floor(math.log10(max(1 - leading[0], 1e-6))))  # enough to tell the first from 1
    eigenvalues = ", ".join(f"{value:.{decimals}f}" for value in leading)
    gap = f"; the gap comes after {diffusion.embedding.gap}" * diffusion.embedding.connected
    gap = "; there is no gap" if has_no_gap(diffusion.embedding) else gap
    return [
        *lines,
        f"Diffusion map: ε {diffusion.epsilon:.3g}, {diffusion.feature_kind} features from {low:.0f} to {high:.0f} Hz.",
        f"Eigenvalues: {eigenvalues}{gap}.",
        *filter(None, [map_caveat(model)]),
    ]


def run_json(run: TrainingRun) -> dict[str, Any]:
    return {
        "run": run.number,
        **{name: getattr(run, name) for name in ("time", "takes", "epsilon", "band_hz", "features")},
        "settings": asdict(run.settings),
        "held_out_rmse": run.rmse,
        "diffusion_held_out_rmse": run.diffusion_rmse,
        "neighbours_held_out_rmse": run.neighbours_rmse,
        "held_out_right": run.right,
    }


def run_line(run: TrainingRun, space: Space) -> str:
    if run.right is not None:
        return f"{run.name}: {run.takes:,} takes; held out {run.right:.0%} right"
    errors = [space.format_distance(error) for error in (run.rmse, run.diffusion_rmse)]
    return f"{run.name}: {run.choices}; held out {errors[0]}, diffusion map {errors[1]}"
