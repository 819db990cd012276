"""What a released version stored opens whole, and answers without being trained again by hand."""

from dataclasses import replace

import h5py
import pytest

from solomic import Calibration, Exclusion, Geometry, Settings, description
from solomic.messages import batch_state
from solomic.project import Project
from solomic.project.container import FORMAT_VERSION
from solomic.results.model import METHOD_VERSION
from support.released import released

# The take to ask about, and the answer. Takes 4 and 8 are excluded, so training never saw them.
QUERIES = {
    "format-1": (3, 12),
    "format-2-positions": (8, 25),
    "format-2-places": (4, "desk"),
    "format-3-positions": (8, 25),
    "format-3-places": (1, "sofa"),
    "format-3-meeting": (1, "Ana"),
}
SIZES = ["", "-small"]


def stored(name, size, folder):
    """The project or its small copy, and a test of whether an open one answers rightly."""
    number, truth = QUERIES[name]
    with Calibration.open(path := released(name, folder), read_only=True) as calibration:
        query = calibration.audio(calibration.project.take(number))
    if size and name == "format-1":
        with h5py.File(path, "r+") as file:
            del file["audio"]
            for key, rows in list(file["spectra"].items()):
                power = rows[:1]
                del file["spectra"][key]
                file["spectra"][key] = power
    elif size:
        path = released(name + size, folder)

    def answers(calibration):
        with calibration:
            found = calibration.locate(query)
        return found.place == truth or found.position == {"azimuth_deg": pytest.approx(truth, abs=0.5)}

    return path, answers


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", QUERIES)
def test_it_answers_and_is_left_as_it_is_until_a_change_saves_the_renewed_model(name, size, tmp_path):
    path, answers = stored(name, size, tmp_path)
    before = path.read_bytes()
    assert answers(Calibration.open(path, read_only=True))
    with Calibration.open(path) as calibration:
        assert calibration.model and path.read_bytes() == before
        calibration.annotate([1], "changed")
    with Calibration.open(path, read_only=True) as calibration:
        assert (calibration.status.model, calibration.project.model_is_outdated) == ("current", False)
        assert answers(calibration)


def test_format_1_opens_whole(tmp_path):
    with Calibration.open(released("format-1", tmp_path)) as calibration:
        assert [take.position for take in calibration.takes] == [(10,), (11,), (12,), (13,), None]
        assert (calibration.project.take(2).note, calibration.project.take(5).reason) == ("door open", "a bang")
        assert (calibration.plan.passes, calibration.project.setup) == (2, {"Microphone": "virtual"})
        assert calibration.project.settings == Settings(epsilon=2.0)


@pytest.mark.parametrize("size", SIZES)
def test_positions_of_format_2_open_whole(size, tmp_path):
    with Calibration.open(released(f"format-2-positions{size}", tmp_path)) as calibration:
        contents = calibration.status.contents
        assert [take.position for take in contents.takes] == [(angle,) for angle in (*range(20, 34, 2), 25, 90)]
        assert (calibration.project.take(2).note, calibration.project.take(8).reason) == (
            "Tür offen",
            "kept as a question",
        )
        assert [(one.imported.source, batch_state(one)) for one in calibration.status.batches] == [
            ("monday.csv", "8 takes, 1 excluded"),
            ("mistake.csv", "1 take, import undone"),
        ]
        assert [stop.position for stop in calibration.status.remaining] == [(34,)]
        assert (contents.geometry, contents.settings) == (Geometry(arm_m=1.2), Settings(band_hz=(100, 3000)))
        assert description(calibration) == {"room": "Lab 2", "operator": "Ana", "equipment": ""}
        assert [check.verdict for check in contents.checks] == ["Passed."]
        assert [len(calibration.project.run_embedding(run).take_ids) for run in calibration.runs] == [7, 7]


@pytest.mark.parametrize("size", SIZES)
def test_places_of_format_2_open_whole(size, tmp_path):
    with Calibration.open(released(f"format-2-places{size}", tmp_path)) as calibration:
        assert [take.place for take in calibration.takes] == ["sofa", "desk", "Tür", "desk"]
        assert [5 < place.sound_seconds < 15 for place in calibration.status.places.values()] == [True] * 3


