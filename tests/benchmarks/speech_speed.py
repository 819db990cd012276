"""Times what the network costs, through the API and the command: five places of a minute, and a second of speech."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

import solomic
from solomic.simulation.living_room import GUEST, SEATS, TEACHER, talk


def timed(title, call, repeats=1):
    """Prints the median time on the clock, and that of this process' cores."""
    times = []
    for _ in range(repeats):
        clock, cores = time.perf_counter(), time.process_time()
        call()
        times.append((time.perf_counter() - clock, time.process_time() - cores))
    print("{:44} {:8.3f} s, {:8.3f} s of this process' CPU".format(title, *np.median(times, axis=0)), flush=True)


def command(*arguments):
    subprocess.run([Path(sys.executable).with_name("solomic"), *arguments], check=True, capture_output=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        takes, project, query = Path(folder, "takes"), Path(folder, "home.h5"), Path(folder, "query.wav")
        for seed, seat in enumerate(SEATS):
            (takes / seat).mkdir(parents=True)
            soundfile.write(takes / seat / "take.wav", (sound := talk(seat, 60, TEACHER, seed)).samples, sound.rate)
        second = talk("desk", 1, GUEST, 9)
        soundfile.write(query, second.samples, second.rate)
        timed("solomic import, five places of a minute", lambda: command("import", project, takes, "--yes"))
        timed("solomic train", lambda: command("train", project))
        timed("solomic locate, a second of speech", lambda: command("locate", project, query), 3)
        with solomic.Calibration.open(project) as home:
            timed("Calibration.train", home.train)
            timed("Calibration.locate, a second of speech", lambda: home.locate(second), 21)


if __name__ == "__main__":
    main()
