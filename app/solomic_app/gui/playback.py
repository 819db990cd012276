"""Playing a stored take to the user."""

from contextlib import closing

import numpy as np

from solomic import Recording
from solomic.capture.excitation import faded
from solomic.capture.rig import Rig
from solomic.progress import Progress

_TAIL_SECONDS = 0.5


def play(rig: Rig, recording: Recording, progress: Progress) -> None:
    """Its loudest channel, as recorded but never louder than the test noise."""
    from scipy.signal import resample_poly

    samples = recording.samples[:, recording.channel_levels_db.argmax()]
    gain = 10 ** (min(0.0, rig.excitation.level_db - recording.level_db) / 20)
    sound = faded(
        resample_poly(gain * (samples - samples.mean()), rig.rate, recording.rate).astype(np.float32), rig.rate
    )
    total, frames = len(sound) + _TAIL_SECONDS * rig.rate, 0
    with closing(rig.play(sound)) as blocks:
        while frames < total:
            progress("Playing", frames / total)
            frames += len(next(blocks).samples)
