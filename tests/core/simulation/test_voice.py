import numpy as np
import pytest
from scipy import signal

from solomic.simulation.voice import Voice

RATE = 16_000


@pytest.mark.parametrize("seed", [3, 4])
def test_a_voice_has_its_own_moving_pitch_pauses_and_the_slope_of_speech(seed):
    voice = Voice.from_seed(seed)
    speech = voice.speak(6, RATE, np.random.default_rng(0))
    frames = speech.reshape(-1, 640)
    lags = np.arange(RATE // 400, RATE // 60)
    loud = frames[frames.std(1) > 1]
    pitches = RATE / np.array([lags[np.correlate(one, one, "full")[639 + lags].argmax()] for one in loud])
    assert np.median(pitches) == pytest.approx(voice.pitch_hz, rel=0.15)
    assert np.subtract(*np.percentile(pitches, [75, 25])) > 0.08 * voice.pitch_hz
    assert 0.05 < np.mean(frames.std(1) < 0.01) < 0.4
    hz, density = signal.welch(speech, RATE)
    assert 0.8 < density[hz < 1_500].sum() / density.sum() < 0.99
