import getpass
import json
import shutil
from itertools import islice

import pytest
import soundfile

from solomic import DeviceError
from solomic.live import listener
from solomic.outputs import Address, OutputSettings
from solomic_app.cli import equipment, main
from support.receivers import PASSWORD, eventually
from support.virtual_room import heard_at


@pytest.fixture
def listen(trained_path, virtual_rig, monkeypatch):
    virtual_rig.hide(23.4)
    monkeypatch.setattr(equipment, "sound_card", lambda *_, **__: virtual_rig)
    return lambda *options: main(["listen", str(trained_path), "--seconds", "1", *map(str, options)])


def test_saved_outputs_serve_later_runs_and_hold_no_password(
    listen, broker, osc_receiver, kept_passwords, private_settings, monkeypatch, capsys
):
    monkeypatch.setattr(getpass, "getpass", lambda prompt: PASSWORD)
    assert listen("--osc", osc_receiver.address, "--mqtt", broker.address, "--mqtt-password", "--save-outputs") == 0
    assert osc_receiver.values("/solomic/position")[-1] == pytest.approx([23.4], abs=0.5)
    assert list(kept_passwords.values()) == [PASSWORD]

    monkeypatch.setattr("solomic.outputs.passwords._typed", {})
    before = len(osc_receiver.values("/solomic/status"))
    assert listen("--osc", "off") == 0
    eventually(lambda: broker.payloads("solomic/room/availability") == ["online", "offline"] * 2)
    assert broker.states[-1]["position"]["azimuth_deg"] == pytest.approx(23.4, abs=1)
    assert len(osc_receiver.values("/solomic/status")) == before
    kept = "".join(file.read_text(encoding="utf-8") for file in private_settings.iterdir())
    assert broker.address.split("@")[0] in kept and "s3cret" not in kept + "".join(capsys.readouterr())


def test_a_file_is_sent_only_where_the_options_say(listen, osc_receiver, tmp_path):
    heard = heard_at(31.5)
    soundfile.write(tmp_path / "a.wav", heard.samples, heard.rate)
    OutputSettings(Address.of_osc(osc_receiver.address)).save()
    assert listen("--file", tmp_path / "a.wav") == 0 and not osc_receiver.values()
    assert listen("--file", tmp_path / "a.wav", "--osc", osc_receiver.address, "--adm", 4, "--clockwise") == 0
    assert osc_receiver.values("/adm/obj/4/aed")[-1] == pytest.approx([-31.5, 0, 1], abs=0.5)


def test_listening_outlives_an_unplugged_microphone(listen, virtual_rig, osc_receiver, monkeypatch, capsys):
    stream, blocks_before_failing = virtual_rig.stream, [10, 0, 0, None]

    def unreliable(play):
        yield from islice(stream(play), blocks_before_failing.pop(0))
        raise DeviceError("USB Audio has stopped. Connect it again.")

    monkeypatch.setattr(virtual_rig, "stream", unreliable)
    monkeypatch.setattr(listener, "RETRY_SECONDS", 0)
    assert listen("--seconds", 4, "--json", "--osc", osc_receiver.address) == 0
    out, err = capsys.readouterr()
    lines = [json.loads(line) for line in out.splitlines()]
    statuses, times = [line["status"] for line in lines], [line["time"] for line in lines]
    assert statuses.count("error") == 3 and statuses[-1] == "ok" and times == sorted(times)
    assert err.count("has stopped") == err.count("is back.\n") - 1 == 1
    assert ["error"] in osc_receiver.values("/solomic/status")


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["--adm"], "Add --osc"),
        (["--clockwise"], "Add --adm"),
        (["--mqtt-password", "s3cret"], "type the password when asked"),
        (["--mqtt-password"], "USER@HOST"),
        (["--mqtt", "anna:s3cret@127.0.0.1"], "Leave the password out"),
    ],
)
def test_mistaken_options_name_the_remedy(listen, capsys, options, remedy):
    assert listen(*options) == 1
    assert remedy in (message := capsys.readouterr().err) and "s3cret" not in message


def test_the_name_and_the_hold_belong_to_the_project(places_path, trained_path, broker, tmp_path, monkeypatch, capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    monkeypatch.setenv("SOLOMIC_MQTT_PASSWORD", PASSWORD)
    home = shutil.copy(places_path, tmp_path)
    told = run(
        "outputs", home, "--mqtt", broker.address, "--mqtt-name", "Den", "--hold", 60, "--save-outputs", "--test"
    )
    assert "passes its messages on" in told
    assert "Name: Den\nFollows: speech\nHold: 60 s" in run("outputs", home)
    assert "Name: room" in run("outputs", trained_path)
    assert "ignored" in run("places", home, "--ignore", "desk")
    run("listen", home, "--hidden", "sofa", "--seconds", 0.5)
    assert not broker.retained()
    run("listen", home, "--hidden", "sofa", "--seconds", 0.5, "--mqtt", broker.address)
    assert {"solomic/Den/occupied/sofa", "solomic/Den/occupied/desk"} & broker.retained().keys() == {
        "solomic/Den/occupied/sofa"
    }
    assert "was removed" in run("outputs", home, "--remove-device") and not broker.retained()
