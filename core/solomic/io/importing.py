"""The start of every import: it tells what kind of files it was given, and hands them to their reader."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from solomic import limits
from solomic.data.place import place_name
from solomic.data.space import PLACES, PositionLike, Space
from solomic.data.take import Incoming, Labels, Recording
from solomic.errors import InputError
from solomic.io.audio import SUFFIXES, channel_columns
from solomic.io.dataset import Dataset, left_out_remarks
from solomic.io.folder import read_folder, read_named_files
from solomic.io.joining import joined_name, microphone_groups
from solomic.io.listing import Listing, list_folder
from solomic.io.merging import PROJECT_SUFFIXES, read_project
from solomic.io.options import Choice, ImportOptions, Question
from solomic.io.sofa import read_sofa
from solomic.io.tables.label_files import LABEL_SUFFIXES
from solomic.io.tables.manifest import EXPORTED_NAME, label_files, read_tables
from solomic.showing import some_of

Label = PositionLike | str | None
Files = str | Path | Iterable[str | Path] | Iterable[tuple[Recording, Label]] | Dataset
"""A manifest, label files, a folder, a SOFA file, a project or audio files; recordings, each with its label; or
what `read_source` made of them."""
SOURCE_SUFFIXES = (*LABEL_SUFFIXES, ".TextGrid", ".sofa", *PROJECT_SUFFIXES, *SUFFIXES)


def read_source(files: Files, options: ImportOptions | None = None, project: Space | None = None) -> Dataset:
    r"""Read the labels of recordings, as an import would, and store nothing.

    Parameters
    ----------
    files : str or Path, or an iterable of them, or an iterable of (Recording, label)
        A manifest, label files, a folder, a SOFA file, a project or audio files. A label is a number, a sequence or a
        mapping by axis (in degrees and metres), a place's name, or None.
    options : ImportOptions, optional
        Answers to what the files leave open.
    project : Space, optional
        The axes that the labels must have: a calibration's ``space``. By default the files decide.

    Returns
    -------
    Dataset
        It has ``summary()``, ``records()``, ``remarks`` and ``left_out``, and serves wherever files do.

    Raises
    ------
    Question
        If the files can be read in more than one way.
    InputError
        If a file is missing or faulty, or its labels do not fit ``project``.

    Examples
    --------
    >>> import numpy as np, soundfile
    >>> soundfile.write("walk.wav", np.zeros(80000), 8000)
    >>> _ = Path("walk.csv").write_text("start,end,place\n0,4,sofa\n5,10,desk\n")
    >>> dataset = read_source("walk.csv")
    >>> [(item.labels.place, item.load().seconds) for item in dataset.items]
    [('sofa', 4.0), ('desk', 5.0)]
    """
    if not isinstance(files, Dataset):
        given: list[Any] = [files] if isinstance(files, str | os.PathLike | Recording) else list(files)
        if not all(isinstance(one, str | os.PathLike) for one in given):
            return _read_pairs(given, options or ImportOptions(), project)
        paths = list(map(Path, given))
        try:
            files = _read(paths, options or ImportOptions(), project)
        except OSError as error:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.") from None
        if not files.items:
            why = " ".join([*files.remarks, *left_out_remarks(files.left_out)])
            raise InputError(f"Nothing is left of {paths[0]}. {why}")
        limits.check_size(len(files.items), len({item.labels.position for item in files.items} - {None}))
        limits.check_places(len({item.labels.place for item in files.items} - {""}))
        # The first file stands for the rest: a wrong channel or an unmarked response shows before the import starts.
        files.items[0].load()
        name = some_of([Path(os.path.realpath(path)).name for path in paths], 1)
        files = replace(files, name=name, remarks=(*files.remarks, *left_out_remarks(files.left_out)))
    return _in_space(files, project) if project else files


def labels_at(label: Label, space: Space) -> Labels:
    """Return the labels of a take at a position, at a named place, or with None at neither."""
    if isinstance(label, str):
        return Labels(position=None, place=place_name(label))
    return Labels(position=None if label is None else space.position(label))


def _read_pairs(pairs: list[Any], options: ImportOptions, project: Space | None) -> Dataset:
    if not all(isinstance(pair, Sequence) and len(pair) == 2 and isinstance(pair[0], Recording) for pair in pairs):
        raise InputError("Give files, or a list of pairs such as (Recording(samples, rate), 30), each with its label.")
    first = next((label for _, label in pairs if label is not None), None)
    named = tuple(first) if isinstance(first, Mapping) else "azimuth_deg"
    space = PLACES if isinstance(first, str) else project or Space.of(options.axes or named)

    def load(recording: Recording) -> Recording:
        columns = channel_columns(options.channels, recording.channels)
        return Recording(recording.samples[:, columns], recording.rate) if options.channels else recording

    items = []
    for index, (recording, label) in enumerate(pairs):
        labels = replace(labels_at(label, space), source=f"recording {index}", is_response=options.kind == "responses")
        items.append(Incoming(labels, partial(load, recording)))
    return _in_space(Dataset(space, tuple(items), name="arrays"), project or space)


def _read(paths: list[Path], options: ImportOptions, project: Space | None) -> Dataset:
    """Choose the reader by the paths' endings."""
    audio, others = list[Path](), list[Path]()
    for path in paths:
        (audio if path.suffix.lower() in SUFFIXES and not path.is_dir() else others).append(path)
    if audio and not others:
        return read_named_files(audio, options, project)
    if len(paths) != 1 and not (others and all(path.suffix.lower() in LABEL_SUFFIXES for path in others)):
        raise InputError("Choose one folder, one SOFA file or one project, or else only tables, label files and audio.")
    if (path := others[0]).is_dir():
        return _read_folder(path, options, project)
    if options.place is not None:
        raise InputError(f"{path.name} has labels of its own. Give a place only with audio files or a folder.")
    if path.suffix.lower() in PROJECT_SUFFIXES:
        return read_project(path, options)
    if path.suffix.lower() == ".sofa":
        return read_sofa(path, options, project)
    if len(others) == 1 and audio and (len(audio) == 1 or len(audio) == len(options.join or ())):
        group = microphone_groups(list(map(str, audio)), options.join if len(audio) > 1 else None)[0]
        options = replace(options, audio=joined_name([audio[index] for index in group]))
    return read_tables(others, options, project, audio)


