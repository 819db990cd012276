"""Every error a user can cause. Its message names the cause and the remedy."""

import errno
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

# By their modules: the packages that an installation for listening alone leaves out.
OPTIONAL_PACKAGES = {
    name: name for name in ("av", "openpyxl", "praatio", "pyqtgraph", "pyroomacoustics", "pysubs2")
} | {
    "PySide6": "PySide6-Essentials",
    "charset_normalizer": "charset-normalizer",
    "sklearn": "scikit-learn",
}

_SPARE_BYTES = 2**25
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_OTHER_FOLDER = "name another folder in the environment variable TMPDIR"


class SolomicError(Exception):
    """The base of every error that a user can cause. Show its message, and not a traceback."""


class InputError(SolomicError):
    """A recording, file, position or setting cannot be used."""


class ProjectError(SolomicError):
    """The project file cannot be read or written."""


class ProjectBusy(ProjectError):
    """Another program is writing to the project. Trying again later may work."""


class ModelError(SolomicError):
    """There is no model that matches the takes, or none can be trained."""


class DeviceError(SolomicError):
    """A sound device or turntable is missing or has stopped working."""


class Cancelled(SolomicError):
    """The user stopped a long job. Raise it from a `progress` callback to cancel that call."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


def raise_if_memory_is_short(error: BaseException) -> None:
    """Raise `MemoryError` if a lack of memory may be behind an error that would pass for damage.

    Libraries report a failed allocation in many words, or in none.
    """
    is_named = re.search(r"(?i)allocation failed|(unable to|can't|cannot) allocate|out of memory", str(error))
    if isinstance(error, MemoryError) or is_named:
        raise MemoryError from error
    bytes(_SPARE_BYTES)


@contextmanager
def using_temporary_folder() -> Iterator[None]:
    """Turn a failure to make or write a temporary file into an error that names the folder and the remedy."""
    try:
        yield
    except OSError as error:
        folder = f"The temporary folder {tempfile.tempdir}" if tempfile.tempdir else "The temporary folder"
        raise InputError(
            f"{folder} cannot be written: {error.strerror}. Free some space, or {_OTHER_FOLDER}."
        ) from None


def explain(error: BaseException) -> str | None:
    """Word an error that the user or the machine caused. None means that it is a bug."""
    if isinstance(error, SolomicError):
        return str(error)
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return "There is too little memory for this. Close other programs, or use shorter or fewer recordings."
    if isinstance(error, ModuleNotFoundError) and (package := OPTIONAL_PACKAGES.get(str(error.name).partition(".")[0])):
        return f"This needs the package {package}. Install it with: {sys.executable} -m pip install {package}"
    if isinstance(error, ImportError) and error.path and not error.path.endswith(".py"):
        return f"A library cannot be loaded ({error}). If memory is short, free some; otherwise install Solomic again."
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        remedy = f" If it is the temporary folder {tempfile.tempdir}, you can {_OTHER_FOLDER}." * bool(tempfile.tempdir)
        return f"There is no room to write {error.filename or 'a file'}: {error.strerror}. Free some space.{remedy}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} cannot be used: {error.strerror}. Check the name, and the folders that lead to it."
    return None
