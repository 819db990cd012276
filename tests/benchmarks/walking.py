"""Whether `listen`'s 90% interval holds a source that walks, in random furnished rooms.

A line of 2.4 m is calibrated every 4 cm. The source stands for a second, walks along it, turns, and walks back. Each
reading is compared with where the source is when the reading is given.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

sys.path.insert(0, str(Path(__file__).parent / "accuracy"))
from trial import trials

from solomic.live import follow
from solomic.simulation.furnished import LEVEL, RATE, FurnishedRoom

LENGTH_M, STEP_M, SECONDS = 2.4, 0.04, 8
SPEEDS = (0, 0.1, 0.4, 0.8, 1.2)
_HOP = 320
_TURN_SECONDS = 0.5


def path(speed, start):
    """Metres along the line at each hop. Nobody starts or turns at once."""
    times, room = np.arange(SECONDS * RATE // _HOP + 1) * _HOP / RATE, LENGTH_M - 0.2
    sharp = 0.1 + np.abs((start + speed * np.maximum(times - 1, 0) + room) % (2 * room) - room)
    taps = round(_TURN_SECONDS * RATE / _HOP) | 1
    return np.convolve(np.pad(sharp, taps // 2, "edge"), np.ones(taps) / taps, "valid")


def walked(respond, sound, metres):
    """Each hop's sound fades in and out through the response of its own place."""
    sound, heard = np.pad(sound, _HOP), 0
    for hop, place in enumerate(metres):
        segment = sound[hop * _HOP : (hop + 2) * _HOP] * np.hanning(2 * _HOP + 1)[:-1]
        part = fftconvolve(segment[None], respond(place), axes=1).T
        heard = heard if hop else np.zeros((len(sound) + len(part), part.shape[1]))
        heard[hop * _HOP : hop * _HOP + len(part)] += part
    return heard[_HOP : _HOP + SECONDS * RATE] * (LEVEL / heard.std())


def walks(trial):
    """Calibrates, and gives each walk's sound and speed, its recording, and its path."""
    rng, room = trial.rng, FurnishedRoom(trial.rng, 1 + trial.seed % 2)
    start = np.array([rng.uniform(0.5, room.size[0] - LENGTH_M - 0.5), 0, rng.uniform(1.4, 1.7)])
    start[1] = room.microphone[1] + rng.uniform(1, 1.4) * np.sign(room.size[1] / 2 - room.microphone[1])

    def at(metres):
        return start + np.array([metres, 0, 0])

    stops = np.arange(0, LENGTH_M + 1e-9, STEP_M).round(3)
    trial.calibrate(["x_m"], ((room.record(room.play(trial.sounds.noise(2), at(x))), x) for x in stops))
    for sound in (trial.sounds.noise, trial.sounds.speech):
        for speed in SPEEDS:
            metres = path(speed, rng.uniform(0, 2 * LENGTH_M))
            heard = walked(lambda x: room.response(at(x)), sound(SECONDS), metres)
            yield sound.__name__, speed, room.record(heard), metres


def scored(readings, metres):
    """For each reading after the first second: its error, whether its interval holds, and its half width."""
    for reading in readings:
        if reading.time > 1:
            truth = metres[round(reading.time * RATE / _HOP)]
            if reading.position:
                low, high = reading.interval["x_m"]
                yield abs(reading.position["x_m"] - truth), low <= truth <= high, (high - low) / 2
            else:
                yield np.nan, np.nan, np.nan


def report(scores):
    """Whether every interval was honest."""
    honest = True
    for (sound, speed), rows in scores.items():
        answered = np.array(rows)[~np.isnan(rows).any(1)]
        figures = "no answers"
        if len(answered):
            error, _, half_width = 100 * np.median(answered, axis=0)
            honest &= (covered := answered[:, 1].mean()) >= 0.8
            figures = f"{covered:4.0%} covered, median error {error:4.1f} cm, half width {half_width:4.1f} cm"
        print(f"{sound:6} {speed:3} m/s: {len(answered) / len(rows):4.0%} answered, {figures}")
    return honest


def main():
    scores = defaultdict(list)
    for trial in trials("walking", __doc__, 8):
        for sound, speed, recording, metres in walks(trial):
            scores[sound, speed] += scored(follow(trial.project.model, [recording]), metres)
        trial.close()
    return report(scores)


if __name__ == "__main__":
    sys.exit(not main())
