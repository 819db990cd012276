"""Sound that has no end and cannot be sought in: from a pipe, or from a camera or a microphone on the network."""

import http.client
import os
import socket
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Self
from urllib.parse import quote, unquote, urlsplit, urlunsplit

import numpy as np

from solomic.data.take import Recording
from solomic.errors import DeviceError, InputError
from solomic.io.audio import Channels, channel_columns

PASSWORD_VARIABLE = "SOLOMIC_STREAM_PASSWORD"
PATIENCE_SECONDS = 10.0
_PORTS = {"rtsp": 554, "http": 80, "https": 443}
_BLOCK_SECONDS, _LONGEST_BLOCK_SECONDS = 0.05, 5.0
_WAITED_SECONDS = 0.005
_PROMPT = {"analyzeduration": "200000", "max_probe_packets": "1"}
# No playlists: they would open other addresses. A WAV's header cannot know its length, and its packets are short.
_BYTES = _PROMPT | {"format_whitelist": "wav,w64,au,caf,flac,ogg,mp3,aac,matroska,mpegts,flv,mov"}
_WAV = {"ignore_length": "1", "max_size": "1024"}
# Over TCP the sound takes the connection that was asked for, and a session's description cannot name another.
_RTSP = _PROMPT | {"rtsp_transport": "tcp", "allowed_media_types": "audio", "protocol_whitelist": "tcp"}
_REDIRECTED = "points to another address, and Solomic opens only the one that you give. Give that address itself"


def pipe_blocks(pipe: BinaryIO, channels: Channels) -> Generator[Recording, None, None]:
    import av

    try:
        with _Eager(pipe) as eager:
            yield from _blocks(_frames(eager), channels)
    except (av.FFmpegError, EOFError, ValueError):
        raise InputError(
            "The pipe carries no sound that Solomic can read. Send it with a header, "
            "as `arecord -f S16_LE -r 16000` and `ffmpeg … -f wav -` do."
        ) from None


@dataclass(frozen=True)
class Stream:
    """Messages name only its host, since cameras also take passwords in the path and the query."""

    scheme: str
    host: str
    port: int
    target: str = field(repr=False)  # the path and the query
    user: str = ""
    password: str = field(default="", repr=False)

    @classmethod
    def at(cls, url: str) -> "Stream":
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
        if (
            parts.scheme not in _PORTS
            or not host
            or ("@" in parts.path + parts.query + parts.fragment and not parts.password)
        ):
            raise mistake
        target = quote(urlunsplit(("", "", parts.path, parts.query, "")), safe="%/?&=:;,+@$!*'()[]")
        password = unquote(parts.password or "") or os.environ.get(PASSWORD_VARIABLE, "")
        return cls(parts.scheme, host, port, target, unquote(parts.username or ""), password)

    def __str__(self) -> str:
        return f"{self.scheme}://{self._place}"

    @property
    def _place(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def blocks(self, channels: Channels) -> Generator[Recording, None, None]:
        import av

        try:
            with self._opened() as frames:
                yield from _blocks(frames, channels)
            cause = "has ended"
        except (av.FFmpegError, OSError, EOFError, ValueError, http.client.HTTPException) as error:
            cause = _cause(error)
        raise DeviceError(f"The stream at {self} {cause}.")

    @contextmanager
    def _opened(self) -> Iterator[Iterator[tuple[np.ndarray, int]]]:
        if self.scheme == "rtsp":
            self._refuse_redirection()
            login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}@" if self.user else ""
            yield _frames(f"rtsp://{login}{self._place}{self.target}")
            return
        # Put together by hand, the opener has no handler for proxies or redirections.
        opener, logins = urllib.request.OpenerDirector(), urllib.request.HTTPPasswordMgrWithDefaultRealm()
        if self.user:
            logins.add_password(None, str(self), self.user, self.password)
        for handler in (
            *(urllib.request.HTTPHandler(), urllib.request.HTTPSHandler(), urllib.request.HTTPErrorProcessor()),
            *(urllib.request.HTTPDigestAuthHandler(logins), urllib.request.HTTPBasicAuthHandler(logins)),
            urllib.request.HTTPDefaultErrorHandler(),
        ):
            opener.add_handler(handler)
        with opener.open(f"{self}{self.target}", timeout=PATIENCE_SECONDS) as response, _Eager(response) as eager:
            yield _frames(eager)

    def _refuse_redirection(self) -> None:
        """FFmpeg would follow it, and has no option against that."""
        with socket.create_connection((self.host, self.port), PATIENCE_SECONDS) as probe:
            probe.sendall(f"DESCRIBE {self}{self.target} RTSP/1.0\r\nCSeq: 1\r\n\r\n".encode())
            if probe.recv(64).startswith(b"RTSP/1.0 3"):
                raise DeviceError(f"The stream at {self} {_REDIRECTED}.")


