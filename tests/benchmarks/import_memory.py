"""Peak memory of `solomic import` for five takes of 8 channels at 192 kHz. Linux only."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

RATE, CHANNELS = 192_000, 8

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seconds", type=int, default=87, help="of each take; 87 is the most that a take may have")
parser.add_argument("--pauses", action="store_true", help="unsteady sound, which costs more to analyse")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    for take in range(5):
        noise = np.random.default_rng(take).integers(-3000, 3000, (RATE, CHANNELS), np.int16)
        with soundfile.SoundFile(Path(folder, f"az{take}.wav"), "w", RATE, CHANNELS) as file:
            for second in range(options.seconds):
                file.write(noise // 100 if options.pauses and second > options.seconds / 3 else noise)
    command = ["import", str(Path(folder, "room.h5")), *map(str, Path(folder).glob("*.wav"))]
    child = subprocess.Popen([sys.executable, "-c", "from solomic_app.cli import main; exit(main())", *command])
    _, status, usage = os.wait4(child.pid, 0)
print(f"Status {status}; peak {usage.ru_maxrss * 1024 / 1e9:.2f} GB; {usage.ru_utime + usage.ru_stime:.0f} s of CPU")
