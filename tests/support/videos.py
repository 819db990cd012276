"""Videos whose sound starts late, drops out or has several tracks."""

from fractions import Fraction

import av
import numpy as np

CODECS = {  # by ending: of the picture, and of the sound
    "mp4": ("mpeg4", "aac"),
    "mov": ("mpeg4", "aac"),
    "mkv": ("mpeg4", "flac"),
    "webm": ("libvpx", "libopus"),
    "ts": ("mpeg2video", "aac"),
    "mpg": ("mpeg2video", "mp2"),
    "flv": ("flv", "aac"),
    "wmv": ("wmv2", "wmav2"),
    "avi": ("mpeg4", "mp2"),
}


def write_video(path, seconds, *tracks, rate=16000, start=0, titles=()):
    """Each track is a list of (time, mono samples). `start` is the first picture's timestamp."""
    picture_codec, sound_codec = CODECS[path.suffix[1:]]
    with av.open(path, "w") as output:
        picture = output.add_stream(picture_codec, 25, width=16, height=16)
        # At 64 kbit/s, the AAC encoder of PyAV 19.1 never returns from a pure tone.
        sounds = [output.add_stream(sound_codec, rate, layout="mono", bit_rate=48000) for _ in tracks]
        for sound, title in zip(sounds, titles, strict=False):
            sound.metadata["title"] = title
        output.start_encoding()
        packets = []
        for number in range(25 * start, 25 * (start + seconds)):
            frame = av.VideoFrame.from_ndarray(np.zeros((24, 16), np.uint8), "yuv420p")
            frame.pts = number
            packets += picture.encode(frame)
        packets += picture.encode(None)
        for sound, track in zip(sounds, tracks, strict=True):
            packets += _sound_packets(sound, track, rate, start)
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _sound_packets(stream, track, rate, start):
    """Encode unbroken sound, and keep the packets of the times at which there is some."""
    samples = np.zeros(max(round(time * rate) + len(part) for time, part in track), np.float32)
    for time, part in track:
        samples[round(time * rate) :][: len(part)] = part
    frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
    frame.sample_rate, frame.pts, frame.time_base = rate, start * rate, Fraction(1, rate)
    return [
        packet
        for packet in (*stream.encode(frame), *stream.encode(None))
        if any(-0.1 < packet.pts * packet.time_base - start - time < len(part) / rate for time, part in track)
    ]
