"""For an example project: a recording that training has not heard, simulated on request."""

import secrets
from dataclasses import replace

from solomic import Calibration, Estimate, Recording
from solomic.method.training import AnyModel
from solomic.simulation.examples import EXAMPLES
from solomic.simulation.examples.experiments import ArmSweep, Stops


def example_stops(calibration: Calibration) -> Stops | None:
    """The simulation behind the project, if it is one of the examples."""
    experiment = example.experiment if (example := EXAMPLES.get(calibration.simulation)) else None
    if isinstance(experiment, Stops | ArmSweep) and experiment.space == calibration.space:
        return experiment if isinstance(experiment, Stops) else Stops(experiment.system, 1, seconds=2)
    return None


def locate_fresh(stops: Stops, model: AnyModel) -> tuple[Estimate, Recording]:
    (question,) = stops.questions(1, stops.seconds, secrets.randbits(32))
    recording = question.load()
    truth = question.labels.position
    return replace(model.locate(recording), truth=model.space.named(truth) if truth else None), recording
