import os

import numpy as np
import pytest
import soundfile

from solomic import Calibration, InputError, read_audio
from solomic.exchange.audio import audio_info, parse_channels, read_blocks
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
    samples = 0.5 * np.sin(np.outer(np.arange(4000), [0.1, 0.13]), dtype=np.float32)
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
        ("a.wav", b"text" * 50, "Format not recognised"),
        ("a.raw", b"text" * 50, "no header"),
    ],
)
def test_what_is_no_audio_is_named(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_audio(tmp_path / name)


def test_a_flac_that_was_cut_off_is_refused(tmp_path):
    path = write_noises(tmp_path, "a.flac", seconds=3) / "a.flac"
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(InputError, match="cannot be read as audio"):
        read_audio(path)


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
