"""Memory over a simulated hour of listening to a source that moves, rests and falls silent. Linux only.

The answers go to a private Mosquitto, and by OSC to a port that is closed. Every minute the microphone is unplugged and
the broker is restarted.
"""

import argparse
import gc
import os
import resource
import sys
import tempfile
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from solomic import DeviceError
from solomic.live import keep_listening
from solomic.outputs import Address, Outputs, OutputSettings, Subject, passwords
from support.receivers import PASSWORD, Broker, OscReceiver
from support.virtual_room import quick_rig, recorded_project

PER_MINUTE = 600


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def unreliable_stream():
    seconds = 0
    for block in rig.stream():
        rig.hide(min(12 + 2 * seconds, 38) if 1 < seconds < 50 else None)
        yield block
        if (seconds := seconds + block.seconds) > 60:
            raise DeviceError("Unplugged.")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--minutes", type=int, default=60)
minutes = parser.parse_args().minutes
rig, sizes, files, answered, published = quick_rig(seed=1), [], [], 0, 0
with ExitStack() as stack:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    with recorded_project(folder / "room.h5") as calibration:
        model = calibration.train()
    broker, absent = Broker(folder), OscReceiver()
    stack.callback(broker.stop)
    broker.start()
    absent.close()
    os.environ[passwords.VARIABLE] = PASSWORD
    settings = OutputSettings(Address.of_osc(absent.address), mqtt=Address.of_mqtt(broker.address))
    outputs = stack.enter_context(Outputs(settings, Subject.of(calibration.path, model), lambda *_: None))
    listening = keep_listening(model, unreliable_stream, lambda *_: None, sleep=lambda _: None)
    for _ in range(minutes):
        for estimate, _heard in islice(listening, PER_MINUTE):
            outputs.send(estimate)
            answered += estimate.state == "ok"
        sizes.append(resident_mb())
        gc.collect()  # The subscribers of earlier brokers hold sockets.
        files.append(len(list(Path("/proc/self/fd").iterdir())))
        published += bool(broker.states)
        broker.stop()
        broker.start()
print(f"{answered} of {PER_MINUTE * minutes} readings had a position. {published} of {minutes} brokers got states.")
print(f"Resident: {sizes[0]:.1f} MB after 1 minute, {sizes[-1]:.1f} MB after {minutes}, at most {max(sizes):.1f} MB.")
print(f"Open files: {files[0]} after 1 minute, at most {max(files)}.")
sys.exit(max(sizes) - sizes[0] > 5 or published < minutes)
