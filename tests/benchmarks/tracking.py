"""How well a moving source is tracked in the virtual room, against where it is when each reading is given."""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

from solomic import Calibration
from solomic.capture.run import Run
from solomic.capture.stepping import Stepping
from solomic.live import follow
from solomic.simulation.virtual_rig import VirtualRig, demo_plan

PATHS = {
    "2°/s, from 4° to 54°": lambda t: 4 + 2 * t,
    "2°/s, turning back every 5 s": lambda t: 30 + abs(2 * t % 20 - 10),
    "5°/s, turning back every 10 s": lambda t: 4 + abs(5 * t % 100 - 50),
    "At rest": lambda t: 23.4,
}
SECONDS = 25
JUMPS = (31.3, 8.6, 52.2, 49.7, 20.1, 21.0, 44.4)


def track(model, path, seconds):
    """Times, and the errors of the steadied and of the raw positions; NaN where there is no answer."""
    rig, rows = VirtualRig(seed=2, paced=False), []
    rig.hide(path)
    for reading in islice(follow(model, rig.stream()), 10 * seconds):
        found = [(one or {}).get("azimuth_deg", np.nan) for one in (reading.position, reading.raw_position)]
        rows.append((reading.time, *np.subtract(found, path(reading.time - 1e-6))))
    return np.transpose(rows)


def main():
    with tempfile.TemporaryDirectory() as folder, Calibration.create(Path(folder) / "room.h5") as calibration:
        calibration.set_plan(demo_plan())
        Run(calibration, VirtualRig(seed=1)).record(Stepping("turntable"))
        model = calibration.train()
    results = []
    for name, path in PATHS.items():
        start = time.process_time()
        _, steadied, raw = track(model, path, SECONDS)
        rmse, raw_rmse = (np.sqrt(np.nanmean(errors**2)) for errors in (steadied, raw))
        answered, load = np.isfinite(steadied).mean(), (time.process_time() - start) / SECONDS
        print(f"{name}: {rmse:.2f}° RMSE (raw {raw_rmse:.2f}°), {answered:.0%} answered, {load:.0%} of a core")
        results.append(rmse <= 0.5 and answered > 0.95)
    times, errors, _ = track(model, lambda t: JUMPS[min(int(t // 4), len(JUMPS) - 1)], 4 * len(JUMPS) - 1)
    slowest = ((times[~(np.abs(errors) < 0.5)] - 1e-6) % 4).max() + 0.1
    directions = np.sign(np.diff(JUMPS, prepend=JUMPS[0]))[((times - 1e-6) // 4).astype(int)]
    overshoot = np.nanmax(directions * errors)
    print(f"Jumps: back within 0.5° after at most {slowest:.1f} s, overshooting by at most {overshoot:.1f}°")
    return all(results[:2]) and slowest <= 2 and overshoot <= 1


if __name__ == "__main__":
    sys.exit(not main())
