"""Calibrates on every n-th of some measured responses, and locates noise and speech from those between.

python tests/benchmarks/measured_rooms.py SPEECH_FOLDER ROOM.npz:N...

A room's file has `ir` (positions, channels, taps) along a line or an arc, `pos` (positions, 1), `axes` and `fs`.
Only its first channel is used.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve, resample_poly

import solomic

MOST_QUERIES, NOISE_DB = 24, -30


def heard(sound, response, rate, rng):
    samples = fftconvolve(sound, response)[: len(sound)]
    noise = 10 ** (NOISE_DB / 20) * rng.standard_normal(len(samples))
    return solomic.Recording(0.05 * (samples / samples.std() + noise), rate)


def rows(path, every, voices):
    room, rng = np.load(path), np.random.default_rng(0)
    responses, labels, rate = room["ir"][:, 0].astype(float), room["pos"][:, 0], int(room["fs"])
    taught = np.arange(0, len(labels), every)
    asked = rng.permutation(np.setdiff1d(np.arange(taught[-1]), taught))[:MOST_QUERIES]
    sounds = {
        "Noise": lambda _: rng.standard_normal(2 * rate),
        "Speech": lambda row: resample_poly((voice := voices[row % len(voices)]).samples[:, 0], rate, voice.rate),
    }
    with solomic.Calibration.create(None, room["axes"].tolist()) as lab:
        for row in taught:
            lab.add(heard(rng.standard_normal(5 * rate), responses[row], rate, rng), labels[row])
        lab.train()
        show = lab.space.format_distance
        for name, sound in sounds.items():
            tested = solomic.evaluate(
                lab, [(heard(sound(row), responses[row], rate, rng), labels[row]) for row in asked]
            )
            cells = (path.stem, show(abs(labels[every] - labels[0])), name, f"{tested.final.answered:.0%}")
            yield *cells, show(tested.final.median), f"{tested.coverage:.0%}", show(tested.diffusion.rmse)


def main(speech_folder, *rooms):
    voices = [solomic.read_audio(path) for path in sorted(Path(speech_folder).iterdir())]
    print("| Room | Step | Query | Answered | Median error | In the interval | Diffusion map, RMS |")
    print("|---" * 7 + "|")
    for path, _, every in (room.rpartition(":") for room in rooms):
        for row in rows(Path(path), int(every), voices):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
