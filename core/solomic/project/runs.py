"""What a project remembers of its trainings, so that they can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solomic.data.take import now
from solomic.messages.projects import run_choices, run_name
from solomic.models.settings import Settings
from solomic.results.model import AnyModel
from solomic.results.verdict import Grade, judge

MOST_RUNS = 10


@dataclass(frozen=True)
class TrainingRun:
    """The settings and held-out figures of one training."""

    number: int
    time: str
    digest: str  # of the takes and settings
    takes: int
    settings: Settings  # as they were asked for; the next three are as they were used
    epsilon: float
    band_hz: tuple[float, float]
    features: str
    grade: Grade  # by the figures alone
    rmse: float | None  # held out, of the final answer
    diffusion_rmse: float | None
    neighbours_rmse: float | None
    right: float | None = None  # of named places: the share of the held-out segments that got the right name

    @classmethod
    def of(cls, model: AnyModel, digest: str, earlier: Sequence["TrainingRun"]) -> "TrainingRun":
        """Sum up a model. Training again on the same takes with the same settings keeps that run's number."""
        following = 1 + max((run.number for run in earlier), default=0)
        figures = model.to_json()
        return cls(
            number=next((run.number for run in earlier if run.digest == digest), following),
            time=now(),
            digest=digest,
            takes=len(model.take_ids),
            settings=model.settings,
            epsilon=figures["epsilon"],
            band_hz=figures["band_hz"],
            features=figures["features"],
            grade=judge(model).grade,
            rmse=figures["held_out_rmse"],
            diffusion_rmse=figures.get("diffusion_held_out_rmse"),
            neighbours_rmse=figures.get("neighbours_held_out_rmse"),
            right=figures.get("held_out_right"),
        )

    @property
    def name(self) -> str:
        """Its number and its time, in words."""
        return run_name(self.number, self.time)

    @property
    def choices(self) -> str:
        """What its diffusion map was trained on, in words."""
        return run_choices(self.takes, self.features, self.band_hz, self.epsilon)

    def after(self, earlier: Sequence["TrainingRun"]) -> tuple["TrainingRun", ...]:
        """Return the runs to keep, from the one trained longest ago to this one."""
        return (*(run for run in earlier if run.number != self.number), self)[-MOST_RUNS:]


@dataclass(frozen=True, eq=False)
class RunEmbedding:
    """The diffusion map of one training, kept for comparing runs."""

    take_ids: np.ndarray
    coordinates: np.ndarray  # (takes, coordinates)
    eigenvalues: np.ndarray  # from λ₀
    used: tuple[int, ...]  # the columns that the estimate used

    @classmethod
    def of(cls, model: AnyModel) -> "RunEmbedding":
        embedding = model.embedding
        return cls(model.embedded_take_ids, embedding.coordinates, embedding.eigenvalues, embedding.used)
