"""Answers as OSC messages over UDP, in Solomic's own dialect or as ADM-OSC."""

import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from pythonosc.osc_message_builder import build_msg

from solomic.data.region import Region
from solomic.data.space import CARTESIAN_AXES, POLAR_AXES
from solomic.outputs.link import Subject
from solomic.outputs.settings import Address
from solomic.results.estimate import Estimate
from solomic.results.reading import Reading

Message = tuple[str, Sequence[str | float]]

_REFUSAL_SECONDS = 0.3


def messages(reading: Reading) -> list[Message]:
    """Put a reading into Solomic's own dialect. UDP may lose any message, so each reading is sent whole."""
    estimate = reading.estimate
    told: list[Message] = [("/solomic/status", [reading.status])]
    for address, position in (("/solomic/position", estimate.position), ("/solomic/mirror", estimate.mirror)):
        if position:
            told.append((address, [float(value) for value in position.values()]))
    if estimate.place is not None:
        # An OSC string ends at its first NUL.
        told.append(("/solomic/place", [estimate.place.replace("\0", " "), float(estimate.probability or 0)]))
    return told


@dataclass(frozen=True)
class AdmObject:
    """Positions as ADM-OSC 1.0, which spatial-audio renderers understand.

    ADM's azimuth is 0° ahead and positive to the left, from −180° to 180°, as in a SOFA file. Its x runs to the right,
    y to the front and z up. Its lengths have no unit: a distance lies between 0 and 1, and x, y and z between −1 and 1.
    """

    number: int
    region: Region
    clockwise: bool

    def messages(self, estimate: Estimate) -> list[Message]:
        """Give the message for an estimate. Without a position there is none, and the object stays."""
        if not estimate.position:
            return []
        if estimate.position.keys() & POLAR_AXES:
            return [(f"/adm/obj/{self.number}/aed", self._polar(estimate.position))]
        return [(f"/adm/obj/{self.number}/xyz", self._cartesian(estimate.position))]

    def _polar(self, position: dict[str, float]) -> list[float]:
        """The farthest calibrated distance is 1."""
        azimuth = position.get("azimuth_deg", 0.0) * (-1 if self.clockwise else 1)
        elevation = _signed(position.get("elevation_deg", 0.0))
        if abs(elevation) > 90:  # An arc over the head comes down behind it.
            azimuth, elevation = azimuth + 180, _signed(180 - elevation)
        farthest = self.region.space.named(self.region.bounds[1]).get("distance_m", 0)
        distance = position["distance_m"] / farthest if farthest > 0 else 1
        return [_signed(azimuth), elevation, float(np.clip(distance, 0, 1))]

    def _cartesian(self, position: dict[str, float]) -> list[float]:
        """The floor plan as the window draws it, centred, with its longest side from −1 to 1 and its shape kept."""
        space, bounds = self.region.space, self.region.bounds
        scaled = space.named((space.position(position) - bounds.mean(0)) / (np.ptp(bounds, axis=0).max() / 2))
        return [float(np.clip(scaled.get(name, 0), -1, 1)) for name in CARTESIAN_AXES]


def _signed(degrees: float) -> float:
    return float((degrees + 180) % 360 - 180)


class OscLink:
    """Sends readings to an OSC receiver.

    Its socket is connected, unlike that of python-osc's client: only then is an absent receiver noticed.
    """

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
