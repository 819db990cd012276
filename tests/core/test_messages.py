import pytest

from solomic import Estimate, Rejection
from solomic.data.space import Space
from solomic.features.channels import Channels
from solomic.messages import answers, audits
from solomic.results import Disagreement, Finding
from solomic.validation.findings import Cause, Mislabel, Mistake

ARC = Space.of("azimuth_deg")


def test_every_rejection_has_a_sentence_of_its_own():
    estimates = [Estimate.rejected(rejection) for rejection in Rejection]
    assert len({estimate.reason for estimate in estimates}) == len(Rejection)
    assert {estimate.status for estimate in estimates} == {"unknown"}


def test_other_channels_are_explained():
    assert answers.other_channels(Channels(2, copies=(1,)), 2) == (
        "The recording has 2 channels, but channel 2 is a copy of channel 1, and the calibration has 2. "
        "Record with all of the calibrated microphones."
    )


@pytest.mark.parametrize(
    ("cause", "amount", "words"),
    [(Cause.MOVED, 0.052, "about 5 cm"), (Cause.SHIFTED, 2.04, "2° apart"), (Cause.COLOURED, 3.2, "by 3 dB")],
)
def test_a_disagreement_gives_its_amount_in_the_unit_of_its_cause(cause, amount, words):
    assert words in Disagreement(2, 1, cause, amount, (), ARC).message


def test_a_finding_asks_before_it_is_applied_and_tells_afterwards():
    finding = Finding(Mislabel(Mistake.SEVERAL_PLACES, (7,), named="Dr. Li's desk", sounds_like=("sofa", "door")), ARC)
    statement = "Take 7 is named “Dr. Li's desk”, but parts of it sound like “sofa” and “door”."
    assert (finding.message, finding.corrected_message) == (f"{statement} Exclude it?", f"{statement} Excluded.")
    assert finding.place is None


def test_a_run_in_the_only_pass_is_told_with_doubt():
    run = Mislabel(Mistake.SKIPPED_STEP, (4, 5, 6), (16.0,), ((18.0,), (20.0,), (22.0,)), 1, is_certain=False)
    said = audits.mislabel_message(run, ARC)
    assert (
        "skipped in pass 1: take 4 is labelled 16°, sounds like 18°, and the next 2" in said and "not certain" in said
    )
