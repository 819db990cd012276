"""The paper's 480 takes in the virtual room, with planted faults, wrong labels, and a recorder that is killed.

Run as a script, this is the recorder: it says on standard output what it plants and what it has stored.
"""

import json
import subprocess
import sys
import time
from dataclasses import dataclass

import numpy as np

from solomic import Calibration, Plan
from solomic.capture.run import Run
from solomic.capture.stepping import Stepping
from solomic.simulation.virtual_rig import AZIMUTH, VirtualRig

FAULTS = ("bang", "dropout", "slip", "clipping", "level step")
FAULT_SHARE = 0.08
# (label, pass): where the arm really stood.
WRONG_LABELS = {(43, 1): 34, (7, 3): 9, (21, 4): 12, (55, 6): 50, (30, 7): 31}
DEAD_CABLE_AT, UNPLUGGED_AT = (17, 2), (40, 5)


@dataclass
class Outcome:
    planted: int
    missed: list  # faulty takes that were accepted
    clean: int
    refused: list  # clean takes that were excluded
    kills: int
    lost: list  # takes that were reported as stored, and are gone or changed
    unfound_labels: set
    false_findings: list
    remaining: int


def lab_day(path, seconds, rate, kills, seed=0):
    with Calibration.create(path) as calibration:
        calibration.set_plan(Plan.grid(AZIMUTH, [(0, 59, 1)], 8, seconds))
    rng, planted, stored, killed = np.random.default_rng(seed), {}, {}, 0
    for start, kill_at in enumerate([*np.linspace(0, 480, kills + 2)[1:-1], np.inf]):
        command = [sys.executable, "-P", __file__, str(path), str(rate), str(1000 * seed + start)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as recorder:
            for line in recorder.stdout:
                event, take_id, value = json.loads(line)
                if event != "heard all":
                    (planted if event == "plant" else stored)[take_id] = value
                elif take_id >= kill_at and killed == start:
                    time.sleep(rng.uniform(0, 0.02 + 0.004 * seconds))  # Into the checks, or into the save.
                    recorder.kill()
                    killed += 1
        assert recorder.returncode == (0 if kill_at == np.inf else -9)
    with Calibration.open(path) as calibration:
        return _judge(calibration, planted, stored, killed)


def _judge(calibration, planted, stored, kills):
    takes, usable = calibration.takes, calibration.status.usable
    digests = {take.id: calibration.audio(take).digest() for take in takes}
    truth = {take.id: WRONG_LABELS.get((*take.position, take.pass_number)) for take in usable}
    calibration.train()
    told = {
        take_id: angle
        for finding in calibration.audit()
        for take_id, (angle,) in zip(finding.take_ids, finding.positions, strict=True)
    }
    return Outcome(
        planted=sum(bool(planted[take.id]) for take in takes),
        missed=[(take.id, planted[take.id]) for take in usable if planted[take.id]],
        clean=sum(not planted[take.id] for take in takes),
        refused=[(take.id, take.reason) for take in takes if take.excluded and not planted[take.id]],
        kills=kills,
        lost=[take_id for take_id, digest in stored.items() if digests.get(take_id) != digest],
        unfound_labels={key for key, angle in truth.items() if angle and not abs(told.get(key, -9) - angle) < 0.5},
        false_findings=[key for key in told if not truth[key]],
        remaining=len(calibration.status.remaining),
    )


def _record(path, rate, seed):
    rig, rng, mishaps, seen = VirtualRig(rate=rate, seed=seed), np.random.default_rng(seed + 1), [], set()

    def say(*event):
        print(json.dumps(event), flush=True)

    def watch(state):
        stop, next_id = (*state.stop.position, state.stop.pass_number), len(calibration.takes) + 1
        if state.take:
            say("stored", state.take.id, state.take.digest)
        elif state.phase == "recording" and state.level_db is None:
            if stop not in seen:
                seen.add(stop)
                # The cable dies in mid-take, and stays dead for long enough to pause the run.
                mishaps.extend(["dead cable", *["dead loudspeaker"] * 3] * (stop == DEAD_CABLE_AT))
                mishaps.extend(["unplugged"] * (stop == UNPLUGGED_AT))
            if stop in WRONG_LABELS:
                rig.move({"azimuth_deg": WRONG_LABELS[stop]})
            fault = mishaps.pop(0) if mishaps else str(rng.choice(FAULTS)) if rng.random() < FAULT_SHARE else None
            rig.faults.append(fault)
            say("plant", next_id, fault)
        elif state.phase == "recording" and state.share == 1:
            say("heard all", next_id, None)

    with Calibration.open(path) as calibration:
        run = Run(calibration, rig, watch)
        while run.record(Stepping("turntable")).kind != "finished":
            pass


if __name__ == "__main__":
    _record(sys.argv[1], *map(int, sys.argv[2:]))
