"""Memory over a simulated hour of listening to a source that moves, rests and falls silent. Linux only."""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from solomic.live import follow
from support.virtual_room import quick_rig, recorded_project


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--minutes", type=int, default=60)
minutes = parser.parse_args().minutes
with tempfile.TemporaryDirectory() as folder, recorded_project(Path(folder) / "room.h5") as calibration:
    model = calibration.train()
rig, sizes, answered = quick_rig(seed=1), [], 0
for reading in follow(model, rig.stream()):
    answered += reading.state == "ok"
    if reading.time % 60 == 0:
        sizes.append(resident_mb())
        if len(sizes) == minutes:
            break
    if reading.time % 60 in (1, 50):
        rig.hide(None if reading.time % 60 == 50 else lambda t: min(12 + 2 * t, 38))
print(f"{answered} of {600 * minutes} readings had a position.")
print(f"Resident: {sizes[0]:.1f} MB after 1 minute, {sizes[-1]:.1f} MB after {minutes}, at most {max(sizes):.1f} MB.")
sys.exit(max(sizes) - sizes[0] > 5)
