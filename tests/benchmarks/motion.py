"""One pass in motion over 60° of the virtual room's arc, and fresh queries between its ends.

The arguments are the sample rate, the number of runs of each kind, and perhaps a word from the kinds' names.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

sys.path.insert(0, str(Path(__file__).parents[1]))
from solomic import Calibration
from solomic.capture.rig import record_query
from solomic.capture.run import Run
from solomic.capture.stepping import Stepping
from solomic.simulation.virtual_rig import AZIMUTH, VirtualRig
from solomic.simulation.voice import Voice
from support.motion import WatchedRig, project_for, record_by_hand

RATE, RUNS = map(int, sys.argv[1:3] or (48_000, 3))
QUERIES, QUERY_SECONDS = 20, 2


def by_turntable(path, rig, seconds, prints=True):
    rig.prints_angles = prints
    calibration = project_for(path, rig, (0, 60, 1))
    return calibration, Run(calibration, rig).record(Stepping("turntable", continuous=seconds)).message


def by_hand(path, rig, seconds):
    calibration = project_for(path, rig, (0, 60, 1))
    return calibration, record_by_hand(calibration, rig, seconds, 10, np.arange(1, 7) / 6, 0.2).message


def imported(path, rig, seconds):
    """An uneven pace, logged ten times a second by a tracker that scatters by 0.05°."""
    with rig.travel(AZIMUTH.named(0), AZIMUTH.named(60), seconds, by_hand=True) as journey:
        journey.go()
        blocks = rig.play(None)
        while not journey.arrived():
            next(blocks)
    soundfile.write(path.with_name("way.wav"), np.concatenate(rig.heard), RATE, "FLOAT")
    angles = np.ravel(rig.arms[1::2]) + rig.rng.normal(0, 0.05, len(rig.arms) // 2)
    rows = [f"way.wav,{0.1 * number:.1f},{angle:.3f}" for number, angle in enumerate(angles, 1)]
    path.with_name("log.csv").write_text("\n".join(["file,time_s,azimuth_deg", *rows]))
    return Calibration.from_files(path, path.with_name("log.csv")), ""


def errors_of(calibration, seed, speech):
    rig, errors = VirtualRig(rate=RATE, seed=1000 + seed, paced=False), []
    for number, truth in enumerate(rig.rng.uniform(1, 59, QUERIES)):
        rig.voice = Voice.from_seed(number) if speech else None
        rig.hide(truth)
        estimate = calibration.locate(record_query(rig, QUERY_SECONDS))
        if estimate.position and estimate.interval:
            low, high = estimate.interval["azimuth_deg"]
            errors.append((estimate.position["azimuth_deg"] - truth, low <= truth <= high))
    return errors


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


missed = False
for name, record, seconds, target in (
    ("Turntable that prints its angles", by_turntable, 60, 0.08),
    ("Imported log", imported, 60, 0.08),
    ("Turntable at a constant speed", lambda *given: by_turntable(*given, prints=False), 60, None),
    ("By hand", by_hand, 60, 0.4),
    ("Haste", by_turntable, 30, None),
    ("Haste", by_turntable, 20, None),
    ("Haste", by_turntable, 15, None),
    ("Haste", by_turntable, 10, None),
):
    if not all(word in name for word in sys.argv[3:]):
        continue
    labels, spreads, claimed, endings, found = [], [], [], set(), {False: [], True: []}
    for seed in range(RUNS):
        with tempfile.TemporaryDirectory() as folder:
            rig = WatchedRig(rate=RATE, seed=seed)
            calibration, ending = record(Path(folder) / "room.h5", rig, seconds)
            with calibration:
                endings.add(ending)
                labels += list(rig.label_errors(calibration))
                spreads += [take.label_spread for take in calibration.status.usable]
                claimed.append(calibration.train().validation.rmse)
                for speech, errors in found.items():
                    errors += errors_of(calibration, seed, speech)
    print(f"{name}, {seconds} s.", *endings)
    print(f"  Labels: {rms(labels):.3f}° RMS, stated as {rms(spreads):.3f}°. Held out: {rms(claimed):.3f}°.")
    for speech, errors in found.items():
        off, held = np.reshape(errors, (-1, 2)).T
        print(
            f"  {'Speech' if speech else 'Noise'}: {len(off)} of {RUNS * QUERIES} answered, {rms(off):.3f}° RMSE, "
            f"{held.mean():.0%} inside their intervals",
            flush=True,
        )
        missed |= bool(target and (len(off) < 0.9 * RUNS * QUERIES or rms(off) > target))
sys.exit(missed)
