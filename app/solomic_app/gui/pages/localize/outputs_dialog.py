"""Where the answers are sent while listening."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLayout, QLineEdit, QWidget

from solomic import InputError
from solomic.outputs import Address, OutputSettings, passwords
from solomic.outputs.settings import LAST_ADM_OBJECT
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, Card, Notice, NumberBox, button, column, field_label, form, label, row


class OutputsDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.setWindowTitle("Outputs")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.osc = QLineEdit(placeholderText="Off. For example 127.0.0.1:9000")
        self.adm = QCheckBox("Speak ADM-OSC, and move object")
        self.adm_object = NumberBox(1, 1, LAST_ADM_OBJECT, decimals=0)
        self.adm_object.setAccessibleName("The ADM object's number")
        self.clockwise = QCheckBox("My azimuths grow to the right (clockwise from above)")
        self.mqtt = QLineEdit(placeholderText="Off. For example user@homeassistant.local")
        self.password = QLineEdit(placeholderText="As before", echoMode=QLineEdit.EchoMode.Password)
        self.name = QLineEdit(placeholderText="The project's name")
        self.problem = Notice()
        self.save = button("Save", self._save, primary=True)
        self.save.setDefault(True)

        layout = column(self)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        layout.setContentsMargins(16, 16, 16, GAP)
        layout.addWidget(
            label("While it listens, Solomic can send its answers to other programs. It never sends audio.")
        )
        osc, mqtt = Card("OSC, for music and spatial audio"), Card("MQTT, for Home Assistant")
        osc.body.addLayout(osc_form := form())
        osc_form.addRow(field_label("Receiver"), self.osc)
        osc_form.addRow("", row(self.adm, self.adm_object, None))
        osc_form.addRow("", self.clockwise)
        mqtt.body.addLayout(mqtt_form := form())
        for name, entry in (("Broker", self.mqtt), ("Password", self.password), ("Name", self.name)):
            mqtt_form.addRow(field_label(name), entry)
        for entry, name in ((self.osc, "OSC receiver"), (self.mqtt, "MQTT broker"), (self.password, "MQTT password")):
            entry.setAccessibleName(name)
        self.name.setAccessibleName("Name in Home Assistant")
        for part in (osc, mqtt, self.problem):
            layout.addWidget(part)
        layout.addLayout(row(None, button("Cancel", self.reject), self.save))
        for option in (self.adm_object, self.clockwise):
            option.setEnabled(False)
            self.adm.toggled.connect(option.setEnabled)
        try:
            self._show(OutputSettings.load())
        except InputError as error:
            self.problem.say(str(error), "bad")

    def _show(self, settings: OutputSettings) -> None:
        self.osc.setText(str(settings.osc or ""))
        self.adm.setChecked(settings.adm_object is not None)
        self.adm_object.setValue(settings.adm_object or 1)
        self.clockwise.setChecked(settings.clockwise)
        self.mqtt.setText(str(settings.mqtt or ""))
        self.name.setText(settings.mqtt_name)
        if not settings.mqtt or not settings.mqtt.user:
            self.password.setPlaceholderText("If the broker asks for one")

    def _entered(self) -> OutputSettings:
        return OutputSettings(
            Address.of_osc(self.osc.text()) if self.osc.text().strip() else None,
            int(self.adm_object.value()) if self.adm.isChecked() else None,
            self.clockwise.isChecked(),
            Address.of_mqtt(self.mqtt.text()) if self.mqtt.text().strip() else None,
            self.name.text().strip(),
        )

    def _save(self) -> None:
        session = self._session
        try:
            settings = self._entered()
            broker = passwords.with_user(settings.mqtt) if self.password.text() else None
            settings.save()
        except InputError as error:
            self.problem.say(str(error), "bad")
            return
        if broker:
            passwords.use(broker, self.password.text())
            session.jobs.start(
                "Saving the password",
                lambda job: passwords.keep(broker),
                lambda kept: None if kept else session.notify(passwords.NOT_KEPT, "warning"),
                shown=False,
            )
        self.accept()
