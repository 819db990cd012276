"""`solomic demo --places` on the terminal."""

from pathlib import Path

import numpy as np

from solomic import PlaceModel
from solomic.simulation.examples import create
from solomic.simulation.living_room import GUEST, ROOM, SPOTS, talk
from solomic.simulation.voice import Voice
from solomic_app.cli import console, locate
from solomic_app.cli.wizard import needing_qt

_SECONDS, _TRIES = 3, 3
_PICTURES = ("embedding", "eigenvalues", "confusion")


def run(scratch: Path, folder: Path, seed: int | None, voice: int | None) -> list[str]:
    """Gives the names of the pictures that it saved in the folder."""
    rng = np.random.default_rng(seed)
    size = " × ".join(f"{side:g}" for side in ROOM.size)
    print(f"One microphone in a virtual living room (simulated, {size} m, T60 {ROOM.t60:g} s).\n", flush=True)
    with console.progress_bar() as progress:
        calibration = create("living-room", scratch / "demo.h5", progress, int(rng.integers(2**31)))
    with calibration:
        model, guest = calibration.model, GUEST if voice is None else Voice.from_seed(abs(voice))
        assert isinstance(model, PlaceModel)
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
