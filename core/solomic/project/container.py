"""An HDF5 file that one writer changes atomically while any number of readers read it."""

import builtins
import errno
import io
import os
import shutil
import sys
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar, cast

import h5py
import numpy as np

from solomic.errors import ProjectBusy, ProjectError, raise_if_memory_is_short
from solomic.project import codec, journal, system

T = TypeVar("T")

FORMAT = "solomic-project"
FORMAT_VERSION = 4
_READ_ATTEMPTS = 200
_WORKING_BYTES = 2**22
# What h5py and the decoders raise on bytes that are not what was written.
_DAMAGE = (OSError, KeyError, ValueError, TypeError, RuntimeError, IndexError, OverflowError, AttributeError)
_writers: "weakref.WeakSet[Container]" = weakref.WeakSet()  # of this process


class Container:
    """A project file on disk. Unless it is read-only, it holds the lock against other writers."""

    def __init__(self, path: Path, read_only: bool) -> None:
        self.path = path
        self._real_path = Path(os.path.realpath(path))  # the journal lies beside the file, not beside a link to it
        self._writer: io.FileIO | None = None
        self._one_change = threading.Lock()
        self.read(self._check_format)
        if not read_only:
            self._start_writing()

    def _start_writing(self) -> None:
        self._writer = self._open_locked()
        self._stamp = journal.stamp(self._writer)
        _writers.add(self)
        with suppress(OSError):  # A writer that was killed may have left it.
            self._remove_draft()

    @staticmethod
    def release(path: Path) -> None:
        """Close a notebook's earlier writer of this project, whose cell is being run again."""
        if hasattr(builtins, "__IPYTHON__") and (earlier := _own_writer(path)):
            earlier.close()

    @staticmethod
    def create(path: Path, fill: Callable[[h5py.File], None]) -> None:
        """Write a new file under another name and rename it, so that no half-made project can exist."""
        image = _new_image(fill)
        draft = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("xb") as out:
                out.write(image)
                out.flush()
                system.sync(out.fileno())
            _rename_to_new(draft, path)
        except FileExistsError:
            raise ProjectError(f"{path} exists already. Open it, or choose another name.") from None
        except OSError as error:
            raise ProjectError(f"{path} cannot be created: {error.strerror}. Choose another folder.") from None
        finally:
            if os.path.lexists(draft):
                with suppress(OSError):
                    system.patiently(draft.unlink)

    @property
    def read_only(self) -> bool:
        return self._writer is None

    def close(self) -> None:
        """Release the lock. The file can still be read."""
        with self._one_change:
            if self._writer:
                with suppress(OSError):  # An emptied journal may be left.
                    if self._still_there(self._writer):
                        journal.roll_back(self._writer, self._real_path)
                self._writer.close()
                self._writer = None

    def read(self, reader: Callable[[h5py.File], T]) -> T:
        """Call `reader` on the last committed state; again, if a commit overtakes it."""
        np.empty(_WORKING_BYTES, np.uint8)  # This raises MemoryError where HDF5 would crash.
        with system.holding_signals(), self._open("r") as raw:
            try:
                for _ in range(_READ_ATTEMPTS):
                    snapshot = journal.Snapshot(raw, self._real_path)
                    try:
                        with h5py.File(snapshot, "r") as file:
                            found = reader(file)
                        if not snapshot.overtaken:  # HDF5 takes some failed reads for a missing member.
                            return found
                    except (journal.Overtaken, journal.Replaced, *_DAMAGE) as error:
                        if not snapshot.overtaken:
                            raise self._unreadable(error) from error
            except OSError as error:
                raise self._unreadable(error) from error
        raise ProjectBusy(f"{self.path} keeps changing. Try again when the other program has finished writing.")

    @contextmanager
    def changing(self) -> Iterator[tuple[h5py.File, Callable[[], None]]]:
        """Make one atomic change. Gives the file, and a check that raises once a write has failed."""
        with self._one_change, system.holding_signals():
            writer = self._checked_writer()
            try:
                with (
                    journal.changing(writer, self._real_path, self._stamp) as change,
                    h5py.File(journal.Shield(change), "r+") as file,
                ):
                    yield file, change.check
                    file.attrs.modify(journal.REVISION, _new_revision())
                self._stamp = journal.stamp(writer)
            except journal.Replaced as error:
                raise self._unreadable(error) from None
            except OSError as error:
                if error.errno is None:
                    raise self._unreadable(error) from error
                full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
                cause = "the disk is full. Free some space" if full else f"{error.strerror}. Check the disk"
                raise ProjectError(
                    f"The change was not saved to {self.path}: {cause} and try again. Every earlier take is intact."
                ) from error

    @contextmanager
    def replacing(self, fill: Callable[[h5py.File], None]) -> Iterator["Container"]:
        """Give a new file to write, which takes this one's place at the end unless there is an exception."""
        with self._one_change:
            writer = self._checked_writer()
            try:
                journal.roll_back(writer, self._real_path)
                Container.create(self._draft_path, fill)
                shutil.copymode(self._real_path, self._draft_path)
                if sys.platform != "win32":
                    with suppress(PermissionError):
                        os.chown(self._draft_path, (old := self._real_path.stat()).st_uid, old.st_gid)
                with closing(Container(self._draft_path, read_only=False)) as draft:
                    draft.path = self.path  # for its messages
                    yield draft
                if journal.stamp(self._checked_writer()) != self._stamp:
                    raise self._unreadable(journal.Replaced())
                self._swap_in_draft(writer)
            except OSError as error:
                raise ProjectError(
                    f"{self.path} cannot be replaced: {error.strerror}. Close what else uses it, and try again."
                ) from error
            finally:
                with suppress(OSError):
                    self._remove_draft()

    def _swap_in_draft(self, writer: io.FileIO) -> None:
        if sys.platform == "win32":  # It replaces no open file.
            writer.close()
        try:
            system.patiently(lambda: self._draft_path.replace(self._real_path))
            system.sync_folder(self._real_path)
        finally:
            writer.close()
            self._writer = None
            with suppress(ProjectBusy):  # Another writer came first, and the next change here says so.
                self._start_writing()

    @property
    def _draft_path(self) -> Path:
        return self._real_path.with_name(f"{self._real_path.name}-draft")

    def _remove_draft(self) -> None:
        self._draft_path.unlink(missing_ok=True)
        journal.discard_journal(self._draft_path)

    def _checked_writer(self) -> io.FileIO:
        if not self._writer:
            raise ProjectError(
                f"{self.path} is not open for changes here: it was closed, opened read-only, or opened again "
                "since. Open it for writing."
            )
        if not self._still_there(self._writer):
            raise ProjectError(f"{self.path} was moved or replaced while open. Put it back, or open it again.")
        return self._writer

    def _still_there(self, writer: io.FileIO) -> bool:
        return self._real_path.exists() and os.path.samestat(self._real_path.stat(), os.fstat(writer.fileno()))

    def _open(self, mode: str) -> io.FileIO:
        try:
            return system.patiently(lambda: io.FileIO(self._real_path, mode))
        except FileNotFoundError:
            raise ProjectError(f"There is no project at {self.path}. Check the name, or create it first.") from None
        except OSError as error:
            remedy = "Choose a project file that you may read" if mode == "r" else "Copy it to a writable folder"
            raise ProjectError(f"{self.path} cannot be opened: {error.strerror}. {remedy}.") from None

    def _open_locked(self) -> io.FileIO:
        with ExitStack() as on_failure:
            writer = on_failure.enter_context(self._open("r+"))
            try:
                is_locked = system.try_lock(writer)
            except OSError as error:
                raise ProjectError(
                    f"The folder of {self.path} cannot lock files ({error.strerror}), so a project there can be read "
                    "but not safely changed. Work on a local disk, and save a copy into that folder."
                ) from None
            if not is_locked and _own_writer(self._real_path):
                raise ProjectBusy(
                    f"{self.path} is open already in this program. Go on with that one, or call its close() first."
                )
            if not is_locked:
                raise ProjectBusy(f"{self.path} is open in another window or program. Close it there first.")
            try:
                journal.roll_back(writer, self._real_path)
            except OSError as error:
                raise ProjectError(f"{self.path} cannot be changed: {error.strerror}. Copy it elsewhere.") from None
            on_failure.pop_all()
        return writer

    def _check_format(self, file: h5py.File) -> None:
        if str(file.attrs.get("format")) != FORMAT:
            raise ProjectError(f"{self.path} is an HDF5 file, but not a Solomic project. Choose another file.")
        version = int(file.attrs["format_version"])
        if version > FORMAT_VERSION:
            raise ProjectError(
                f"{self.path} has format version {version}, from a newer Solomic. Upgrade Solomic to open it."
            )

    def _unreadable(self, error: Exception) -> ProjectError:
        if isinstance(error, journal.Replaced):
            return ProjectError(
                f"{self.path} was replaced while open, as by a backup or erasing, and was left as it is. Open it again."
            )
        raise_if_memory_is_short(error)
        if isinstance(error, OSError) and error.errno and error.errno != errno.EINVAL:  # which a wild offset gives
            return ProjectError(f"{self.path} cannot be read: {error.strerror}. Check the disk, and try again.")
        with self._open("r") as raw:
            is_hdf5 = raw.read(4) == b"\x89HDF"
            is_hdf5 |= b"GCOL" in raw.read(journal.PAGE) or journal.journal_path(self._real_path).exists()
        if is_hdf5:
            return _damaged(self.path, error)
        return ProjectError(
            f"{self.path} is not a Solomic project, and was left untouched. Give the project's .h5 file."
        )


