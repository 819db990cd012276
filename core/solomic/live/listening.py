"""Follows a microphone for as long as it is wanted, also when it is unplugged and comes back."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace

from solomic.errors import DeviceError
from solomic.live.following import follow_windows
from solomic.method.estimate import Estimate
from solomic.method.training import AnyModel
from solomic.progress import Report
from solomic.take import Recording

RETRY_SECONDS = 2.0


def keep_listening(
    model: AnyModel,
    open_stream: Callable[[], Generator[Recording, None, None]],
    report: Report,
    sleep: Callable[[float], object] = time.sleep,
) -> Generator[tuple[Estimate, Recording | None], None, None]:
    """Each estimate with its window of sound, and a failed one without for each attempt to find a lost device.

    A device that fails before the first estimate raises, since that is a mistake in the set-up. Times run on through
    a gap.
    """
    latest: float | None = None
    latest_clock, is_lost = 0.0, False

    def now() -> float:
        return round((latest or 0) + time.monotonic() - latest_clock, 1)

    while True:
        start = 0.0 if latest is None else now()
        try:
            with closing(open_stream()) as blocks:
                for estimate, heard in follow_windows(model, blocks, keep_up=True):
                    latest, latest_clock = round(start + (estimate.time or 0), 1), time.monotonic()
                    if is_lost:
                        is_lost = False
                        report("The sound is back.", False)
                    yield replace(estimate, time=latest), heard
            return
        except DeviceError as error:
            if latest is None:
                raise
            lost = Estimate(reason=str(error), failed=True, time=now())
        if not is_lost:
            is_lost = True
            report(f"{lost.reason} Solomic goes on listening as soon as it is back.", True)
        yield lost, None
        sleep(RETRY_SECONDS)
