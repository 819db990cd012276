"""No kill, full disk or second instance costs a stored take."""

import errno
import hashlib
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, nullcontext
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import h5py
import pytest

from solomic import Calibration, ProjectError, Recording, export_copy
from solomic.data.take import Incoming, Labels
from solomic.project import journal, system
from support.lab_files import RATE, noise


def sound(seed):
    return Recording(noise(seed), RATE)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "lab").mkdir()
    with Calibration.create(tmp_path / "lab" / "room.h5") as calibration:
        for angle in range(4):
            calibration.add(sound(angle), angle)
        yield calibration


def state(path, read_only):
    with Calibration.open(path, read_only) as calibration:
        audio = [calibration.audio(take).digest() for take in calibration.takes]
        return calibration.takes, audio, calibration.status.model, calibration.stored_model is None


@pytest.fixture
def moments(project, tmp_path, monkeypatch):
    """Copies of the project's folder as a kill would leave it: before each write, half way through it, and after."""
    copies, write_at = [], journal._write_at

    def note():
        copies.append(shutil.copytree(project.path.parent, tmp_path / uuid.uuid4().hex) / project.path.name)

    def watched(file, offset, data):
        note()
        if len(data) > journal.PAGE:
            write_at(file, offset, data[: len(data) // 2])
            note()
        write_at(file, offset, data)
        note()

    def during(change):
        with monkeypatch.context() as patch:
            patch.setattr(journal, "_write_at", watched)
            change()
        return copies

    return during


@pytest.mark.parametrize("change", ["add", "relabel", "train"])
def test_a_kill_at_any_moment_leaves_the_state_before_or_after(project, moments, change):
    project.train()
    before = state(project.path, True)
    changes = {"add": lambda: project.add(sound(9), 9), "relabel": lambda: project.relabel({2: 30})}
    copies = moments(changes.get(change, project.train))
    after = state(project.path, True)
    assert len(copies) > 6
    for copy in copies[:: 1 + len(copies) // 20]:
        seen_by_reader = state(copy, read_only=True)
        assert seen_by_reader in (before, after)
        assert state(copy, read_only=False) == seen_by_reader
        assert os.listdir(copy.parent) == [copy.name]  # noqa: PTH208
        with h5py.File(copy) as plain:
            assert len(plain["takes"]) == len(seen_by_reader[0])


def test_a_kill_during_recovery_is_recovered_from(project, moments):
    before = state(project.path, True)
    copies = moments(lambda: project.add(sound(9), 9))
    project.close()
    shutil.copytree(copies[-1].parent, project.path.parent, dirs_exist_ok=True)
    copies.clear()
    assert moments(lambda: Calibration.open(project.path).close())
    assert all(state(copy, read_only=False) == before for copy in copies)


@pytest.mark.parametrize("rest", ["old", "zeros", "noise"])
def test_a_first_page_that_a_power_cut_tore_is_rolled_back(project, moments, rest):
    before, old = state(project.path, True), project.path.read_bytes()
    interrupted = moments(lambda: project.add(sound(9), 9))[-1]
    new, left = interrupted.read_bytes(), journal.journal_path(interrupted).read_bytes()
    other = {"old": old, "zeros": bytes(journal.PAGE), "noise": random.Random(0).randbytes(journal.PAGE)}[rest]
    for start, stop in ((0, 512), (512, 1024), (0, 2048), (1024, 4096), (0, 4096)):
        interrupted.write_bytes(new[:start] + other[start:stop] + new[stop:])
        journal.journal_path(interrupted).write_bytes(left)
        assert state(interrupted, read_only=True) == state(interrupted, read_only=False) == before
        assert interrupted.read_bytes() == old


@pytest.mark.parametrize("start", [0, 1024])
def test_without_its_journal_a_torn_page_is_refused_and_hangs_nothing(project, start):
    project.close()
    content = bytearray(project.path.read_bytes())
    content[start : start + 512] = bytes(512)
    project.path.write_bytes(content)
    with pytest.raises(ProjectError, match="is damaged, and was left untouched"):
        Calibration.open(project.path)
    assert project.path.read_bytes() == content


def test_a_journal_of_the_first_release_is_rolled_back(project, moments):
    before = state(project.path, True)
    path = journal.journal_path(interrupted := moments(lambda: project.add(sound(9), 9))[-1])
    body = b"SOLOJRN1" + path.read_bytes()[8:80] + path.read_bytes()[80 + journal.PAGE : -32]
    path.write_bytes(body + hashlib.sha256(body).digest())
    assert state(interrupted, read_only=False) == before


@pytest.mark.parametrize("words", ["Can't synchronously read data (memory allocation failed for chunk)", "no cause"])
def test_too_little_memory_is_not_called_damage(project, monkeypatch, words):
    def fail(*_):
        raise OSError(words)

    monkeypatch.setattr(h5py.Dataset, "__getitem__", fail)
    if words == "no cause":
        monkeypatch.setattr("solomic.errors._SPARE_BYTES", 2**62)
    with pytest.raises(MemoryError):
        project.audio(project.project.take(1))


def test_a_journal_is_not_applied_to_a_restored_backup(project, moments, tmp_path):
    backup = shutil.copy(project.path, tmp_path / "backup.h5")
    project.add(sound(8), 8)
    interrupted = moments(lambda: project.add(sound(9), 9))[-1]
    shutil.copy(backup, interrupted)
    assert journal.journal_path(interrupted).exists()
    assert state(interrupted, read_only=False) == state(backup, read_only=True)


def test_really_killed_writers_lose_no_take_that_they_reported(project):
    project.close()
    writer = (
        "import sys, numpy, solomic\n"
        "project = solomic.Calibration.open(sys.argv[1])\n"
        "while True:\n"
        "    project.add(solomic.Recording(numpy.random.randn(4000) / 10, 8000), 5)\n"
        "    print(len(project.takes), flush=True)\n"
    )
    for delay in (0.003, 0.011, 0.02):
        with subprocess.Popen([sys.executable, "-c", writer, project.path], stdout=subprocess.PIPE) as process:
            first = process.stdout.readline()
            time.sleep(delay)
            process.kill()
            reported = int((first + process.stdout.read()).split()[-1])
        assert len(state(project.path, read_only=False)[1]) >= reported


def test_a_disk_that_fills_at_any_write_costs_only_the_new_take(project, monkeypatch):
    before, size, write_at = state(project.path, True), project.path.stat().st_size, journal._write_at
    for allowed in range(200):
        writes = iter(range(allowed))

        def filling(file, offset, data, writes=writes):
            grows = offset + len(data) > os.fstat(file.fileno()).st_size
            if grows and next(writes, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            write_at(file, offset, data)

        monkeypatch.setattr(journal, "_write_at", filling)
        try:
            project.add(sound(9), 9)
            break
        except ProjectError as error:
            assert "disk is full" in str(error)
            assert state(project.path, True) == before
            assert (project.takes, project.path.stat().st_size) == (before[0], size)
    assert allowed > 2
    assert len(state(project.path, True)[1]) == 5


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def run_out_of_memory():
    raise MemoryError


def exit_at_once():
    raise SystemExit


@pytest.mark.parametrize(
    ("change", "owner", "name", "mishap"),
    [
        ("add", journal.Change, "write", press_ctrl_c),
        ("add", journal.Change, "write", run_out_of_memory),
        ("add", journal, "_write_at", exit_at_once),
        ("relabel", journal.Shield, "write", press_ctrl_c),
        ("relabel", journal.Change, "write", exit_at_once),
        ("relabel", journal.Change, "readinto", run_out_of_memory),
        ("relabel", journal, "_write_at", run_out_of_memory),
        ("relabel", journal, "sync", run_out_of_memory),
        ("model", journal.Change, "write", run_out_of_memory),
        ("model", journal.Change, "write", press_ctrl_c),
    ],
)
def test_an_exception_in_any_write_commits_all_or_nothing(project, monkeypatch, change, owner, name, mishap):
    model = project.train() if change == "model" else None
    project.relabel({1: 0.5})
    project.close()
    original, real, calls = project.path.read_bytes(), getattr(owner, name), []
    changes = {
        "add": lambda opened: opened.add(sound(9), 9),
        "relabel": lambda opened: opened.relabel({2: 30, 4: 31}),
        "model": lambda opened: opened.project.set_model(model, opened.takes),
    }

    def attempt(failing):
        def call(*arguments):
            calls.append(name)
            if len(calls) == failing:
                mishap()
            return real(*arguments)

        project.path.write_bytes(original)
        calls.clear()
        with Calibration.open(project.path) as opened:
            with monkeypatch.context() as patch:
                patch.setattr(owner, name, call)
                with pytest.raises((KeyboardInterrupt, MemoryError, SystemExit)) if failing else nullcontext():
                    changes[change](opened)
            if mishap is press_ctrl_c or not failing:
                takes, *rest = state(project.path, True)
                assert takes == opened.takes
                return [take.position for take in takes], rest
            assert project.path.read_bytes() == original
            opened.annotate([1], "it goes on working")

    whole, count = attempt(None), len(calls)
    for failing in range(1, count + 1, 1 + count // (8 if model else 40)):
        assert attempt(failing) == (whole if mishap is press_ctrl_c else None)


def test_ctrl_c_stops_an_import_and_nothing_of_it_stays(project):
    before = project.path.read_bytes()
    incoming = [Incoming(Labels(position=(seed,)), partial(sound, seed)) for seed in range(10, 16)]
    with pytest.raises(KeyboardInterrupt):
        project.project.store_all(incoming, lambda _, share: share == 0.5 and press_ctrl_c())
    assert (project.path.read_bytes(), len(project.takes)) == (before, 4)


def test_a_backup_copied_over_the_open_project_is_noticed_and_stays_whole(project):
    backup = project.path.read_bytes()
    project.add(sound(8), 8)
    project.path.write_bytes(backup)
    for use in (lambda: project.add(sound(9), 9), lambda: project.exclude([1]), project.train):
        with pytest.raises(ProjectError, match="replaced while open"):
            use()
    project.close()
    assert project.path.read_bytes() == backup


@pytest.mark.parametrize("takes_since", [0, 1])
def test_so_is_one_copied_in_the_middle_of_a_change(project, takes_since):
    backup = project.path.read_bytes()
    for _ in range(takes_since):
        project.add(sound(8), 8)
    incoming = [Incoming(Labels(position=(seed,)), partial(sound, seed)) for seed in range(10, 14)]
    with pytest.raises(ProjectError, match="replaced while open"):
        project.project.store_all(incoming, lambda _, share: share == 0.75 and project.path.write_bytes(backup))
    assert project.path.read_bytes() == backup


def test_a_copy_is_whole_though_takes_are_stored_meanwhile(project, tmp_path):
    project.train()
    before, seeds = state(project.path, True), iter(range(10, 20))
    with Calibration.open(project.path, read_only=True) as reader:
        export_copy(reader, tmp_path / "copy.h5", progress=lambda *_: project.add(sound(next(seeds)), 9))
    assert len(project.takes) == 8
    assert state(tmp_path / "copy.h5", read_only=False) == before


def test_a_journal_that_cannot_be_deleted_undoes_nothing(project, monkeypatch):
    def held_open(path, missing_ok=False):
        raise PermissionError

    monkeypatch.setattr(Path, "unlink", held_open)
    project.add(sound(9), 9)
    project.close()
    assert len(state(project.path, read_only=False)[0]) == 5


def test_saves_succeed_while_a_reader_holds_the_journal(project, monkeypatch):
    def opening_the_journal(descriptor):
        readers.enter_context(journal.journal_path(project.path).open("rb"))

    monkeypatch.setattr(journal, "sync", opening_the_journal)
    with ExitStack() as readers:
        for seed in (8, 9):
            project.add(sound(seed), seed)
        assert len(state(project.path, read_only=True)[0]) == 6


def test_a_folder_that_cannot_lock_is_named_and_can_be_read(project, monkeypatch):
    def refuse(file):
        raise OSError(errno.ENOLCK, "No locks available")

    project.close()
    monkeypatch.setattr(system, "_lock", refuse)
    for use in (lambda: Calibration.open(project.path), lambda: Calibration.create(project.path.with_name("new.h5"))):
        with pytest.raises(ProjectError, match="cannot lock files"):
            use()
    assert list(project.path.parent.iterdir()) == [project.path]
    assert len(state(project.path, read_only=True)[0]) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="Linux's SMB client")
def test_where_flock_keeps_readers_out_one_byte_is_locked_instead(project, monkeypatch):
    project.close()
    monkeypatch.setattr(system, "_keeps_readers_out", lambda file: True)
    with Calibration.open(project.path), project.path.open("rb") as other:
        system.fcntl.flock(other, system.fcntl.LOCK_EX | system.fcntl.LOCK_NB)
        system.fcntl.flock(other, system.fcntl.LOCK_UN)
        with pytest.raises(ProjectError, match="open already in this program"):
            Calibration.open(project.path)
    Calibration.open(project.path).close()


def test_macos_gets_a_full_sync_where_the_disk_has_one(monkeypatch):
    def control(descriptor, command):
        synced.append((descriptor, command))
        if descriptor == 2:
            raise OSError(errno.EINVAL, "Not supported")

    synced = []
    monkeypatch.setattr(system, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(system, "fcntl", SimpleNamespace(fcntl=control, F_FULLFSYNC="full"), raising=False)
    monkeypatch.setattr(system, "os", SimpleNamespace(fsync=synced.append))
    system.sync(1)
    system.sync(2)
    assert synced == [(1, "full"), (2, "full"), 2]


def test_a_second_writer_is_refused_and_a_reader_is_not(project, monkeypatch):
    link = project.path.with_name("link.h5")
    link.hardlink_to(project.path) if sys.platform == "win32" else link.symlink_to(project.path)
    for path in (project.path, link):
        with pytest.raises(ProjectError, match="open already in this program"):
            Calibration.open(path)
    with pytest.raises(ProjectError, match="exists already"):
        Calibration.create(project.path)
    monkeypatch.setattr("solomic.project.container._writers", set())
    with pytest.raises(ProjectError, match="open in another window or program"):
        Calibration.open(project.path)
    assert state(link, read_only=True)[0] == project.takes


def test_readers_see_whole_states_while_a_writer_works(project):
    writing = threading.Thread(target=lambda: [project.add(sound(seed), 7) for seed in range(10, 40)])
    writing.start()
    counts = []
    while writing.is_alive():
        with Calibration.open(project.path, read_only=True) as reader:
            assert reader.audio(reader.takes[-1]).frames
            counts.append(len(reader.takes))
    assert counts == sorted(counts)
    assert len(project.takes) == 34


def test_reading_writes_nothing_even_after_a_kill(project, moments):
    interrupted = moments(lambda: project.add(sound(9), 9))[-1]
    files = {path: path.read_bytes() for path in interrupted.parent.iterdir()}
    assert len(state(interrupted, read_only=True)[0]) == 4
    assert {path: path.read_bytes() for path in interrupted.parent.iterdir()} == files


@pytest.mark.skipif(sys.platform == "win32", reason="Windows moves no open file")
def test_a_project_that_was_moved_away_takes_no_more_takes(project):
    moved = project.path.rename(project.path.with_name("moved.h5"))
    with pytest.raises(ProjectError, match="moved or replaced"):
        project.add(sound(9), 9)
    assert len(state(moved, read_only=True)[0]) == 4