class MemoryContainer:
    """A project file in memory, for as long as the program runs."""

    path = Path("<memory>")
    read_only = False

    def __init__(self, fill: Callable[[h5py.File], None]) -> None:
        self._image = cast(io.FileIO, io.BytesIO(_new_image(fill)))
        self._in_use = threading.RLock()

    def close(self) -> None:
        """Do nothing, as it could not be opened again."""

    def read(self, reader: Callable[[h5py.File], T]) -> T:
        """Call `reader` on the present state."""
        with self._in_use, system.holding_signals(), h5py.File(journal.Snapshot(self._image, None), "r") as file:
            return reader(file)

    @contextmanager
    def changing(self) -> Iterator[tuple[h5py.File, Callable[[], None]]]:
        """Make one atomic change, as `Container.changing` does."""
        with self._in_use, system.holding_signals():
            change = journal.Change(self._image)
            try:
                with h5py.File(journal.Shield(change), "r+") as file:
                    yield file, change.check
                change.write_back()
            except BaseException:
                self._image.truncate(change.old_length)
                raise

    @contextmanager
    def replacing(self, fill: Callable[[h5py.File], None]) -> Iterator["MemoryContainer"]:
        """Give a new image to write, which takes this one's place at the end unless there is an exception."""
        with self._in_use:
            yield (draft := MemoryContainer(fill))
            self._image = draft._image


