"""Audio files in."""

from pathlib import Path

import soundfile

from solomic.take import Recording


def read_audio(path: Path) -> Recording:
    return Recording(*soundfile.read(path, dtype="float32"))
