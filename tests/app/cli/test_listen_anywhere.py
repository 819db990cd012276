"""Pipes, and streams from servers of our own."""

import getpass
import io
import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import groupby

import pytest

from solomic.live import AudioInput, Listener, Stream, decoding, listener, streams
from solomic_app.cli import main
from support.living_room import recorded, said
from support.receivers import eventually
from support.streams import LOGIN, certificate, endless_wav, serving


@pytest.fixture(scope="module")
def sofa():
    return recorded(said("sofa", 3))


@pytest.fixture
def listen(places_path, capsys):
    def run(*options):
        status = main(["listen", str(places_path), "--json", *options])
        out, err = capsys.readouterr()
        assert "s3cret" not in out + err
        return status, [json.loads(line) for line in out.splitlines()], err

    return run


def test_a_pipe_is_read_to_its_end_and_only_changes_are_printed(listen, sofa, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(endless_wav(sofa))))
    status, lines, _ = listen("--file", "-", "--changes")
    assert status == 0 and len(lines) <= 3 and (lines[-1]["place"], lines[-1]["occupied"]) == ("sofa", ["sofa"])
    for junk in (b"", sofa.samples.tobytes()):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(junk)))
        status, _, err = listen("--file", "-")
        assert status == 1 and "with a header" in err


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(decoding, "STALL_SECONDS", 0.6)
    monkeypatch.setattr(decoding, "START_SECONDS", 1.4)
    monkeypatch.setattr(listener, "RETRY_SECONDS", 0)


def until(readings, status):
    return next(reading for reading in readings if reading.status == status)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
@pytest.mark.parametrize("option", ["--file=-", "--stream"])
def test_ctrl_c_ends_a_stall_before_it_is_noticed(places_path, sofa, option):
    code = "import solomic.live.decoding as d, solomic_app.cli as cli; d.STALL_SECONDS = 1e6; exit(cli.main())"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with serving(sofa, "stalls") as server:
        variables = os.environ | {"SOLOMIC_STREAM": f"rtsp://{LOGIN}@{server.place}/a"}
        command = [sys.executable, "-c", code, "listen", places_path, "--json", option]
        with subprocess.Popen(command, env=variables, **pipes) as process:
            process.stdin.write(b"" if option == "--stream" else endless_wav(sofa))
            process.stdin.flush()
            assert any(json.loads(line)["time"] >= 2.8 for line in process.stdout)
            process.send_signal(signal.SIGINT)
            assert (process.wait(20), process.stderr.read()) == (130, b"Stopped.\n")


def test_a_pipe_that_stalls_is_an_error_with_empty_places_until_it_goes_on(places_copy, sofa, impatient):
    sound, ends = endless_wav(sofa), os.pipe()
    with os.fdopen(ends[0], "rb") as pipe, ThreadPoolExecutor(1) as pool, os.fdopen(ends[1], "wb") as sender:
        readings = Listener(places_copy, AudioInput.of_pipe(pipe), print).readings()
        assert next(readings).status == "error"
        pool.submit(sender.write, sound)
        assert until(readings, "ok").presence.occupied == ("sofa",)
        lost = until(readings, "error").presence
        assert (lost.occupied, lost.last_place) == ((), "sofa")
        pool.submit(sender.write, sound[44:])
        assert until(readings, "ok").estimate.place == "sofa"


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
@pytest.mark.parametrize("quirks", [("stalls",), ("stalls", "mute")])
def test_a_stream_without_sound_is_an_error_and_is_let_go(places_copy, sofa, scheme, quirks, impatient):
    with serving(sofa, *quirks) as server:
        audio = AudioInput.of_stream(Stream.at(f"{scheme}://{LOGIN}@{server.place}/a"))
        with closing(Listener(places_copy, audio, print).readings()) as readings:
            assert "mute" in quirks or until(readings, "ok").presence.occupied == ("sofa",)
            assert until(readings, "error").presence.occupied == ()
            eventually(lambda: server.hang_ups == server.connections)