def read_image(image: bytes, path: Path, reader: Callable[[h5py.File], T]) -> T:
    """Call `reader` on parts of the project at `path` that were copied into memory."""
    try:
        with system.holding_signals(), h5py.File(io.BytesIO(image), "r") as file:
            return reader(file)
    except _DAMAGE as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> ProjectError:
    if isinstance(error, codec.Unknown):
        return ProjectError(f"{path} was left untouched: {error}. Upgrade Solomic to open it.")
    raise_if_memory_is_short(error)
    return ProjectError(f"{path} is damaged, and was left untouched. Restore it from a backup.")


def _own_writer(path: Path) -> Container | None:
    """Find the container with which this process is writing to that file."""
    for container in _writers.copy():
        with suppress(OSError):
            if not container.read_only and container._real_path.samefile(path):
                return container
    return None


def _new_image(fill: Callable[[h5py.File], None]) -> bytes:
    image = io.BytesIO()
    with system.holding_signals(), h5py.File(image, "w") as file:
        # Made first so that it lies in the first page, which the journal needs every commit to alter.
        file.attrs[journal.REVISION] = _new_revision()
        file.attrs.update(format=FORMAT, format_version=FORMAT_VERSION)
        fill(file)
    return image.getvalue().ljust(journal.PAGE, b"\0")


def _new_revision() -> np.ndarray:
    return np.frombuffer(uuid.uuid4().bytes, np.uint8)


def _rename_to_new(draft: Path, path: Path) -> None:
    """Claim the name first: a plain rename would replace a project that another process has just made."""
    try:
        os.link(draft, path)
    except FileExistsError:
        raise
    except OSError:  # FAT and some network drives have no links.
        path.touch(exist_ok=False)
        system.patiently(lambda: draft.replace(path))
    system.sync_folder(path)
