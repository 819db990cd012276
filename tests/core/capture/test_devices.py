import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace

import pytest

from solomic import DeviceError, InputError
from solomic.capture import devices
from solomic.capture.devices import Device, DeviceName, device_named, find_device
from solomic.capture.excitation import Excitation
from solomic.capture.preferences import Preferences
from solomic.capture.rig import record_query
from solomic.capture.sound_card import SoundCard
from solomic.capture.turntable import TurntableSettings

LAPTOP = Device("HDA Intel: Analog (hw:0,0)", "ALSA", 2, 2, 48_000, 0)
INTERFACE = Device("Scarlett 2i2: USB Audio (hw:2,0)", "ALSA", 2, 2, 48_000, 1)
SCREEN = Device("HDA Intel: HDMI (hw:0,3)", "ALSA", 0, 8, 48_000, 2)
CONNECTED = [LAPTOP, INTERFACE, SCREEN]


def test_a_replugged_device_is_found_and_a_missing_one_is_not_replaced():
    remembered = DeviceName("Scarlett 2i2: USB Audio (hw:1,0)", "ALSA")
    assert find_device(CONNECTED, remembered, "input") == INTERFACE
    for connected in ([LAPTOP], [replace(INTERFACE, host_api="JACK")]):
        with pytest.raises(DeviceError, match=r"Scarlett .* is not connected"):
            find_device(connected, remembered, "input")
    with pytest.raises(DeviceError, match="2 inputs are called"):
        find_device([INTERFACE, INTERFACE], remembered, "input")


def test_a_typed_name_must_fit_one_device():
    assert device_named(CONNECTED, "scarlett", "output") == INTERFACE
    assert device_named(CONNECTED, "Intel", "input") == LAPTOP
    with pytest.raises(DeviceError, match=r"fits several outputs.*Analog.*HDMI"):
        device_named(CONNECTED, "Intel", "output")
    with pytest.raises(DeviceError, match=r"No input is called \"HDMI\".*Scarlett"):
        device_named(CONNECTED, "HDMI", "input")


WINDOWS = [
    Device(name[:31] if api == "MME" else name, api, 2, 0, 48_000)
    for api in ("MME", "Windows DirectSound", "Windows WASAPI", "Windows WDM-KS")
    for name in ("Microphone (2- Scarlett 2i2 USB Audio)", "Microphone (Realtek Audio)")
]


def test_a_device_that_windows_lists_four_times_is_one_device():
    assert device_named(WINDOWS, "Scarlett", "input").host_api == "Windows WASAPI"
    assert device_named(WINDOWS, "Scarlett", "input", "MME") == WINDOWS[0]
    assert device_named(WINDOWS, WINDOWS[2].label, "input") == WINDOWS[2]
    with pytest.raises(DeviceError, match=r"fits several inputs.*Scarlett.*Realtek"):
        device_named(WINDOWS, "Microphone", "input")


@pytest.mark.parametrize("port", ["", "3- "])
def test_windows_may_rename_a_device_in_another_port(port):
    name = f"Microphone ({port}Scarlett 2i2 USB Audio)"
    assert find_device(WINDOWS, DeviceName(name, "Windows WASAPI"), "input") == WINDOWS[4]
    assert find_device(WINDOWS, DeviceName(name[:31], "MME"), "input") == WINDOWS[0]
    with pytest.raises(DeviceError, match="not connected"):
        find_device(WINDOWS, DeviceName(name.replace("2i2", "4i4")[:31], "MME"), "input")


@pytest.mark.parametrize(
    ("driver", "message"),
    [
        ("raise OSError('PortAudio library not found')", "Install PortAudio"),
        ("import os; os._exit(3)", "the sound driver quit"),
        ("sum(range(10**15))", "no answer"),
    ],
    ids=["missing", "crashes", "hangs"],
)
def test_a_broken_driver_gets_a_message(tmp_path, monkeypatch, driver, message):
    (tmp_path / "sounddevice.py").write_text(driver)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    if message == "no answer":
        monkeypatch.setattr(devices, "STARTING_SECONDS", 0.5)
    with pytest.raises(DeviceError, match=message):
        devices.scan_devices()


