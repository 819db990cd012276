"""Answers as OSC messages over UDP."""

import socket
import time
from contextlib import suppress

from pythonosc.osc_message_builder import build_msg

from solomic.outputs.adm import AdmObject, Message
from solomic.outputs.link import Subject
from solomic.outputs.settings import Address
from solomic.reading import Reading

_REFUSAL_SECONDS = 0.3


def messages(reading: Reading) -> list[Message]:
    """Solomic's own dialect. UDP may lose any message, so each answer is sent whole."""
    estimate = reading.estimate
    told: list[Message] = [("/solomic/status", [reading.status])]
    for address, position in (("/solomic/position", estimate.position), ("/solomic/mirror", estimate.mirror)):
        if position:
            told.append((address, [float(value) for value in position.values()]))
    if estimate.place is not None:
        # An OSC string ends at its first NUL.
        told.append(("/solomic/place", [estimate.place.replace("\0", " "), float(estimate.probability or 0)]))
    return told


class OscLink:
    """Its socket is connected, unlike that of python-osc's client: only then is an absent receiver noticed."""

    def __init__(self, address: Address, adm_object: int | None, clockwise: bool) -> None:
        self.title = f"the OSC receiver at {address}"
        self._address, self._adm_object, self._clockwise = address, adm_object, clockwise
        self._socket: socket.socket | None = None

    def open(self) -> None:
        found = socket.getaddrinfo(self._address.host, self._address.port, type=socket.SOCK_DGRAM)
        # Most receivers listen on IPv4 alone, and "localhost" is often ::1 first.
        family, kind, _, _, target = min(found, key=lambda one: one[0] != socket.AF_INET)
        self._socket = socket.socket(family, kind)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._socket.setblocking(False)
        self._socket.connect(target)

    def send(self, reading: Reading, subject: Subject) -> None:
        if self._adm_object and subject.region and subject.region.space.is_room:
            self._send(AdmObject(self._adm_object, subject.region, self._clockwise).messages(reading.estimate))
        else:
            self._send(messages(reading))

    def test(self) -> str:
        self.open()
        self._send([("/solomic/test", [])])
        time.sleep(_REFUSAL_SECONDS)
        self.tend()
        return f"/solomic/test was sent to {self.title}. OSC has no receipts, so look for it there."

    def _send(self, told: list[Message]) -> None:
        assert self._socket
        for address, values in told:
            self._socket.send(build_msg(address, list(values)).dgram)

    def tend(self) -> None:
        """Windows tells of an absent receiver only to a reader. What a renderer replies is dropped."""
        assert self._socket
        with suppress(BlockingIOError):
            self._socket.recv(65_536)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
