"""How what formats 1 to 3 stored is read in today's terms. The file itself changes only with its first edit."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import h5py
import numpy as np

from solomic.data.batches import PAUSE, local
from solomic.data.take import VIRTUAL_ROOM, Exclusion, Take
from solomic.project import codec, take_table

_FORMAT_1_MICROPHONE = "Virtual microphone"
_FORMAT_1_EXAMPLES = {
    "Turntable": "turntable",
    "Two poles": "two-poles",
    "Four poles, two free": "four-poles",
    "Two wall coefficients": "walls",
    "Azimuth and elevation": "sector",
    "Floor grid": "floor",
    "One sweep of the arm": "arm-sweep",
}
# These very words were the state of a take.
_CAUSES = {
    "its batch was left out": Exclusion.BATCH,
    "its place was removed": Exclusion.PLACE,
    "its import was undone": Exclusion.WITHDRAWN,
}


def takes_of(rows: Sequence[dict[str, Any]]) -> tuple[Take, ...]:
    """Build the takes from the rows of any format's table."""
    if not rows or "exclusions" in rows[0]:
        return tuple(map(take_table.take_of, rows))
    takes = tuple(map(_with_typed_exclusions, rows))
    takes = takes if "batch" in rows[0] else _batched_by_day(takes)
    takes = _spread(takes, Exclusion.BATCH, lambda take: take.batch)
    return _with_place_ids(_spread(takes, Exclusion.PLACE, lambda take: take.place))


def upgrade_attachments(file: h5py.File, takes: Sequence[Take]) -> None:
    """File learned talk under its place, where format 3 filed it under the place's first take."""
    if "learned/takes" in file:
        anchors = file["learned"].pop("takes")[()]
        places = np.array([takes[anchor - 1].place_id if anchor > 0 else anchor for anchor in anchors], int)
        codec.write_array(file["learned"], "places", places)
        codec.write_array(file["learned"], "taught", np.zeros_like(places))


def _with_typed_exclusions(row: dict[str, Any]) -> Take:
    take = take_table.take_of(row)
    if row["excluded"]:
        take = take.marked(cause) if (cause := _CAUSES.get(row["reason"])) else take.excluding(row["reason"])
    return take.marked(Exclusion.WITHDRAWN) if row.get("withdrawn") else take


def _spread(takes: Sequence[Take], cause: Exclusion, group: Callable[[Take], Hashable]) -> tuple[Take, ...]:
    """Mark all of a batch or place that was left out. A take that was out of use already had no room to say so."""
    out = {group(take) for take in takes if cause in take.exclusions} - {group(t) for t in takes if not t.excluded}
    return tuple(take.marked(cause) if group(take) in out else take for take in takes)


def _with_place_ids(takes: Sequence[Take]) -> tuple[Take, ...]:
    """Give each name an id, and another to the takes of that name that were removed or withdrawn."""
    ids: dict[tuple[str, Exclusion], int] = {}

    def place_id(take: Take) -> int:
        return ids.setdefault((take.place, take.exclusions & (Exclusion.PLACE | Exclusion.WITHDRAWN)), len(ids) + 1)

    return tuple(replace(take, place_id=place_id(take)) if take.place else take for take in takes)


def _batched_by_day(takes: Sequence[Take]) -> tuple[Take, ...]:
    """Give format 1's takes, which have no batch, one for each day."""
    days: dict[datetime, date] = {}
    before = None
    for moment in sorted(local(take.time) for take in takes):
        days[moment] = days[before] if before and moment - before <= PAUSE else moment.date()
        before = moment
    numbers: dict[date, int] = {}
    return tuple(replace(take, batch=numbers.setdefault(days[local(take.time)], len(numbers) + 1)) for take in takes)


def simulation_of_format_1(setup: Mapping[str, str], takes: Sequence[Take]) -> str:
    """Work out what simulated the takes, which format 1 says only in words.

    It also let the virtual room add to real takes, and such a project counts as real.
    """
    if example := _FORMAT_1_EXAMPLES.get(setup.get("Example", "").partition(", simulated from seed")[0]):
        return example
    is_virtual = setup.get("Microphone") == _FORMAT_1_MICROPHONE and all(
        take.source.startswith(_FORMAT_1_MICROPHONE) for take in takes
    )
    return VIRTUAL_ROOM if is_virtual else ""
