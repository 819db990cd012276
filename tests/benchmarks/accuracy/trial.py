"""One project in one room, and the score of every query put to it. Only the public API is used."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from sounds import Sounds

import solomic


class Trial:
    def __init__(self, seed, family, folder, voices):
        self.seed, self.rng = seed, np.random.default_rng([seed, *family.encode()])
        self.sounds, self.folder = Sounds(self.rng, voices), folder
        self.scores = defaultdict(lambda: defaultdict(list))  # by group and figure
        self.project = self.grade = None

    def create(self, axes):
        self.close()
        self.project = solomic.Calibration.create(self.folder / f"{len(list(self.folder.iterdir()))}.h5", axes)

    def close(self):
        if self.project:
            self.project.close()

    def calibrate(self, axes, takes, tolerance=None):
        """From pairs of a recording and its label. An answer within `tolerance` is right."""
        self.create(axes)
        self.axes, self.tolerance = axes, tolerance
        for recording, label in takes:
            self.project.add(recording, label)
        self.project.train()
        self.grade = self.project.verdict().grade

    def note(self, group, **figures):
        for name, value in figures.items():
            self.scores[group][name].append(float(value))

    def ask(self, group, recording, truth):
        """Where the truth is None, every answer is wrong."""
        answer = self.project.locate(recording).to_json()
        # A place that the project found by itself is not one of the taught names.
        if answer["status"] != "ok" or (answer["place"] or "").isdigit():
            self.note(group, wrong=0, unknown=1, **({} if truth is None else {"right": 0}))
        elif truth is None:
            self.note(group, wrong=1, unknown=0)
        elif answer["place"]:
            self.note(group, right=answer["place"] == truth, wrong=answer["place"] != truth, unknown=0)
        else:
            self._score_position(group, answer, np.atleast_1d(truth))

    def _score_position(self, group, answer, truth):
        """An answer that misses the tolerance is wrong unless its interval or its mirror owns up to that."""
        turns = np.array([axis.endswith("_deg") for axis in self.axes])

        def errors(position):
            apart = np.array([position[axis] for axis in self.axes]) - truth
            return np.abs(np.where(turns, (apart + 180) % 360 - 180, apart))

        widths = np.array([np.diff(answer["interval"][axis])[0] for axis in self.axes])
        half, error = np.where(turns & (widths < 0), widths + 360, widths) / 2, errors(answer["position"])
        right = np.linalg.norm(error) <= self.tolerance
        if not right and answer.get("mirror") and errors(answer["mirror"]).max() <= 20:
            return self.note(group, right=0, wrong=0, unknown=0)
        wrong = not right and (error > 3 * half).any()
        self.note(group, right=right, wrong=wrong, unknown=0, coverage=(error <= half).mean())
        if right:
            self.note(group, error=np.linalg.norm(error) / self.tolerance)

    def judge(self, group):
        """The verdict is wrong if it rejects a model that answers this group well, or praises one that does not."""
        right = np.mean(self.scores[group]["right"])
        misleads = {solomic.Grade.NOT_USABLE: right >= 0.6, solomic.Grade.GOOD: right < 0.5}.get(self.grade, False)
        self.note("verdict", right=not misleads, wrong=misleads)


def trials(family, description, rooms):
    """One for each room that a script's command line asks for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=rooms, help="rooms")
    parser.add_argument("--voices", help="a folder with a file of speech for each talker (default: synthetic)")
    options = parser.parse_args()
    for seed in range(options.seed, options.seed + options.count):
        with tempfile.TemporaryDirectory() as folder:
            yield Trial(seed, family, Path(folder), options.voices)
