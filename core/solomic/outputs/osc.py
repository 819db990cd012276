"""Answers as OSC messages over UDP."""

import socket
from collections.abc import Callable, Sequence
from contextlib import suppress

from pythonosc.osc_message_builder import build_msg

from solomic.method.estimate import Estimate
from solomic.outputs.settings import Address

Message = tuple[str, Sequence[str | float]]
Dialect = Callable[[Estimate], list[Message]]


def messages(estimate: Estimate) -> list[Message]:
    """Solomic's own dialect. UDP may lose any message, so each answer is sent whole."""
    told: list[Message] = [("/solomic/status", [estimate.status])]
    if estimate.position:
        told.append(("/solomic/position", [float(value) for value in estimate.position.values()]))
    if estimate.place is not None:
        # An OSC string ends at its first NUL.
        told.append(("/solomic/place", [estimate.place.replace("\0", " "), float(estimate.probability or 0)]))
    return told


class OscLink:
    """Its socket is connected, unlike that of python-osc's client: only then is an absent receiver noticed."""

    def __init__(self, address: Address, dialect: Dialect) -> None:
        self.title = f"the OSC receiver at {address}"
        self._address, self._dialect = address, dialect
        self._socket: socket.socket | None = None

    def open(self) -> None:
        found = socket.getaddrinfo(self._address.host, self._address.port, type=socket.SOCK_DGRAM)
        # Most receivers listen on IPv4 alone, and "localhost" is often ::1 first.
        family, kind, _, _, target = min(found, key=lambda one: one[0] != socket.AF_INET)
        self._socket = socket.socket(family, kind)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._socket.setblocking(False)
        self._socket.connect(target)

    def send(self, estimate: Estimate) -> None:
        assert self._socket
        for address, values in self._dialect(estimate):
            self._socket.send(build_msg(address, list(values)).dgram)

    def tend(self) -> None:
        """Windows tells of an absent receiver only to a reader. What a renderer replies is dropped."""
        assert self._socket
        with suppress(BlockingIOError):
            self._socket.recv(65_536)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
