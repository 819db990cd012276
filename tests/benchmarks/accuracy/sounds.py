"""What the sources of the benchmarks emit: speech, noise, sweeps, claps, a machine and clatter."""

from copy import copy
from functools import cache
from pathlib import Path

import numpy as np
from scipy import signal

from solomic import read_audio
from solomic.simulation.furnished import RATE
from solomic.simulation.voice import Voice


class Sounds:
    """What sources emit. Talker 0 calibrates, and the others ask."""

    def __init__(self, rng, folder=None):
        voices = _voices(folder)
        self.rng, self.voices = rng, [voices[index] for index in rng.permutation(len(voices))]

    def speech(self, seconds, talker=None):
        talker = self.rng.integers(1, len(self.voices)) if talker is None else talker
        voice = self.voices[talker % len(self.voices)]
        return np.resize(np.roll(voice, self.rng.integers(len(voice))), round(seconds * RATE))

    def set_aside(self):
        """The same talkers with half of their words, which these sounds then lack: nobody says a thing twice alike."""
        other = copy(self)
        other.voices, self.voices = zip(*(np.array_split(voice, 2) for voice in self.voices), strict=True)
        return other

    def noise(self, seconds):
        return self.rng.standard_normal(round(seconds * RATE))

    def sweep(self, seconds):
        return signal.chirp(np.arange(round(seconds * RATE)) / RATE, 50, seconds, 7_600, "logarithmic")

    def clap(self, seconds):
        burst = self.noise(0.03) * np.exp(-np.arange(round(0.03 * RATE)) / (self.rng.uniform(0.001, 0.003) * RATE))
        hands = signal.butter(1, self.rng.uniform(700, 2_000) * np.array([0.7, 1.4]), "band", fs=RATE)
        return np.pad(signal.lfilter(*hands, burst), (RATE // 4, round(seconds * RATE) - RATE // 4 - len(burst)))

    def machine(self, seconds):
        """A fan or a fridge: dull noise, and the mains' harmonics."""
        noise = signal.lfilter([1], [1, -0.7], self.noise(seconds))
        phases = 2 * np.pi * 100 * np.arange(len(noise)) / RATE
        return noise / noise.std() + sum(0.3 / order * np.sin(order * phases) for order in range(1, 5))

    def clatter(self, seconds):
        """Things that are knocked, and ring."""
        knocks = self.noise(seconds) * (self.rng.random(round(seconds * RATE)) < 8 / RATE)
        knocks[RATE // 10] = 1
        rings = (signal.iirpeak(hertz, self.rng.uniform(3, 60), RATE) for hertz in 300 * 15 ** self.rng.random(5))
        return sum(signal.lfilter(*ring, knocks) for ring in rings)


@cache
def _voices(folder):
    if folder is None:
        return [Voice.from_seed(seed).speak(60, RATE, np.random.default_rng(seed)) for seed in range(10)]
    files = [read_audio(path) for path in sorted(Path(folder).iterdir())]
    if len(files) < 2:
        raise SystemExit(f"{folder} needs a file of speech for each talker, and at least two.")
    voices = [signal.resample_poly(file.samples[:, 0], RATE, file.rate) for file in files]
    return [voice / voice.std() for voice in voices]
