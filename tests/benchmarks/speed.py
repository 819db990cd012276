"""Times import, training and locating against a yardstick, and measures their memory.

    python tests/benchmarks/speed.py [paper] [tenfold] [floor] [--folder FOLDER]

The yardstick reads the same files and runs scipy.signal.welch(nperseg=8192) on each. Import and training are
timed as whole commands, start-up included. `tenfold` needs 17 GB of disk.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from solomic import Calibration, Recording
from solomic.simulation.acoustics import Room, convolve

ROOM, RATE = Room(), 48_000
SOLOMIC = Path(sys.executable).with_name("solomic")


def on_arm(degrees):
    return np.add(ROOM.microphones[0], [2 * np.cos(np.radians(degrees)), 2 * np.sin(np.radians(degrees)), 0])


def turntable(passes, rng):
    rows = [((angle,), on_arm(angle + 0.1 * rng.standard_normal())) for _ in range(passes) for angle in range(60)]
    return ["azimuth_deg"], rows, on_arm(23.4)


def floor(rng):
    grid = [(round(0.5 + 0.1 * x, 1), round(1 + 0.1 * y, 1)) for y in range(40) for x in range(50)]
    return ["x_m", "y_m"], [(place, (*place, 1.6)) for place in grid], (1.23, 2.46, 1.6)


SIZES = {"paper": lambda rng: turntable(8, rng), "tenfold": lambda rng: turntable(80, rng), "floor": floor}


def heard(point, seconds, rng):
    response, frames = ROOM.response(point, RATE), seconds * RATE
    sound = convolve(rng.standard_normal(frames + len(response), np.float32), response)[len(response) :][:frames]
    return 0.05 * (sound / sound.std() + 0.03 * rng.standard_normal(sound.shape, np.float32))


def command(*arguments):
    """Seconds, peak gigabytes and output."""
    start = time.perf_counter()
    process = subprocess.Popen([SOLOMIC, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1e6, output


def yardstick(files):
    start = time.perf_counter()
    for file in files:
        signal.welch(*soundfile.read(file), nperseg=8192)
    return time.perf_counter() - start


def measure(name, folder):
    rng = np.random.default_rng(0)
    axes, rows, asked = SIZES[name](rng)
    files = [folder / f"{index}.wav" for index in range(len(rows))]
    for file, (_, point) in zip(files, rows, strict=True):
        if not file.exists():
            soundfile.write(file, heard(point, 10, rng), RATE, "PCM_24")
    lines = [",".join(map(str, [file.name, *label])) for file, (label, _) in zip(files, rows, strict=True)]
    (folder / "takes.csv").write_text("\n".join([",".join(["file", *axes]), *lines]))
    os.sync()

    project, unit = folder / "project.h5", yardstick(files)
    project.unlink(missing_ok=True)
    print(f"{name}: {len(rows)} takes of 10 s at 48 kHz; yardstick {unit:.1f} s")
    for arguments in (("import", project, folder / "takes.csv"), ("train", project)):
        seconds, gigabytes, _ = command(*arguments)
        print(f"  {arguments[0]:7} {seconds:6.1f} s = {seconds / unit:.2f} yardsticks, {gigabytes:.2f} GB", flush=True)

    model, times = Calibration.open(project, read_only=True).model, []
    for window in [Recording(heard(asked, 1, rng), RATE) for _ in range(60)]:
        start = time.perf_counter()
        model.locate(window)
        times.append(1000 * (time.perf_counter() - start))
    print(f"  locate a 1 s window: median {np.median(times):.1f} ms, 95th percentile {np.quantile(times, 0.95):.1f} ms")
    soundfile.write(folder / "query.wav", heard(asked, 2, rng), RATE)
    cold = [command("locate", project, folder / "query.wav", "--json") for _ in range(5)]
    print(
        f"  a cold `solomic locate`: {np.median([run[0] for run in cold]):.2f} s, {json.loads(cold[0][2])['position']}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--folder", type=Path, help="keeps the rendered takes for the next run")
    options = parser.parse_args()
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            place = (options.folder or Path(scratch)) / size
            place.mkdir(parents=True, exist_ok=True)
            measure(size, place)
