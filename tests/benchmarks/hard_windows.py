"""How long a second of sound takes to locate where that is dearest: many channels, three axes, coarse steps, no echoes.

python tests/benchmarks/hard_windows.py [ANECHOIC.sofa...]
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

from solomic import Recording, Settings, read_source
from solomic.data.space import Space
from solomic.features.spectra import analyse
from solomic.features.training_set import TrainingSet
from solomic.simulation.acoustics import Room
from solomic.training.train import train

RATE, WINDOWS = 48_000, 20
ROOM, RNG = Room(), np.random.default_rng(0)


def report(name, space, positions, responses, asked, rate=RATE):
    spectra = [analyse(Recording(response, rate), is_response=True) for response in responses]
    model, times, answered = train(TrainingSet.in_memory(space, positions, spectra, rate), Settings()), [], 0
    for response in asked:
        sound = fftconvolve(RNG.standard_normal((rate + len(response), 1)), response, "valid", axes=0)
        window = Recording(0.05 * sound / sound.std() + 1e-3 * RNG.standard_normal(sound.shape), rate)
        start = time.process_time()
        answered += model.locate(window).status == "ok"
        times.append(1000 * (time.process_time() - start))
    print(f"{name}: median {np.median(times):.0f} ms, {answered} of {len(asked)} answered", flush=True)


def simulated(name, axes, positions, place, room=ROOM):
    between = RNG.uniform(positions.min(0), positions.max(0), (WINDOWS, len(axes)))
    known, asked = ([room.response(place(row), RATE) for row in rows] for rows in (positions, between))
    report(name, Space.of(axes), positions, known, asked)


def grid(*ticks):
    return np.stack(np.meshgrid(*ticks), -1).reshape(-1, len(ticks))


def on_arm(position):
    turn = np.radians(position[0])
    return np.add(ROOM.microphones[0], [2 * np.cos(turn), 2 * np.sin(turn), 0])


if __name__ == "__main__":
    ring = tuple((2.6 + 0.1 * np.cos(turn), 3.3 + 0.1 * np.sin(turn), 1.1) for turn in np.arange(8) * np.pi / 4)
    simulated("Eight channels", ["azimuth_deg"], grid(np.arange(0.0, 41, 2)), on_arm, replace(ROOM, microphones=ring))
    steps = np.arange(5) * 0.1
    simulated("Three axes", ["x_m", "y_m", "z_m"], grid(4 + steps, 1.2 + steps, 1.3 + steps), tuple)
    simulated("A floor every 40 cm", ["x_m", "y_m"], grid(3.4 + 4 * steps, 0.6 + 4 * steps), lambda xy: (*xy, 1.6))
    for path in map(Path, sys.argv[1:]):
        source = read_source(path)
        loaded = [item.load() for item in source.items]
        positions, responses = np.array([item.labels.position for item in source.items]), [r.samples for r in loaded]
        asked = [responses[row] for row in RNG.integers(len(responses), size=WINDOWS)]
        report(path.stem, source.space, positions, responses, asked, loaded[0].rate)
