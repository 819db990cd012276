"""Labelled recordings as they were read from files, before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from solomic.data.space import Space
from solomic.data.take import Incoming, Take
from solomic.showing import Records, counted, some_of


class LeftOut(NamedTuple):
    """A file or a stretch that an import does not use, and why."""

    name: str
    why: str


@dataclass(frozen=True)
class Dataset:
    """Recordings with their labels, ready to be previewed and then stored. Their audio is read on demand."""

    space: Space
    items: tuple[Incoming, ...]
    remarks: tuple[str, ...] = ()  # what was left out, converted or assumed
    from_names: bool = False  # labels read from file names deserve a look before they are stored
    left_out: tuple[LeftOut, ...] = ()
    name: str = "files"  # by which the project remembers the import
    simulation: str = ""  # what simulated the recordings, if another project says so

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self.summary()}>"

    def summary(self) -> str:
        """Say in one sentence how many recordings there are, and at which positions or places."""
        positions = [item.labels.position for item in self.items if item.labels.position]
        responses = all(item.labels.is_response for item in self.items)
        text = counted(len(self.items), "impulse response" if responses else "recording")
        if positions:
            ranges = [
                f"{axis.title} {axis.format(min(values))}"
                + (f" to {axis.format(max(values))}" if max(values) > min(values) else "")
                for axis, values in zip(self.space.axes, zip(*positions, strict=True), strict=True)
            ]
            text += f" at {counted(len(set(map(self.space.key, set(positions)))), 'position')}: {', '.join(ranges)}"
        if places := [item.labels.place for item in self.items if item.labels.place]:
            text += f" at {counted(len(set(places)), 'place')}: {some_of(list(dict.fromkeys(places)), 10)}"
        unlabelled = len(self.items) - len(positions) - len(places)
        return text + (f"; {unlabelled:,} with no label." if unlabelled else ".")

    def records(self) -> Records:
        """Return a row for each recording that would be stored."""
        return [item.labels.record(self.space) for item in self.items]

    def remarks_on(self, takes: Sequence[Take]) -> list[str]:
        """Return what came to light only as these takes were stored, and went into their notes."""
        given = {item.labels.note for item in self.items}
        return [f"{take.source}: {take.note}" for take in takes if take.note not in given]


def left_out_remarks(left_out: Sequence[LeftOut]) -> list[str]:
    """Return a sentence for each reason for which something was left out."""
    by_reason: dict[str, list[str]] = {}
    for name, why in left_out:
        by_reason.setdefault(why, []).append(name)
    return [f"Left out ({why}): {some_of(names, 10)}." for why, names in by_reason.items()]
