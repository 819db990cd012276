"""A camera and a network microphone, on loopback."""

import base64
import io
import re
import socket
import socketserver
import ssl
import struct
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
import soundfile

from support.receivers import LOOPBACK

LOGIN = "admin:s3cret"


def endless_wav(recording):
    """As a program writes it that cannot know the length: with a header that states far too little."""
    soundfile.write(file := io.BytesIO(), recording.samples[:100], recording.rate, "PCM_16", format="WAV")
    return file.getvalue()[:44] + (recording.samples * 32767).astype("<i2").tobytes()


def certificate(folder):
    """The file of a camera's self-signed certificate, with its key."""
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=camera"
    more = f"-keyout camera.pem -out camera.pem -addext subjectAltName=IP:{LOOPBACK}"
    subprocess.run([*request.split(), *more.split()], check=True, capture_output=True, cwd=folder)
    return folder / "camera.pem"


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.connections += 1
        self.udp_port = None
        with suppress(OSError):
            while line := self.rfile.readline().decode():
                lines = iter(lambda: self.rfile.readline().decode().strip(), "")
                fields = {name.lower(): value for name, _, value in (one.partition(": ") for one in lines)}
                self.server.requests.append(line.split()[:2])
                if not self.answer(*line.split(), fields):
                    break
        self.server.hang_ups += 1

    def answer(self, method, target, protocol, fields):
        def reply(status, *headers, body=b""):
            sequence = [f"CSeq: {fields['cseq']}", f"Content-Length: {len(body)}"] if "cseq" in fields else []
            self.wfile.write("\r\n".join([f"{protocol} {status}", *sequence, *headers, "", ""]).encode() + body)

        sound, quirks, is_rtsp = self.server.recording, self.server.quirks, protocol.startswith("RTSP")
        if fields.get("authorization") != f"Basic {base64.b64encode(LOGIN.encode()).decode()}":
            challenge = [] if "no challenge" in quirks else ['WWW-Authenticate: Basic realm="camera"']
            reply("403 Forbidden" if "403" in quirks else "401 Unauthorized", *challenge)
            return is_rtsp
        if target.endswith("/moved") and method != "OPTIONS":
            reply("302 Found", f"Location: {protocol[:4].lower()}://{self.server.place}/other")
        elif target.endswith("/list.m3u8"):
            playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{self.server.place}/other\n"
            reply("200 OK", body=playlist.encode())
        elif method == "GET":
            reply("200 OK", body=b"" if "mute" in quirks else endless_wav(sound))
        elif method == "DESCRIBE":
            lines = ("v=0", "s=-", "t=0 0", "m=audio 0 RTP/AVP 96", f"a=rtpmap:96 L16/{sound.rate}/1", "a=control:a")
            reply("200 OK", "Content-Type: application/sdp", body="\r\n".join([*lines, ""]).encode())
        elif method == "SETUP" and "udp" in quirks:
            if ports := re.search(r"client_port=(\d+)-\d+", fields["transport"]):
                self.udp_port, own = int(ports[1]), self.server.udp.getsockname()[1]
                reply("200 OK", "Session: 1", f"Transport: RTP/AVP;unicast;{ports[0]};server_port={own}-{own}")
            elif "curt" in quirks:
                return False
            else:
                reply("461 Unsupported Transport")
        else:
            reply("200 OK", "Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        if method == "PLAY" and "mute" not in quirks:
            self.play(sound)
        return "stalls" in quirks or (is_rtsp and method != "PLAY")

    def play(self, sound):
        for number, part in enumerate(np.split(sound.samples, range(320, sound.frames, 320))):
            packet = struct.pack(">BBHII", 0x80, 96, number, 320 * number, 1) + (part * 32767).astype(">i2").tobytes()
            if self.udp_port:
                self.server.udp.sendto(packet, (LOOPBACK, self.udp_port))
                time.sleep(0.002)
            else:
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)


@contextmanager
def serving(recording, *quirks, tls=None):
    """Speaks HTTP and RTSP on one port, wants the `LOGIN`, and hangs up after the recording.

    Quirks: "udp" alone, for which a "curt" one hangs up on TCP; "no challenge", also as "403"; "stalls" instead of
    hanging up; "mute" from the start. `tls` is a certificate's file.
    """
    with (
        socketserver.ThreadingTCPServer((LOOPBACK, 0), _Handler) as server,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind((LOOPBACK, 0))
        server.recording, server.quirks, server.udp, server.daemon_threads = recording, quirks, udp, True
        server.requests, server.connections, server.hang_ups = [], 0, 0
        server.place = f"{LOOPBACK}:{server.server_address[1]}"
        if tls:
            (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tls)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
