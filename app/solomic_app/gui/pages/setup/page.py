"""The Set-up step's page: the equipment's cards, the test, and the monitor of the sound."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from solomic import SolomicError
from solomic.capture import Rig, SetupReport, try_setup
from solomic.simulation import virtual_rig_for
from solomic_app.gui.jobs import Job
from solomic_app.gui.pages.base import Page
from solomic_app.gui.pages.setup.devices_card import DevicesCard
from solomic_app.gui.pages.setup.excitation_card import ExcitationCard
from solomic_app.gui.pages.setup.monitor import Monitor
from solomic_app.gui.pages.setup.turntable_card import TurntableCard
from solomic_app.gui.session import Session
from solomic_app.gui.theme import Tone
from solomic_app.gui.widgets import GAP, Card, Metric, Notice, button, column, label, restyle, row, scrolling
from solomic_app.gui.wording import decibels_text

_TONES: dict[str, Tone] = {"good": "good", "fair": "warning", "bad": "bad"}


class SetupPage(Page):
    """The page on which the equipment is chosen and tested."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tested: Rig | None = None
        self.devices, self.excitation, self.turntable = DevicesCard(session), ExcitationCard(), TurntableCard()
        self.problem = Notice()
        self._choices = QWidget()
        choices = column(self._choices)
        for card in (self.devices, self.excitation, self.turntable):
            choices.addWidget(card)
            card.edited.connect(self._apply)
        choices.addWidget(self.problem)
        choices.addStretch()
        self.monitor, self.test_card = Monitor(session), self._test_card()
        results = QWidget()
        cards = column(results)
        cards.addWidget(self.test_card)
        cards.addWidget(self.monitor, 1)
        halves = row(spacing=GAP)
        halves.addWidget(scrolling(self._choices), 3)
        halves.addWidget(scrolling(results), 4)
        self.body.addLayout(halves)
        self.devices.rooms.currentIndexChanged.connect(self._choose_room)
        session.jobs.changed.connect(self._enable)
        self._show_report(None)

    def _test_card(self) -> Card:
        card = Card("Test")
        self.test = button("Run the test", self._test, primary=True)
        self.explanation = label(
            "Put the loudspeaker at a planned position and keep quiet. Solomic measures the background, plays noise "
            "that slowly grows louder, and records a trial take. Esc stops the test.",
            "muted",
            wrap=True,
        )
        self.verdict, self.remarks = Notice(), label(wrap=True)
        self.metrics = [
            Metric(caption) for caption in ("noise floor, all frequencies", "signal, all frequencies", "headroom")
        ]
        card.header.addWidget(self.test)
        for part in (self.explanation, self.verdict, self.remarks):
            card.body.addWidget(part)
        card.body.addLayout(row(*self.metrics))
        return card

    def reset(self) -> None:
        self.monitor.job = None
        self._show_report(None)

    def refresh(self) -> None:
        session = self.session
        if not session.calibration:
            return
        self.devices.refresh()
        self.excitation.show_excitation((session.equipment.virtual or session.equipment.preferences).excitation)
        self.turntable.show_settings(session.equipment.preferences.turntable)
        self.turntable.setVisible(not session.equipment.virtual)
        if self._tested is not session.equipment.rig:
            self._show_report(None)
        if session.equipment.rig and not (session.equipment.is_busy or session.listening.is_wanted):
            self.monitor.start()
        self._enable()

    def left(self) -> None:
        self.monitor.stop()

    def _enable(self) -> None:
        session = self.session
        self._choices.setEnabled(not session.equipment.is_held)
        self.test.setEnabled(session.equipment.can_record and not session.equipment.is_held)
        self.monitor.enable()

    def _choose_room(self) -> None:
        virtual = virtual_rig_for(self.session.project.space) if self.devices.rooms.value() else None
        self.session.equipment.choose(self.session.equipment.preferences, virtual)

    def _apply(self) -> None:
        session = self.session
        try:
            if session.equipment.virtual:
                session.equipment.virtual.excitation = self.excitation.read()
                self._show_report(None)
                self.refresh()
            else:
                chosen = self.devices.read(session.equipment.preferences)
                chosen = replace(chosen, excitation=self.excitation.read(), turntable=self.turntable.read())
                if chosen != session.equipment.preferences:
                    session.equipment.choose(chosen)
                    chosen.save()
        except SolomicError as error:
            # The entries go back to what is in force, so that the page never shows a setting that is not.
            self.problem.say(str(error), "bad")
            self.refresh()
        else:
            self.problem.say("")

    def _test(self) -> None:
        def work(job: Job, rig: Rig) -> SetupReport:
            return try_setup(rig, job.progress)

        def show(report: SetupReport) -> None:
            self._show_report(report)
            self.session.note_in_setup("Set-up test", _in_words(report))
            self._refresh_if_visible()

        def failed(error: SolomicError) -> None:
            self.verdict.say(str(error), "bad")

        self._show_report(None)
        self.session.equipment.with_rig("The test", work, show, failed, shown=True, hold=True)

    def _show_report(self, report: SetupReport | None) -> None:
        self._tested = self.session.equipment.rig
        self.monitor.show_test(report.take if report else None)
        self.explanation.setVisible(report is None)
        self.remarks.setVisible(bool(report and report.remarks))
        restyle(self.test, "primary", report is None or report.grade == "bad")
        for metric in self.metrics:
            metric.setVisible(report is not None)
        if report is None:
            self.verdict.say("")
            return
        self.verdict.say(report.verdict, _TONES[report.grade])
        self.remarks.setText("\n".join(report.remarks))
        floor = "–" if report.floor_db is None else decibels_text(report.floor_db)
        texts = (floor, decibels_text(report.level_db), decibels_text(report.headroom_db, "dB"))
        for metric, text in zip(self.metrics, texts, strict=True):
            metric.show_value(text)


def _in_words(report: SetupReport) -> str:
    metrics = [f"Signal {decibels_text(report.level_db)}", f"headroom {decibels_text(report.headroom_db, 'dB')}"]
    if report.floor_db is not None:
        metrics.append(f"noise floor {decibels_text(report.floor_db)}")
    if report.snr_db:
        metrics.append(f"signal-to-noise {min(report.snr_db):z.0f} to {max(report.snr_db):z.0f} dB by octave")
    return " ".join([report.verdict, f"{', '.join(metrics)}.", *report.remarks])
