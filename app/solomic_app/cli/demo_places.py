"""`solomic demo --places` and `--meeting` on the terminal."""

from itertools import product
from pathlib import Path

import numpy as np

from solomic import PLACES, Calibration
from solomic.simulation import GUEST, ROOM, SPOTS, Meeting, Voice, talk
from solomic.simulation.examples import EXAMPLES, create
from solomic_app.cli import console, discover, locate
from solomic_app.cli.wizard import needing_qt

_SECONDS, _TRIES = 3, 3
_PICTURES = ("embedding", "eigenvalues", "confusion")


def run(scratch: Path, folder: Path, seed: int | None, voice: int | None) -> list[str]:
    """Teach the virtual living room's places, test them with another voice, and return the saved pictures' names."""
    rng = np.random.default_rng(seed)
    size = " × ".join(f"{side:g}" for side in ROOM.size)
    print(f"One microphone in a virtual living room (simulated, {size} m, T60 {ROOM.t60:g} s).\n", flush=True)
    with console.progress_bar() as progress:
        calibration = create("living-room", scratch / "demo.h5", progress, int(rng.integers(2**31)))
    with calibration:
        model, guest = calibration.place_model, GUEST if voice is None else Voice.from_seed(abs(voice))
        print(f"1. One voice talked for a minute at each of: {', '.join(model.places)}. Its head kept moving.")
        print(f"2. Trained. {model.summary()[0]}\n")
        print(f"3. Another voice spoke {_TRIES} times for {_SECONDS} s at each, and also where no place was taught:\n")
        for spot in SPOTS:
            heard = (model.locate(talk(spot, _SECONDS, guest, int(rng.integers(2**31)))) for _ in range(_TRIES))
            answers = (locate.describe(model.space, one) if one.place else "unknown" for one in heard)
            print(f"{spot:>21}:  " + "".join(f"{answer:18}" for answer in answers).rstrip(), flush=True)
        with needing_qt():
            from solomic_app.gui.plots.catalogue import save_figures
        return save_figures(calibration, _PICTURES, folder)


def meeting(scratch: Path, folder: Path, seed: int | None) -> list[str]:
    """Find the seats of a simulated meeting, score them against the truth, and return the saved pictures' names."""
    experiment = EXAMPLES["meeting"].experiment
    assert isinstance(experiment, Meeting)
    print(f"1. Four people talk in a virtual living room, to one microphone: {experiment.size}.", flush=True)
    with Calibration.create(scratch / "demo.h5", PLACES) as calibration:
        with console.progress_bar() as progress:
            sound, truth = experiment.heard(int(np.random.default_rng(seed).integers(2**31)), progress)
            found = calibration.discover(sound)
        print("2. Found " + "\n".join(discover.place_lines(found)))
        print("\n3. Where the talk from each true seat was put:\n")
        for seat in dict.fromkeys(turn.label for turn in truth):
            own, seconds = [turn for turn in truth if turn.place == seat], dict.fromkeys(found.places, 0.0)
            for true, turn in product(own, (turn for turn in found.turns if turn.place)):
                seconds[turn.label] += max(min(true.end, turn.end) - max(true.start, turn.start), 0)
            name = max(seconds, key=seconds.__getitem__)
            print(f"{seat:>12}:  {seconds[name] / sum(turn.seconds for turn in own):4.0%} at place {name}")
        with needing_qt():
            from solomic_app.gui.plots.catalogue import save_figures
        return save_figures(calibration, ("timeline", "recording", "recording-eigenvalues"), folder)
