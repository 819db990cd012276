import h5py
import numpy as np
import pytest
from scipy.signal import fftconvolve

from solomic import Calibration, ImportOptions, InputError, Recording, read_source
from support.lab_files import decaying, noise, positions, shared, write_sofa

RESPONSES = np.array([[decaying(seed), decaying(seed + 10)] for seed in range(3)])
ARC = [[350, 0, 2], [0, 0, 2], [10, 0, 2]]


@pytest.mark.parametrize(
    "variables",
    [
        {"SourcePosition": ARC, "spherical": ["SourcePosition"]},
        {
            "SourcePosition": [[1 + 2 * np.cos(angle), 2 * np.sin(angle), 1.5] for angle in np.radians([-10, 0, 10])],
            "ListenerPosition": [[1, 0, 1.5]],
        },
        {
            "SourcePosition": [[2, 0, 0]],
            "ListenerView": [[10, 0, 1], [0, 0, 1], [-10, 0, 1]],
            "spherical": ["ListenerView"],
        },
        {
            "SourcePosition": [[0, 2, 0]],
            "ListenerView": [[np.cos(angle), np.sin(angle), 0] for angle in np.radians([100, 90, 80])],
            "ListenerUp": [[0, 0, 1]],
        },
        {"SourcePosition": [[0, 0, 0]], "EmitterPosition": [np.transpose(ARC)], "spherical": ["EmitterPosition"]},
        {
            "SourcePosition": [[2, -1, 0]],
            "SourceView": [[0, 1, 0]],
            "EmitterPosition": [[[1], [0], [0]]],
            "ListenerView": [[10, 0, 1], [0, 0, 1], [-10, 0, 1]],
            "spherical": ["ListenerView"],
        },
        {
            "SourcePosition": [[2 * np.cos(np.radians(10)), -2 * np.sin(np.radians(10)), 0]],
            "ReceiverPosition": [[[side, side - 10, side - 20], [0] * 3, [0.09] * 3] for side in (90, -90)],
            "spherical": ["ReceiverPosition"],
        },
    ],
    ids=[
        *["source-moved", "in-room-coordinates", "listener-turned", "listener-turned-cartesian"],
        *["emitter-moved", "emitter-beside-a-turned-source", "receivers-turned"],
    ],
)
def test_an_arc_is_the_same_however_it_was_measured(tmp_path, variables):
    source = read_source(write_sofa(tmp_path / "a.sofa", RESPONSES, **variables))
    assert source.space.names == ("azimuth_deg",)
    assert positions(source) == [(-10,), (0,), (10,)]
    assert source.remarks == ("Dropped, as it never varies: elevation 0°, distance 2 m.",)
    assert all(item.labels.is_response for item in source.items)


@pytest.mark.parametrize(
    ("moved", "fixed"), [("SourcePosition", "ListenerPosition"), ("ListenerPosition", "SourcePosition")]
)
def test_places_on_a_floor_keep_the_rooms_coordinates(tmp_path, moved, fixed):
    variables = {moved: [[1, 2, 1.5], [1.5, 2, 1.5], [1, 3, 1.5]], fixed: [[4, 4, 1]]}
    source = read_source(write_sofa(tmp_path / "a.sofa", RESPONSES, **variables))
    assert source.space.names == ("x_m", "y_m")
    assert positions(source) == [(1, 2), (1.5, 2), (1, 3)]


@pytest.mark.parametrize("emitters_last", [False, True], ids=["FIRE", "FIR-E"])
def test_each_emitter_of_each_measurement_is_a_position(tmp_path, emitters_last):
    responses = np.array([[[decaying(6 * m + 3 * r + e) for e in range(3)] for r in range(2)] for m in range(2)])
    path = write_sofa(
        tmp_path / "a.sofa",
        responses.swapaxes(2, 3) if emitters_last else responses,
        SourcePosition=[[0, 0, 0]],
        EmitterPosition=np.array(ARC)[..., None],
        ListenerView=[[0, 0, 1], [-1, 0, 1]],
        Data_Delay=[[[0, 0, 0], [0, 0, 4]]],
        spherical=["EmitterPosition", "ListenerView"],
    )
    source = read_source(path)
    assert positions(source) == [(-10,), (0,), (10,), (-9,), (1,), (11,)]
    assert source.items[4].labels.source == "a.sofa #2, emitter 2"
    np.testing.assert_allclose(source.items[4].load().samples.T, responses[1, :, 1], atol=1e-6)
    np.testing.assert_allclose(source.items[5].load().samples[4:-1, 1], responses[1, 1, 2], atol=1e-6)


