"""The pilot's forecast against the error that a whole calibration at that step then has, in three virtual rooms."""

import tempfile
from pathlib import Path

import numpy as np

from solomic import Calibration, Plan
from solomic.capture.pilot import Pilot
from solomic.capture.rig import listen
from solomic.capture.run import Run, Stepping
from solomic.simulation.acoustics import Room
from solomic.simulation.virtual_rig import AZIMUTH, VirtualRig

ROOMS = {
    "The paper's room": Room(),
    "Dry, 5 × 4.6 × 2.6 m": Room((5, 4.6, 2.6), 0.15, ((2.2, 2.1, 1.5),)),
    "Live, 9 × 7 × 3.2 m": Room((9, 7, 3.2), 0.6, ((4.1, 2.9, 1.3),)),
}

for name, room in ROOMS.items():
    rig = VirtualRig(rate=16_000, seed=3, paced=False, room=room)
    with tempfile.TemporaryDirectory() as folder:
        with Calibration.create(Path(folder) / "plan.h5") as planned:
            planned.set_plan(Plan.grid(AZIMUTH, [(0, 64, 1)], 8, 10))
            with Pilot(planned) as pilot:
                Run(pilot.calibration, rig).record(Stepping("turntable"))
                forecast = pilot.result(0.5)
        print(f"{name}: {forecast.verdict}")
        for step, error in zip(forecast.steps, forecast.errors, strict=True):
            with Calibration.create(Path(folder) / f"{step}.h5") as calibration:
                calibration.set_plan(Plan.grid(AZIMUTH, [(0, 64, step)], 1, 2))
                Run(calibration, rig).record(Stepping("turntable"))
                model, errors = calibration.train(), []
            for angle in rig.rng.uniform(0, 64, 40):
                rig.hide(angle)
                found = model.locate(listen(rig, 1)).position
                errors += [found["azimuth_deg"] - angle] if found else []
            rmse = np.sqrt(np.mean(np.square(errors or np.nan)))
            print(f"  step {step:g}°: forecast {error:.2f}°, then {rmse:.2f}° with {len(errors)} of 40 answered")
