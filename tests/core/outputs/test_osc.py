import socket
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from solomic import Estimate
from solomic.data.region import Region
from solomic.data.space import Space
from solomic.outputs import Address, OutputSettings, Subject, sending, try_outputs
from solomic.outputs.osc import AdmObject
from support.receivers import OscReceiver, Sender, eventually


def region(**values):
    grid = np.stack(np.meshgrid(*values.values()), -1).reshape(-1, len(values))
    return Region(Space.of(values), grid.astype(float))


def sent(receiver, subject, *estimates, **settings):
    with Sender(OutputSettings(Address.of_osc(receiver.address), **settings), subject) as to:
        to.send(*estimates)
    return to.news


def test_a_mirror_direction_is_sent_beside_the_position(osc_receiver):
    sent(osc_receiver, Subject("room"), Estimate({"azimuth_deg": 21}, mirror={"azimuth_deg": 159}))
    assert (osc_receiver.values("/solomic/position"), osc_receiver.values("/solomic/mirror")) == ([[21]], [[159]])


def test_positions_places_and_the_status_are_sent(osc_receiver):
    name = "/Tür #1 {{x}}"
    answers = Estimate({"x_m": 1.5, "y_m": -2}), Estimate(place=name, probability=0.75), Estimate(quiet=True, time=1)
    assert not sent(osc_receiver, Subject("room"), *answers)
    assert osc_receiver.values("/solomic/status") == [["ok"], ["ok"], ["quiet"]]
    assert osc_receiver.values("/solomic/position") == [[1.5, -2]]
    assert osc_receiver.values("/solomic/place") == [[name, 0.75]]
    assert len(osc_receiver.values()) == 3


@pytest.mark.parametrize(
    ("calibrated", "position", "clockwise", "address", "expected"),
    [
        ({"azimuth_deg": [0, 90, 180, 270]}, [90], False, "aed", [90, 0, 1]),
        ({"azimuth_deg": [0, 90, 180, 270]}, [270], False, "aed", [-90, 0, 1]),
        ({"azimuth_deg": [0, 90, 180, 270]}, [90], True, "aed", [-90, 0, 1]),
        ({"elevation_deg": [0, 90, 170]}, [150], False, "aed", [-180, 30, 1]),
        (
            {"azimuth_deg": [0, 30], "elevation_deg": [-20, 0], "distance_m": [1, 4]},
            [10, -5, 3],
            False,
            "aed",
            [10, -5, 0.75],
        ),
        ({"y_m": [1, 2], "x_m": [4, 8]}, [2, 5], False, "xyz", [-0.5, 0.25, 0]),
        ({"z_m": [1, 2]}, [2.1], False, "xyz", [0, 0, 1]),
    ],
)
def test_adm_has_its_own_ranges_and_directions(calibrated, position, clockwise, address, expected):
    where = region(**calibrated)
    ((sent_to, values),) = AdmObject(3, where, clockwise).messages(Estimate(where.space.named(position)))
    assert (sent_to, values) == (f"/adm/obj/3/{address}", pytest.approx(expected))
    assert all(type(value) is float for value in values)


def test_a_renderer_gets_only_adm_and_only_positions(osc_receiver):
    arc = Subject("room", region(azimuth_deg=[0, 40]))
    sent(osc_receiver, arc, Estimate(reason="?"), Estimate({"azimuth_deg": 22.5}), adm_object=2)
    assert osc_receiver.values() == {"/adm/obj/2/aed"} and osc_receiver.values("/adm/obj/2/aed") == [[22.5, 0, 1]]


def test_adm_without_coordinates_says_so(osc_receiver):
    ((news, _),) = sent(osc_receiver, Subject("room", places=("sofa",)), Estimate(place="sofa"), adm_object=1)
    assert "needs angles or lengths" in news and osc_receiver.values("/solomic/place")


@pytest.mark.skipif(sys.platform == "win32", reason="Wine does not reliably tell of a closed UDP port")
def test_an_absent_receiver_is_reported_once_and_found_when_it_starts(osc_receiver, monkeypatch):
    monkeypatch.setattr(sending, "RETRY_SECONDS", 0.01)
    osc_receiver.close()
    settings = OutputSettings(Address.of_osc(osc_receiver.address))
    assert [is_problem for _, is_problem in try_outputs(settings, "room")] == [True]
    with Sender(settings, Subject("")) as to:
        news = to.news
        for _ in range(30):
            to.send(Estimate())
            time.sleep(0.01)
        eventually(lambda: to.send(Estimate()) or news)
        with closing(OscReceiver(osc_receiver.port)) as late:
            eventually(lambda: to.send(Estimate()) or late.values("/solomic/status"))
            monkeypatch.setattr(sending, "MENDED_SECONDS", 0)
            eventually(lambda: len(news) > 1)
    assert [is_problem for _, is_problem in news] == [True, False] and osc_receiver.address in news[0][0]


def test_a_link_that_hangs_holds_up_nothing_and_keeps_only_the_latest(osc_receiver, monkeypatch):
    released, look_up = threading.Event(), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda *given, **more: released.wait() and look_up(*given, **more))
    monkeypatch.setattr(sending, "_OPENING_SECONDS", 0)
    with Sender(OutputSettings(Address.of_osc(osc_receiver.address)), Subject("")) as to:
        for number in range(5000):
            to.send(Estimate({"x_m": number}))
        released.set()
    positions = osc_receiver.values("/solomic/position")
    assert len(positions) <= 50 and positions[-1] == [4999]
