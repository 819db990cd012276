"""Tables with a row for each point of a model's embedding."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from solomic.errors import InputError
from solomic.io.writing import replacing, write_csv
from solomic.project.project import Project
from solomic.results.model import AnyModel
from solomic.showing import Records, records_of

TABLE_SUFFIXES = (".csv", ".mat")


def embedding_records(project: Project, model: AnyModel) -> Records:
    """Return a row for each point of the embedding: its take, its label and its coordinates."""
    return records_of(*_table(project, model, "psi", model.embedding.coordinates))


def _about_rows(project: Project, model: AnyModel) -> tuple[dict[str, list[int]], np.ndarray]:
    """Return each point's take, and its label. In a project of places, a point is a segment of a take."""
    takes = [project.take(int(take_id)) for take_id in model.embedded_take_ids]
    columns = {
        "take": [take.id for take in takes],
        "pass": [take.pass_number for take in takes],
        "labelled": [int(take.site(model.space) is not None) for take in takes],
    }
    return columns, model.embedded_labels


def _table(
    project: Project, model: AnyModel, prefix: str, values: np.ndarray
) -> tuple[list[str], Iterator[list[object]]]:
    columns, positions = _about_rows(project, model)
    header = [*columns, *project.space.names, *(f"{prefix}_{number + 1}" for number in range(values.shape[1]))]
    rows = zip(zip(*columns.values(), strict=True), positions, values, strict=True)
    return header, ([*about, *position, *numbers] for about, position, numbers in rows)


def write_table(
    project: Project, model: AnyModel, path: Path, name: str, prefix: str, values: np.ndarray, facts: dict[str, Any]
) -> None:
    """Save a row of `values` for each embedded take, as CSV or as a MAT file that holds the `facts` too."""
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"The format of {path} is not known. End the name in .csv or .mat.")
    if path.suffix.lower() == ".csv":
        write_csv(path, *_table(project, model, prefix, values))
        return
    from scipy.io import savemat

    columns, positions = _about_rows(project, model)
    variables = {key: np.array(column, float) for key, column in columns.items()} | facts
    # Not 'axes', which would hide MATLAB's function of that name.
    variables |= {"axis_names": np.array(project.space.names, object), name: values}
    variables[project.space.noun] = positions
    with replacing(path) as draft, draft.open("wb") as file:
        savemat(file, variables, oned_as="column")