def test_receivers_that_move(tmp_path):
    def write(second):
        receivers = [[[0, 0.5, 1], [0] * 3, [0] * 3], [second, [0.2] * 3, [0] * 3]]
        places = {"SourcePosition": [[4, 4, 1]], "ListenerPosition": [[1, 2, 1]], "ListenerView": [[0, 1, 0]]}
        return write_sofa(tmp_path / "a.sofa", RESPONSES, ReceiverPosition=receivers, **places)

    source = read_source(write([0, 0.5, 1]))
    assert (source.space.names, positions(source)) == (("y_m",), [(2,), (2.5,), (3,)])
    with pytest.raises(InputError, match="move against each other"):
        read_source(write([0, 0, 0]))
    assert positions(read_source(write([0, 0, 0]), ImportOptions(channels=(1,)))) == [(2,), (2.5,), (3,)]


def test_channels_and_their_delays(tmp_path):
    path = write_sofa(
        tmp_path / "a.sofa", RESPONSES, SourcePosition=ARC, spherical=["SourcePosition"], Data_Delay=[[2, 7]]
    )
    both = read_source(path).items[1].load().samples
    np.testing.assert_allclose(both[:-6, 0], RESPONSES[1, 0], atol=1e-6)
    np.testing.assert_allclose(both[5:-1, 1], RESPONSES[1, 1], atol=1e-6)
    right = read_source(path, ImportOptions(channels=(2,))).items[1].load().samples
    np.testing.assert_allclose(right, RESPONSES[1, 1:].T, atol=1e-6)


def test_what_cannot_be_a_calibration_is_named(tmp_path):
    path = tmp_path / "a.sofa"
    for responses, variables, message in [
        (RESPONSES, {"SourcePosition": [[1, 0, 0]]}, "of one position"),
        (RESPONSES, {"SourcePosition": ARC, "ListenerPosition": np.eye(3)}, "Both the source and the listener move"),
        (RESPONSES, {"SourcePosition": ARC[:2]}, "damaged"),
        (np.ones((3, 2, 2, 50)), {"SourcePosition": ARC}, "several loudspeakers"),
    ]:
        with pytest.raises(InputError, match=message):
            read_source(write_sofa(path, responses, **variables))
    h5py.File(path, "w").close()
    with pytest.raises(InputError, match="no impulse responses"):
        read_source(path)
    path.write_text("<html>Not found</html>")
    with pytest.raises(InputError, match="not a SOFA file"):
        read_source(path)


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("UniS_Room_A_BRIR_16k", "37 impulse responses at 37 positions: azimuth -90° to 90°."),
        ("KEMAR_HRTFs_lfcorr", "360 impulse responses at 360 positions: azimuth 0° to 359°."),
        ("mit_kemar_normal_pinna", "710 positions: azimuth 0° to 355°, elevation -40° to 90°."),
        ("FHK_HRIR_L2354", "2,354 positions: azimuth 0° to 358.688°, elevation -90° to 90°."),
    ],
)
def test_published_files(name, summary):
    assert read_source(shared(f"files/sofa/{name}.sofa")).summary().endswith(summary)


def test_a_measured_room_localizes_noise_played_through_it(tmp_path):
    path = shared("files/sofa/UniS_Room_A_BRIR_16k.sofa")
    with h5py.File(path) as file, Calibration.from_files(tmp_path / "room.h5", path) as calibration:
        calibration.train()
        for row, azimuth in ((3, -75), (17, -5), (30, 60)):
            heard = fftconvolve(noise(row, 2, rate=16000), file["Data.IR"][row].T, axes=0)
            assert calibration.locate(Recording(heard, 16000)).position["azimuth_deg"] == pytest.approx(azimuth, abs=1)
