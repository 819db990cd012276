import os
import weakref
from functools import partial

import av
import numpy as np
import pytest
import soundfile

from solomic import Calibration, InputError, Recording, read_audio, read_source
from solomic.data.take import Incoming, Labels
from solomic.io.audio import SUFFIXES, audio_info, parse_channels, read_blocks
from solomic.project import intake
from support.lab_files import RATE, noise, shared, write_manifest, write_noises


@pytest.mark.parametrize(
    ("name", "container", "subtype", "tolerance"),
    [
        ("a.wav", "WAV", "PCM_24", 1e-6),
        ("a.WAV", "WAV", "FLOAT", 0),
        ("a.wav", "WAVEX", "PCM_16", 1e-4),
        ("a.wav", "RF64", "PCM_32", 1e-7),
        ("a.flac", "FLAC", "PCM_24", 1e-6),
        ("a.aif", "AIFF", "PCM_16", 1e-4),
        ("a.ogg", "OGG", "VORBIS", 0.1),
    ],
)
def test_every_format_gives_the_same_samples(tmp_path, name, container, subtype, tolerance):
    samples = 0.5 * np.sin(np.outer(np.arange(100_000), [0.1, 0.13]), dtype=np.float32)
    soundfile.write(tmp_path / name, samples, 22050, subtype, format=container)
    recording = read_audio(tmp_path / name)
    assert recording.rate == 22050
    np.testing.assert_allclose(recording.samples, samples, atol=tolerance, rtol=0)


def test_channels_count_from_one_and_come_in_the_order_asked(tmp_path):
    samples = noise(seconds=9, channels=12)
    soundfile.write(tmp_path / "a.wav", samples, RATE, "FLOAT")
    np.testing.assert_array_equal(read_audio(tmp_path / "a.wav", parse_channels("12, 1")).samples, samples[:, [11, 0]])
    with pytest.raises(InputError, match=r"a\.wav: The recording has 12 channels. Choose 1 to 8"):
        read_audio(tmp_path / "a.wav")
    for wrong in ([0], [13], [2, 2]):
        with pytest.raises(InputError, match="It has 12 channel"):
            read_audio(tmp_path / "a.wav", wrong)


def test_a_long_file_is_refused_whole_and_read_in_blocks(tmp_path):
    samples = noise(seconds=301)
    soundfile.write(tmp_path / "long.wav", samples, RATE, "FLOAT")
    with pytest.raises(InputError, match="lasts 301 s"):
        read_audio(tmp_path / "long.wav")
    assert audio_info(tmp_path / "long.wav").seconds == 301
    blocks = list(read_blocks(tmp_path / "long.wav", 100))
    assert [block.seconds for block in blocks] == [100, 100, 100, 1]
    np.testing.assert_array_equal(np.concatenate([block.samples for block in blocks]), samples)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wav", None, "There is no file"),
        ("a.wav", b"", "it is empty"),
        ("a.wav", b"text" * 50, "of an unknown format"),
        ("a.raw", b"ffconcat version 1.0\nfile b.wav\n", "of an unknown format"),
    ],
)
def test_what_is_no_audio_is_named(tmp_path, name, content, cause):
    write_noises(tmp_path, "b.wav")
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_audio(tmp_path / name)


def tones(seconds=2, channels=1, rate=16000):
    turns = np.outer(np.arange(round(seconds * rate)), 300 + 170 * np.arange(channels)) / rate
    return (0.4 * np.sin(2 * np.pi * turns)).astype(np.float32)


class Pipe:
    """The writer cannot go back to finish the header."""

    def __init__(self, file):
        self.write = file.write


def encode(path, samples, container, codec, piped=False, rate=16000, bits=None, **options):
    layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[samples.shape[1]]
    with path.open("wb") as file, av.open(Pipe(file) if piped else file, "w", container, options=options) as output:
        extra = {"bits_per_raw_sample": str(bits), "strict": "-2"} if bits else {}
        stream = output.add_stream(codec, rate, layout=layout, options=extra)
        if bits:
            stream.codec_context.format = "s32"
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", layout)
        frame.sample_rate, frame.pts = rate, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64", "W64", "AIFF", "CAF", "FLAC", "AU", "RIFX"])
