"""Atomic changes to a file that HDF5 writes in place, and consistent reads while another process changes it.

A change lets appends through and holds overwrites in memory. To commit, it syncs the pages it is about to
overwrite into a journal, overwrites them, syncs, and deletes the journal. A journal that is left over is rolled
back by the next writer; readers lay it over the file instead, so they need neither a lock nor write access.

Every commit must alter the file's first page. That page is written first, which tells a reader that it must start
again, and its revision ties a journal to the one state of the one file that it belongs to.
"""

import hashlib
import io
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from solomic.project.system import patiently, sync, sync_folder

PAGE = 4096
REVISION = "revision"  # the attribute in the first page that every commit renews
_REVISION_BYTES = 80  # from its name to the end of its value
_HEADER = struct.Struct("<8sQ32s32s")  # magic, old length, hash of the first page before and after
# The second has the new first page after the header. Solomic 0.1 may have left the first behind.
_MAGICS = (b"SOLOJRN1", b"SOLOJRN2")
_PAGE_NUMBER = struct.Struct("<Q")
_HASH_BYTES = 32
_HEAP = b"GCOL\x01\0\0\0"
_HEAP_ENTRY = struct.Struct("<H6xQ")  # its index and its size; the heap's own header has its size there too


class Overtaken(Exception):
    """A writer committed during a read."""


class Replaced(Exception):
    """Something other than the writer has altered the file, such as a backup that was copied over it."""


def journal_path(path: Path) -> Path:
    """Return where the journal of this file lies."""
    return path.with_name(path.name + "-journal")


def _hash(data: bytes | bytearray) -> bytes:
    return hashlib.sha256(data).digest()


def _read_page(file: io.FileIO, number: int) -> bytes:
    file.seek(number * PAGE)
    return file.read(PAGE).ljust(PAGE, b"\0")


def _length(file: io.FileIO) -> int:
    return file.seek(0, os.SEEK_END)


def stamp(file: io.FileIO) -> tuple[bytes, int]:
    """Read the first page and the length, which tell one state of a file from another."""
    return _read_page(file, 0), _length(file)


def _write_at(file: io.FileIO, offset: int, data: bytes | bytearray | memoryview) -> None:
    file.seek(offset)
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]


@dataclass
class _Journal:
    """How to get back to the state before a change."""

    length: int
    hashes: tuple[bytes, bytes]  # of the first page, before and after
    new_head: bytes
    pages: dict[int, bytes] = field(default_factory=dict)

    @classmethod
    def of(cls, length: int, head: bytes, new_head: bytes, pages: dict[int, bytes]) -> "_Journal":
        return cls(length, (_hash(head), _hash(new_head)), new_head, pages)

    def save(self, path: Path) -> None:
        parts = [_HEADER.pack(_MAGICS[1], self.length, *self.hashes), self.new_head]
        parts += [_PAGE_NUMBER.pack(number) + page for number, page in self.pages.items()]
        body = b"".join(parts)
        with patiently(lambda: io.FileIO(journal_path(path), "w")) as file:
            _write_at(file, 0, body + _hash(body))
            if self.pages:
                sync(file.fileno())
                sync_folder(path)

    @classmethod
    def load(cls, path: Path, file: io.FileIO, head: bytes) -> "_Journal | None":
        """Read the file's journal. None if there is none, it is unfinished (nothing is overwritten), or another's."""
        try:
            content = patiently(journal_path(path).read_bytes)
        except FileNotFoundError:
            return None
        body = content[:-_HASH_BYTES]
        if not body.startswith(_MAGICS) or _hash(body) != content[-_HASH_BYTES:]:
            return None
        magic, length, before, after = _HEADER.unpack_from(body)
        first = _HEADER.size + PAGE * _MAGICS.index(magic)
        journal = cls(length, (before, after), body[_HEADER.size : first])
        for start in range(first, len(body), _PAGE_NUMBER.size + PAGE):
            page = start + _PAGE_NUMBER.size
            journal.pages[_PAGE_NUMBER.unpack_from(body, start)[0]] = body[page : page + PAGE]
        return journal if _hash(head) in journal.hashes or journal._was_torn(file, head) else None

    def _was_torn(self, file: io.FileIO, head: bytes) -> bool:
        """Whether a power cut left a first page that is partly old, partly new and partly neither."""
        if not self.pages or _length(file) < self.length:
            return False
        if (at := head.find(REVISION.encode())) >= 0:  # A backup or another project has a revision of its own.
            heads = (page[at : at + _REVISION_BYTES] for page in (head, self.pages[0], self.new_head or self.pages[0]))
            return all(byte in (old, new, 0, 255) for byte, old, new in zip(*heads, strict=True))
        # Then the other pages tell, since a commit alters few of their bytes.
        pairs = (zip(page, _read_page(file, number), strict=True) for number, page in self.pages.items() if number)
        same = [old == found for pair in pairs for old, found in pair if old]
        return 2 * sum(same) > len(same)


