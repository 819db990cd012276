"""Small projects recorded in the virtual room."""

from solomic import Calibration, Plan
from solomic.capture.rig import listen
from solomic.capture.run import Run, Stepping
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
    return listen(rig, seconds)
