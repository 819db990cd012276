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
from contextlib import suppress
from functools import partial
from typing import Any

_BLOCK_FRAMES = 1024
# Where nothing is played, a block is one reading of a listener, which then wakes no more often than it must.
_LISTENING_BLOCKS_PER_SECOND = 10
# Shorter buffers lose samples on a busy machine, at times without saying so.
_LATENCY_SECONDS = 0.2
_CLOSING_SECONDS = 0.5
_START_ATTEMPTS = 6
_PROVING_BLOCKS = 3
_SERVER_DEVICES = ("pulse", "pipewire")
_UNPLUGGED = "the microphone was unplugged"
SERVER_MARK = "(sound server)"

Send = Callable[[str, Any], None]
End = tuple[int, int]  # a device's index, and how many of its channels to open


def serve_portaudio() -> None:
    """List the devices on standard output, serve one request from standard input, and end the process."""
    requests, replies = os.fdopen(0, "rb", closefd=False), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Drivers print.

    def send(kind: str, value: Any) -> None:
        pickle.dump((kind, value), replies)
        replies.flush()

    inbox: queue.SimpleQueue = queue.SimpleQueue()
    released = threading.Event()

    def read() -> None:
        try:
            with suppress(EOFError):
                while True:
                    inbox.put(pickle.load(requests))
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
        found = [
            {**one, "hostapi": apis[one["hostapi"]]}
            | {f"default_{end}": one["index"] == sounddevice.default.device[end] for end in ("input", "output")}
            for one in sounddevice.query_devices()
        ]
        server = _sound_server(found)
        send("devices", _with_microphones(found, server) if server else found)
        if request := inbox.get():
            api = found[(request["source"] or request["sink"])[0]]["hostapi"]
            # Left alone, WASAPI refuses any rate but the one set in the system's sound settings.
            extras = sounddevice.WasapiSettings(auto_convert=True) if api == "Windows WASAPI" else None
            if "rates" in request:
                send("rate", _common_rate(sounddevice, extras, **request))
                return
            lost = threading.Event()
            if microphone := request.pop("microphone", ""):
                _hold_to(server, microphone, lost)
            _stream(sounddevice, send, inbox, released, lost, extras, **request)
    except Exception as error:
        send("error", str(error))
    finally:
        os._exit(0)


def _sound_server(found: list[dict[str, Any]]) -> Any:
    """A connection to PulseAudio, or to PipeWire in its place. None where there is neither."""
    if not any(one["name"] in _SERVER_DEVICES for one in found):
        return None
    try:
        import pulsectl

        server = pulsectl.Pulse("Solomic", connect=False)
        server.connect(autospawn=False)
    except Exception:  # The library, the system's part of it, or the server may be missing.
        return None
    return server


def _with_microphones(found: list[dict[str, Any]], server: Any) -> list[dict[str, Any]]:
    """Give each microphone behind a sound server an entry of its own.

    ALSA shows the server as one device, which is whatever microphone it likes.
    """
    heard = {source.name: source for source in server.source_list() if not source.name.endswith(".monitor")}
    usual = os.environ.get("PULSE_SOURCE") or server.server_info().default_source_name
    doors = [one for name in (*_SERVER_DEVICES, "default") for one in found if one["name"] == name]
    for door in doors:
        door["microphone"] = usual if usual in heard else ""
    own = [
        doors[0]
        | {"name": f"{source.description} {SERVER_MARK}", "microphone": source.name, "default_output": False}
        | {"default_input": source.name == usual, "max_input_channels": source.channel_count, "max_output_channels": 0}
        for source in heard.values()
    ]
    return own + found


def _hold_to(server: Any, microphone: str, lost: threading.Event) -> None:
    """Set `lost` when a microphone is unplugged. The server would move its stream to another and say nothing."""
    os.environ["PULSE_SOURCE"] = os.environ["PIPEWIRE_NODE"] = microphone
    index = {source.name: source.index for source in (server.source_list() if server else ())}.get(microphone)
    if index is None:
        raise LookupError(_UNPLUGGED)
    server.event_mask_set("source")
    server.event_callback_set(lambda event: lost.set() if event.t == "remove" and event.index == index else None)

    def watch() -> None:
        with suppress(Exception):  # A server that dies ends the stream too.
            server.event_listen()

    threading.Thread(target=watch, daemon=True).start()


def _common_rate(sounddevice: Any, extras: Any, rates: list[int], source: End, sink: End | None) -> int | None:
    for rate in rates:
        with suppress(sounddevice.PortAudioError):
            sounddevice.check_input_settings(*source, "float32", extras, rate)
            if sink:
                sounddevice.check_output_settings(*sink, "float32", extras, rate)
            return rate
    return None


def _stream(
    sounddevice: Any,
    send: Send,
    later: queue.SimpleQueue,
    released: threading.Event,
    lost: threading.Event,
    extras: Any,
    rate: int,
    source: End | None,
    sink: End | None,
    sound: bytes = b"",
    channels: tuple[int, ...] = (),
    loop_from: int | None = None,
) -> None:
    """Play the sound on the sink's `channels`, then the `later` ones, and send what the source hears, if any."""
    heard: queue.SimpleQueue = queue.SimpleQueue()
    samples, played = memoryview(sound).cast("f"), 0

    def hear(incoming: Any, frames: int, times: Any, status: Any) -> None:
        # How long ago the block's last frame was heard. Some host APIs leave their times at zero.
        age = times.currentTime - times.inputBufferAdcTime - frames / rate if times else 0
        heard.put((bytes(incoming), bool(status), time.monotonic() - (age if 0 < age < 1 else 0)))

    def hear_and_play(incoming: Any, outgoing: Any, frames: int, times: Any, status: Any) -> None:
        nonlocal samples, played
        hear(incoming, frames, times, status)
        outgoing[:] = bytes(len(outgoing))
        interleaved, done = memoryview(outgoing).cast("f"), 0
        width = len(interleaved) // frames
        while done < frames and not released.is_set():
            if played == len(samples):
                if later.empty() or not (request := later.get()):
                    break
                samples, played = memoryview(request["sound"]).cast("f"), 0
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
            _BLOCK_FRAMES if sink else rate // _LISTENING_BLOCKS_PER_SECOND,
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
        if lost.is_set():
            send("error", _UNPLUGGED)
            break
        try:
            send("block", heard.get(timeout=0.25))
        except queue.Empty:
            if not stream.active:
                send("error", "the stream ended")
                break
    stream.abort()
    stream.close()


if __name__ == "__main__":
    serve_portaudio()
