import json

import h5py
import numpy as np
import pytest

from solomic import Calibration, Cancelled, InputError, ModelError, Plan, ProjectError, Recording, Settings, limits
from solomic.data.take import VIRTUAL_ROOM, Incoming, Labels
from support.lab_files import RATE, noise
from support.released import released
from support.virtual_room import heard_at


def incoming(seed, angle, **options):
    return Incoming(Labels(position=(angle,), source=f"{seed}.wav"), lambda: Recording(noise(seed, **options), RATE))


@pytest.fixture
def project(tmp_path):
    with Calibration.create(tmp_path / "room.h5") as calibration:
        calibration.project.store_all([incoming(seed, seed % 3) for seed in range(6)])
        yield calibration


def reopened(calibration):
    return Calibration.open(calibration.path, read_only=True)


def test_everything_comes_back_as_it_was_stored(project):
    project.set_plan(Plan.grid(project.space, [(0, 2, 1)], 3, 2))
    project.project.set_setup({"Microphone": "Brüel & Kjær"})
    project.annotate([2], "Tür zu, 2°")
    project.relabel({1: None})
    again = reopened(project)
    assert again.status.contents == project.status.contents
    assert [take.pass_number for take in again.takes] == [1, 1, 1, 2, 2, 2]
    assert np.array_equal(again.audio(again.project.take(5)).samples, noise(4))


def test_a_stored_model_answers_as_the_trained_one(project_copy):
    query = heard_at(21.3)
    assert project_copy.train().locate(query) == reopened(project_copy).locate(query)


def test_a_recording_is_imported_once_and_a_second_label_is_a_conflict(project):
    assert project.project.store_all([incoming(1, 361), incoming(7, 7), incoming(7, 7)]).duplicates == 2
    with pytest.raises(InputError, match=r"1.wav is labelled 5°.*take 2 \(1.wav\), labelled 1°"):
        project.project.store_all([incoming(8, 8), incoming(1, 5)])
    assert len(reopened(project).takes) == 7


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (incoming(9, 9, seconds=0.1), "9.wav: The recording is too short"),
        (incoming(9, 9, channels=2), "has 2 channel"),
        (incoming(9, np.nan), "ordinary number"),
        (Incoming(Labels(position=(9,)), lambda: Recording(np.full(RATE, 0.25), RATE)), "silent"),
    ],
)
def test_a_failed_import_adds_nothing(project, bad, words):
    before = project.path.read_bytes()
    with pytest.raises(InputError, match=words):
        project.project.store_all([incoming(8, 8), bad])
    assert project.path.read_bytes() == before
    assert len(project.takes) == 6


def test_cancelled_jobs_change_nothing(project):
    def cancel(stage, share):
        if share > 0.6:
            raise Cancelled

    before = project.path.read_bytes()
    with pytest.raises(Cancelled):
        project.project.store_all([incoming(seed, 5) for seed in range(10, 15)], cancel)
    with pytest.raises(Cancelled):
        project.train(progress=cancel)
    assert project.path.read_bytes() == before


def test_too_many_takes_are_refused_before_any_is_read(project):
    unreadable = Incoming(Labels(position=(1,)), lambda: 1 / 0)
    with pytest.raises(InputError, match="holds 20,000"):
        project.project.store_all([unreadable] * (limits.MAX_TAKES + 1))


def test_a_model_is_stale_exactly_while_its_takes_differ(project):
    with pytest.raises(ModelError, match="no model yet"):
        project.locate(Recording(noise(), RATE))
    project.train()
    project.annotate([1], "a note changes no sound")
    assert reopened(project).status.model == "current"
    for change in (lambda: project.exclude([1]), lambda: project.relabel({1: 9})):
        change()
        with pytest.raises(ModelError, match="out of date"):
            reopened(project).locate(Recording(noise(), RATE))
        project.undo()
        assert reopened(project).status.model == "current"
    project.add(Recording(noise(9), RATE), 1)
    assert reopened(project).status.model == "stale"


def test_a_change_of_settings_is_undone_with_its_model(project):
    automatic = project.train().diffusion.epsilon
    project.train(Settings(epsilon=3 * automatic))
    project.undo()
    assert (reopened(project).project.settings, reopened(project).model.diffusion.epsilon) == (Settings(), automatic)
    project.redo()
    assert reopened(project).model.diffusion.epsilon == 3 * automatic


def test_training_again_reuses_the_old_models_space(project_copy):
    size = project_copy.path.stat().st_size
    for _ in range(2):
        project_copy.train()
    assert project_copy.path.stat().st_size < size + project_copy.model.localizer.field.features.nbytes


