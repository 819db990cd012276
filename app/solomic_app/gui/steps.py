"""The wizard's steps, and the marks that the sidebar gives them."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from solomic import Grade
from solomic.project import Status


class Step(Enum):
    """A page of the wizard. The values are the titles."""

    START = "Start"
    PROJECT = "Project"
    SETUP = "Set-up"
    RECORD = "Record"
    TRAIN = "Train"
    LOCALIZE = "Localize"
    DISCOVER = "Recording"
    TEACH = "Teach"
    LISTEN = "Listen"


POSITION_STEPS = (Step.PROJECT, Step.SETUP, Step.RECORD, Step.TRAIN, Step.LOCALIZE)


@dataclass(frozen=True)
class StepState:
    """How a step stands: the line under its title in the sidebar, and its mark."""

    text: str
    mark: Literal["open", "done", "attention", "live", "locked"] = "open"


def is_unusable(status: Status) -> bool:
    """Say whether training judged the stored model not usable."""
    return status.run is not None and status.run.grade is Grade.NOT_USABLE


def is_ready(status: Status) -> bool:
    """Say whether the project has an up-to-date model that is good enough to listen with."""
    return status.model == "current" and not is_unusable(status)