def test_lossless_files_keep_the_digest_that_libsndfile_gave_stored_takes(tmp_path, container):
    container, endian = ("WAV", "BIG") if container == "RIFX" else (container, "FILE")
    kinds = {"PCM_U8", "PCM_S8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"}
    for subtype in kinds & set(soundfile.available_subtypes(container)):
        soundfile.write(tmp_path / "a", noise(channels=3).astype(float) / 0.7, RATE, subtype, endian, container)
        recording = read_audio(tmp_path / "a")
        assert recording.digest() == Recording(*soundfile.read(tmp_path / "a", dtype="float32")).digest(), subtype
        assert not recording.remark


@pytest.mark.parametrize("name", ["az10.mp3", "az10.ogg"])
def test_a_lossy_file_that_another_decoder_imported_is_not_imported_again(tmp_path, name):
    soundfile.write(tmp_path / name, noise(seconds=5), RATE)
    earlier = Recording(np.pad(soundfile.read(tmp_path / name, dtype="float32")[0], (0, 768)), RATE)
    labels = read_source([tmp_path / name]).items[0].labels
    with Calibration.create(tmp_path / "room.h5") as calibration:
        assert calibration.project.store(earlier, labels).digest != read_audio(tmp_path / name).digest()
        assert calibration.import_files([tmp_path / name]).duplicates == 1
    with Calibration.create(tmp_path / "other.h5") as calibration:
        calibration.project.store(Recording(noise(5, 5), RATE), labels)
        assert calibration.import_files([tmp_path / name]).duplicates == 0


