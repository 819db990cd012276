"""Recordings in motion in the virtual room, with the truth beside them."""

import numpy as np

from solomic import Calibration, Plan
from solomic.capture.run import Run
from solomic.capture.stepping import Stepping
from solomic.simulation.virtual_rig import VirtualRig


class WatchedRig(VirtualRig):
    """It notes where its arm really is, and lets `alter(samples, seconds)` spoil what is heard."""

    def __init__(self, *arguments, alter=lambda samples, seconds: samples, **options):
        super().__init__(*arguments, paced=False, **options)
        self.alter, self.heard, self.arms = alter, [], []

    def play(self, sound, loop_from=None):
        for block in super().play(sound, loop_from):
            block.samples[:] = self.alter(block.samples, block.time)
            self.heard.append(block.samples)
            self.arms.append(self.arm)
            yield block

    def label_errors(self, calibration):
        """How far each usable take's label is from the arm's mean position during it."""
        heard, errors = np.concatenate(self.heard)[:, 0], []
        arms = np.repeat(self.arms, len(self.heard[0]), axis=0)
        for take in calibration.status.usable:
            first = calibration.audio(take).samples[:3, 0]
            start = next(at for at in np.flatnonzero(heard == first[0]) if (heard[at : at + 3] == first).all())
            errors.append(self.space.distance(take.position, arms[start : start + take.frames].mean(0)))
        return np.array(errors)


def project_for(path, rig, *ranges, passes=1):
    calibration = Calibration.create(path, rig.space.names)
    calibration.set_plan(Plan.grid(rig.space, ranges, passes, 1))
    return calibration


def record_by_hand(calibration, rig, seconds, step, shares, lateness=0.0, watch=lambda state: None):
    """A technician presses as the source passes those shares of its way, each with that RMS error in seconds."""
    errors = np.random.default_rng(rig.rng.integers(2**32)).normal(0, lateness, len(shares))
    presses = list(zip(shares, errors, strict=True))

    def technician(state):
        movement = rig.movement
        if (
            presses
            and movement
            and movement.began
            and rig.now() >= movement.time_at(presses[0][0]) + presses[0][1] - 0.025
        ):
            presses.pop(0)
            run.mark()
        watch(state)

    run = Run(calibration, rig, technician)
    return run.record(Stepping("key", continuous=seconds, marks=step))
