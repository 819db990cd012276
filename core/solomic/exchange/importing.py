"""From paths to recordings with labels, whatever kind of source they are."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from solomic import limits
from solomic.errors import InputError
from solomic.exchange.audio import SUFFIXES
from solomic.exchange.folder import read_folder, read_named_files
from solomic.exchange.listing import list_folder
from solomic.exchange.manifest import EXPORTED_NAME, read_manifest
from solomic.exchange.merging import PROJECT_SUFFIXES, read_project
from solomic.exchange.sofa import read_sofa
from solomic.exchange.source import ImportOptions, Source, left_out_remarks, some_of
from solomic.space import Space

Files = str | Path | Sequence[str | Path] | Source
"""A manifest, a folder, a SOFA file, another project or audio files; or what `read_source` made of them."""


def read_source(files: Files, options: ImportOptions | None = None, project: Space | None = None) -> Source:
    """Read the labels, for a project with these axes or for a new one. Nothing is stored.

    Raises a `Question` where there is more than one way to read them.
    """
    if not isinstance(files, Source):
        paths = [Path(files)] if isinstance(files, str | Path) else list(map(Path, files))
        try:
            files = _read(paths, options or ImportOptions(), project)
        except OSError as error:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.") from None
        limits.check_size(len(files.items), len({item.labels.position for item in files.items} - {None}))
        limits.check_places(len({item.labels.place for item in files.items} - {""}))
        # The first file stands for the rest: a wrong channel or an unmarked response shows before the import starts.
        files.items[0].load()
        name = some_of([Path(os.path.realpath(path)).name for path in paths], 1)
        files = replace(files, name=name, remarks=(*files.remarks, *left_out_remarks(files.left_out)))
    return _in_space(files, project) if project else files


def _read(paths: list[Path], options: ImportOptions, project: Space | None) -> Source:
    if paths and all(path.suffix.lower() in SUFFIXES and not path.is_dir() for path in paths):
        return read_named_files(paths, options, project)
    if len(paths) != 1:
        raise InputError("Choose one manifest, one folder, one SOFA file or one project, or else only audio files.")
    path = paths[0]
    if options.place is not None and not path.is_dir():
        raise InputError(f"{path.name} has labels of its own. Give a place only with audio files or a folder.")
    if not path.is_dir():
        if path.suffix.lower() in PROJECT_SUFFIXES:
            return read_project(path, options)
        return (read_sofa if path.suffix.lower() == ".sofa" else read_manifest)(path, options, project)
    listing = list_folder(path)
    if options.pattern or options.place or not (path / EXPORTED_NAME).is_file():
        source, others = read_folder(path, listing.paths, options, project), listing.left_out
    else:
        source = read_manifest(path / EXPORTED_NAME, options, project, listing.paths)
        source = replace(source, remarks=(f"The labels come from the folder's {EXPORTED_NAME}.", *source.remarks))
        used = {EXPORTED_NAME, *(item.labels.source for item in source.items)}
        others = tuple(entry for entry in listing.left_out if entry.name not in used)
    return replace(source, left_out=source.left_out + others)


def _in_space(source: Source, project: Space) -> Source:
    """With its positions in the order of the project's axes."""
    if source.space == project:
        return source
    if source.space.is_places != project.is_places and any(item.labels.site(source.space) for item in source.items):
        these, its = ("named places", "positions")[:: 1 if source.space.is_places else -1]
        raise InputError(f"These recordings have {these}, and the project has {its}. Import them into a new project.")
    if set(source.space.names) != set(project.names) and any(item.labels.position for item in source.items):
        raise InputError(
            f"These positions are in {', '.join(source.space.names)}, and the project's are in "
            f"{', '.join(project.names)}. Import them into a new project, or choose the same axes with --axes."
        )
    items = [
        replace(item, labels=replace(item.labels, position=project.position(source.space.named(position))))
        if (position := item.labels.position)
        else item
        for item in source.items
    ]
    return replace(source, space=project, items=tuple(items))
