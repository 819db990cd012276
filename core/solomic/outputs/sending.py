"""Carries the answers to each receiver on a thread of its own, so that none can hold up listening."""

import socket
import threading
import time
from collections import deque
from contextlib import closing
from typing import Self

from solomic.method.estimate import Estimate
from solomic.outputs import adm, osc
from solomic.outputs.link import Link, Refused, Subject
from solomic.outputs.mqtt import MqttLink
from solomic.outputs.settings import OutputSettings
from solomic.progress import Report

RETRY_SECONDS = 1.0
# Brokers ban a client that keeps trying a wrong password.
REFUSED_RETRY_SECONDS = 30.0
# UDP tells of an absent receiver only now and then, so a link counts as mended when it has worked for this long.
MENDED_SECONDS = 10.0
_CLOSING_SECONDS = 1.5
_MOST_WAITING = 50


class Outputs:
    """Sends until it is closed. With no address in the settings it does nothing."""

    def __init__(self, settings: OutputSettings, subject: Subject, report: Report) -> None:
        links: list[Link] = []
        if settings.osc:
            links.append(osc.OscLink(settings.osc, _osc_dialect(settings, subject, report)))
        if settings.mqtt:
            links.append(MqttLink(settings.mqtt, settings.mqtt_name or subject.name, subject))
        self._couriers = [_Courier(link, report) for link in links]

    def send(self, estimate: Estimate) -> None:
        """Returns at once."""
        for courier in self._couriers:
            courier.waiting.append(estimate)
            courier.woken.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + _CLOSING_SECONDS
        for courier in self._couriers:
            courier.closing.set()
            courier.woken.set()
        for courier in self._couriers:
            courier.finish(deadline)


def _osc_dialect(settings: OutputSettings, subject: Subject, report: Report) -> osc.Dialect:
    if settings.adm_object and subject.region and subject.region.space.is_room:
        return adm.AdmObject(settings.adm_object, subject.region, settings.clockwise).messages
    if settings.adm_object:
        report("ADM-OSC needs angles or lengths, and this project has none. Solomic's own messages are sent.", True)
    return osc.messages


class _Courier:
    """Opens a link again whenever it fails, and reports each cause once until the link is mended."""

    def __init__(self, link: Link, report: Report) -> None:
        self._link, self._report = link, report
        self.waiting: deque[Estimate] = deque(maxlen=_MOST_WAITING)
        self.woken, self.closing = threading.Event(), threading.Event()
        self._abandoned = False  # a link that opens after all must not speak over its successor
        self._reported: set[str] = set()
        self._absent = f"Solomic cannot reach {link.title}. Check the address, and that the receiver is running."
        self._thread = threading.Thread(target=self._run, name="Output", daemon=True)
        self._thread.start()

    def finish(self, deadline: float) -> None:
        self._thread.join(max(deadline - time.monotonic(), 0))
        if self._thread.is_alive() and self.waiting:
            self._abandoned = True
            self._complain(self._absent)

    def _run(self) -> None:
        while True:
            pause = RETRY_SECONDS
            try:
                with closing(self._link):
                    self._link.open()
                    return self._deliver()
            except Refused as refusal:
                pause = REFUSED_RETRY_SECONDS
                self._complain(str(refusal))
            except socket.gaierror:
                self._complain(f"Solomic cannot find the host of {self._link.title}. Check its name and the network.")
            except OSError:
                self._complain(self._absent)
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
                self._link.send(self.waiting.popleft())
            self._link.tend()
            if self._reported and time.monotonic() - opened > MENDED_SECONDS:
                self._reported.clear()
                self._report(f"Solomic is sending to {self._link.title} again.", False)

    def _complain(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self._report(problem, True)
