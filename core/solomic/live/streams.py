"""Sound from a camera or a microphone on the network, by RTSP or HTTP, with or without TLS."""

import base64
import hashlib
import http.client
import os
import re
import socket
import ssl
import threading
import urllib.error
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from solomic.errors import DeviceError, InputError
from solomic.io.audio import ChannelNumbers
from solomic.live.decoding import START_SECONDS, Blocks, DecoderThread, Frames, NoAudioTrack, NoSound, frames_of_bytes
from solomic.live.rtsp import Redirected, rtsp_frames

STREAM_VARIABLE, STREAM_PASSWORD_VARIABLE = "SOLOMIC_STREAM", "SOLOMIC_STREAM_PASSWORD"
_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
_CLOSING_SECONDS = 0.4
# A camera that holds one connection needs a moment to notice that the last one has ended.
_RECONNECT_SECONDS = 0.3


class LoginRefused(DeviceError):
    """The camera refuses the user or the password. It may lock the account if that is tried too often."""


class _Untrusted(OSError):
    """The camera's certificate is not trusted. The argument is its fingerprint."""


@dataclass(frozen=True)
class Stream:
    """A stream's address and login. Messages name only its host, since cameras also take secrets in the path."""

    scheme: str
    host: str
    port: int
    target: str = field(repr=False)  # the path and the query
    user: str = ""
    password: str = field(default="", repr=False)
    fingerprint: str = ""  # SHA-256 of the one certificate to trust, in place of the system's authorities

    @classmethod
    def at(cls, url: str, fingerprint: str = "") -> "Stream":
        """Read an address. If it has no password, that in the environment is taken."""
        mistake = InputError(
            "The stream's address cannot be read. Give it as rtsp://USER@HOST/PATH or http://HOST:PORT/PATH."
        )
        try:
            parts = urlsplit(url.strip())
            port = parts.port or _PORTS[parts.scheme]
            host = (parts.hostname or "").encode("idna").decode()
        except (ValueError, KeyError):
            raise mistake from None
        # A raw / ? or # in a password would make the rest of it look like the path, and its start like the host.
        is_ambiguous = "@" in parts.path + parts.fragment or (
            "@" in parts.query and not (parts.password and parts.path)
        )
        if parts.scheme not in _PORTS or not host or is_ambiguous:
            raise mistake
        fingerprint = fingerprint.replace(":", "").lower()
        if fingerprint and not (parts.scheme.endswith("s") and re.fullmatch("[0-9a-f]{64}", fingerprint)):
            raise InputError("A certificate's fingerprint has 64 hexadecimal digits, and needs rtsps:// or https://.")
        target = quote(urlunsplit(("", "", parts.path, parts.query, "")), safe="%/?&=:;,+@$!*'()[]")
        password = unquote(parts.password or "") or os.environ.get(STREAM_PASSWORD_VARIABLE, "")
        return cls(parts.scheme, host, port, target, unquote(parts.username or ""), password, fingerprint)

    def __str__(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    @property
    def is_encrypted(self) -> bool:
        return self.scheme in ("rtsps", "https")

    def blocks(self, channels: ChannelNumbers) -> Blocks:
        """Connect, and give the sound until closed. Whatever else ends it raises a `DeviceError`."""
        import av

        line = _Line(self)
        decoder = DecoderThread(_rtsp_frames(self, line) if "rtsp" in self.scheme else _http_frames(self, line))
        try:
            yield from decoder.blocks(channels)
            raise DeviceError(f"The stream at {self} has ended.")
        except (NoSound, av.FFmpegError, OSError, EOFError, ValueError, http.client.HTTPException) as error:
            kind, cause = _explained(error if line.has_connected or isinstance(error, OSError) else TimeoutError())
            raise kind(f"The stream at {self} {cause}.") from None
        finally:
            decoder.stop(_CLOSING_SECONDS)
            line.close()
            decoder.stop(_CLOSING_SECONDS)


class _Line:
    """The connection to a camera: never more than one at a time, and any thread can cut it."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._closed = stream, threading.Event()
        self._handle: socket.socket | None = None  # a duplicate, since TLS and HTTP take the socket over
        self.has_connected = False

    def connect(self) -> socket.socket:
        """End the last connection and open another, with TLS if the address asks for it."""
        stream = self._stream
        if not stream.is_encrypted:
            return self._plain()
        if not stream.fingerprint:
            context = ssl.create_default_context()
            # From Python 3.13 on this refuses the authorities that the usual openssl recipes make.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            with suppress(ssl.SSLCertVerificationError):  # The certificate is then fetched, to name it.
                return context.wrap_socket(self._plain(), server_hostname=stream.host)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        connection = context.wrap_socket(self._plain(), server_hostname=stream.host)
        if (found := hashlib.sha256(connection.getpeercert(True) or b"").hexdigest()) != stream.fingerprint:
            connection.close()
            raise _Untrusted(found)
        return connection

    def close(self) -> None:
        self._closed.set()
        self._hang_up()

    def _plain(self) -> socket.socket:
        self._hang_up()
        if not self._closed.wait(_RECONNECT_SECONDS * self.has_connected):
            connection = socket.create_connection((self._stream.host, self._stream.port), 2 * START_SECONDS)
            self._handle, self.has_connected = connection.dup(), True
            if not self._closed.is_set():
                return connection
            connection.close()
            self._hang_up()
        raise ConnectionAbortedError

    def _hang_up(self) -> None:
        if handle := self._handle:
            with suppress(OSError), handle:
                handle.shutdown(socket.SHUT_RDWR)


def _rtsp_frames(stream: Stream, line: _Line) -> Frames:
    """Ask for the sound over TCP, and failing that over UDP, unless it must be encrypted."""
    import av

    login = f"{quote(stream.user, safe='')}:{quote(stream.password, safe='')}@" if stream.user else ""
    # FFmpeg changes to UDP by itself if TCP is refused by the book. Other cameras hang up, or answer wrongly.
    transports, has_sounded = ["tcp"] if stream.is_encrypted else ["tcp+udp", "udp"], False
    for transport in transports:
        with line.connect() as camera:
            frames = rtsp_frames(camera, str(stream), login, stream.target, transport)
            try:
                for frame in frames:
                    has_sounded = True
                    yield frame
                return
            except av.FFmpegError as error:
                if has_sounded or transport == transports[-1] or _explained(error)[0] is LoginRefused:
                    raise
            finally:
                frames.close()


def _http_frames(stream: Stream, line: _Line) -> Frames:
    """Log in as the camera asks. One that refuses without a challenge is sent the login with a second request.

    It is not sent at once, since a camera that uses Digest never needs to be told the password itself.
    """
    request = urllib.request.Request(f"{stream}{stream.target}")
    opener = _opener(stream, line)
    try:
        response = opener.open(request)
    except (urllib.error.HTTPError, ConnectionResetError) as error:
        was_challenged = isinstance(error, urllib.error.HTTPError) and "WWW-Authenticate" in (error.headers or ())
        if not stream.user or was_challenged or request.has_header("Authorization"):
            raise
        login = base64.b64encode(f"{stream.user}:{stream.password}".encode()).decode()
        request.add_header("Authorization", f"Basic {login}")
        response = opener.open(request)
    with response:
        yield from frames_of_bytes(response.read1)


def _opener(stream: Stream, line: _Line) -> urllib.request.OpenerDirector:
    """Put together by hand, it has no handler for proxies or redirections, and connects through the line."""

    class Connection(http.client.HTTPConnection):
        def connect(self) -> None:
            self.sock = line.connect()

    class Handler(urllib.request.HTTPHandler):
        def http_open(self, request: urllib.request.Request) -> Any:
            return self.do_open(Connection, request)

        https_open, https_request = http_open, urllib.request.HTTPHandler.http_request

    opener, logins = urllib.request.OpenerDirector(), urllib.request.HTTPPasswordMgrWithDefaultRealm()
    if stream.user:
        logins.add_password(None, str(stream), stream.user, stream.password)
    for handler in (
        *(Handler(), urllib.request.HTTPErrorProcessor(), urllib.request.HTTPDefaultErrorHandler()),
        *(urllib.request.HTTPDigestAuthHandler(logins), urllib.request.HTTPBasicAuthHandler(logins)),
    ):
        opener.add_handler(handler)
    return opener


def _explained(error: Exception) -> tuple[type[DeviceError], str]:
    """The error to raise, and its cause in words. Never the error's own, which may repeat the address."""
    import av

    code = error.code if isinstance(error, urllib.error.HTTPError) else 0
    if isinstance(error, NoSound | NoAudioTrack):
        return NoSound, "sends no sound. Check that the camera's audio is switched on"
    if code in (401, 403) or isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return LoginRefused, "refuses the login. Check the user, and give the password with --stream-password"
    if 300 <= code < 400 or isinstance(error, Redirected):
        return DeviceError, "points to another address, and Solomic opens only the one that you give. Give that one"
    if 400 <= code < 500 or isinstance(error, av.HTTPClientError):
        return DeviceError, "offers nothing at that path. Check the rest of the address"
    if isinstance(untrusted := getattr(error, "reason", error), _Untrusted):
        return DeviceError, (
            "has a certificate that is not trusted. Name its authority's file in SSL_CERT_FILE, or, if you are sure "
            f"that this is your camera, add --stream-certificate {untrusted}"
        )
    if isinstance(error, EOFError | ValueError):
        return DeviceError, "carries no sound that Solomic can read. Switch it on, as PCM, G.711, AAC, MP3 or Opus"
    return DeviceError, "cannot be reached, or has stopped. Check the address and the network"
