"""Calibrates from SOFA files, and locates noise and speech played through their measured responses.

python tests/benchmarks/sofa_rooms.py SPEECH.wav ROOM.sofa...
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve, resample_poly

from solomic import Calibration, Recording, read_audio, read_source

MOST_QUERIES = 30


def score(calibration, items, sound):
    errors = []
    for item in items:
        response = item.load()
        heard = Recording(fftconvolve(sound(response.rate), response.samples, axes=0), response.rate)
        if position := calibration.locate(heard).position:
            errors.append(calibration.space.distance(calibration.space.position(position), item.labels.position))
    rmse = calibration.space.format_distance(np.sqrt(np.mean(np.square(errors)))) if errors else "–"
    return f"{rmse} ({len(errors)} of {len(items)})"


def main(speech_path, *rooms):
    speech, rng = read_audio(speech_path, [1]), np.random.default_rng(0)
    sounds = (
        lambda rate: rng.standard_normal((2 * rate, 1)),
        lambda rate: resample_poly(speech.samples, rate, speech.rate),
    )
    print(
        "| File | Noise, calibrated | Speech, calibrated | Noise, left out | Speech, left out |\n|---|---|---|---|---|"
    )
    for room in map(Path, rooms):
        source = read_source(room)
        # Odd rows only, so that no two neighbours in the file are both left out.
        odd = np.arange(1, len(source.items) - 1, 2)
        rows = rng.choice(odd, min(MOST_QUERIES, len(odd) // 2), replace=False)
        kept = tuple(item for row, item in enumerate(source.items) if row not in rows)
        asked = [source.items[row - 1] for row in rows], [source.items[row] for row in rows]
        with (
            tempfile.TemporaryDirectory() as folder,
            Calibration.from_files(Path(folder, "room.h5"), replace(source, items=kept)) as calibration,
        ):
            calibration.train()
            scores = [score(calibration, items, sound) for items in asked for sound in sounds]
        print(f"| {room.stem} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
