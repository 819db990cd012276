"""Carries the answers to each receiver on a thread of its own, so that none can hold up listening."""

import socket
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from typing import Self

from solomic.errors import DeviceError, InputError
from solomic.outputs.link import Link, Refused, Subject, Switch
from solomic.outputs.mqtt import MqttLink
from solomic.outputs.osc import OscLink
from solomic.outputs.settings import OutputSettings
from solomic.progress import Report
from solomic.results.reading import Reading

RETRY_SECONDS = 1.0
# Brokers ban a client that keeps trying a wrong password.
REFUSED_RETRY_SECONDS = 30.0
# UDP tells of an absent receiver only now and then, so a link counts as mended when it has worked for this long.
MENDED_SECONDS = 10.0
_OPENING_SECONDS, _CLOSING_SECONDS = 2.5, 1.5
_MOST_WAITING = 50


class Outputs:
    """Sends readings to every receiver in the settings until it is closed. With none it does nothing."""

    def __init__(self, settings: OutputSettings, subject: Subject, report: Report, switch: Switch) -> None:
        if settings.osc and settings.adm_object and not (subject.region and subject.region.space.is_room):
            report("ADM-OSC needs angles or lengths, and this project has none. Solomic's own messages are sent.", True)
        self._threads = [_LinkThread(link, report) for link in _links(settings, subject.name, report, switch)]

    def send(self, reading: Reading, subject: Subject) -> None:
        """Queue a reading for each receiver, and return at once."""
        for thread in self._threads:
            thread.waiting.append((reading, subject))
            thread.woken.set()

    def __enter__(self) -> Self:
        """Wait briefly for the broker, which may know that the microphone is to stay closed."""
        deadline = time.monotonic() + _OPENING_SECONDS
        for thread in self._threads:
            thread.tried.wait(max(deadline - time.monotonic(), 0))
        return self

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + _CLOSING_SECONDS
        for thread in self._threads:
            thread.closing.set()
            thread.woken.set()
        for thread in self._threads:
            thread.finish(deadline)


def try_outputs(settings: OutputSettings, name: str) -> list[tuple[str, bool]]:
    """Test each output without changing a sensor. Gives a sentence for each, and whether that names a problem."""
    results = []
    for link in _links(settings, name):
        try:
            with closing(link):
                results.append((link.test(), False))
        except (Refused, OSError) as error:
            results.append((_problem(link, error), True))
    return results or [("No output is switched on. Give an address first.", True)]


def remove_device(settings: OutputSettings, name: str) -> str:
    """Clear the name's topics, so that Home Assistant forgets the device. Says what was done."""
    if not settings.mqtt:
        raise InputError("No MQTT broker is given. Give the one that has the device.")
    link = MqttLink(settings.mqtt, name, _ignore, None)
    try:
        if link.remove_device():
            return f"The device “Solomic {name}” was removed from {link.title}."
    except (Refused, OSError) as error:
        raise DeviceError(_problem(link, error)) from None
    return f"There is no device “Solomic {name}” on {link.title}."


def _ignore(*_: object) -> None:
    """Drop the reports of a link that is only tried."""


def _links(
    settings: OutputSettings, name: str, report: Report = _ignore, switch: Switch | None = None
) -> Iterator[Link]:
    if settings.osc:
        yield OscLink(settings.osc, settings.adm_object, settings.clockwise)
    if settings.mqtt:
        yield MqttLink(settings.mqtt, name, report, switch)


def _problem(link: Link, error: Exception) -> str:
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, socket.gaierror):
        return f"Solomic cannot find the host of {link.title}. Check its name and the network."
    return f"Solomic cannot reach {link.title}. Check the address, and that the receiver is running."


class _LinkThread:
    """Serves one link. It opens it again whenever it fails, and reports each cause once until it is mended."""

    def __init__(self, link: Link, report: Report) -> None:
        self._link, self._report = link, report
        self.waiting: deque[tuple[Reading, Subject]] = deque(maxlen=_MOST_WAITING)
        self.tried, self.woken, self.closing = threading.Event(), threading.Event(), threading.Event()
        self._abandoned = False  # a link that opens after all must not speak over its successor
        self._reported: set[str] = set()
        self._thread = threading.Thread(target=self._run, name="Output", daemon=True)
        self._thread.start()

    def finish(self, deadline: float) -> None:
        self._thread.join(max(deadline - time.monotonic(), 0))
        if self._thread.is_alive() and self.waiting:
            self._abandoned = True
            self._complain(TimeoutError())

    def _run(self) -> None:
        while True:
            try:
                with closing(self._link):
                    self._link.open()
                    self.tried.set()
                    return self._deliver()
            except (Refused, OSError) as error:
                pause = REFUSED_RETRY_SECONDS if isinstance(error, Refused) else RETRY_SECONDS
                self._complain(error)
            self.tried.set()
            if self.closing.wait(pause):
                return

    def _deliver(self) -> None:
        opened = time.monotonic()
        while self._reported and len(self.waiting) > 1:  # A receiver that comes back is told the present.
            self.waiting.popleft()
        while not self._abandoned and (self.waiting or not self.closing.is_set()):
            self.woken.clear()
            if not self.waiting:
                self.woken.wait(0.1)
            else:
                self._link.send(*self.waiting.popleft())
            self._link.tend()
            if self._reported and time.monotonic() - opened > MENDED_SECONDS:
                self._reported.clear()
                self._report(f"Solomic is sending to {self._link.title} again.", False)

    def _complain(self, error: Exception) -> None:
        if (problem := _problem(self._link, error)) not in self._reported:
            self._reported.add(problem)
            self._report(problem, True)
