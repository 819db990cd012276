"""What has been heard since listening began."""

import json
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from solomic import Estimate
from solomic.data import Space
from solomic.errors import using_temporary_folder
from solomic.io import estimate_row
from solomic.live import READINGS_PER_SECOND
from solomic_app.gui.plots.track import Track

SHOWN_SECONDS = 30


class AnswerLog:
    """Keeps the last answers in memory for the plots, and all of them in a temporary file for the export."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._recent: deque[Estimate] = deque(maxlen=SHOWN_SECONDS * READINGS_PER_SECOND)
        with using_temporary_folder():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the log)
        self._failure: OSError | None = None  # Listening goes on when the disk is full, and the export says so.
        self._lock = threading.Lock()

    def add(self, answer: Estimate) -> None:
        with self._lock:
            if not self._file.closed:  # the listener may deliver once more after it was told to stop
                # A quiet night is one row.
                if not (answer.quiet and self._recent and self._recent[-1].quiet):
                    try:
                        self._file.write(json.dumps(estimate_row(self._space, answer)).encode() + b"\n")
                    except OSError as error:
                        self._failure = error
                # A listener that starts again counts from 0 again.
                if self._recent and (answer.time or 0) < (self._recent[-1].time or 0):
                    self._recent.clear()
                self._recent.append(answer)

    def track(self) -> Track:
        with self._lock:
            answers = list(self._recent)
        end = max(SHOWN_SECONDS, (answers[-1].time or 0) if answers else 0)
        return Track(answers, (end - SHOWN_SECONDS, end))

    def rows(self) -> Iterator[list[object]]:
        with self._lock, using_temporary_folder():
            if self._failure:
                raise self._failure
            self._file.seek(0)
            lines = self._file.readlines()
        return map(json.loads, lines)

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._file.close()
