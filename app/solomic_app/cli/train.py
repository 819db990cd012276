"""solomic train"""

import argparse
from typing import Any

from solomic import Calibration, Model
from solomic_app.cli import console, training_options


def configure(parser: argparse.ArgumentParser) -> None:
    console.add_project(parser)
    console.add_json(parser)
    training_options.add_options(parser)


def run(options: argparse.Namespace) -> int:
    with Calibration.open(options.project) as calibration, console.progress_bar() as progress:
        model = calibration.train(training_options.settings_from(options, calibration.settings), progress)
    if options.json:
        console.print_json(model_json(model))
    else:
        print(f"Trained on {len(model.take_ids)} takes.", *model_lines(model), sep="\n")
        print(f"To look for wrong labels: solomic check {options.project}")
    return 0


def model_json(model: Model) -> dict[str, Any]:
    diffusion, tested = model.diffusion, model.validation
    return {
        "epsilon": diffusion.epsilon,
        "band_hz": diffusion.band_hz,
        "features": diffusion.feature_kind,
        "eigenvalues": diffusion.embedding.eigenvalues,
        "gap": diffusion.embedding.gap,
        "unit": model.space.unit,
        "held_out_rmse": tested and tested.rmse,
        "held_out_answered": tested and tested.answered,
        "boundary_rmse": tested and tested.boundary_rmse,
        "diffusion_held_out_rmse": diffusion.held_out_rmse,
        "neighbours_held_out_rmse": tested and tested.neighbours_rmse,
        "interpolates": tested and tested.interpolates,
        "recognised": tested and tested.recognised and tested.recognised[0] / tested.recognised[1],
        "fault": tested and tested.fault and tested.fault.name.lower(),
        "remarks": model.remarks,
        "advice": tested and tested.advice,
    }


def model_lines(model: Model) -> list[str]:
    diffusion = model.diffusion
    low, high = diffusion.band_hz
    eigenvalues = ", ".join(f"{value:.3f}" for value in diffusion.embedding.eigenvalues[1:7])
    return [
        f"Diffusion map: ε {diffusion.epsilon:.3g}, {diffusion.feature_kind} features from {low:.0f} to {high:.0f} Hz.",
        f"Eigenvalues: {eigenvalues}; the gap comes after {diffusion.embedding.gap}.",
        *model.summary(),
    ]
