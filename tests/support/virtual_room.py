"""Small projects recorded in the virtual room."""

import numpy as np
import soundfile

from solomic import Calibration, Plan
from solomic.capture.rig import Block, record_query
from solomic.capture.run import Run
from solomic.capture.stepping import Stepping
from solomic.simulation.acoustics import convolve
from solomic.simulation.virtual_rig import AZIMUTH, VirtualRig

RATE = 16_000
SMALL_PLAN = Plan.grid(AZIMUTH, [(10, 40, 1)], passes=2, seconds=1.5)


def quick_rig(space=AZIMUTH, seed=0, **options):
    return VirtualRig(space, rate=RATE, seed=seed, paced=False, **options)


def recorded_project(path, plan=SMALL_PLAN, space=AZIMUTH, seed=0):
    """An open, untrained project whose plan is complete."""
    calibration = Calibration.create(path, space.names)
    calibration.set_plan(plan)
    assert Run(calibration, quick_rig(space, seed)).record(Stepping("turntable")).kind == "finished"
    return calibration


def heard_at(position, seconds=1.0, space=AZIMUTH, seed=1):
    """A fresh recording of noise from exactly that position."""
    rig = quick_rig(space, seed)
    rig.hide(position)
    return record_query(rig, seconds)


def labelled_files(folder, angles, seed=0, colour=(1,)):
    """The manifest of such recordings. `colour` is the microphone's impulse response."""
    folder.mkdir()
    for index, angle in enumerate(angles):
        sound = np.convolve(heard_at(angle, 1.5, seed=seed + index).samples[:, 0], colour, "same")
        soundfile.write(folder / f"{index}.wav", sound, RATE, "FLOAT")
    rows = "".join(f"{index}.wav,{angle}\n" for index, angle in enumerate(angles))
    (manifest := folder / f"{folder.name}.csv").write_text("file,azimuth_deg\n" + rows, encoding="utf-8")
    return manifest


def hall(t60, rate):
    """For an `AlteredRig`: a live room with no direct sound, which the image method would need minutes for."""
    tail = np.random.default_rng(0).standard_normal(round(t60 * rate)) * 1e-3 ** np.linspace(0, 1, round(t60 * rate))
    tail = (tail / np.linalg.norm(tail)).astype(np.float32)
    return lambda heard: convolve(heard[:, 0], tail[:, None])[: len(heard)]


class AlteredRig(VirtualRig):
    """The virtual rig with something in its input: `alter` gets all that is heard of a sound, and some seconds more."""

    def __init__(self, alter, rate=RATE, seed=0, **options):
        super().__init__(rate=rate, seed=seed, paced=False, **options)
        self._alter = alter

    def play(self, sound):
        wanted, blocks, parts = (0 if sound is None else len(sound)) + 4 * self.rate, super().play(sound), []
        while sum(map(len, parts)) < wanted:
            parts.append(next(blocks).samples)
        heard = self._alter(np.concatenate(parts)).astype(np.float32)
        yield from (Block(heard[start : start + 800]) for start in range(0, len(heard), 800))
