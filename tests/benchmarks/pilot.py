"""The error of a whole calibration at each step, beside the pilot's forecast, in three virtual rooms.

Arguments name the layouts to measure; by default, all.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from solomic import Calibration, Plan
from solomic.capture.pilot import Pilot
from solomic.capture.rig import record_query
from solomic.capture.run import Run
from solomic.capture.stepping import Stepping
from solomic.data.space import Space
from solomic.simulation.acoustics import Room
from solomic.simulation.virtual_rig import AZIMUTH, VirtualRig
from solomic.simulation.voice import Voice

ROOMS = {
    "The paper's room": Room(),
    "Dry, 5 × 4.6 × 2.6 m": Room((5, 4.6, 2.6), 0.15, ((2.2, 2.1, 1.5),)),
    "Live, 9 × 7 × 3.2 m": Room((9, 7, 3.2), 0.6, ((4.1, 2.9, 1.3),)),
}
# A space, its ends, and the steps to try.
LAYOUTS = {
    "Arc": (AZIMUTH, [(0, 60)], (1, 2, 4, 8)),
    "Half circle": (AZIMUTH, [(0, 176)], (16,)),
    "Floor": (Space.of(["x_m", "y_m"]), [(2.9, 4.5), (0.6, 2.2)], (0.16, 0.2, 0.4)),
}
QUERIES, TAKE_SECONDS = 20, 2


def queries(rig, ends):
    """Fresh recordings of 2 s at random places, as (position, recording), of noise and of synthetic speech."""
    asked = defaultdict(list)
    for number in range(2 * QUERIES):
        rig.voice = Voice.from_seed(number) if number % 2 else None
        rig.hide(position := rig.rng.uniform(*np.transpose(ends)))
        asked["speech" if rig.voice else "noise"].append((position, record_query(rig, 2)))
    return asked


def score(model, asked):
    found = [(position, model.locate(recording).position) for position, recording in asked]
    errors = [model.space.distance(model.space.position(one), position) for position, one in found if one] or [np.nan]
    median, rmse = map(model.space.format_distance, (np.median(errors), np.sqrt(np.mean(np.square(errors)))))
    return f"median {median}, RMS {rmse}, {sum(bool(one) for _, one in found)} of {len(found)} answered"


def measure(folder, rig, ends, steps):
    space, asked = rig.space, queries(rig, ends)
    finest = Plan.grid(space, [(*both, steps[0]) for both in ends], 1, TAKE_SECONDS)
    with Calibration.create(folder / "plan.h5", space.names) as planned:
        planned.set_plan(finest)
        with Pilot(planned) as pilot:
            Run(pilot.calibration, rig).record(Stepping("turntable"))
            result = pilot.result(1)
    forecasts = dict(zip(result.steps, result.errors, strict=True))
    for step in steps:
        with Calibration.create(folder / f"{step}.h5", space.names) as calibration:
            calibration.set_plan(plan := finest.at_step(space, step, space.unit))
            Run(calibration, rig).record(Stepping("turntable"))
            model = calibration.train()
        minutes, forecast = Stepping().duration(len(plan), plan.seconds) / 60, forecasts.get(step, np.nan)
        print(f"  step {step:g}, {len(plan)} takes, {minutes:.1f} min; pilot {space.format_distance(forecast)}")
        for sound, some in asked.items():
            print(f"    {sound}: {score(model, some)}", flush=True)


for layout in sys.argv[1:] or LAYOUTS:
    space, ends, steps = LAYOUTS[layout]
    for name, room in ROOMS.items():
        print(f"{layout}. {name}")
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), VirtualRig(space, rate=16_000, seed=3, paced=False, room=room), ends, steps)