def test_a_distance_of_0_for_all_takes_is_named(tmp_path):
    with Calibration.create(tmp_path / "room.h5", ["azimuth_deg", "distance_m"]) as calibration:
        for angle in range(4):
            calibration.add(Recording(noise(angle), RATE), (angle, 0))
        with pytest.raises(ModelError, match="distance of 0 m"):
            calibration.train()


def test_a_recording_just_too_long_is_not_told_to_keep_its_length():
    with pytest.raises(InputError, match=r"lasts 300\.1 s\. Cut it to at most 300 s"):
        limits.check_audio(300 * RATE + 1, RATE, 1)


def test_real_and_simulated_takes_are_kept_apart(project, tmp_path):
    with pytest.raises(InputError, match="are real, and the new ones would be from the virtual room"):
        project.project.store_all([incoming(9, 9)], simulation=VIRTUAL_ROOM)
    with Calibration.create(tmp_path / "virtual.h5") as virtual:
        virtual.project.store_all([incoming(9, 9)], simulation=VIRTUAL_ROOM)
        virtual.project.save_copy(tmp_path / "copy.h5")
    with Calibration.open(tmp_path / "copy.h5") as copy, pytest.raises(InputError, match="would be real"):
        copy.project.store_all([incoming(8, 8)])


@pytest.mark.parametrize(
    ("setup", "sources", "simulation"),
    [
        ({"Microphone": "Virtual microphone"}, ["Virtual microphone, white noise"] * 5, VIRTUAL_ROOM),
        ({"Microphone": "Virtual microphone"}, ["a.wav"] * 4 + ["Virtual microphone, white noise"], ""),
        ({"Example": "Four poles, two free, simulated from seed 0. Two more…"}, ["simulated"] * 5, "four-poles"),
        ({"Microphone": "Scarlett"}, ["Scarlett, white noise"] * 5, ""),
    ],
)
def test_format_1_learns_whether_it_is_simulated(tmp_path, setup, sources, simulation):
    path = released("format-1", tmp_path)
    with h5py.File(path, "r+") as file:
        rows = file["takes"][()]
        rows["source"] = sources
        file["takes"][...] = rows
        del file["setup"]
        file["setup"] = np.bytes_(json.dumps(setup))
    with Calibration.open(path) as calibration:
        assert calibration.simulation == simulation
        calibration.project.set_setup({})
        assert reopened(calibration).simulation == simulation


def test_too_few_positions_are_named(project):
    project.exclude([1, 4])
    with pytest.raises(ModelError, match="cover 2, and training needs at least 3"):
        project.train()


def newer(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 99


def with_settings(text):
    def spoil(path):
        with h5py.File(path, "r+") as file:
            del file["settings"]
            file["settings"] = np.bytes_(text)

    return spoil


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (newer, "newer Solomic"),
        (with_settings('{"wavelets": 3}'), "'wavelets' is from a newer version"),
        (with_settings('{"kernel": "wavelet"}'), "from a newer version"),
        (lambda path: h5py.File(path, "w").close(), "not a Solomic project"),
        (lambda path: path.write_text("file,azimuth_deg"), "not a Solomic project"),
        (lambda path: path.write_bytes(b""), "not a Solomic project"),
        (lambda path: path.write_bytes(path.read_bytes()[:30_000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"TREE", b"????")), "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_alone(project, spoil, words):
    project.close()
    spoil(project.path)
    before = project.path.read_bytes()
    with pytest.raises(ProjectError, match=words):
        Calibration.open(project.path)
    assert project.path.read_bytes() == before


def flip(path, values):
    content = bytearray(path.read_bytes())
    content[content.index(values.tobytes())] ^= 1
    path.write_bytes(content)


def test_one_flipped_bit_gives_no_wrong_answer_and_training_mends_a_model(project):
    flip(project.path, project.train().localizer.field.mean[:8])
    flip(project.path, noise(2)[100:110])
    project.close()
    with Calibration.open(project.path) as calibration:
        with pytest.raises(ProjectError, match="take 3 is damaged"):
            calibration.audio(calibration.project.take(3))
        with pytest.raises(ModelError, match="damaged"):
            calibration.locate(Recording(noise(), RATE))
        calibration.train()
    assert reopened(project).model.validation


def test_the_file_uses_only_what_matlab_reads(trained_path):
    def check(name, item):
        kinds = [item.attrs.get_id(key).dtype for key in item.attrs]
        if isinstance(item, h5py.Dataset):
            assert item.compression is None, name
            kinds += [item.dtype[field].base for field in item.dtype.names or ()] or [item.dtype]
        assert all(kind.kind in "iufS" or h5py.check_string_dtype(kind) for kind in kinds), name

    with h5py.File(trained_path) as file:
        file.visititems(check)
