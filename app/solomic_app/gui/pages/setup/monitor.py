"""What the microphone hears during set-up: its level, and its last seconds or the test's take as plots."""

import time
from collections import deque
from contextlib import closing

import numpy as np
from PySide6.QtWidgets import QWidget

from solomic import Recording, SolomicError
from solomic.capture import CheckedTake, Rig, SoundAnalysis, analyse_sound
from solomic_app.gui.jobs import Job, LatestJob
from solomic_app.gui.panels.level_meter import LevelMeter
from solomic_app.gui.panels.sound_panel import SoundPanel
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import ComboBox, Notice, button, column, row

_LIVE_SECONDS = 4.0
_REDRAW_SECONDS = 0.3


class Monitor(QWidget):
    """The level meter over the sound panel, which shows either the live sound or the take of the last test."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.job: Job | None = None
        self._recent: deque[Recording] = deque()
        self._drawn_at = 0.0
        self._test_take: CheckedTake | None = None
        self._tested: dict[int, SoundAnalysis] = {}  # the test's take, by channel
        self.meter, self.problem, self.sound = LevelMeter(), Notice(), SoundPanel(session, rows=2)
        self.button = button("Start", lambda: self.stop() if self.job else self.start(), tip="Listen to the microphone")
        self.source = ComboBox()
        self.source.setAccessibleName("The sound that is shown")
        self.source.setMinimumWidth(100)
        self._analyser = LatestJob(session.jobs, "Analysing the sound", lambda shown: self.sound.show_analysis(*shown))
        controls = row(self.source, self.sound.channels, self.meter, self.button)
        controls.setStretchFactor(self.meter, 1)
        layout = column(self, spacing=8)
        layout.addLayout(controls)
        layout.addWidget(self.problem)
        layout.addWidget(self.sound, 1)
        self.source.activated.connect(self._draw)
        self.sound.channel_chosen.connect(self._draw)
        session.listening.heard.connect(lambda reading: self._hear_window(reading.heard))
        self.show_test(None)

    def start(self) -> None:
        def listen(job: Job, rig: Rig) -> None:
            with closing(rig.stream()) as blocks:
                for block in blocks:
                    job.check()
                    job.post_unless_cancelled(self.hear, block)

        def failed(error: SolomicError) -> None:
            equipment = self._session.equipment
            if equipment.virtual or not equipment.problem("input"):  # The devices' card says that already.
                self.problem.say(str(error), "bad")

        def finished() -> None:
            if self.job is started:
                self.job = None
                self.meter.show_levels()

        self.problem.say("")
        self._recent.clear()
        self.job = started = self._session.equipment.with_rig("The level meter", listen, None, failed, finished)
        self.enable()

    def stop(self) -> None:
        if self.job:
            self.job.cancel()

    def enable(self) -> None:
        equipment = self._session.equipment
        self.button.setEnabled(equipment.rig is not None and not equipment.is_held)
        self.button.setText("Stop" if self.job else "Start")

    def hear(self, block: Recording | None) -> None:
        """Take the next block of live sound, and a few times a second draw the last seconds."""
        self.meter.show_sound(block)
        recent = self._recent
        if block is None or not self.isVisible():
            recent.clear()
            return
        if recent and (recent[-1].rate, recent[-1].channels) != (block.rate, block.channels):
            recent.clear()
        recent.append(block)
        while sum(one.seconds for one in recent) - recent[0].seconds >= _LIVE_SECONDS:
            recent.popleft()
        if self.source.value() == "live" and time.monotonic() > self._drawn_at + _REDRAW_SECONDS:
            self._draw()

    def _hear_window(self, window: Recording | None) -> None:
        """Show what listening has heard, while that has the microphone. Its windows overlap, so each stands alone."""
        self._recent.clear()
        self.hear(window)

    def show_test(self, take: CheckedTake | None) -> None:
        """Show the take of a finished test, or with None go back to the live sound."""
        self._test_take, self._tested = take, {}
        self.source.offer([("Live", "live"), *[("Test take", "test")] * bool(take)], "test" if take else "live")
        self._recent.clear()  # It may be from other equipment.
        self._analyser.drop()
        self._draw()

    def _draw(self) -> None:
        self._drawn_at = time.monotonic()
        live, blocks, take, tested = self.source.value() == "live", list(self._recent), self._test_take, self._tested
        if live and not blocks:
            self.sound.say("The microphone's sound appears here while the level meter runs.")
            return
        self.sound.offer_channels((take.recording if take and not live else blocks[0]).channels)
        channel = self.sound.channel

        def analyse(job: Job) -> tuple[SoundAnalysis, bool]:
            if take and channel not in tested:
                tested[channel] = analyse_sound(take.recording, take.labels(None), channel)
            if not live:
                return tested[channel], False
            heard = Recording.accepted(np.concatenate([block.samples for block in blocks]), blocks[0].rate)
            analysis = analyse_sound(heard, channel=channel)
            return analysis.over_floor_of(tested[channel]) if take else analysis, True

        self._analyser.request(analyse)