def discard_journal(path: Path) -> None:
    """Delete the journal, which commits the change that it would have undone."""
    try:
        journal_path(path).unlink(missing_ok=True)
    except PermissionError:  # Windows deletes no file that a reader has open. An empty journal is as good as none.
        with patiently(lambda: io.FileIO(journal_path(path), "w")) as file:
            sync(file.fileno())


class _Overlay(io.RawIOBase):
    """The file as HDF5 sees it: the bytes on disk, with some pages replaced from memory."""

    def __init__(self, file: io.FileIO, length: int, pages: dict[int, bytearray]) -> None:
        self.file, self.length, self.pages = file, length, pages
        self._offset = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._offset = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._offset, os.SEEK_END: self.length}[whence]
        return self._offset

    def tell(self) -> int:
        return self._offset

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        target = memoryview(buffer).cast("B")
        self.file.seek(self._offset)
        count = self.file.readinto(target) or 0
        target[count:] = bytes(len(target) - count)
        if self.pages:
            for number, within, span in self._spans(len(target)):
                if number in self.pages:
                    target[span] = self.pages[number][within]
        self._offset += len(target)
        return len(target)

    def _spans(self, count: int) -> Iterator[tuple[int, slice, slice]]:
        """For each page under the next `count` bytes: its number, the part of it, and the part of those bytes."""
        start, stop = self._offset, self._offset + count
        for number in range(start // PAGE, -(-stop // PAGE) if count else 0):
            low, high = max(start, number * PAGE), min(stop, (number + 1) * PAGE)
            yield number, slice(low - number * PAGE, high - number * PAGE), slice(low - start, high - start)


class Snapshot(_Overlay):
    """The last committed state, read-only. Reading raises `Overtaken` once a newer state is being written."""

    def __init__(self, file: io.FileIO, path: Path | None) -> None:
        self._head = _read_page(file, 0)
        journal = path and _Journal.load(path, file, self._head)
        if journal:
            super().__init__(file, journal.length, {number: bytearray(page) for number, page in journal.pages.items()})
        else:
            super().__init__(file, _length(file), {})

    @property
    def overtaken(self) -> bool:
        """Whether a writer has begun to commit since this state was read."""
        return _read_page(self.file, 0) != self._head

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        count = super().readinto(buffer)
        if self.overtaken:
            raise Overtaken
        if memoryview(buffer).cast("B")[: len(_HEAP)] == _HEAP:
            self._check_heap(self._offset - count)
        return count

    def _check_heap(self, start: int) -> None:
        """HDF5 keeps texts in heaps with no checksum, and loops for ever on one that has a hole in it."""

        def read(offset: int, count: int) -> bytearray:
            self._offset = offset
            _Overlay.readinto(self, memoryview(content := bytearray(count)))
            return content

        offset, at = self._offset, _HEAP_ENTRY.size
        heap = read(start, min(_HEAP_ENTRY.unpack(read(start, at))[1], self.length - start))
        self._offset = offset
        while at + _HEAP_ENTRY.size <= len(heap):
            index, size = _HEAP_ENTRY.unpack_from(heap, at)
            step = _HEAP_ENTRY.size + -(-size // 8) * 8 if index else size  # Entry 0 is the free space.
            if not 0 < step <= len(heap) - at:
                raise ValueError("a heap is damaged")
            at += step


class Change(_Overlay):
    """The writes of one change. After an error it keeps all of them in memory, and can no longer be committed."""

    def __init__(self, file: io.FileIO) -> None:
        self._head, self.old_length = stamp(file)
        super().__init__(file, self.old_length, {})
        self._length_on_disk = self.old_length
        self.error: BaseException | None = None

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if _read_page(self.file, 0) != self._head:
            raise Replaced
        return super().readinto(buffer)

    def write(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = memoryview(buffer).cast("B")
        appended = max(0, -(-self.old_length // PAGE) * PAGE - self._offset)
        if not self.error and appended < len(data):
            self.check()
            _write_at(self.file, self._offset + appended, data[appended:])
            self._length_on_disk = max(self._length_on_disk, self._offset + len(data))
        for number, within, span in self._spans(len(data) if self.error else min(appended, len(data))):
            if number not in self.pages:
                self.pages[number] = bytearray(_read_page(self.file, number))
            self.pages[number][within] = data[span]
        self._offset += len(data)
        self.length = max(self.length, self._offset)
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        self.length = self._offset if size is None else size
        return self.length

    def check(self) -> None:
        """Raise the first error of any write, or `Replaced` if something else has altered the file."""
        if self.error:
            raise self.error
        if stamp(self.file) != (self._head, self._length_on_disk):
            raise Replaced

    def begin(self, path: Path) -> None:
        """Note the old length, so that what a killed change appended is cut off again."""
        _Journal.of(self.old_length, self._head, self._head, {}).save(path)

    def commit(self, path: Path) -> None:
        """Journal the pages that are to be overwritten, overwrite them, and discard the journal."""
        self.check()
        before = {number: _read_page(self.file, number) for number in self.pages}
        try:
            _Journal.of(self.old_length, before[0], bytes(self.pages[0]), before).save(path)
        except BaseException:
            self.file.truncate(self.old_length)
            raise
        self.write_back()
        sync(self.file.fileno())
        discard_journal(path)
        sync_folder(path)

    def write_back(self) -> None:
        """Write the pages that were held in memory into the file."""
        self.check()
        for number in sorted(self.pages):
            _write_at(self.file, number * PAGE, self.pages[number])
        # Never shorter than before: the journal could not restore what was cut off.
        self.file.truncate(max(self.length, self.old_length))


class Shield(io.RawIOBase):
    """A change as HDF5 may call it. An exception there would crash HDF5, or be swallowed and the write lost with it.

    So every exception is kept for `Change.check`, and the call is made once more, to let HDF5 close in good order.
    """

    def __init__(self, change: Change) -> None:
        self._change = change

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._call(self._change.seek, offset, whence)

    def tell(self) -> int:
        return self._call(self._change.tell)

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        return self._call(self._change.readinto, buffer)

    def write(self, buffer: memoryview) -> int:  # type: ignore[override]
        return self._call(self._change.write, buffer)

    def truncate(self, size: int | None = None) -> int:
        return self._call(self._change.truncate, size)

    def _call(self, method: Callable[..., int], *arguments: object) -> int:
        for _ in range(2):
            try:
                return method(*arguments)
            except BaseException as error:
                self._change.error = self._change.error or error
        return 0


def roll_back(file: io.FileIO, path: Path) -> None:
    """Undo an interrupted change, if there is one. The caller holds the lock."""
    journal = _Journal.load(path, file, _read_page(file, 0))
    if journal:
        for number in sorted(journal.pages, reverse=True):
            _write_at(file, number * PAGE, journal.pages[number][: journal.length - number * PAGE])
        file.truncate(min(journal.length, _length(file)))
        sync(file.fileno())
    discard_journal(path)


@contextmanager
def changing(file: io.FileIO, path: Path, expected: tuple[bytes, int]) -> Iterator[Change]:
    """Give a change whose writes all reach the file, or none of them. The caller holds the lock.

    `expected` is the file's `stamp` as the caller last knew it.
    """
    roll_back(file, path)
    if stamp(file) != expected:
        raise Replaced
    change = Change(file)
    try:
        change.begin(path)
        yield change
        change.commit(path)
    except BaseException as error:
        with suppress(OSError):  # The journal stays, so the next writer finishes the rollback.
            roll_back(file, path)
        if change.error and change.error is not error:
            raise change.error from None  # Whatever HDF5 said afterwards only follows from it.
        raise
