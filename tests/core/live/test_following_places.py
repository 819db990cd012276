from itertools import groupby

import numpy as np

from solomic import Calibration, Recording
from solomic.live import follow
from solomic.simulation.living_room import ELSEWHERE, GUEST, RATE, talk


def test_the_name_holds_between_words_and_follows_a_new_talker(places_path):
    with Calibration.open(places_path, read_only=True) as calibration:
        model = calibration.model
    parts = [talk(spot, 3, GUEST, seed).samples for seed, spot in enumerate(["sofa", "door", ELSEWHERE], 1)]
    hiss = 6e-4 * np.random.default_rng(0).standard_normal((2 * RATE, 1))
    names = {one.time: one.place for one in follow(model, [Recording(np.concatenate([*parts, hiss]), RATE)])}
    assert [name for name, _ in groupby(names.values()) if name] == ["sofa", "door"]
    assert (names[3.0], names[4.5], names[6.0], names[8.5], names[11.0]) == ("sofa", "door", "door", None, None)
