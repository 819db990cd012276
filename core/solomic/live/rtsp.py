"""Reads an RTSP camera with FFmpeg, over one connection that Solomic has opened itself.

Left to connect by itself, FFmpeg would follow a redirection and take the password along, would not check a
certificate, and could not be stopped while it waits. So it talks to a relay on this computer, which passes
the bytes on.
"""

import re
import select
import socket
import ssl
import threading
from contextlib import suppress

from solomic.live.decoding import START_SECONDS, Frames, frames_of

_LONGEST_MESSAGE = 2**20
_GOODBYE_SECONDS = 0.2


class Redirected(OSError):
    """The camera points to another address."""


def rtsp_frames(camera: socket.socket, address: str, login: str, target: str, transport: str) -> Frames:
    """Decode the sound at `target`, a path with its query. `transport` is "tcp", "udp" or "tcp+udp"; TCP is preferred.

    `address` is "rtsp://HOST:PORT", and `login` is "USER:PASSWORD@" or empty. Shutting down `camera` ends the frames.
    """
    options = {"rtsp_transport": transport, "allowed_media_types": "audio", "protocol_whitelist": "tcp,udp,rtp"}
    if "tcp" in transport:
        options["rtsp_flags"] = "prefer_tcp"
    host = "::1" if camera.family == socket.AF_INET6 else "127.0.0.1"
    with socket.create_server((host, 0), family=camera.family) as server:
        place = f"{'[::1]' if ':' in host else host}:{server.getsockname()[1]}"
        relay = _Relay(server, camera, f"rtsp://{place}", address)
        try:
            yield from frames_of(f"rtsp://{login}{place}{target}", options)
        finally:
            relay.thread.join(_GOODBYE_SECONDS)  # FFmpeg's TEARDOWN frees the camera's session.
            if relay.error:
                raise relay.error from None


class _Relay:
    """Passes bytes between the server's first client and the camera, until either hangs up."""

    def __init__(self, server: socket.socket, camera: socket.socket, own_address: str, camera_address: str) -> None:
        self._own_address, self._camera_address = own_address.encode(), camera_address.encode()
        self._camera, self._camera_host = camera, camera.getpeername()[0].encode()
        self.error: Redirected | None = None
        self.thread = threading.Thread(target=self._run, args=(server,), name="RTSP relay", daemon=True)
        self.thread.start()

    def _run(self, server: socket.socket) -> None:
        with suppress(OSError, ValueError):  # FFmpeg then finds its connection closed, and says so.
            server.settimeout(START_SECONDS)
            with server.accept()[0] as client:
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._pass_on(client)

    def _pass_on(self, client: socket.socket) -> None:
        camera, unsent = self._camera, b""
        camera.setblocking(False)  # TLS has messages of its own, after which a read would wait.
        while len(unsent) < _LONGEST_MESSAGE:
            for sender in select.select([client, camera], [], [])[0]:
                try:
                    if not (data := sender.recv(2**16)):
                        return
                except (ssl.SSLWantReadError, BlockingIOError):
                    continue
                if sender is client:
                    camera.sendall(self._readdressed(data))
                    continue
                unsent += data
                while length := _message_length(unsent):
                    message, unsent = unsent[:length], unsent[length:]
                    client.sendall(message if message.startswith(b"$") else self._mended(message))

    def _readdressed(self, request: bytes) -> bytes:
        """Put the camera's address in place of the relay's, unless a Digest login has signed that."""
        if re.search(rb"(?im)^authorization:\s*digest", request):
            return request
        return re.sub(
            rb"(?m)^([A-Z_]+ )" + re.escape(self._own_address) + rb"\b",
            lambda line: line[1] + self._camera_address,
            request,
        )

    def _mended(self, reply: bytes) -> bytes:
        """The camera's reply as FFmpeg needs it. Raises if it is a redirection."""
        status = re.match(rb"\s*RTSP/\S+\s+(\d+).*\n", reply)
        if status and status[1].startswith(b"3"):
            self.error = Redirected()
            raise self.error
        if status and status[1] in (b"401", b"403") and b"www-authenticate:" not in reply.lower():
            # FFmpeg logs in only when it is challenged.
            return b'RTSP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=""\r\n' + reply[status.end() :]
        # Over UDP, FFmpeg reports to the sender's address, and would take the relay for the sender.
        return re.sub(rb"(?im)^transport:[^\r\n,]*server_port[^\r\n,]*", self._with_sender, reply)

    def _with_sender(self, transport: re.Match[bytes]) -> bytes:
        return transport[0].rstrip(b"; ") + b";source=" + self._camera_host


def _message_length(data: bytes) -> int:
    """The length of the first message, or 0 if it is not complete. "$" starts a packet of sound (RFC 2326, 10.12)."""
    if data.startswith((b"\r", b"\n")):
        return 1
    if data.startswith(b"$"):
        length = 4 + int.from_bytes(data[2:4])
    elif blank_line := re.search(rb"\n\r?\n", data):
        body = re.search(rb"(?im)^content-length:\s*(\d+)", data[: blank_line.end()])
        length = blank_line.end() + (int(body[1]) if body else 0)
    else:
        return 0
    return length if length <= len(data) else 0
