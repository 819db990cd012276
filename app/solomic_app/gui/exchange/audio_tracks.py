"""Asks which audio track of a video holds the room's microphone."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QWidget

from solomic import InputError
from solomic.io import audio_tracks


def ask_audio_track(parent: QWidget, paths: Sequence[Path]) -> tuple[int | None, bool]:
    """Return the track to read and whether to go on. It asks only if the first file has several tracks."""
    with suppress(InputError):  # Reading the files will say what is wrong with them.
        if tracks := audio_tracks(paths[0]):
            names = [f"Track {track}" for track in tracks]
            usual = next(index for index, track in enumerate(tracks) if track.is_default)
            question = "This recording has several audio tracks. Which is the microphone in the room?"
            name, go_on = QInputDialog.getItem(parent, "Choose an audio track", question, names, usual, False)
            return (names.index(name) + 1 if go_on else None), go_on
    return None, True
