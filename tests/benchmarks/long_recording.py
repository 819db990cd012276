"""The speed and memory of `solomic discover` on hours of a simulated meeting.

    python tests/benchmarks/long_recording.py [HOURS ...] [--rate 48000 --channels 2 --ending .mp3] [--taught]

Speed is in processor time, over all threads. Twenty different minutes are repeated, under new noise each time.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

sys.path.insert(0, str(Path(__file__).with_name("accuracy")))

from meetings import meeting
from sounds import Sounds

from solomic.simulation.furnished import RATE, FurnishedRoom

SEATS, MINUTES = 5, 20
COMMAND = [sys.executable, "-c", "import sys, solomic_app.cli; sys.exit(solomic_app.cli.main())", "discover", "--json"]
# A child's peak counts from its parent's size, so the command is started by a small one.
MEASURE = "import os, subprocess, sys; print(*os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2][:3])"


def write(path, room, heard, hours, rate):
    with soundfile.SoundFile(path, "w", rate, heard.shape[1]) as file:
        for minute in range(round(60 * hours)):
            samples = room.record(heard[minute % MINUTES * 60 * RATE :][: 60 * RATE]).samples
            file.write(signal.resample_poly(samples, rate, RATE))


def discover(project, path):
    """The places, the processor's seconds and the peak in MB."""
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    command = [sys.executable, "-c", MEASURE, *COMMAND, project, path]
    found, usage = subprocess.check_output(command, env=os.environ | threads, text=True).splitlines()
    user, system, peak = map(float, usage.split())
    return len(json.loads(found)["places"]), user + system, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hours", nargs="*", type=float, default=[1 / 6, 10])
    parser.add_argument("--rate", type=int, default=RATE)
    parser.add_argument("--channels", type=int, default=1)
    parser.add_argument("--ending", default=".wav")
    parser.add_argument("--taught", action="store_true", help="the project knows the seats already")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    room = FurnishedRoom(rng, options.channels)
    heard = meeting(
        rng, room, Sounds(rng), room.seats(SEATS, 0.7), 60 * min(MINUTES, math.ceil(60 * max(options.hours)))
    )[0]
    for hours in options.hours:
        with tempfile.TemporaryDirectory() as folder:
            project, path = Path(folder, "project.h5"), Path(folder, "meeting").with_suffix(options.ending)
            if options.taught:
                write(earlier := path.with_stem("earlier"), room, heard, 0.1, options.rate)
                discover(project, earlier)
            write(path, room, heard, hours, options.rate)
            places, seconds, megabytes = discover(project, path)
        speed = f"{seconds:.1f} s, {seconds / (60 * hours):.2f} s for a minute"
        print(f"{hours:g} h: {places} places for {SEATS} seats, {speed}, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
