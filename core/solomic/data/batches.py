"""Takes that came together: in one day's recording, or in one import."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from solomic.data.take import Take
from solomic.showing import counted

# A room's temperature can change in a pause of this length. A shorter one does not end a day, even at midnight.
PAUSE = timedelta(hours=1)


@dataclass(frozen=True)
class Import:
    source: str  # the name of the manifest, folder or file
    time: str  # ISO 8601
    batches: tuple[int, ...]  # several if the source told its own apart, as another project does
    shared: tuple[int, ...] = ()  # the takes that it brought too, and that the project had already
    undone: bool = False

    def takes_among(self, takes: Sequence[Take]) -> list[Take]:
        shared = set(self.shared)
        return [take for take in takes if take.batch in self.batches or take.id in shared]


@dataclass(frozen=True)
class Batch:
    number: int
    takes: tuple[Take, ...]
    imported: Import | None

    def __repr__(self) -> str:
        return f"<{self.name}: {self.state}>"

    @property
    def usable(self) -> tuple[Take, ...]:
        return tuple(take for take in self.takes if not take.excluded)

    @property
    def withdrawn(self) -> bool:
        return bool(self.imported and self.imported.undone) or all(take.withdrawn for take in self.takes)

    @property
    def erased(self) -> bool:
        """Whether it was erased for good."""
        return all(take.erased for take in self.takes)

    @property
    def origin(self) -> str:
        """Such as 'recorded on 2025-03-14'."""
        if self.erased:
            return f"erased on {local(self.takes[0].time):%Y-%m-%d}"
        if self.imported:
            source = self.imported.source and f" from {self.imported.source}"
            return f"imported{source} on {local(self.imported.time):%Y-%m-%d}"
        return f"recorded on {local(self.takes[0].time):%Y-%m-%d}"

    @property
    def name(self) -> str:
        return f"Batch {self.number}, {self.origin}"

    @property
    def state(self) -> str:
        """Such as '60 takes, 2 excluded'."""
        count, excluded = len(self.takes), len(self.takes) - len(self.usable)
        takes = counted(count, "take")
        if self.erased:
            return f"{takes}, erased"
        if self.withdrawn:
            kept = sum(not take.withdrawn for take in self.takes)
            return f"{takes}, {'import ' * bool(self.imported)}undone" + (
                f" but for {kept:,} that another import brought too" if kept else ""
            )
        return takes + (", excluded" if excluded == count else f", {excluded:,} excluded" if excluded else "")


def local(time: str) -> datetime:
    return datetime.fromisoformat(time).astimezone()


def batches_of(takes: Sequence[Take], imports: Sequence[Import]) -> tuple[Batch, ...]:
    members: dict[int, list[Take]] = {}
    for take in takes:
        members.setdefault(take.batch, []).append(take)
    imported = {number: one for one in imports for number in one.batches}
    return tuple(Batch(number, tuple(members[number]), imported.get(number)) for number in sorted(members))


def batch_of_the_day(time: str, batches: Sequence[Batch]) -> int:
    """For a take recorded at this time: the latest recorded batch if it is still that day, or else a new one."""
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
    """What undoing an import withdraws: its takes, unless they were recorded or another import brought them too."""
    others = [one for one in imports if one != undone and not one.undone]
    needed = {take.id for one in others for take in one.takes_among(takes)}
    imported = {number for one in imports for number in one.batches}
    own = (take for take in undone.takes_among(takes) if not take.withdrawn)
    return [take for take in own if take.batch in imported and take.id not in needed]
