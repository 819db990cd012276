"""solomic train"""

import argparse
from typing import Any

from solomic import Calibration, PlaceModel
from solomic.method.training import AnyModel
from solomic_app.cli import console, training_options
from solomic_app.cli.places import confusion_lines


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
        hint = "To try it: solomic listen" if model.space.is_places else "To look for wrong labels: solomic check"
        print(hint, options.project)
    return 0


def _places_json(model: PlaceModel) -> dict[str, Any]:
    tested = model.validation
    return {
        "places": model.places,
        "epsilon": model.embedding.epsilon,
        "eigenvalues": model.embedding.eigenvalues,
        "held_out_right": tested.confusion.right,
        "held_out_wrong": tested.confusion.wrong,
        "held_out_answered": tested.confusion.answered,
        "held_out_rmse": None,
        "confusion": tested.confusion.counts[:-1],
        "worst_pair": tested.confused_pair,
        "caution": tested.caution,
        "remarks": model.remarks,
        "advice": tested.advice,
    }


def model_json(model: AnyModel) -> dict[str, Any]:
    if isinstance(model, PlaceModel):
        return _places_json(model)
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


def model_lines(model: AnyModel) -> list[str]:
    if isinstance(model, PlaceModel):
        return list(map(console.printable, [*confusion_lines(model.validation.confusion), *model.summary()]))
    diffusion = model.diffusion
    low, high = diffusion.band_hz
    eigenvalues = ", ".join(f"{value:.3f}" for value in diffusion.embedding.eigenvalues[1:7])
    return [
        f"Diffusion map: ε {diffusion.epsilon:.3g}, {diffusion.feature_kind} features from {low:.0f} to {high:.0f} Hz.",
        f"Eigenvalues: {eigenvalues}; the gap comes after {diffusion.embedding.gap}.",
        *model.summary(),
    ]
