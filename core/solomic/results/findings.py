"""What the audits found, as a user gets it: with the correction to apply, and in words."""

from dataclasses import dataclass, field

from solomic.data.space import Position, Space
from solomic.messages import audits
from solomic.showing import short_repr
from solomic.validation.findings import Cause, Mislabel, Mistake


@dataclass(frozen=True)
class Finding:
    """One wrong label, or a run of them after a skipped step. `Calibration.correct` applies it.

    With neither `positions` nor a `place`, no label is right, and the takes are best excluded.
    """

    mislabel: Mislabel
    space: Space

    def __repr__(self) -> str:
        return short_repr(self, "mistake", "take_ids", "positions", "place")

    @property
    def mistake(self) -> Mistake:
        return self.mislabel.mistake

    @property
    def take_ids(self) -> tuple[int, ...]:
        return self.mislabel.take_ids

    @property
    def positions(self) -> tuple[Position, ...]:
        """What each of the takes should be labelled."""
        return self.mislabel.positions

    @property
    def place(self) -> str | None:
        """What the take should be named."""
        return self.mislabel.sounds_like[0] if self.mistake is Mistake.WRONG_PLACE else None

    @property
    def message(self) -> str:
        """The finding in words."""
        return audits.mislabel_message(self.mislabel, self.space)

    @property
    def corrected_message(self) -> str:
        """The same, once it has been applied."""
        return audits.mislabel_corrected(self.mislabel, self.space)


@dataclass(frozen=True)
class Disagreement:
    """A batch that contradicts the others: at the same sites, its takes sound different."""

    batch: int
    against: int  # a batch of the rest
    cause: Cause
    amount: float  # in the unit that `Cause` gives
    take_ids: tuple[int, ...]
    space: Space = field(repr=False)

    @property
    def symptom(self) -> str:
        """How the batches differ, in words."""
        return audits.disagreement(self.batch, self.against, self.cause, self.amount, self.space)

    @property
    def message(self) -> str:
        """The symptom and the remedy."""
        return f"{self.symptom} {audits.DISAGREEMENT_REMEDY}"
