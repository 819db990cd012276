"""Learned talk that a listener could not save, because another program held the project until it ended.

It waits beside the project, in files such as `home.h5-learned-1a2b.npz`, with no more than the project would have kept.
"""

import glob
import os
import uuid
import zipfile
from pathlib import Path

import numpy as np

from solomic.errors import ProjectError
from solomic.models.places.memory import Memory


def files(project: Path) -> list[Path]:
    """List the files of talk that wait beside a project."""
    project = project.resolve()
    return sorted(project.parent.glob(f"{glob.escape(project.name)}-learned-*.npz"))


def write(project: Path, talk: Memory) -> Path:
    """Put talk into a new file that is as private as the project, and return its path. Raises `OSError`."""
    project = project.resolve()
    path = project.with_name(f"{project.name}-learned-{uuid.uuid4().hex[:8]}.npz")
    mode = project.stat().st_mode & 0o666 | 0o600
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        np.savez(file, **vars(talk))
        file.flush()
        os.fsync(file.fileno())
    return path


def read(path: Path) -> Memory | None:
    """Read one of the `files`, or return None if it is damaged or still being written."""
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return Memory(**arrays)
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile):
        return None


def erase(*paths: Path) -> None:
    """Delete some of the `files`."""
    for path in paths:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise ProjectError(f"{path} holds learned talk, and cannot be deleted: {error.strerror}.") from None
