"""Through real PortAudio and a private PulseAudio server, with a simulated room between output and input."""

import json
import os
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from solomic import Calibration, Cancelled, DeviceError, Plan
from solomic.capture import sound_card
from solomic.capture.devices import DeviceName, default_input, scan_devices
from solomic.capture.playback import play_back, play_parts
from solomic.capture.rig import record_query
from solomic.capture.run import Run
from solomic.capture.sound_card import SoundCard
from solomic.capture.stepping import Stepping
from solomic_app.cli import main
from support.pulse import PREFERENCES, RATE, SoundServer
from support.virtual_room import heard_at

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="PulseAudio's ALSA plug-in is for Linux")

DEVICES = ["--input", "pulse", "--output", "pulse", "--rate", str(RATE)]


@pytest.fixture
def server(monkeypatch):
    server = SoundServer()
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    try:
        server.start()
        yield server
    finally:
        server.remove()


def json_lines(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def record_all(*arguments):
    """On a very busy machine samples are really lost, and three such takes in a row rightly end the command."""
    assert any(main(["record", *arguments]) == 0 for _ in range(4))


def test_a_room_is_recorded_trained_and_a_new_position_found(server, tmp_path, capsys):
    project, (program, *arguments) = str(tmp_path / "room.h5"), server.turntable
    turntable = ["--program", program, *(f"--argument={argument}" for argument in arguments), "--settle", "0"]
    assert main(["devices", "--save", *DEVICES, *turntable]) == 0
    record_all(project, "--plan", "20:26:1", "--seconds", "1.5", "--turntable")
    assert main(["train", project]) == 0
    capsys.readouterr()

    server.turn(23.4)
    assert main(["listen", project, "--play", "--seconds", "3", "--json"]) == 0

    found = [line["position"]["azimuth_deg"] for line in json_lines(capsys) if line["status"] == "ok"]
    assert len(found) >= 3
    assert np.median(found) == pytest.approx(23.4, abs=0.2)


def test_places_are_taught_by_a_carried_loudspeaker_and_named(server, tmp_path, capsys):
    project = str(tmp_path / "home.h5")
    for name, angle in (("desk", 10), ("sofa", 70)):
        server.turn(angle)
        assert main(["record", project, "--place", name, "--play", "--seconds", "3", "--delay", "1", *DEVICES]) == 0
    assert main(["train", project]) == 0
    capsys.readouterr()
    server.turn(71)
    assert main(["listen", project, "--play", "--seconds", "3", "--json", *DEVICES]) == 0
    assert {line["place"] for line in json_lines(capsys)} - {None} == {"sofa"}


def test_the_set_up_test_passes_and_the_devices_are_listed(server, capsys):
    assert main(["devices", "--json"]) == 0
    assert {"pulse": "ALSA"}.items() <= {
        one["name"]: one["host_api"] for one in json_lines(capsys)[0]["devices"]
    }.items()
    assert main(["devices", "--test", "--json", *DEVICES]) == 0
    assert np.median(json_lines(capsys)[0]["snr_db"]) > 25


def test_only_the_chosen_output_sounds_and_inputs_come_in_the_chosen_order(server, monkeypatch):
    monkeypatch.setenv("PULSE_SOURCE", "speaker.monitor")
    heard = record_query(SoundCard(replace(PREFERENCES, input_channels=(2, 1))), 0.5, play=True)
    assert not heard.samples[:, 0].any()
    assert heard.channel_levels_db[1] == pytest.approx(PREFERENCES.excitation.level_db, abs=3)


def test_a_missing_device_is_not_replaced(server):
    with pytest.raises(DeviceError, match=r"output USB Audio \[ALSA\] is not connected"):
        record_query(SoundCard(replace(PREFERENCES, output=DeviceName("USB Audio", "ALSA"))), 0.5, play=True)


def test_an_unplugged_microphone_is_not_replaced_by_the_servers_next(server, monkeypatch):
    module = server.control("load-module", "module-null-source", "source_name=usb", "description=Yeti")
    server.control("set-default-source", "usb")
    monkeypatch.delenv("PULSE_SOURCE")
    assert default_input(scan_devices()).name == "Yeti (sound server)"
    rig = SoundCard(PREFERENCES)
    with closing(rig.stream()) as blocks:
        next(blocks)
        server.control("unload-module", module)
        with pytest.raises(DeviceError, match="was unplugged"):
            sum(1 for _ in islice(blocks, 100))
    with pytest.raises(DeviceError, match="was unplugged"):
        record_query(rig, 0.3)
    server.control("load-module", "module-null-source", "source_name=usb")
    assert not record_query(rig, 0.3).samples.any()  # The other microphone hisses.


def test_stop_ends_the_sound_even_if_nobody_reads_on(server):
    rig = SoundCard(PREFERENCES)
    with closing(rig.stream(play=True)) as blocks:
        assert any(next(blocks).level_db > -40 for _ in range(200))
        rig.stop()
        time.sleep(1.5)
        assert record_query(SoundCard(PREFERENCES), 0.3).level_db < -55
        with pytest.raises(Cancelled):
            next(blocks)


def test_a_take_is_played_back(server):
    heard = []
    listener = threading.Thread(target=lambda: heard.append(record_query(SoundCard(PREFERENCES), 2)))
    play_back(heard_at(20, seconds=3), lambda stage, share: share > 0 and not listener.ident and listener.start())
    listener.join()
    assert heard[0].level_db > -45


def test_parts_are_played_without_a_gap(server):
    heard, parts = [], (heard_at(20, seconds=0.5) for _ in range(10))
    listener = threading.Thread(target=lambda: heard.append(record_query(SoundCard(PREFERENCES), 2)))
    play_parts(parts, lambda seconds: seconds > 0.3 and not listener.ident and listener.start())
    listener.join()
    tenths = range(0, heard[0].frames - heard[0].rate // 10, heard[0].rate // 20)
    assert min(heard[0].part(start, start + heard[0].rate // 10).level_db for start in tenths) > -45


@pytest.mark.parametrize("mishap", ["kill", "freeze"])
def test_a_server_lost_in_mid_take_ends_the_command_and_costs_no_take(server, tmp_path, capsys, monkeypatch, mishap):
    project, struck, report = tmp_path / "room.h5", [], Run._report

    def strike_in_second_take(run, phase, message, share=0, *rest, **more):
        if phase == "recording" and share > 0.5 and run.calibration.status.usable and not struck:
            struck.append(time.monotonic())
            getattr(server, mishap)()
        report(run, phase, message, share, *rest, **more)

    monkeypatch.setattr(Run, "_report", strike_in_second_take)
    for _ in range(4):
        status = main(
            ["record", str(project), "--plan", "20:20:1", "--passes", "2", "--seconds", "1", "--wait", "0", *DEVICES]
        )
        if struck:
            break

    assert status == 1
    assert time.monotonic() - struck[0] < sound_card.WATCHDOG_SECONDS + 10
    assert "pulse [ALSA] has stopped" in capsys.readouterr().err
    with Calibration.open(project) as calibration:
        (take,) = calibration.status.usable
        assert calibration.audio(take).seconds > 1
        assert [stop.pass_number for stop in calibration.status.remaining] == [2]
    assert not sound_processes()


def test_the_run_goes_on_after_reconnecting(server, tmp_path):
    phases = []

    def watch(state):
        if state.phase == "recording" and state.share > 0.5 and "reconnecting" not in phases:
            server.kill()
        if state.phase == "reconnecting" and phases.count("reconnecting") == 1:
            server.start()
        phases.append(state.phase)

    with Calibration.create(tmp_path / "room.h5") as calibration:
        calibration.set_plan(Plan(((20.0,),), seconds=1))
        run = Run(calibration, SoundCard(PREFERENCES), watch, reconnect_seconds=60)
        assert any(run.record(Stepping("timer")).kind == "finished" for _ in range(3))
    assert phases.count("reconnecting") >= 2


def sound_processes():
    """This process's children that talk to PortAudio."""
    children = " ".join(path.read_text() for path in Path(f"/proc/{os.getpid()}/task").glob("*/children")).split()
    return [child for child in children if b"portaudio" in Path(f"/proc/{child}/cmdline").read_bytes()]
