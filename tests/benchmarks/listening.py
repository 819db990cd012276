"""What listening to named places costs: processor time in a quiet room and in constant talk, and memory over a day.

The answers go to a private Mosquitto, and by OSC to a port that is closed. In each simulated hour someone talks for a
minute, the microphone is unplugged, and the broker is restarted. The sound card is not counted. Linux only.
"""

import argparse
import gc
import os
import resource
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

sys.path.insert(0, str(Path(__file__).parents[1]))
from solomic import DeviceError, Recording
from solomic.live import AudioInput, Listener, listener
from solomic.outputs import Address, OutputSettings, passwords
from solomic.simulation import examples
from solomic.simulation.living_room import GUEST, RATE, SEATS, talk
from support.living_room import hiss
from support.receivers import PASSWORD, Broker, OscReceiver

# Of a core: a fifth of what version 0.1 took in a quiet room on the same machine, and a tenth in talk.
MOST_QUIET, MOST_TALK = 0.0215 / 5, 0.1
QUIET, TALK = hiss(60), np.concatenate([talk(seat, 12, GUEST, 1).samples for seat in SEATS])


def blocks(samples, rate):
    samples = resample_poly(samples, rate, RATE)
    return [Recording(part, rate) for part in np.split(samples, range(rate // 10, len(samples), rate // 10))]


def share_of_a_core(project, samples, outputs):
    heard = blocks(samples, 48_000)
    readings = Listener(project, AudioInput("file", lambda: (block for block in heard * 2)), print, outputs).readings()
    list(islice(readings, 100))  # These load the libraries.
    start = time.process_time()
    return 10 / (sum(1 for _ in readings) / (time.process_time() - start))


def a_day(project, outputs, broker, hours):
    """After each hour: the resident memory in MB, the open files, and whether the broker heard of a place."""
    quiet, talking = blocks(QUIET, RATE), blocks(TALK, RATE)

    def an_hour():
        yield from islice(cycle(quiet), 58 * 600)
        yield from talking + quiet
        raise DeviceError("Unplugged.")

    listener.RETRY_SECONDS = 0
    with closing(Listener(project, AudioInput("simulation", an_hour), lambda *_: None, outputs).readings()) as readings:
        for _ in islice((reading for reading in readings if reading.status == "error"), hours):
            gc.collect()  # The subscribers of earlier brokers hold sockets.
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6
            yield resident, len(list(Path("/proc/self/fd").iterdir())), any(one["place"] for one in broker.states)
            broker.stop()
            broker.start()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--hours", type=int, default=24)
hours = parser.parse_args().hours
with ExitStack() as stack:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    project = stack.enter_context(examples.create("living-room", folder / "home.h5"))
    broker, absent = Broker(folder), OscReceiver()
    stack.callback(broker.stop)
    broker.start()
    absent.close()
    os.environ[passwords.MQTT_PASSWORD_VARIABLE] = PASSWORD
    mqtt = Address.of_mqtt(broker.address)
    quiet, talking = (share_of_a_core(project, samples, OutputSettings(mqtt=mqtt)) for samples in (QUIET, TALK))
    print(f"At 48 kHz, a quiet room takes {quiet:.2%} of a core, and constant talk {talking:.1%}.", flush=True)
    outputs = OutputSettings(Address.of_osc(absent.address), mqtt=mqtt)
    sizes, files, published = zip(*a_day(project, outputs, broker, hours), strict=True)
print(f"Resident: {sizes[0]:.1f} MB after 1 hour, {sizes[-1]:.1f} MB after {hours}, at most {max(sizes):.1f} MB.")
print(f"Open files: {files[0]} after 1 hour, at most {max(files)}. {sum(published)} of {hours} brokers got a place.")
sys.exit(quiet > MOST_QUIET or talking > MOST_TALK or max(sizes) - sizes[0] > 5 or not all(published))
