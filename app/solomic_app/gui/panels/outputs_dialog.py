"""Where the answers are sent while listening."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QWidget

from solomic import InputError, SolomicError, limits
from solomic.outputs import (
    LAST_ADM_OBJECT,
    PASSWORD_NOT_KEPT,
    Address,
    OutputSettings,
    find_password,
    keep_password,
    remove_device,
    saved_settings,
    try_outputs,
    use_password,
)
from solomic.project import LONGEST_HOLD_SECONDS
from solomic_app.gui.jobs import Job
from solomic_app.gui.session import Session
from solomic_app.gui.theme import Tone
from solomic_app.gui.widgets import (
    GAP,
    Card,
    Dialog,
    Notice,
    NumberBox,
    button,
    column,
    field_label,
    form,
    label,
    link,
    row,
    tooltip,
)
from solomic_app.gui.workflows import workflow_of

_Outcome = list[tuple[str, bool]]  # sentences, and whether each names a problem


class OutputsDialog(Dialog):
    """Edits, tests and saves the MQTT and OSC settings."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Outputs")
        self._session, project = session, session.open_calibration
        self._job: Job | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.mqtt, self.user = QLineEdit(placeholderText="Off. For example homeassistant.local"), QLineEdit()
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.name = QLineEdit(placeholderText=project.path.stem, maxLength=limits.MAX_NAME_LETTERS)
        self.hold = NumberBox(0, 0, LONGEST_HOLD_SECONDS, "s", decimals=0)
        self.hold.setToolTip(tooltip("How long a place counts as occupied after the last word"))
        self.osc = QLineEdit(placeholderText="Off. For example 127.0.0.1:9000")
        self.adm = QCheckBox("Send ADM-OSC, as object")
        self.adm_object = NumberBox(1, 1, LAST_ADM_OBJECT, decimals=0)
        self.adm_object.setAccessibleName("The ADM object's number")
        self.clockwise = QCheckBox("My azimuths grow to the right (clockwise from above)")
        self.simulated = QCheckBox("Send the virtual room's answers too")
        self.problem, self.test = Notice(), button("Test", lambda: self._try(try_outputs))
        self.remove = link("Remove the device", lambda: self._try(lambda *given: [(remove_device(*given), False)]))
        self.save = button("Save", self._save, primary=True)

        mqtt, osc = Card("Home Assistant, by MQTT"), Card("Music and spatial audio, by OSC")
        mqtt.header.addWidget(self.remove)
        mqtt.body.addLayout(mqtt_form := form())
        entries = {
            "Broker": self.mqtt,
            "User": self.user,
            "Password": self.password,
            "Name": self.name,
            "Hold time": self.hold,
        }
        for name, entry in entries.items():
            mqtt_form.addRow(field_label(name), entry)
            entry.setAccessibleName(name)
        osc.body.addLayout(osc_form := form())
        osc_form.addRow(field_label("Receiver"), self.osc)
        self.osc.setAccessibleName("OSC receiver")
        osc_form.addRow("", row(self.adm, self.adm_object, None))
        osc_form.addRow("", self.clockwise)
        workflow = workflow_of(session)
        mqtt_form.setRowVisible(self.hold, workflow.sends_occupancy)
        for line in (1, 2):
            osc_form.setRowVisible(line, workflow.sends_directions)
        layout = column(self)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        layout.setContentsMargins(16, 16, 16, GAP)
        layout.addWidget(
            label("While it listens, Solomic can send its answers to other programs. It never sends audio.")
        )
        for part in (mqtt, osc, self.simulated, self.problem):
            layout.addWidget(part)
        layout.addLayout(row(self.test, None, button("Cancel", self.reject), self.save))
        self.simulated.setVisible(session.equipment.virtual is not None)
        for kept in (self.name, self.hold):  # in the project
            kept.setEnabled(session.writable)
        for option in (self.adm_object, self.clockwise):
            option.setEnabled(False)
            self.adm.toggled.connect(option.setEnabled)
        session.closing.connect(self.reject)
        self._saved = saved_settings(project, lambda text, _: self.problem.say(text, "bad"))
        self._show(self._saved)

    def _show(self, settings: OutputSettings) -> None:
        options, broker = self._session.project.listening, settings.mqtt
        self.mqtt.setText(str(replace(broker, user="")) if broker else "")
        self.user.setText(broker.user if broker else "")
        self.password.setPlaceholderText("As before" if broker and broker.user else "")
        self.name.setText(options.name)
        self.hold.setValue(options.hold_seconds)
        self.osc.setText(str(settings.osc or ""))
        self.adm.setChecked(settings.adm_object is not None)
        self.adm_object.setValue(settings.adm_object or 1)
        self.clockwise.setChecked(settings.clockwise)
        self.simulated.setChecked(self._session.listening.simulation_sends)
        self.remove.setVisible(broker is not None)

    def _entered(self) -> OutputSettings:
        broker = Address.of_mqtt(self.mqtt.text()) if self.mqtt.text().strip() else None
        if broker:
            broker = replace(broker, user=self.user.text().strip() or broker.user)
            if self.password.text() and not broker.user:
                raise InputError("A password needs a user. Type the user's name too.")
        return replace(
            self._saved,
            osc=Address.of_osc(self.osc.text()) if self.osc.text().strip() else None,
            adm_object=int(self.adm_object.value()) if self.adm.isChecked() else None,
            clockwise=self.clockwise.isChecked(),
            mqtt=broker,
        )

    def _try(self, act: Callable[[OutputSettings, str], _Outcome]) -> None:
        """Run `act` in the background with what is typed, and keep none of it."""
        try:
            settings = self._entered()
        except InputError as error:
            self.problem.say(str(error), "bad")
            return
        password, name = self.password.text(), self.name.text().strip() or self.name.placeholderText()

        def work(job: Job) -> None:
            broker = settings.mqtt if password else None
            before = find_password(broker) if broker else None
            try:
                if broker:
                    use_password(broker, password)
                outcome = act(settings, name)
            except SolomicError as error:
                outcome = [(str(error), True)]
            finally:
                if broker:
                    use_password(broker, before or "")
            job.post_unless_cancelled(self._show_outcome, outcome)

        self._show_outcome([])
        self._job = self._session.jobs.start("Trying the outputs", work, shown=False)

    def _show_outcome(self, outcome: _Outcome) -> None:
        """Show how a trial went. An empty outcome means that it is still awaited."""
        tone: Tone = "bad" if any(is_problem for _, is_problem in outcome) else "good" if outcome else "info"
        self.problem.say(" ".join(text for text, _ in outcome) or "Trying…", tone)
        for part in (self.test, self.remove, self.save):
            part.setEnabled(bool(outcome))

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
        super().done(result)

    def _save(self) -> None:
        session, name, hold = self._session, self.name.text().strip(), self.hold.value()
        try:
            settings = self._entered()
            settings.save()
        except InputError as error:
            self.problem.say(str(error), "bad")
            return
        if (broker := settings.mqtt) and self.password.text():
            use_password(broker, self.password.text())
            session.jobs.start(
                "Saving the password",
                lambda job: keep_password(broker),
                lambda kept: None if kept else session.notify(PASSWORD_NOT_KEPT, "warning"),
                shown=False,
            )
        session.listening.simulation_sends = self.simulated.isChecked()
        if session.writable:
            session.edit(
                lambda calibration: calibration.project.set_listening(name=name, hold_seconds=hold),
                session.listening.restart,
            )
        else:
            session.listening.restart()
        self.accept()
