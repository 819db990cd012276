"""`solomic demo`: the virtual room in the window, or a whole calibration and test on the terminal."""

import argparse
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from solomic import Calibration, DeviceError, InputError, Recording
from solomic.capture import Run, RunState, Stepping, record_query
from solomic.errors import using_temporary_folder
from solomic.io import free_path, unwritable
from solomic.simulation import VirtualRig, demo_plan
from solomic_app.cli import console, demo_places, equipment
from solomic_app.cli.wizard import has_display, needing_qt, open_wizard

_TRIALS = 6
_OUTSIDE_DEG = 120.0


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    parser.add_argument("--terminal", action="store_true", help="run in the terminal even if there is a display")
    parser.set_defaults(example="")
    choose = partial(parser.add_mutually_exclusive_group().add_argument, action="store_const", dest="example")
    choose("--places", const="living-room", help="a living room with named places, taught by voice")
    choose("--meeting", const="meeting", help="a meeting whose seats are found with no calibration")
    parser.add_argument(
        "--output",
        type=Path,
        default=Path(),
        metavar="FOLDER",
        help="in the terminal: where to make a new solomic-demo folder for the pictures (default: here)",
    )
    parser.add_argument("--seed", type=int, help="in the terminal: the same seed gives the same run")
    equipment.add_hidden_source_options(parser, "These imply --terminal.")


def run(options: argparse.Namespace) -> int:
    """Open the demo in the window if there is a display, and else run it on the terminal."""
    if has_display() and not (options.terminal or options.offset or options.voice is not None):
        return open_wizard(None, demo=True, example=options.example)
    with using_temporary_folder():
        temporary = tempfile.TemporaryDirectory()
    with temporary as scratch:
        folder, names = (_places if options.example else _turntable)(Path(scratch), options)
    console.say("", f"4. Saved pictures in {folder}: {', '.join(names)}")
    if not options.example:
        print("For a living room with named places: solomic demo --places. For a meeting: solomic demo --meeting")
    return 0


def _places(scratch: Path, options: argparse.Namespace) -> tuple[Path, Sequence[str]]:
    if options.offset:
        raise InputError("In the living room a head moves by itself. Leave --offset out.")
    if options.example == "meeting" and options.voice is not None:
        raise InputError("The meeting has four voices of its own. Leave --voice out.")
    folder, seed = _new_folder(options.output), None if options.seed is None else abs(options.seed)
    if options.example == "meeting":
        return folder, demo_places.meeting(scratch, folder, seed)
    return folder, demo_places.run(scratch, folder, seed, options.voice)


def _turntable(scratch: Path, options: argparse.Namespace) -> tuple[Path, Sequence[str]]:
    rig = VirtualRig(seed=None if options.seed is None else abs(options.seed), paced=False)
    equipment.shape_hidden_source(rig, options)
    with Calibration.create(scratch / "demo.h5") as calibration:
        _record(calibration, rig)
        with console.progress_bar() as progress:
            model = calibration.train(progress=progress)
        print(f"2. Trained. {model.summary()[0]}\n", flush=True)
        trials = _find_hidden_sources(calibration, rig)
        folder = _new_folder(options.output)
        with needing_qt():
            from solomic_app.gui.plots.catalogue import save_gallery
        return folder, save_gallery(calibration, *trials[len(trials) // 3], folder)


def _record(calibration: Calibration, rig: VirtualRig) -> None:
    plan, space = demo_plan(), calibration.space
    calibration.set_plan(plan)
    print(f"One microphone in a virtual room ({rig.describe()['Room']}).\n", flush=True)
    with console.progress_bar() as progress:

        def watch(state: RunState) -> None:
            if state.phase == "saving":  # A run would wait for room, and simulated takes are not worth that.
                raise InputError(
                    f"The temporary folder {tempfile.gettempdir()} has no room for the demo's takes. Free some space, "
                    "or name another folder in the environment variable TMPDIR."
                )
            progress("Recording", len(calibration.takes) / len(plan))

        ending = Run(calibration, rig, watch).record(Stepping("turntable"))
    if ending.kind != "finished":
        raise DeviceError(ending.message)
    first, last = space.format(plan.positions[0]), space.format(plan.positions[-1])
    print(
        f"1. Recorded {len(plan)} takes of noise, at {len(plan.positions)} angles from {first} to {last}.", flush=True
    )


def _find_hidden_sources(calibration: Calibration, rig: VirtualRig) -> Sequence[tuple[float, Recording]]:
    """Locate sources at random angles, and last at one that was never calibrated.

    Returns the true angle and the recording of each that lay inside the calibrated arc.
    """
    assert calibration.coordinate_model.region
    (low,), (high,) = calibration.coordinate_model.region.bounds
    source = ("a talker" if rig.voice else "the source") + f" {100 * rig.offset_m:g} cm beside the arc" * bool(
        rig.offset_m
    )
    print(f"3. Hid {source}, and listened for one second each time:\n")
    print(f"{'true':>10}{'found':>10}{'error':>9}{'90% interval':>21}{'diffusion map':>16}")
    trials = []
    for truth in (*(low + (np.arange(_TRIALS) + rig.rng.random(_TRIALS)) * (high - low) / _TRIALS), _OUTSIDE_DEG):
        rig.hide(truth)
        trials.append((float(truth), record_query(rig, 1.0)))
        estimate = calibration.locate(trials[-1][1])
        if estimate.position and estimate.interval and estimate.diffusion and estimate.diffusion.position:
            (found,), (ends,) = estimate.position.values(), estimate.interval.values()
            (rough,), interval = estimate.diffusion.position.values(), "{:.2f}° to {:.2f}°".format(*ends)
            print(f"{truth:9.2f}°{found:9.2f}°{found - truth:+z8.2f}°{interval:>21}{rough:15.2f}°")
        else:
            print(f"{truth:9.2f}°{'unknown':>10}   {estimate.reason}")
    return trials[:-1]


def _new_folder(parent: Path) -> Path:
    folder = free_path(parent, "solomic-demo")
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise unwritable(folder, error) from None
    return folder
