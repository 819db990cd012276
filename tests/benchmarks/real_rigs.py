"""How many clean takes are refused, and how many planted faults pass, on equipment with ordinary shortcomings.

The arguments are the sample rate and the number of takes of each kind.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import chirp

sys.path.insert(0, str(Path(__file__).parents[1]))
from solomic.capture.excitation import Excitation
from solomic.capture.setup_test import try_setup
from solomic.capture.taking import record_take
from solomic.simulation.faults import Quirks
from support.lab_day import FAULTS
from support.virtual_room import AlteredRig, hall

rate, takes = map(int, sys.argv[1:] or (48_000, 20))
failed = False
with tempfile.TemporaryDirectory() as folder:
    soundfile.write(
        sweep := f"{folder}/sweep.wav", chirp(np.arange(30 * rate) / rate, 20, 30, 0.45 * rate, "log") / 2, rate
    )
    for name, quirks, t60, excitation in (
        ("Mute for 1 to 2 s", Quirks(wake_seconds=(1, 2)), None, Excitation()),
        ("Rumble as loud as the take", Quirks(rumble_db=-35), None, Excitation()),
        ("Clocks 200 ppm apart, T60 1.5 s", Quirks(clock_ppm=200), 1.5, Excitation()),
        ("All three, pink noise", Quirks((1, 2), -35, -200), 1.5, Excitation("pink")),
        ("All three, a sweep of 30 s", Quirks((1, 2), -35, 200), 1.5, Excitation("file", file=sweep)),
    ):
        rig = AlteredRig(hall(t60, rate) if t60 else np.copy, rate, seed=1, quirks=quirks)
        rig.excitation = excitation
        print(f"{name}. {try_setup(rig).verdict}")
        for seconds in (60,) if excitation.file else (10, 60):
            refused = []
            for angle in np.linspace(0, 59, takes):
                rig.move({"azimuth_deg": angle})
                refused += filter(None, [record_take(rig, seconds).fault])
            print(f"  Clean takes of {seconds} s refused: {len(refused)} of {takes}", *refused, flush=True)
            failed |= len(refused) > takes / 20
        if not t60:  # The hall comes after the faults, and would smooth them over.
            rig.faults.extend(FAULTS * 4)
            missed = [fault for fault in FAULTS * 4 if not record_take(rig, 10).fault]
            print(f"  Planted faults missed: {len(missed)} of {4 * len(FAULTS)}", *missed, flush=True)
            failed |= bool(missed)
sys.exit(failed)
