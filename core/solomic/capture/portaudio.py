"""The process that talks to PortAudio, whose calls can hang for good when a device freezes.

It serves one request and ends as soon as its standard input closes, so no sound outlives its parent.
It is run as a script and imports nothing of Solomic or NumPy, because one starts for every take.
"""

import os
import pickle
import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

_BLOCK_FRAMES = 1024
# Shorter buffers lose samples on a busy machine, at times without saying so.
_LATENCY_SECONDS = 0.2
_CLOSING_SECONDS = 0.5
_START_ATTEMPTS = 6
_PROVING_BLOCKS = 3

Send = Callable[[str, Any], None]
End = tuple[int, int]  # a device's index, and how many of its channels to open


def serve() -> None:
    requests, replies = os.fdopen(0, "rb", closefd=False), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Drivers print.

    def send(kind: str, value: Any) -> None:
        pickle.dump((kind, value), replies)
        replies.flush()

    inbox: queue.SimpleQueue = queue.SimpleQueue()
    released = threading.Event()

    def read() -> None:
        try:
            inbox.put(pickle.load(requests))
            requests.read()
        finally:
            released.set()
            inbox.put(None)
            time.sleep(_CLOSING_SECONDS)
            os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    try:
        try:
            import sounddevice
        except OSError as error:
            send("missing", str(error))
            return
        apis = [api["name"] for api in sounddevice.query_hostapis()]
        speaker = sounddevice.default.device["output"]
        found = sounddevice.query_devices()
        send("devices", [{**one, "hostapi": apis[one["hostapi"]], "default": one["index"] == speaker} for one in found])
        if request := inbox.get():
            api = apis[found[(request["source"] or request["sink"])[0]]["hostapi"]]
            # Left alone, WASAPI refuses any rate but the one set in the system's sound settings.
            extras = sounddevice.WasapiSettings(auto_convert=True) if api == "Windows WASAPI" else None
            _stream(sounddevice, send, released, extras, **request)
    except Exception as error:
        send("error", str(error))
    finally:
        os._exit(0)


def _stream(
    sounddevice: Any,
    send: Send,
    released: threading.Event,
    extras: Any,
    rate: int,
    source: End | None,
    sink: End | None,
    sound: bytes = b"",
    channels: tuple[int, ...] = (),
    loop_from: int | None = None,
) -> None:
    """Play the sound on the sink's `channels`, and send what the source hears: empty blocks if there is none."""
    heard: queue.SimpleQueue = queue.SimpleQueue()
    samples, played = memoryview(sound).cast("f"), 0

    def hear(incoming: Any, frames: int, times: Any, status: Any) -> None:
        # How long ago the block's last frame was heard. Some host APIs leave their times at zero.
        age = times.currentTime - times.inputBufferAdcTime - frames / rate if times else 0
        heard.put((bytes(incoming), bool(status), time.monotonic() - (age if 0 < age < 1 else 0)))

    def hear_and_play(incoming: Any, outgoing: Any, frames: int, times: Any, status: Any) -> None:
        nonlocal played
        hear(incoming, frames, times, status)
        outgoing[:] = bytes(len(outgoing))
        interleaved, done = memoryview(outgoing).cast("f"), 0
        width = len(interleaved) // frames
        while done < frames and played < len(samples) and not released.is_set():
            count = min(frames - done, len(samples) - played)
            for channel in channels:
                interleaved[channel::width][done : done + count] = samples[played : played + count]
            done, played = done + count, played + count
            if played == len(samples) and loop_from is not None:
                played = loop_from

    end: Any
    callback: Callable[..., None]
    if source and sink:
        kind, end, callback = sounddevice.RawStream, tuple(zip(source, sink, strict=True)), hear_and_play
    elif source:
        kind, end, callback = sounddevice.RawInputStream, source, hear
    else:
        kind, end, callback = sounddevice.RawOutputStream, sink, partial(hear_and_play, b"")
    # On a busy machine, about one stream in twenty ends as it starts, without an error.
    for attempts_left in reversed(range(_START_ATTEMPTS)):
        stream = kind(
            rate,
            _BLOCK_FRAMES,
            *end,
            dtype="float32",
            latency=_LATENCY_SECONDS,
            extra_settings=extras,
            callback=callback,
        )
        stream.start()
        while stream.active and heard.qsize() < _PROVING_BLOCKS and not released.is_set():
            time.sleep(0.01)
        if stream.active or released.is_set() or not attempts_left:
            break
        stream.close()
        heard, played = queue.SimpleQueue(), 0
    while not released.is_set():
        try:
            send("block", heard.get(timeout=0.05))
        except queue.Empty:
            if not stream.active:
                send("error", "the stream ended")
                break
    stream.abort()
    stream.close()


if __name__ == "__main__":
    serve()
