"""A project's stops and takes, arranged as the blocks of cells that the map draws."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from math import prod
from typing import Literal

import numpy as np

from solomic import Take
from solomic.data.plan import Stop
from solomic.data.space import Position, Space
from solomic.project.status import Status

State = Literal["to record", "recorded", "excluded", "doubtful label", "skipped"]
Key = Callable[[Position], Position]

_MOST_COLUMNS = 120


@dataclass
class Cell:
    stop: Stop
    takes: list[Take] = field(default_factory=list)
    state: State = "to record"


Cells = dict[tuple[Position, int], Cell]  # by place and pass


@dataclass(frozen=True)
class Block:
    title: str
    columns: list[str]
    rows: list[str]  # from the top
    cells: dict[tuple[int, int], Cell]  # by column and row


def cells_of(status: Status, doubtful: Collection[int], key: Key) -> Cells:
    """The planned stops in their order, then any other place that has a take."""
    plan, space = status.contents.plan, status.contents.space
    planned = np.array(plan.positions if plan else ())
    cells = {(key(stop.position), stop.pass_number): Cell(stop) for stop in (plan.stops if plan else ())}
    for stop in plan.skipped if plan else ():
        if cell := cells.get((key(stop.position), stop.pass_number)):
            cell.state = "skipped"
    for take in status.present:
        if take.position is None:
            continue
        position = take.position
        if plan and take.stretch:  # A piece of a recording in motion belongs to the nearest stop.
            position = plan.positions[space.distance(planned, position).argmin()]
        place = key(position), take.pass_number
        cell = cells.get(place) or cells.setdefault(place, Cell(Stop(position, take.pass_number)))
        cell.takes.append(take)
        if take.id in doubtful:
            cell.state = "doubtful label"
        elif not take.excluded and cell.state != "doubtful label":
            cell.state = "recorded"
        elif cell.state == "to record":
            cell.state = "excluded"
    for stop in set(plan.stops if plan else ()) - set(status.remaining):  # passed in motion, between two pieces
        if (cell := cells[key(stop.position), stop.pass_number]).state in ("to record", "excluded"):
            cell.state = "recorded"
    return cells


def blocks_of(cells: Cells, space: Space) -> list[Block]:
    """A grid is drawn as it lies, once for each pass. Anything else is drawn as positions by passes."""
    places: dict[Position, Position] = {}
    for (place, _), cell in cells.items():
        places.setdefault(place, cell.stop.position)
    passes = sorted({number for _, number in cells})
    values = [sorted(set(column)) for column in zip(*places.values(), strict=True)]
    if len(space) > 1 and places and prod(map(len, values)) <= 3 * len(places):
        return _grids(cells, space, places, values, len(passes) > 1)
    return _strips(cells, space, places, passes)


def _grids(
    cells: Cells,
    space: Space,
    places: dict[Position, Position],
    values: list[list[float]],
    has_passes: bool,
) -> list[Block]:
    across, down = values[0], values[1][::-1]
    columns, rows = ({value: index for index, value in enumerate(line)} for line in (across, down))
    layers: dict[tuple[int, Position], dict[tuple[int, int], Cell]] = defaultdict(dict)
    for (place, number), cell in cells.items():
        position = places[place]
        layers[number, position[2:]][columns[position[0]], rows[position[1]]] = cell
    first, second, *third = space.axes
    names = [first.format(value) for value in across], [second.format(value) for value in down]
    blocks = []
    for number, height in sorted(layers):
        title = [f"pass {number}"] * has_passes + [f"{axis.title} {axis.format(height[0])}" for axis in third]
        blocks.append(
            Block(", ".join(title) or f"{second.title} against {first.title}", *names, layers[number, height])
        )
    return blocks


def _strips(cells: Cells, space: Space, places: dict[Position, Position], passes: list[int]) -> list[Block]:
    order = sorted(places, key=places.__getitem__) if len(space) == 1 else list(places)
    strips = max(1, -(-len(order) // _MOST_COLUMNS))
    width = max(1, -(-len(order) // strips))
    columns, rows = ({value: index for index, value in enumerate(line)} for line in (order, passes))
    names = [space.axes[0].format(places[place][0]) if len(space) == 1 else f"#{n}" for n, place in enumerate(order, 1)]
    blocks = [
        Block("", names[start : start + width], [f"pass {number}" for number in passes], {})
        for start in range(0, len(order), width)
    ]
    for (place, number), cell in cells.items():
        strip, column = divmod(columns[place], width)
        blocks[strip].cells[column, rows[number]] = cell
    return blocks