def _cause(error: Exception) -> str:
    """Never the error's own words, which may repeat the address."""
    import av

    code = error.code if isinstance(error, urllib.error.HTTPError) else 0
    if code in (401, 403) or isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return "refuses the login. Check the user and the password"
    if 300 <= code < 400:
        return _REDIRECTED
    if code or isinstance(error, av.HTTPClientError):
        return "offers nothing at that path. Check the rest of the address"
    if isinstance(getattr(error, "reason", None), ssl.SSLCertVerificationError):
        return "has a certificate that is not trusted. Name its authority's file in SSL_CERT_FILE"
    if isinstance(error, EOFError | ValueError):
        return "carries no sound that Solomic can read. Switch its audio on, as PCM, G.711, AAC, MP3 or Opus"
    return "cannot be reached, or has stopped. Check the address and the network"


class _Eager:
    """Gives what has arrived, where a buffered reader would wait for all that FFmpeg asks for.

    FFmpeg cannot pass on an exception, not even Ctrl+C. It is told that the sound has ended, and leaving raises it.
    """

    def __init__(self, stream: Any) -> None:
        self._stream, self._start = stream, stream.read(4)
        self._error: BaseException | None = None
        self.is_wav = self._start in (b"RIFF", b"RF64")

    def read(self, size: int) -> bytes:
        start, self._start = self._start, b""
        try:
            return b"" if self._error else start or self._stream.read1(size)
        except BaseException as error:
            self._error = error
            return b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._error:
            raise self._error from None


def _frames(source: str | _Eager) -> Iterator[tuple[np.ndarray, int]]:
    """Each decoded frame as float32 (frames, channels), with its rate. A damaged packet is passed over."""
    import av

    options = _RTSP if isinstance(source, str) else _BYTES | (_WAV if source.is_wav else {})
    timeout = PATIENCE_SECONDS if isinstance(source, str) else None
    with av.open(source, "r", container_options=options, timeout=timeout) as container:
        if not container.streams.audio:
            raise EOFError
        to_float = av.AudioResampler("flt")
        for packet in container.demux(container.streams.audio[0]):
            with suppress(av.InvalidDataError):
                for frame in (one for decoded in packet.decode() for one in to_float.resample(decoded)):
                    yield frame.to_ndarray().reshape(frame.samples, -1), frame.sample_rate


def _blocks(frames: Iterator[tuple[np.ndarray, int]], channels: Channels) -> Iterator[Recording]:
    """Short blocks. A reader that has fallen behind the clock gets all that is waiting, and can catch up."""
    parts: list[np.ndarray] = []
    gathered, due, asked = 0.0, None, time.monotonic()
    for samples, rate in frames:
        now = time.monotonic()
        parts.append(samples[:, channel_columns(channels, samples.shape[1])])
        gathered, due = gathered + len(samples) / rate, (due or now) + len(samples) / rate
        is_behind = due < now and now - asked < _WAITED_SECONDS
        if gathered >= (_LONGEST_BLOCK_SECONDS if is_behind else _BLOCK_SECONDS):
            block = Recording(np.nan_to_num(np.concatenate(parts), posinf=1, neginf=-1), rate)
            size = block.frames if due < now + gathered else round(2 * _BLOCK_SECONDS * rate)
            yield from (block.part(start, start + size) for start in range(0, block.frames, size))
            parts, gathered = [], 0.0
        asked = time.monotonic()
