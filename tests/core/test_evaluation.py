import csv
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from solomic import Calibration, Estimate, Evaluation, ImportOptions, InputError, evaluate, export_small_copy
from solomic.simulation import living_room
from support.rooms import RATE, ROOM, on_arm
from support.virtual_room import labelled_files


def answer(true, found, half_width=1.0):
    if found is None:
        return Estimate(reason="Too weak.", truth={"azimuth_deg": true}, file=f"{true}.wav")
    ends = ((found - half_width) % 360, (found + half_width) % 360)
    return replace(answer(true, None), reason=None, position={"azimuth_deg": found}, interval={"azimuth_deg": ends})


def test_the_figures_by_hand_across_zero(trained_project):
    answers = (answer(359.8, 0.2), answer(10, 13), answer(20, None), answer(-30, 330))
    tested = Evaluation("by hand", trained_project.model, answers)
    assert (tested.final.answered, tested.final.median, tested.coverage) == pytest.approx((0.75, 0.4, 2 / 3))
    assert tested.final.rmse == pytest.approx(np.sqrt((0.4**2 + 3**2) / 3))
    assert [one.file for one in tested.worst(3)] == ["10.wav", "359.8.wav", "20.wav"]
    nothing = Evaluation("by hand", trained_project.model, answers[2:3]).to_json()
    assert (nothing["answered"], nothing["rmse"], nothing["coverage"]) == (0, None, None)


def test_a_test_set_is_measured_and_nothing_is_stored(trained_project, tmp_path):
    manifest = labelled_files(tmp_path / "test", [12.5, 20.3, 33.7, 200, 25, 26], seed=70)
    (tmp_path / "test" / "4.wav").write_bytes(b"no sound")
    manifest.write_text(manifest.read_text("utf-8").replace("5.wav,26", "5.wav,"), "utf-8")
    export_small_copy(trained_project, small := tmp_path / "small.h5")
    before = small.read_bytes()
    with Calibration.open(small) as calibration:
        tested = evaluate(calibration, manifest)
    assert small.read_bytes() == before and tested.known == 0
    assert tested.final.answered == 0.75 and tested.final.rmse < 0.3 and tested.diffusion.rmse > 50
    assert [one.file for one in tested.failures] == ["4.wav"] and "1 recording" in tested.remarks[-1]
    tested.write_csv(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["status"] for row in rows] == ["ok", "ok", "ok", "unknown", "error"]
    assert float(rows[0]["error"]) == pytest.approx(abs(float(rows[0]["azimuth_deg"]) - 12.5))


def test_the_models_own_takes_are_owned_up_to(two_microphones):
    assert "trained on 14 of them" in " ".join(evaluate(two_microphones, two_microphones.path).details())


def test_impulse_responses_are_asked_with_noise(trained_project, tmp_path):
    for angle in (15.5, 30.5):
        soundfile.write(tmp_path / f"az{angle}.wav", ROOM.response(on_arm(angle), RATE)[:3000], RATE, "FLOAT")
    tested = evaluate(trained_project, tmp_path, ImportOptions(kind="responses"))
    assert tested.final.answered == 1 and tested.final.rmse < 0.3


def test_recordings_without_the_truth_are_refused(trained_project, tmp_path):
    manifest = labelled_files(tmp_path / "test", [20])
    for text, words in [("azimuth\n0.wav,", "needs labels"), ("x_m\n0.wav,1", "x_m")]:
        manifest.write_text(f"file,{text}", "utf-8")
        with pytest.raises(InputError, match=words):
            evaluate(trained_project, manifest)


def test_places_get_a_confusion_table(places_copy, tmp_path):
    asked = [("sofa", "sofa"), ("door", "door"), ("door", "desk"), (living_room.ELSEWHERE, "hall")]
    for index, (spot, _) in enumerate(asked):
        soundfile.write(tmp_path / f"{index}.wav", living_room.talk(spot, 3, living_room.GUEST, index).samples, RATE)
    rows = "".join(f"{index}.wav,{label}\n" for index, (_, label) in enumerate(asked))
    (tmp_path / "test.csv").write_text(f"file,place\n{rows}", "utf-8")
    result = evaluate(places_copy, tmp_path / "test.csv").to_json()
    names, counts = result["confusion"]["places"], np.array(result["confusion"]["counts"])
    assert (result["right"], result["wrong"], result["rmse"]) == (pytest.approx(2 / 3), pytest.approx(1 / 3), None)
    assert counts[names.index("desk"), names.index("door")] == 1 and counts[-1].sum() == 1
    assert "2.wav" in [one["file"] for one in result["worst"]]
