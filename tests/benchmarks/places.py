"""Named places in the simulated living room, and their cost at the limit: `python tests/benchmarks/places.py`."""

import resource
import time
from dataclasses import replace

import numpy as np

from solomic import PLACES, Settings, limits
from solomic.method.confusion import Confusion
from solomic.method.features.spectra import analyse
from solomic.method.training import train_any
from solomic.method.training_set import TrainingSet
from solomic.simulation.living_room import ELSEWHERE, GUEST, RATE, ROOM, SEATS, TEACHER, talk

PAIR = replace(ROOM, microphones=((2.05, 0.5, 0.9), (2.15, 0.5, 0.9)))


def trained(names, takes):
    data = TrainingSet.in_memory(PLACES, np.full((len(takes), 1), np.nan), takes, RATE)
    return train_any(replace(data, places=np.array(names, object)), Settings())


def accuracy(title, model, room):
    truths = [*SEATS] * 20 + [ELSEWHERE] * 50
    answers = [model.locate(talk(spot, 3, GUEST, (1, seed), room)).place for seed, spot in enumerate(truths)]
    table = Confusion.of(truths, answers, model.places)
    print(f"{title}: {table.right:.0%} right, {table.wrong:.0%} wrong; elsewhere named {1 - table.shares[-1, -1]:.0%}")


if __name__ == "__main__":
    for title, room in (("Two microphones", PAIR), ("One microphone", ROOM)):
        takes = [analyse(talk(seat, 60, TEACHER, (0, seed), room)) for seed, seat in enumerate(SEATS)]
        accuracy(title, model := trained(list(SEATS), takes), room)
    accuracy("One microphone, 4 °C warmer", model, replace(ROOM, celsius=24))
    question = talk("sofa", 1, GUEST, 0)
    for count, each in ((len(SEATS), 1), (limits.MAX_PLACES, 3)):  # The cost does not depend on what the takes hold.
        rows, start = range(count * each), time.process_time()
        model = trained([str(row // each) for row in rows], [takes[row % len(takes)] for row in rows])
        middle = time.process_time()
        for _ in range(50):
            model.locate(question)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        answer_ms = 20 * (time.process_time() - middle)
        print(
            f"{count} places: training {middle - start:.1f} s, an answer {answer_ms:.1f} ms of CPU; peak {peak:.0f} MB"
        )