@pytest.mark.parametrize(
    ("scheme", "quirks", "connections"),
    [
        ("rtsp", (), 1),
        ("rtsp", ("udp",), 1),
        ("rtsp", ("udp", "curt"), 2),
        ("rtsp", ("no challenge",), 1),
        ("rtsp", ("no challenge", "403"), 1),
        ("http", ("no challenge",), 2),
        ("http", ("no challenge", "403"), 2),
    ],
)
def test_odd_cameras_are_heard_with_no_needless_connection(listen, sofa, scheme, quirks, connections, monkeypatch):
    monkeypatch.setattr(getpass, "getpass", lambda prompt: "s3cret")
    with serving(sofa, "stalls", *quirks) as server:
        status, lines, _ = listen(
            "--stream", f"{scheme}://admin@{server.place}/a", "--stream-password", "--seconds=2.5"
        )
    assert (status, lines[-1]["last_place"], server.connections) == (0, "sofa", connections)
    assert scheme == "http" or all(target.startswith(f"rtsp://{server.place}/a") for _, target in server.requests)


@pytest.mark.parametrize("scheme", ["https", "rtsps"])
def test_tls_needs_a_trusted_authority_or_the_certificates_fingerprint(listen, sofa, scheme, tmp_path, monkeypatch):
    with serving(sofa, tls=(file := certificate(tmp_path))) as server:
        monkeypatch.setenv("SOLOMIC_STREAM", f"{scheme}://{LOGIN}@{server.place}/s3cret")
        status, _, err = listen("--stream")
        assert status == listen("--stream", "--stream-certificate", "0" * 64)[0] == 1 and not server.requests
        status, lines, _ = listen("--stream", "--seconds=2.5", *re.search("--stream-certificate.{65}", err)[0].split())
        assert (status, lines[-1]["last_place"]) == (0, "sofa")
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        assert listen("--stream", "--seconds=1")[0] == 0


def test_a_password_in_the_wrong_place_is_not_repeated(listen, places_path, sofa, capsys):
    with serving(sofa) as server:
        assert listen("--stream", f"rtsp://admin@{server.place}/a", "--stream-password", "s3cret")[0] == 1
        for arguments in ([str(places_path)], []):
            with pytest.raises(SystemExit):
                main(["listen", *arguments, f"rtsp://{LOGIN}@{server.place}/s3cret"])
            assert "s3cret" not in capsys.readouterr().err


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_stream_is_heard_and_opened_again(listen, sofa, scheme, monkeypatch):
    monkeypatch.setattr(listener, "RETRY_SECONDS", 0)
    with serving(sofa) as server:
        status, lines, err = listen("--stream", f"{scheme}://{LOGIN}@{server.place}/a?key=s3cret", "--seconds", "5.5")
    told = [one for one, _ in groupby(line["place"] or line["status"] for line in lines) if one in ("sofa", "error")]
    assert status == 0 and told == ["sofa", "error", "sofa"] and f"{scheme}://{server.place}" in err


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://admin:s3cret!@{}/a", "refuses the login"),
        ("rtsp://admin:s3cret!@{}/a", "refuses the login"),
        ("http://admin@{}/moved", "another address"),
        ("rtsp://admin@{}/moved", "another address"),
        ("http://admin@{}/list.m3u8", "carries no sound"),
        ("http://admin:s3cret/x@{}/a", "cannot be read"),
        ("ftp://admin:s3cret@{}/a", "cannot be read"),
    ],
)
def test_a_mistake_is_named_and_no_other_address_is_opened(listen, sofa, url, cause, monkeypatch):
    monkeypatch.setenv(streams.STREAM_PASSWORD_VARIABLE, "s3cret")
    with serving(sofa) as server:
        status, _, err = listen("--stream", url.format(server.place))
    assert status == 1 and cause in err and not any(target.endswith("/other") for _, target in server.requests)


def test_a_missing_package_is_named(listen, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    assert "pip install av" in listen("--file", "-")[2]
