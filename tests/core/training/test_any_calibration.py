"""Whatever a small calibration holds, training and locating end in an answer or in a message."""

import json

import numpy as np
import pytest
from scipy import signal

from solomic import PLACES, Calibration, Recording, SolomicError

RATE = 8_000
KINDS = ("noise", "clap", "hum", "silence", "unrelated")


def sound(rng, kind, response):
    frames = int(rng.choice([0.3, 1, 2]) * RATE)
    time, hiss = np.arange(frames) / RATE, rng.standard_normal((frames, response.shape[1]))
    if kind in ("silence", "unrelated"):
        return Recording(hiss * (0.05 if kind == "unrelated" else 3e-5), RATE)
    if kind == "hum":
        return Recording(0.1 * np.sign(np.sin(2 * np.pi * 50 * time))[:, None] + 1e-4 * hiss, RATE)
    played = rng.standard_normal(frames) * (1 if kind == "noise" else 30 * np.exp(-time / 0.003))
    return Recording(np.clip(0.03 * signal.fftconvolve(played[:, None], response)[:frames] + 1e-3 * hiss, -1, 1), RATE)


@pytest.mark.parametrize("seed", range(20))
def test_training_and_locating_end_in_an_answer_or_a_message(seed, tmp_path):
    rng, kind = np.random.default_rng(seed), KINDS[seed % 5]
    count, channels, axes = (
        rng.integers(2, 9),
        rng.integers(1, 5),
        ("azimuth_deg", ("x_m", "y_m"), "p", PLACES)[seed % 4],
    )
    responses = rng.normal(0, 0.1, (count + 1, 800, channels)) * np.exp(-np.arange(800) / 200)[:, None]
    for response in responses:
        response[rng.integers(0, 8, channels), range(channels)] = 2
    stored = []
    with Calibration.create(tmp_path / "any.h5", axes) as calibration:
        for site in [*range(count)] * rng.integers(1, 3):
            label = f"place {site}" if axes is PLACES else [40 * site, site % 2][: len(calibration.space)]
            stored.append(kind if rng.random() < 0.9 else rng.choice(KINDS))
            calibration.add(sound(rng, stored[-1], responses[site]), label)
        try:
            calibration.train()
        except SolomicError as error:
            assert count == 2 and "Too few positions" in str(error)
            return
        assert calibration.verdict().reason.endswith((".", "?"))
        for asked in KINDS:
            estimate = calibration.locate(sound(rng, asked, responses[rng.integers(count + 1)]))
            json.dumps(estimate.to_json(), allow_nan=False)
            assert bool(estimate.reason) != (estimate.status == "ok")
            assert estimate.status != "ok" or asked in ("noise", "clap") or len(set(stored)) > 1