@pytest.mark.parametrize(
    ("name", "container", "codec", "channels", "options"),
    [
        ("phone.m4a", "ipod", "aac", 2, {}),
        ("lossless.m4a", "ipod", "alac", 2, {}),
        ("eight.m4a", "ipod", "aac", 8, {}),
        ("browser.webm", "webm", "libopus", 1, {"piped": True, "rate": 48000}),
        ("no-length.flac", "flac", "flac", 1, {"piped": True}),
        ("32-bit.flac", "flac", "flac", 1, {"bits": 32}),
        ("camera.ts", "mpegts", "aac", 2, {}),
        ("camera.mkv", "matroska", "aac", 1, {}),
        ("camera.mov", "mov", "pcm_s16be", 2, {}),
        ("camera.avi", "avi", "pcm_s16le", 1, {}),
        ("lossless.caf", "caf", "alac", 1, {}),
        ("no-xing.mp3", "mp3", "libmp3lame", 1, {"write_xing": "0"}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_files_as_people_have_them_are_read_whole(tmp_path, name, container, codec, channels, options):
    samples = tones(2, channels, options.get("rate", 16000))
    recording = read_audio(encode(tmp_path / name, samples, container, codec, **options))
    assert (recording.channels, recording.remark) == (channels, "")
    assert name.endswith(SUFFIXES)
    assert 2 <= recording.seconds == audio_info(tmp_path / name).seconds < 2.2
    assert recording.level_db == pytest.approx(Recording(samples, 16000).level_db, abs=1)
    assert np.abs(np.fft.rfft(recording.samples[:, 0], recording.rate)).argmax() == 300


@pytest.mark.parametrize("stated", [0, 2**32 - 1])
def test_a_wav_whose_header_was_never_finished(tmp_path, stated):
    path = write_noises(tmp_path, "a.wav", seconds=4) / "a.wav"
    whole, content = read_audio(path), bytearray(path.read_bytes())
    content[4:8] = content[40:44] = stated.to_bytes(4, "little")
    path.write_bytes(content)
    assert read_audio(path).digest() == whole.digest()
    assert "never finished; 4.00 s" in read_audio(path).remark


@pytest.mark.parametrize(("container", "subtype"), [("WAV", "PCM_U8"), ("RF64", "FLOAT"), ("AIFF", "PCM_24")])
def test_sound_beyond_a_stale_length_is_read_and_tags_there_are_not(tmp_path, container, subtype):
    samples = noise(seconds=40, channels=2)
    for name, frames in (("whole", None), ("first", RATE)):
        soundfile.write(tmp_path / name, samples[:frames], RATE, subtype, format=container)
    header, whole = (tmp_path / "first").read_bytes()[:200], (tmp_path / "whole").read_bytes()
    (tmp_path / "stale").write_bytes(header + whole[200:])
    stale, expected = read_audio(tmp_path / "stale"), read_audio(tmp_path / "whole")
    assert (stale.digest(), "never finished" in stale.remark) == (expected.digest(), True)
    np.testing.assert_array_equal(
        read_audio(tmp_path / "stale", span=(300_000, 300_099)).samples, stale.samples[300_000:300_099]
    )
    picture = np.random.default_rng(0).bytes(9000)
    for tail in (b"iXML" + (9000).to_bytes(4, "big" if container == "AIFF" else "little"), b"ID3\4\0\0\0\0\0\0"):
        (tmp_path / "tagged").write_bytes(whole + tail + picture)
        tagged = read_audio(tmp_path / "tagged")
        assert (tagged.digest(), tagged.remark) == (expected.digest(), "")


@pytest.mark.parametrize("writer", ["VORBIS", "OPUS", "ffmpeg"])
def test_an_ogg_file_s_channels_keep_the_order_that_they_were_saved_in(tmp_path, writer):
    pitches = np.arange(40, 100, 10)  # Encoders keep only the bass of one of the six.
    path, samples = (
        tmp_path / "a.ogg",
        0.3 * np.sin(np.outer(np.arange(48000) / 48000, 2 * np.pi * pitches), dtype="f4"),
    )
    if writer == "ffmpeg":
        encode(path, samples, "ogg", "libopus", rate=48000)
    else:
        soundfile.write(path, samples, 48000, writer)
    recording = read_audio(path)
    assert np.abs(np.fft.rfft(recording.samples.T, 48000)).argmax(1).tolist() == pitches.tolist()
    assert not recording.remark


def test_the_default_track_is_read(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as output:
        streams = [output.add_stream("aac", 16000, layout=layout) for layout in ("stereo", "mono")]
        streams[1].disposition = av.stream.Disposition.default
        for stream, channels in zip(streams, (2, 1), strict=True):
            frame = av.AudioFrame.from_ndarray(tones(1, channels).reshape(1, -1), "flt", f"{channels}c")
            frame.sample_rate, frame.pts = 16000, 0
            output.mux([*stream.encode(frame), *stream.encode(None)])
    assert read_audio(tmp_path / "a.mp4").channels == 1


def saved(folder, kind, seconds):
    """As libsndfile or FFmpeg writes it."""
    path, samples = folder / f"a.{kind.split()[0]}", noise(seconds=seconds)
    by_ffmpeg = {
        "m4a": ("ipod", "aac"),
        "mka": ("matroska", "flac"),
        "webm": ("webm", "libopus"),
        "ts": ("mpegts", "aac"),
    }
    if kind in by_ffmpeg:
        return encode(path, samples, *by_ffmpeg[kind], rate=RATE)
    soundfile.write(path, samples, RATE, *kind.split()[1:])
    return path


def test_alac_in_caf_is_read_to_its_last_frame(tmp_path):
    recording = read_audio(saved(tmp_path, "caf ALAC_16", 1.125))
    assert (recording.frames, recording.remark) == (1.125 * RATE, "")


@pytest.mark.parametrize("kind", ["wav", "wav MS_ADPCM", "rf64", "w64", "flac", "aiff", "caf", "mp3", "mka", "webm"])
def test_a_file_that_was_cut_off_is_read_with_a_remark(tmp_path, kind):
    path = saved(tmp_path, kind, 8)
    whole = read_audio(path)
    os.truncate(path, path.stat().st_size // 2 // 4096 * 4096 + 44)
    cut = read_audio(path)
    assert (whole.remark, "cut off" in cut.remark) == ("", True)
    assert 1.5 < cut.seconds < 4.5
    np.testing.assert_array_equal(cut.samples[:RATE], whole.samples[:RATE])


@pytest.mark.parametrize("kind", ["wav", "wav IMA_ADPCM", "flac", "aiff", "mp3", "ogg", "m4a", "ts"])
def test_a_span_is_that_part_of_the_whole(tmp_path, kind):
    path = saved(tmp_path, kind, 40)
    whole = read_audio(path).samples
    for start in (77, 270_001, 311_000):
        part = read_audio(path, span=(start, start + 8000)).samples
        assert np.std(part - whole[start : start + 8000]) <= (0.05 if kind in ("m4a", "ts") else 1e-6)


def test_names_and_tags_in_any_encoding(tmp_path):
    with soundfile.SoundFile(tmp_path / "a.wav", "w", RATE, 1) as file:
        file.title = "T?r"
        file.write(noise())
    path = tmp_path / "Tür 50%d; ü.wav"
    path.write_bytes((tmp_path / "a.wav").read_bytes().replace(b"T?r", b"T\xfcr"))
    assert read_audio(path).digest() == read_audio(tmp_path / "a.wav").digest()


@pytest.mark.parametrize(("scale", "subtype"), [(1e29, "FLOAT"), (1e12, "FLOAT"), (1e300, "DOUBLE")])
@pytest.mark.filterwarnings("error")
def test_samples_far_beyond_full_scale_are_refused(tmp_path, scale, subtype):
    samples = noise().astype(float) * scale
    soundfile.write(tmp_path / "huge.wav", samples, RATE, subtype)
    with pytest.raises(InputError, match=r"huge\.wav: The recording.* Record or export it again|huge\.wav: .* reach"):
        read_audio(tmp_path / "huge.wav")
    with pytest.raises(InputError, match="where full scale is 1"):
        Recording(samples, RATE)


def test_a_huge_take_that_is_stored_already_can_still_be_read(tmp_path):
    with Calibration.create(tmp_path / "room.h5") as calibration:
        take = calibration.project.store(Recording.accepted(noise() * 1e12, RATE), Labels(position=(0,)))
        assert calibration.audio(take).digest() == take.digest


def test_files_of_several_microphones_are_read_side_by_side(tmp_path):
    samples = noise(channels=3)
    paths = [tmp_path / "a.wav", tmp_path / "b.wav"]
    soundfile.write(paths[0], samples[:, :2], RATE, "FLOAT")
    soundfile.write(paths[1], samples[:, 2], RATE, "FLOAT")
    np.testing.assert_array_equal(read_audio(paths).samples, samples)
    np.testing.assert_array_equal(read_audio(paths, [3, 1]).samples, samples[:, [2, 0]])
    np.testing.assert_array_equal(read_audio(paths, [3]).samples, samples[:, [2]])
    for rate, frames, cause in ((RATE, -1, "differ in length"), (2 * RATE, None, "differ in sample rate")):
        soundfile.write(paths[1], samples[:frames, 2], rate, "FLOAT")
        with pytest.raises(InputError, match=rf"a\.wav \+ .*b\.wav: They {cause}"):
            read_audio(paths)


def test_large_takes_are_imported_one_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "_READ_AHEAD_BYTES", 1000)
    alive = weakref.WeakSet()

    def load(seed):
        assert not alive
        alive.add(recording := Recording(noise(seed), RATE))
        return recording

    with Calibration.create(tmp_path / "room.h5") as calibration:
        incoming = [Incoming(Labels(position=(seed,)), partial(load, seed)) for seed in range(5)]
        assert len(calibration.project.store_all(incoming).added) == 5


def test_mixed_rates_and_formats_make_one_project(tmp_path):
    write_noises(tmp_path, "a.wav", rate=48000)
    write_noises(tmp_path, "b.flac", rate=22050)
    manifest = write_manifest(tmp_path, "file,azimuth_deg\na.wav,0\nb.flac,5\n")
    with Calibration.from_files(tmp_path / "room.h5", manifest) as calibration:
        assert [take.rate for take in calibration.takes] == [48000, 22050]


def test_files_of_other_programs():
    refused = []
    for path in sorted(shared("files/audio").glob("*")):
        try:
            assert read_audio(path).frames == soundfile.info(path).frames
        except InputError as error:
            assert "Save it again as WAV" in str(error)
            refused += [path.name] * (path.suffix != ".txt")
    assert refused == ["test-8000Hz-le-3ch-5S-36bit.wav"]


@pytest.mark.parametrize("kind", [order + sign + size for order in "<>" for sign in "iu" for size in "1248"])
def test_integer_samples_of_every_type_have_full_scale_at_one(kind):
    meant = np.array([-1, -0.5, 0, 0.25, 0.75])
    samples = ((meant + ("u" in kind)) * 2.0 ** (8 * int(kind[2]) - 1)).astype(kind)
    np.testing.assert_array_equal(Recording(samples, RATE).samples[:, 0], meant)


def test_16_bit_values_in_a_list_of_integers_are_not_taken_for_silence():
    with pytest.raises(InputError, match="64-bit integers"):
        Recording([0, 12_000, -30_000], RATE)
