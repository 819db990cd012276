"""No kill, full disk or second instance costs a stored take."""

import errno
import os
import shutil
import subprocess
import sys
import threading
import time
import uuid

import h5py
import pytest

from solomic import Calibration, ProjectError, Recording
from solomic.store import journal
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


def test_a_second_writer_is_refused_and_a_reader_is_not(project):
    link = project.path.with_name("link.h5")
    link.symlink_to(project.path)
    for path in (project.path, link):
        with pytest.raises(ProjectError, match="open in another"):
            Calibration.open(path)
    with pytest.raises(ProjectError, match="exists already"):
        Calibration.create(project.path)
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


def test_a_project_that_was_moved_away_takes_no_more_takes(project):
    moved = project.path.rename(project.path.with_name("moved.h5"))
    with pytest.raises(ProjectError, match="moved or replaced"):
        project.add(sound(9), 9)
    assert len(state(moved, read_only=True)[0]) == 4
