"""A project's stops and takes, arranged as the blocks of cells that the map draws."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from math import prod
from typing import Literal

import numpy as np

from solomic import Take
from solomic.data import Position, Space, Stop
from solomic.project import Status

State = Literal["to record", "recorded", "excluded", "doubtful label", "skipped"]
Key = Callable[[Position], Position]

_MOST_COLUMNS = 120


@dataclass
class Cell:
    """One position in one pass, with the takes recorded there."""

    stop: Stop
    takes: list[Take] = field(default_factory=list)
    state: State = "to record"


Cells = dict[tuple[Position, int], Cell]  # by place and pass


@dataclass(frozen=True)
class Block:
    """A rectangle of cells with its labels, such as one pass over a grid."""

    title: str
    columns: list[str]
    rows: list[str]  # from the top
    cells: dict[tuple[int, int], Cell]  # by column and row


def cells_of(status: Status, doubtful: Collection[int], key: Key) -> Cells:
    """Make a cell for each planned stop, in their order, and then for any other position that has a take."""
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
        if plan and take.stretch:  # A take of a recording in motion belongs to the nearest stop.
            position = plan.positions[space.distance(planned, position).argmin()]
        position_key = key(position), take.pass_number
        cell = cells.get(position_key) or cells.setdefault(position_key, Cell(Stop(position, take.pass_number)))
        cell.takes.append(take)
        if take.id in doubtful:
            cell.state = "doubtful label"
        elif not take.excluded and cell.state != "doubtful label":
            cell.state = "recorded"
        elif cell.state == "to record":
            cell.state = "excluded"
    for stop in set(plan.stops if plan else ()) - set(status.remaining):  # passed in motion, between two takes
        if (cell := cells[key(stop.position), stop.pass_number]).state in ("to record", "excluded"):
            cell.state = "recorded"
    return cells


def blocks_of(cells: Cells, space: Space) -> list[Block]:
    """Arrange cells in blocks: a grid as it lies, once for each pass, and anything else as positions by passes."""
    by_key: dict[Position, Position] = {}
    for (position_key, _), cell in cells.items():
        by_key.setdefault(position_key, cell.stop.position)
    passes = sorted({number for _, number in cells})
    values = [sorted(set(column)) for column in zip(*by_key.values(), strict=True)]
    if len(space) > 1 and by_key and prod(map(len, values)) <= 3 * len(by_key):
        return _grids(cells, space, by_key, values, len(passes) > 1)
    return _strips(cells, space, by_key, passes)


def _grids(
    cells: Cells,
    space: Space,
    by_key: dict[Position, Position],
    values: list[list[float]],
    has_passes: bool,
) -> list[Block]:
    across, down = values[0], values[1][::-1]
    columns, rows = ({value: index for index, value in enumerate(line)} for line in (across, down))
    layers: dict[tuple[int, Position], dict[tuple[int, int], Cell]] = defaultdict(dict)
    for (position_key, number), cell in cells.items():
        position = by_key[position_key]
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


def _strips(cells: Cells, space: Space, by_key: dict[Position, Position], passes: list[int]) -> list[Block]:
    order = sorted(by_key, key=by_key.__getitem__) if len(space) == 1 else list(by_key)
    strips = max(1, -(-len(order) // _MOST_COLUMNS))
    width = max(1, -(-len(order) // strips))
    columns, rows = ({value: index for index, value in enumerate(line)} for line in (order, passes))
    names = [
        space.axes[0].format(by_key[position_key][0]) if len(space) == 1 else f"#{n}"
        for n, position_key in enumerate(order, 1)
    ]
    blocks = [
        Block("", names[start : start + width], [f"pass {number}" for number in passes], {})
        for start in range(0, len(order), width)
    ]
    for (position_key, number), cell in cells.items():
        strip, column = divmod(columns[position_key], width)
        blocks[strip].cells[column, rows[number]] = cell
    return blocks
