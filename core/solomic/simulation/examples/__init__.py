"""Projects generated from a seed: a living room, a meeting, and the papers' experiments, made small and quick."""

from dataclasses import dataclass, field
from pathlib import Path

from solomic.calibration import Calibration
from solomic.data.take import VIRTUAL_ROOM
from solomic.errors import InputError
from solomic.models.settings import FULL_BAND, Settings
from solomic.progress import Progress, between, silent
from solomic.simulation.examples import systems
from solomic.simulation.examples.experiments import ArmSweep, Experiment, Stops
from solomic.simulation.examples.papers import (
    DESIGNS,
    TEST_SIZES,
    Design,
    Splits,
    Trial,
    appendix_affinities,
    appendix_error,
    run_2011,
    run_2012,
)
from solomic.simulation.living_room import Seats
from solomic.simulation.meeting import Meeting

__all__ = [
    "DESIGNS",
    "EXAMPLES",
    "TEST_SIZES",
    "ArmSweep",
    "Design",
    "Splits",
    "Stops",
    "Trial",
    "appendix_affinities",
    "appendix_error",
    "check_seed",
    "create",
    "run_2011",
    "run_2012",
]


@dataclass(frozen=True)
class Example:
    """A project that can be generated, and how it is trained."""

    title: str
    summary: str
    experiment: Experiment | Meeting
    settings: Settings = field(default_factory=Settings)
    preset: str | None = None  # that of its paper
    is_virtual_room: bool = False  # the virtual rig can then go on recording and listening in it

    @property
    def size(self) -> str:
        return self.experiment.size


# The envelope finds the poles as well, but weighs the one near 0 Hz more, which bends the rectangle.
_EVERY_BIN = Settings(features="spectrum", band_hz=FULL_BAND)
EXAMPLES = {
    "turntable": Example(
        "Turntable",
        "The 2011 paper's rig: a loudspeaker on an arm of 2 m, at 60 angles 1° apart, and one microphone.",
        Stops(systems.TURNTABLE, (60,), seconds=5, passes=4, stop_error=0.1),
        preset="2011",
    ),
    "two-poles": Example(
        "Two poles",
        "White noise through a filter with two poles. The embedding recovers the poles as a rectangle.",
        Stops(systems.TWO_POLES, (14, 14), seconds=1, rate=8000, repeats=14, perturbation=0.06),
        _EVERY_BIN,
        preset="2012-poles",
    ),
    "four-poles": Example(
        "Four poles, two free",
        "Two more poles follow from the first two, and the embedding still finds two degrees of freedom.",
        Stops(systems.FOUR_POLES, (14, 14), seconds=1, rate=8000, repeats=14, perturbation=0.06),
        _EVERY_BIN,
        preset="2012-poles",
    ),
    "walls": Example(
        "Two wall coefficients",
        "The source stands still, and the reflection coefficients of two opposite walls vary.",
        Stops(systems.WALLS, (12, 12), seconds=4, rate=8000, repeats=8, perturbation=0.032),
        preset="2012-room",
    ),
    "sector": Example(
        "Azimuth and elevation",
        "A source 3 m from the microphone, on a sector of 11.25° by 11.25°.",
        # The preset's 24 lags need nearly as many repeats, or the rectangle folds.
        Stops(systems.SECTOR, (10, 10), seconds=6, rate=8000, repeats=20, perturbation=0.8),
        preset="2012-room",
    ),
    "floor": Example(
        "Floor grid",
        "A source on a grid of 10 cm, over 1.2 by 0.8 m of an office.",
        Stops(systems.FLOOR, (13, 9), seconds=5, stop_error=0.002),
    ),
    "arm-sweep": Example(
        "One sweep of the arm",
        "The turntable's arm is moved once, at an uneven pace. Five marked angles label all the takes.",
        ArmSweep(seconds=180, marks=5),
    ),
    "living-room": Example(
        "Living room",
        "Five named places, each taught by a minute of talk from a head that moves, to one microphone.",
        Seats(),
        is_virtual_room=True,
    ),
    "meeting": Example(
        "Meeting",
        "Four people take turns in front of one microphone. Their seats are found with no calibration.",
        Meeting(),
    ),
}


def check_seed(seed: int) -> None:
    """Refuse a seed that the random generator does not take."""
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 up.")


def create(
    name: str, path: str | Path, progress: Progress = silent, seed: int = 0, settings: Settings | None = None
) -> Calibration:
    """Generate an example as a new project, train it, and return it open. If that is stopped, no file is left.

    `settings` replace the example's own.
    """
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. Choose one of: {', '.join(EXAMPLES)}.")
    check_seed(seed)
    example = EXAMPLES[name]
    calibration = Calibration.create(path, example.experiment.space)
    origin = VIRTUAL_ROOM if example.is_virtual_room else name
    made = [Path(path)]
    try:
        progress("Simulating", 0)
        calibration.project.set_setup({"Example": f"{example.title}, simulated from seed {seed}. {example.summary}"})
        if isinstance(example.experiment, Meeting):
            made.append(example.experiment.write_beside(Path(path), seed, between(progress, 0, 0.7)))
            calibration.discover(made[-1], progress=between(progress, 0.7, 1), simulation=origin)
        else:
            takes = example.experiment.takes(seed)
            calibration.project.store_all(takes, lambda _, share: progress("Simulating", 0.7 * share), origin)
            calibration.train(settings or example.settings, between(progress, 0.7, 1))
    except BaseException:
        calibration.close()
        for file in made:
            file.unlink()
        raise
    return calibration