def _read_folder(folder: Path, options: ImportOptions, project: Space | None) -> Dataset:
    """Read a folder by its takes.csv, by its label files, or else by its files' names."""
    listing, tables = list_folder(folder), list[Path]()
    if options.place is None and options.labelled_by != "names":
        if (folder / EXPORTED_NAME).is_file():
            tables = [] if options.pattern else [folder / EXPORTED_NAME]
        elif (tables := label_files(folder, listing)) and not options.labelled_by:
            _ask_which_labels(folder, listing, tables, options, project)
    names = [table.relative_to(folder).as_posix() for table in tables]
    if not tables:
        dataset = read_folder(folder, listing.paths, options, project)
    else:
        dataset = read_tables(tables, options, project, listing.paths, folder)
        dataset = replace(dataset, remarks=(f"The labels come from the folder's {some_of(names)}.", *dataset.remarks))
    used = {*names, *(item.labels.source for item in dataset.items)}
    return replace(dataset, left_out=(*dataset.left_out, *(one for one in listing.left_out if one.name not in used)))


def _ask_which_labels(
    folder: Path, listing: Listing, tables: list[Path], options: ImportOptions, project: Space | None
) -> None:
    """Ask whether the label files or the names count, if both can be read. The former may be transcripts."""
    try:
        named = read_folder(folder, listing.paths, options, project)
    except InputError:
        return
    raise Question(
        f"{folder} has label files, such as {tables[0].name}, and names that could be labels too. Which count?",
        [
            Choice("the label files", "labelled_by", "files"),
            Choice(f"the names: {named.summary()}", "labelled_by", "names"),
        ],
    )


def _in_space(dataset: Dataset, project: Space) -> Dataset:
    """Return the dataset with its positions in the order of the project's axes."""
    if dataset.space == project:
        return dataset
    if dataset.space.noun != project.noun and any(item.labels.site(dataset.space) for item in dataset.items):
        these, its = ("named places", "positions") if dataset.space.is_places else ("positions", "named places")
        raise InputError(f"These recordings have {these}, and the project has {its}. Import them into a new project.")
    if set(dataset.space.names) != set(project.names) and any(item.labels.position for item in dataset.items):
        raise InputError(
            f"These positions are in {', '.join(dataset.space.names)}, and the project's are in "
            f"{', '.join(project.names)}. Import them into a new project, or choose the same axes with --axes."
        )
    items = [
        replace(item, labels=replace(item.labels, position=project.position(dataset.space.named(position))))
        if (position := item.labels.position)
        else item
        for item in dataset.items
    ]
    return replace(dataset, space=project, items=tuple(items))
