"""`solomic train`: train a project's model, and say how good it is."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from solomic import Calibration, Grade, Verdict
from solomic.data import Space
from solomic.progress import between
from solomic.project import Project, TrainingRun
from solomic.results import AnyModel, Limit
from solomic.showing import counted
from solomic_app.cli import console, training_options
from solomic_app.cli.kinds import kind_of


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    console.add_project(parser)
    console.add_json(parser)
    training_options.add_options(parser)


def run(options: argparse.Namespace) -> int:
    """Train. The options are saved with the model, and not at all if training fails."""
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
    """Suggest the next command. It is empty where the verdict's own remedy comes next."""
    if verdict.cause is Limit.WRONG_LABELS:
        return f"To apply the corrections: solomic check {project} --correct"
    if verdict.cause is Limit.BATCH:
        return f"To see the batches, and to exclude one: solomic batches {project}"
    if verdict.grade is Grade.NOT_USABLE:
        return ""
    return kind_of(model.space).way_to_try(project, model)


def model_json(model: AnyModel, verdict: Verdict) -> dict[str, Any]:
    """Describe a model and its verdict for the JSON."""
    judged = {"verdict": verdict.grade.value, "cause": verdict.cause and verdict.cause.value, "advice": verdict.reason}
    return judged | model.to_json()


def model_lines(model: AnyModel, verdict: Verdict) -> list[str]:
    """Word the verdict, which includes the advice, and then the model's figures."""
    return [
        f"{verdict.grade.title}. {verdict.reason}",
        *model.remarks,
        *model.figures(),
        *kind_of(model.space).model_details(model, verdict),
    ]


def run_json(run: TrainingRun) -> dict[str, Any]:
    """Describe a kept training for the JSON."""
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
    """Word a kept training for the terminal."""
    if run.right is not None:
        return f"{run.name}: {run.takes:,} takes; held out {run.right:.0%} right"
    errors = [space.format_distance(error) for error in (run.rmse, run.diffusion_rmse)]
    return f"{run.name}: {run.choices}; held out {errors[0]}, diffusion map {errors[1]}"