FICKLE_DRIVER = """
import types
default = types.SimpleNamespace(device={"input": 0, "output": -1})
query_hostapis = lambda: [{"name": "API"}]
query_devices = lambda: [
    dict(name="Mic", hostapi=0, index=0, max_input_channels=1, max_output_channels=0, default_samplerate=8e3)
]

class RawInputStream:
    failures = FAILURES
    def __init__(self, *_, callback, **__):
        self.callback = callback
    def start(self):
        RawInputStream.failures -= 1
        self.active = RawInputStream.failures < 0
        for _ in range(8 * self.active):
            self.callback(bytes(4096), 1024, None, False)
    def close(self): pass
    abort = close
"""


@pytest.mark.parametrize("failures", [2, 99])
def test_a_stream_that_ends_as_it_starts_is_started_again_a_few_times(tmp_path, monkeypatch, failures):
    (tmp_path / "sounddevice.py").write_text(FICKLE_DRIVER.replace("FAILURES", str(failures)))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(DeviceError, match="does not start") if failures == 99 else nullcontext():
        assert record_query(SoundCard(Preferences(DeviceName("Mic", "API"), rate=8000)), 1).frames == 8000


RIGID_DRIVER = """
PortAudioError = RuntimeError
def check_input_settings(device, channels, dtype, extras, rate):
    if rate != 8000:
        raise PortAudioError("Invalid sample rate")

class RawInputStream(RawInputStream):
    def __init__(self, rate, *more, **named):
        check_input_settings(0, 1, "", None, rate)
        super().__init__(rate, *more, **named)
"""


def test_a_device_without_the_usual_rate_gets_its_own_unless_another_is_asked_for(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text(FICKLE_DRIVER.replace("FAILURES", "0") + RIGID_DRIVER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    chosen = Preferences(devices.default_input(devices.scan_devices()).key)
    rig = SoundCard(chosen)
    assert record_query(rig, 1).rate == 8000 and rig.describe()["Sample rate"] == "8000 Hz"
    with pytest.raises(DeviceError, match="does not start at 44100 Hz"):
        record_query(SoundCard(replace(chosen, rate=44_100)), 1)


WASAPI_DRIVER = """
query_hostapis = lambda: [{"name": "Windows WASAPI"}]
query_devices = lambda: [
    dict(name="Mic", hostapi=0, index=0, max_input_channels=4, max_output_channels=0, default_samplerate=48e3)
]
WasapiSettings = dict

class RawInputStream(RawInputStream):
    def __init__(self, rate, frames, device, channels, *, extra_settings, callback, **_):
        if channels != 4 or (rate != 48_000 and extra_settings != {"auto_convert": True}):
            raise RuntimeError("Invalid format")
        self.callback = lambda data, *rest: callback(4 * data, *rest)
"""


def test_wasapi_is_opened_with_all_its_channels_and_converts_the_rate(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text(FICKLE_DRIVER.replace("FAILURES", "0") + WASAPI_DRIVER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    heard = record_query(SoundCard(Preferences(DeviceName("Mic", "Windows WASAPI"), rate=8000)), 1)
    assert heard.samples.shape == (8000, 1)


def test_a_bundle_starts_its_sound_process_through_the_command(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise OSError('reached through the command')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    start, entry = subprocess.Popen, "from solomic_app.cli import main; main()"
    monkeypatch.setattr(
        subprocess, "Popen", lambda command, **how: start([command[0], "-c", entry, *command[1:]], **how)
    )
    with pytest.raises(DeviceError, match="reached through the command"):
        devices.scan_devices()


def test_preferences_come_back_as_saved(private_settings):
    assert Preferences.load() == Preferences()
    chosen = Preferences(
        INTERFACE.key, LAPTOP.key, (2, 1), 2, 44_100, Excitation("pink", -30), TurntableSettings("é", ("-p",))
    )
    chosen.save()
    assert Preferences.load() == chosen


@pytest.mark.parametrize("text", ["", "[1]", '{"colour": 1}', '{"rate": "high"}', '{"excitation": {"level_db": 0}}'])
def test_damaged_preferences_are_named_and_left_alone(private_settings, text):
    (private_settings / "equipment.json").write_text(text)
    with pytest.raises(InputError, match=r"equipment\.json cannot be used"):
        Preferences.load()
    assert (private_settings / "equipment.json").read_text() == text
