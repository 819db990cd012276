"""The chosen rig, and whose turn it is to use the sound devices."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QWindow

from solomic import DeviceError, Recording, SolomicError
from solomic.capture import (
    Device,
    DeviceName,
    Direction,
    Preferences,
    Rig,
    SoundCard,
    default_input,
    find_device,
    play_back,
    scan_devices,
)
from solomic.simulation import VirtualRig
from solomic_app.gui.jobs import Job, Jobs

_SECONDS_TO_STOP = 2.0
_NOUNS = {"input": "microphone", "output": "loudspeaker"}


class Equipment(QObject):
    """The microphone, loudspeaker and turntable in use. It lets one job at a time use them."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self.preferences = Preferences()
        self.virtual: VirtualRig | None = None  # stands in for the sound card while set
        self.connected: list[Device] | None = None  # as of the last scan
        self.scan_error = ""
        self._scan: Job | None = None
        self._sound_card: SoundCard | None = None
        self._job: Job | None = None
        self._job_holds = self._job_sounds = False

    @property
    def rig(self) -> Rig | None:
        return self.virtual or self._sound_card

    @property
    def can_record(self) -> bool:
        chosen = self.preferences
        return bool(self.virtual or (chosen.input and (chosen.output or chosen.excitation.kind == "external")))

    @property
    def is_busy(self) -> bool:
        job = self._job
        return job is not None and not (job.ended.is_set() or job.cancelling.is_set())

    @property
    def is_held(self) -> bool:
        return self._job_holds and self.is_busy

    def choose(self, preferences: Preferences, virtual: VirtualRig | None = None) -> None:
        """Go on with this equipment. Whatever used the old is stopped."""
        if self._job:
            self._job.cancel()
        self.preferences, self.virtual = preferences, virtual
        self._sound_card = SoundCard(preferences) if preferences.input else None
        self.changed.emit()

    def scan(self) -> None:
        """Look for sound devices, in turn with the other jobs, since one that is open is missing from some scans."""

        def found(connected: list[Device], error: str = "") -> None:
            self.connected, self.scan_error = connected, error
            self.changed.emit()

        if self._scan not in self._jobs.running and not self.is_held:
            self._scan = self.with_sound("Scanning", lambda job: scan_devices(), found, lambda why: found([], str(why)))

    def find_microphone(self) -> None:
        """Look for devices once, and if no microphone was ever chosen, take the system's own."""
        if self.connected is None:
            self.scan()
        elif not self.preferences.input and (device := default_input(self.connected)):
            self.choose(replace(self.preferences, input=device.key))
            with suppress(SolomicError):  # It is chosen again at the next start.
                self.preferences.save()

    def lack(self, direction: Direction) -> str:
        """Why the chosen device was not found in the last scan, if it was not."""
        chosen = getattr(self.preferences, direction)
        try:
            if chosen and self.connected is not None:
                find_device(self.connected, chosen, direction)
        except DeviceError as error:
            return str(error)
        return ""

    def choices(self, direction: Direction) -> list[tuple[str, DeviceName]]:
        """List the devices to choose from, as (text, name). A chosen one that is missing stays in the list."""
        offered = [device for device in self.connected or () if device.channels(direction)]
        if direction == "output" and (source := self.preferences.input):  # Another host API cannot play beside it.
            offered = [device for device in offered if device.host_api == source.host_api] or offered
        labels = {device.key: device.label for device in offered}
        if chosen := getattr(self.preferences, direction):
            with suppress(DeviceError):  # It may have been replugged under another number.
                labels.pop(find_device(offered, chosen, direction).key)
            labels[chosen] = chosen.label + " (missing)" * bool(self.lack(direction))
        return sorted(((text, name) for name, text in labels.items()), key=lambda choice: choice[0])

    def problem(self, direction: Direction) -> str:
        """What stands in the way of choosing or using a device."""
        none = self.connected is not None and not self.choices(direction)
        return (
            self.scan_error
            or self.lack(direction)
            or f"No {_NOUNS[direction]} was found. Connect one, then Rescan." * none
        )

    def with_sound(
        self,
        title: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[SolomicError], object] | None = None,
        finished: Callable[[], object] | None = None,
        *,
        shown: bool = False,
        hold: bool = False,
        silent: bool = False,
    ) -> Job | None:
        """Start a job that uses the sound devices, and that Esc cancels unless it is `silent`.

        It replaces the one that uses them now, unless that has a `hold` on them, as a run has. Then the user is told
        so, and the result is None. The callbacks are those of `Jobs.start`.
        """
        previous = self._job
        if self.refuse_if_held():
            return None
        if previous:
            previous.cancel()
        self._job_holds, self._job_sounds = hold, not silent
        self._job = self._jobs.start(title, work, done, failed, finished, shown, previous)
        self._jobs.changed.emit()  # again, now that the rig counts as busy
        return self._job

    def with_rig(self, title: str, work: Callable[[Job, Rig], Any], *callbacks: Any, **options: Any) -> Job | None:
        """Start `work(job, rig)` as `with_sound` does. Cancelling stops the rig; without one, the user is told."""
        rig = self.rig
        if rig is None:
            self.refused.emit("No microphone is chosen. Connect one, and choose it in the Set-up or Teach step.")
            return None

        def use(job: Job) -> Any:
            job.on_cancel(rig.stop)
            return work(job, rig)

        return self.with_sound(title, use, *callbacks, **options)

    def refuse_if_held(self) -> bool:
        if self._job and self.is_held:
            self.refused.emit(f"{self._job.title} is under way. Let it finish, or stop it with Esc.")
            return True
        return False

    def play(self, read: Callable[[], Recording], by_the_way: bool = False) -> None:
        """Play the recording that `read` returns.

        With `by_the_way`, for a click that also selects, a missing or busy loudspeaker draws no complaint.
        """

        def failed(error: SolomicError) -> None:
            if not (by_the_way and isinstance(error, DeviceError)):
                self.refused.emit(str(error))

        if not (by_the_way and self.is_held):
            self.with_sound("Playing", lambda job: play_back(read(), job.progress), failed=failed, shown=True)

    def stop(self) -> None:
        """Stop sound and motion at once. Listening that plays nothing is neither, and goes on."""
        if self._job and self._job_sounds:
            self._job.cancel()

    def cancel_and_wait(self) -> None:
        """Stop whatever uses the sound devices, and give it a moment to store what it has."""
        if self._job:
            self._job.cancel()
            self._job.ended.wait(_SECONDS_TO_STOP)

    def release(self) -> None:
        """Forget a job that was abandoned, so that the next does not wait for it."""
        self._job = None


class EmergencyStop(QObject):
    """Makes Esc stop sound and motion in every window of the program. The key still closes a dialog too."""

    def __init__(self, stop: Callable[[], None], parent: QObject) -> None:
        super().__init__(parent)
        self._stop = stop
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.focusWindowChanged.connect(self._watch)

    def _watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self._stop()
        return False
