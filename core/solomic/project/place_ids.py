"""Gives places an identity that outlasts their names and their takes, so that learned talk can be filed under it.

A name means the place in use that has it. If there is none, even where a removed place has that name, it is a new one.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from solomic.data.take import Take
from solomic.project.status import Status


def identify(status: Status, takes: Sequence[Take]) -> tuple[tuple[Take, ...], dict[str, Any]]:
    """Return new or changed takes with their places' ids, and the documents of `Contents` that change with them.

    A place all of whose takes get one other name keeps its id, or is merged into the place that has that name.
    """
    contents = status.contents
    stored = {take.id: contents.takes[take.id - 1] for take in takes if take.id <= len(contents.takes)}
    moving = {take.id: take for take in takes if take.id not in stored or take.place != stored[take.id].place}
    if not contents.space.is_places or not moving:
        return tuple(takes), {}
    whole = _moving_whole(status, {number: take.place for number, take in moving.items()})
    ids = {name: place.id for name, place in status.places.items() if place.id not in whole} | {"": 0}
    merged, made = contents.merged_places, contents.places_made
    in_use = {take.place_id for take in status.usable}
    for old, name in whole.items():
        if old in in_use and ids.setdefault(name, old) != old:
            merged += ((old, ids[name]),)
    for number, take in moving.items():
        old = stored[number].place_id if number in stored else 0
        if old in whole and old not in in_use:  # A place that is out of use stays apart under any name.
            moving[number] = replace(take, place_id=old)
            continue
        if take.place not in ids:
            ids[take.place] = made = made + 1
        moving[number] = replace(take, place_id=ids[take.place])
    documents = {"merged_places": merged, "places_made": made}
    changed = {name: value for name, value in documents.items() if value != getattr(contents, name)}
    return tuple(moving.get(take.id, take) for take in takes), changed


def _moving_whole(status: Status, new_names: dict[int, str]) -> dict[int, str]:
    """Return, by id, the places all of whose present takes get one new name, with that name."""
    names: dict[int, set[str]] = defaultdict(set)
    for take in status.present:
        if take.place:
            names[take.place_id].add(new_names.get(take.id, ""))
    return {place_id: min(own) for place_id, own in names.items() if len(own) == 1 and "" not in own}