@pytest.mark.parametrize("name", QUERIES)
def test_it_is_left_as_it_is_until_a_change_migrates_it_whole(name, tmp_path):
    path = released(name, tmp_path)
    before = path.read_bytes()
    with Calibration.open(path) as calibration:
        contents = calibration.status.contents
        assert path.read_bytes() == before
        calibration.annotate([2], calibration.project.take(2).note)
    with h5py.File(path) as file:
        assert file.attrs["format_version"] == FORMAT_VERSION
        assert set(file["takes"].dtype.names) == {*vars(contents.takes[0]), "excluded", "reason", "withdrawn"}
        assert set(contents.documents) < set(file)
    with Calibration.open(path, read_only=True) as calibration:
        assert calibration.status.contents == replace(contents, model_method=METHOD_VERSION)
        heard = [take for take in contents.takes if take.has_audio]
        assert [calibration.audio(take).frames for take in heard] == [take.frames for take in heard]


@pytest.mark.parametrize("size", SIZES)
def test_the_reasons_of_format_3_become_independent_causes(size, tmp_path):
    with Calibration.open(released(f"format-3-positions{size}", tmp_path)) as room:
        assert [(take.exclusions, take.own_reason) for take in room.takes[6:]] == [
            (Exclusion.NONE, ""),
            (Exclusion.TAKE, "kept as a question"),
            (Exclusion.TAKE | Exclusion.BATCH, "a bang"),
            (Exclusion.BATCH, ""),
            (Exclusion.TAKE | Exclusion.WITHDRAWN, "a cough"),
            (Exclusion.WITHDRAWN, ""),
        ]
        assert (room.status.contents.geometry, description(room)["room"]) == (Geometry(arm_m=1.2), "Lab 3")
        room.include_batch(2)
        room.include_batch(3)
        assert [take.id for take in room.takes if take.excluded] == [8, 9, 11]


@pytest.mark.parametrize("size", SIZES)
def test_places_of_format_3_keep_what_they_have_learned(size, tmp_path):
    with Calibration.open(released(f"format-3-places{size}", tmp_path)) as home:
        assert home.learned_seconds == {"sofa": 12, "desk": 6} and home.status.places["Sessel"].ignored
        assert home.model.recogniser.learned.sum() == 3
        home.project.save_copy(tmp_path / "copy.h5")
        home.restore_place("door")
        assert [take.exclusions for take in home.takes if take.place == "door"] == [Exclusion.NONE, Exclusion.BATCH]
    assert Calibration.open(home.path, read_only=True).learned_seconds == {"sofa": 12, "desk": 6, "door": 12}
    assert Calibration.open(tmp_path / "copy.h5", read_only=True).learned_seconds == {"sofa": 12, "desk": 6}


@pytest.mark.parametrize("size", SIZES)
def test_a_meeting_of_format_3_keeps_its_turns(size, tmp_path):
    with Calibration.open(released(f"format-3-meeting{size}", tmp_path), read_only=True) as meeting:
        assert [(turn.place, round(turn.end, 1)) for turn in meeting.discovery.turns] == [
            ("Ana", 7.2),
            ("2", 13.6),
            ("Ana", 24),
            ("2", 28),
        ]


def test_the_first_change_to_an_older_file_says_so_once(tmp_path, caplog):
    with Project.open(released("format-3-meeting-small", tmp_path)) as project:
        assert not project.upgrade_notice
        project.annotate([1], "first")
        project.annotate([1], "second")
        assert caplog.messages == [project.upgrade_notice] and "from format 3 to format 4" in project.upgrade_notice


@pytest.mark.parametrize("name", ["format-2-places", "format-3-places"])
@pytest.mark.parametrize("size", SIZES)
def test_training_lets_the_network_analyse_the_speech_that_has_audio(name, size, tmp_path):
    path, answers = stored(name, size, tmp_path)
    with Calibration.open(path) as calibration:
        calibration.train()
        takes = calibration.status.usable
        renewed = [spectra.speech_seconds is not None for spectra in calibration.project.spectra(takes)]
        assert renewed == [take.has_audio and not size for take in takes]
    assert answers(Calibration.open(path, read_only=True))
