"""Takes that came together: in one day's recording, or in one import."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from solomic.data.take import Take
from solomic.showing import short_repr

# A room's temperature can change in a pause of this length. A shorter one does not end a day, even at midnight.
PAUSE = timedelta(hours=1)


@dataclass(frozen=True)
class Import:
    """The record of one import, by which it can be undone in a later session."""

    source: str  # the name of the manifest, folder or file
    time: str  # ISO 8601
    batches: tuple[int, ...]  # several if the source told its own apart, as another project does
    shared: tuple[int, ...] = ()  # the takes that it brought too, and that the project had already
    undone: bool = False

    def takes_among(self, takes: Sequence[Take]) -> list[Take]:
        """Pick the takes that it brought, including those that the project had already."""
        shared = set(self.shared)
        return [take for take in takes if take.batch in self.batches or take.id in shared]


@dataclass(frozen=True)
class Batch:
    """The takes of one day's recording, or of one import."""

    number: int
    takes: tuple[Take, ...]
    imported: Import | None

    def __repr__(self) -> str:
        return short_repr(self, "number", "takes", "usable", "withdrawn")

    @property
    def usable(self) -> tuple[Take, ...]:
        """Its takes that are in use."""
        return tuple(take for take in self.takes if not take.excluded)

    @property
    def withdrawn(self) -> bool:
        """Whether importing or adding it was undone."""
        return bool(self.imported and self.imported.undone) or all(take.withdrawn for take in self.takes)

    @property
    def erased(self) -> bool:
        """Whether it was erased for good."""
        return all(take.erased for take in self.takes)


def local(time: str) -> datetime:
    """Read an ISO 8601 time, and give it in this computer's time zone."""
    return datetime.fromisoformat(time).astimezone()


def batches_of(takes: Sequence[Take], imports: Sequence[Import]) -> tuple[Batch, ...]:
    """Group takes into their batches, in the order of their numbers."""
    members: dict[int, list[Take]] = {}
    for take in takes:
        members.setdefault(take.batch, []).append(take)
    imported = {number: one for one in imports for number in one.batches}
    return tuple(Batch(number, tuple(members[number]), imported.get(number)) for number in sorted(members))


def batch_of_the_day(time: str, batches: Sequence[Batch]) -> int:
    """Number the batch of a take recorded at this time: the latest recorded one if it is that day, or a new one."""
    moment, latest = (
        local(time),
        next((batch for batch in reversed(batches) if not (batch.imported or batch.erased)), None),
    )
    if latest and (
        moment.date() == local(latest.takes[0].time).date() or abs(moment - local(latest.takes[-1].time)) <= PAUSE
    ):
        return latest.number
    return len(batches) + 1


def taken_back(undone: Import, imports: Sequence[Import], takes: Sequence[Take]) -> list[Take]:
    """List what undoing an import withdraws: its takes, unless they were recorded or another import brought them."""
    others = [one for one in imports if one != undone and not one.undone]
    needed = {take.id for one in others for take in one.takes_among(takes)}
    imported = {number for one in imports for number in one.batches}
    own = (take for take in undone.takes_among(takes) if not take.withdrawn)
    return [take for take in own if take.batch in imported and take.id not in needed]
