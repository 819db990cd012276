"""A camera and a network microphone, on loopback."""

import base64
import io
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress

import numpy as np
import soundfile

from support.receivers import LOOPBACK

LOGIN = "admin:s3cret"


def endless_wav(recording):
    """As a program writes it that cannot know the length: with a header that states far too little."""
    soundfile.write(file := io.BytesIO(), recording.samples[:100], recording.rate, "PCM_16", format="WAV")
    return file.getvalue()[:44] + (recording.samples * 32767).astype("<i2").tobytes()


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            while line := self.rfile.readline().decode():
                lines = iter(lambda: self.rfile.readline().decode().strip(), "")
                fields = {name.lower(): value for name, _, value in (one.partition(": ") for one in lines)}
                self.server.requests.append(line.split()[:2])
                if not self.answer(*line.split(), fields):
                    return

    def answer(self, method, target, protocol, fields):
        def reply(status, *headers, body=b""):
            sequence = [f"CSeq: {fields['cseq']}", f"Content-Length: {len(body)}"] if "cseq" in fields else []
            self.wfile.write("\r\n".join([f"{protocol} {status}", *sequence, *headers, "", ""]).encode() + body)

        sound, is_rtsp = self.server.recording, protocol.startswith("RTSP")
        if target.endswith("/moved"):
            reply("302 Found", f"Location: {protocol[:4].lower()}://{LOOPBACK}:{self.server.server_address[1]}/other")
        elif fields.get("authorization") != f"Basic {base64.b64encode(LOGIN.encode()).decode()}":
            reply("401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"')
        elif target.endswith("/list.m3u8"):
            other = f"http://{LOOPBACK}:{self.server.server_address[1]}/other"
            reply("200 OK", body=f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{other}\n".encode())
        elif method == "GET":
            reply("200 OK", body=endless_wav(sound))
        elif method == "DESCRIBE":
            lines = ("v=0", "s=-", "t=0 0", "m=audio 0 RTP/AVP 96", f"a=rtpmap:96 L16/{sound.rate}/1", "a=control:a")
            reply("200 OK", "Content-Type: application/sdp", body="\r\n".join([*lines, ""]).encode())
        else:
            reply("200 OK", "Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        if method == "PLAY":
            for number, part in enumerate(np.split(sound.samples, range(320, sound.frames, 320))):
                packet = (
                    struct.pack(">BBHII", 0x80, 96, number, 320 * number, 1) + (part * 32767).astype(">i2").tobytes()
                )
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
        return is_rtsp and method != "PLAY"


@contextmanager
def serving(recording):
    """Speaks HTTP and RTSP on one port, wants the `LOGIN`, and hangs up after the recording."""
    with socketserver.ThreadingTCPServer((LOOPBACK, 0), _Handler) as server:
        server.recording, server.requests, server.daemon_threads = recording, [], True
        server.place = f"{LOOPBACK}:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
