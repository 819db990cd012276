"""A private PulseAudio server, so that real PortAudio can be tested with no hardware.

What is played on its left output passes through a simulated room to its microphone.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from solomic.capture.devices import DeviceName
from solomic.capture.preferences import Preferences
from solomic.simulation.acoustics import Room, convolve

RATE = 16_000
DEVICE = DeviceName("pulse", "ALSA")
PREFERENCES = Preferences(DEVICE, DEVICE, rate=RATE)
_BLOCK = 512
_FORMAT = f"rate={RATE} format=float32le"


class SoundServer:
    def __init__(self):
        if not all(map(shutil.which, ("pulseaudio", "parec", "pactl"))):
            raise RuntimeError("These tests need the packages pulseaudio, pulseaudio-utils and libasound2-plugins.")
        # A socket's path must be short, and pytest's folders are not.
        self.folder = Path(tempfile.mkdtemp(prefix="pulse-"))
        self.environment = {
            "PULSE_SERVER": f"unix:{self.folder}/socket",
            "PULSE_SINK": "speaker",
            "PULSE_SOURCE": "microphone",
            "PULSE_COOKIE": str(self.folder / "cookie"),
        }
        self._angle = self.folder / "angle"
        # A turntable's program: it notes the angle, from which the room takes the source's place.
        script = (
            "import os, sys; f, a = sys.argv[1:]; print(a, file=open(f + '~', 'w'), flush=True); os.replace(f + '~', f)"
        )
        self.turntable = [sys.executable, "-Sc", script, str(self._angle)]
        self._processes, self._relay = [], None
        self.turn(20)

    def turn(self, degrees):
        subprocess.run([*self.turntable, str(degrees)], check=True)

    def start(self):
        for leftover in ("socket", "fifo"):
            (self.folder / leftover).unlink(missing_ok=True)
        Room().response((1, 1, 1), RATE)  # The first is slow.
        private = {"HOME": str(self.folder), "XDG_RUNTIME_DIR": str(self.folder), "PATH": os.environ["PATH"]}
        quietly = {"env": private | self.environment, "stderr": subprocess.DEVNULL}
        modules = (
            f"module-null-sink sink_name=speaker channels=2 norewinds=1 {_FORMAT}",
            f"module-pipe-source source_name=microphone file={self.folder}/fifo channels=1 {_FORMAT}",
            f"module-native-protocol-unix socket={self.folder}/socket auth-anonymous=1",
        )
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"]
        loads = [f"--load={module}" for module in modules]
        self._processes = [subprocess.Popen(["pulseaudio", *options, *loads], **quietly)]
        deadline = time.monotonic() + 30
        while subprocess.run(["pactl", "info"], stdout=subprocess.DEVNULL, **quietly).returncode:
            assert time.monotonic() < deadline and self._processes[0].poll() is None, "PulseAudio does not start"
            time.sleep(0.05)
        parec = ["parec", "--raw", "--format=float32le", f"--rate={RATE}", "--latency-msec=30"]
        played = subprocess.Popen([*parec, "--channels=2", "-d", "speaker.monitor"], stdout=subprocess.PIPE, **quietly)
        # Unless somebody reads the microphone, old sound piles up in its pipe.
        drain = subprocess.Popen([*parec, "--channels=1", "-d", "microphone"], stdout=subprocess.DEVNULL, **quietly)
        self._processes += [played, drain]
        self._relay = threading.Thread(target=self._through_room, args=(played.stdout,), daemon=True)
        self._relay.start()

    def control(self, *words):
        asked = subprocess.run(["pactl", *words], env=os.environ | self.environment, capture_output=True, check=True)
        return asked.stdout.decode().strip()

    def freeze(self):
        self._processes[0].send_signal(signal.SIGSTOP)

    def kill(self):
        for process in self._processes:
            process.kill()
            process.wait()
        if self._relay:
            self._relay.join()

    def remove(self):
        self.kill()
        shutil.rmtree(self.folder)

    def _through_room(self, played):
        room, rng, angle = Room(), np.random.default_rng(0), None
        ringing = np.zeros(round(room.t60 * RATE) + _BLOCK - 1, np.float32)
        with (
            suppress(OSError),
            played,
            os.fdopen(os.open(self.folder / "fifo", os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as pipe,
        ):
            os.set_blocking(pipe.fileno(), True)
            while len(data := played.read(8 * _BLOCK)) == 8 * _BLOCK:
                if angle != (angle := np.radians(float(self._angle.read_text()))):
                    source = np.add(room.microphones[0], [2 * np.cos(angle), 2 * np.sin(angle), 0])
                    response = room.response(source, RATE)
                ringing += convolve(np.frombuffer(data, np.float32)[::2], response)[:, 0]
                pipe.write((ringing[:_BLOCK] + 1e-3 * rng.standard_normal(_BLOCK, np.float32)).tobytes())
                ringing = np.pad(ringing[_BLOCK:], (0, _BLOCK))
