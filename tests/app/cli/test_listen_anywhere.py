"""Pipes, and streams from servers of our own."""

import io
import json
import sys
from itertools import groupby

import pytest

from solomic.live import listener, streams
from solomic_app.cli import main
from support.living_room import recorded, said
from support.streams import LOGIN, endless_wav, serving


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


def test_ctrl_c_while_a_pipe_is_awaited_stops_quietly(listen, sofa, monkeypatch):
    class Stalled(io.BytesIO):
        def read1(self, size):
            if data := super().read1(size):
                return data
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Stalled(endless_wav(sofa))))
    assert listen("--file", "-")[::2] == (130, "Stopped.\n")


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
    monkeypatch.setenv(streams.PASSWORD_VARIABLE, "s3cret")
    with serving(sofa) as server:
        status, _, err = listen("--stream", url.format(server.place))
    assert status == 1 and cause in err and not any(target.endswith("/other") for _, target in server.requests)


def test_a_missing_package_is_named(listen, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    assert "pip install av" in listen("--file", "-")[2]
