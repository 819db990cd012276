"""The paper's calibration at full size (480 takes of 10 s at 48 kHz, 1.2 GB) with planted faults and kills."""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.lab_day import WRONG_LABELS, lab_day

with tempfile.TemporaryDirectory() as folder:
    start = time.perf_counter()
    day = lab_day(Path(folder) / "day.h5", seconds=10, rate=48_000, kills=8, seed=1)
print(f"Faulty takes caught: {day.planted - len(day.missed)} of {day.planted}", *day.missed)
print(f"Clean takes refused: {len(day.refused)} of {day.clean}", *day.refused)
print(f"Stored takes lost in {day.kills} kills: {len(day.lost)}")
print(f"Wrong labels found and corrected: {len(WRONG_LABELS) - len(day.unfound_labels)} of {len(WRONG_LABELS)}")
print(f"Right labels questioned: {len(day.false_findings)}")
print(f"Time: {time.perf_counter() - start:.0f} s")
wrong = day.missed or day.lost or day.unfound_labels or day.remaining or len(day.refused) >= 0.01 * day.clean
sys.exit(bool(wrong))
