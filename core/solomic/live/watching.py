"""The project as a listener needs it, kept up with while this or another program changes it."""

import statistics
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from solomic.calibration import Calibration
from solomic.errors import ProjectError, SolomicError
from solomic.outputs import Subject
from solomic.project.journal import journal_path
from solomic.project.status import Status


class WatchedProject:
    """A project's model, places and listening options, which `look` brings up to date.

    While the project's model is out of date, the last one goes on answering.
    """

    def __init__(self, calibration: Calibration, overrides: Mapping[str, Any], name: str) -> None:
        """Follow a project, with `overrides` for its `ListeningOptions`, and a `name` in case those have none."""
        self.model, self._status = calibration.model, calibration.status
        self._calibration, self._overrides, self._name = calibration, overrides, name
        self._stamp: tuple[object, ...] = ()
        self._describe()
        self.look()

    def look(self) -> dict[str, str] | None:
        """Take up any change, and then give each earlier place's present name."""
        if self._calibration.project.read_only and self._stamp != (stamp := _stamp(self._calibration)):
            with suppress(ProjectError):  # It may be in the middle of being copied over.
                self._calibration, self._stamp = Calibration.open(self._calibration.path, read_only=True), stamp
        before, status = self._status, self._calibration.status
        if status == before:
            self._status = status  # The same object is quicker to compare.
            return None
        if status.model == "current":
            try:
                self.model = self._calibration.model
            except SolomicError:  # It was replaced again just now.
                return None
        self._status = status
        self._describe()
        return _new_names(before, status)

    def _describe(self) -> None:
        places, self.options = self._status.places, replace(self._status.contents.listening, **self._overrides)
        self.ignored = {name for name, place in places.items() if place.ignored}
        heeded = tuple(name for name in places if name not in self.ignored)
        self.subject = Subject(self.options.name or self._name, self.model.region, heeded, self.model.channels > 1)


def _new_names(before: Status, now: Status) -> dict[str, str]:
    """What each place is called now: as most of its takes are."""
    names = {take.digest: take.place for take in now.contents.takes}
    own = {name: [names.get(take.digest, name) for take in place.takes] for name, place in before.places.items()}
    return {name: statistics.mode(found) for name, found in own.items()}


def _stamp(calibration: Calibration) -> tuple[object, ...]:
    """The times and sizes of the project and its journal, since a change counts from when that is emptied."""
    found = []
    for path in (calibration.path, journal_path(calibration.path.resolve())):
        with suppress(OSError):
            found.append((stat := path.stat()).st_mtime_ns)
            found.append(stat.st_size)
    return tuple(found)
