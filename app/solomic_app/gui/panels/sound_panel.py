"""The panel that shows a sound: a stored take, or what the microphone hears now."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from solomic import SolomicError, Take
from solomic.capture import SoundAnalysis, analyse_sound
from solomic_app.gui.jobs import Job, LatestJob
from solomic_app.gui.panels.plot_board import PlotBoard, side_by_side, stacked
from solomic_app.gui.plots.sound import ResponsePlot, SpectrogramPlot, SpectrumPlot, WaveformPlot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, ComboBox, EmptyState, column, row


class SoundPanel(PlotBoard):
    """Shows a `SoundAnalysis` in one row of plots or two, or says why there is none.

    Its owner finds a place for `channels`, which appears for a sound of several microphones.
    """

    channel_chosen = Signal()

    def __init__(self, session: Session, rows: int) -> None:
        super().__init__(session)
        self.waveform, self.spectrogram = WaveformPlot(), SpectrogramPlot()
        self.spectrum, self.response = SpectrumPlot(), ResponsePlot()
        self.channels, self.empty = ComboBox(), EmptyState()
        self.channels.setAccessibleName("The microphone that is shown")
        self.channels.activated.connect(self.channel_chosen)
        self.channels.hide()
        self.empty.title.hide()
        self.analysis: SoundAnalysis | None = None
        over_time: dict[QWidget, int] = {self.waveform: 10, self.spectrogram: 11}
        of_room: dict[QWidget, int] = {self.spectrum: 10, self.response: 11}
        lines = [over_time | of_room] if rows == 1 else [over_time, of_room]
        self._plots = stacked(*(side_by_side(line, 160) for line in lines))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._plots)
        column(self).addWidget(self._stack)
        self.response.hide()
        self.connect_plots()

    @property
    def channel(self) -> int:
        """The channel to show, counted from 0."""
        return self.channels.value() or 0

    def offer_channels(self, count: int) -> None:
        if count != self.channels.count():
            self.channels.offer([(f"Microphone {index + 1}", index) for index in range(count)], 0)
            self.channels.setVisible(count > 1)

    def show_analysis(self, analysis: SoundAnalysis, keep_zoom: bool = False) -> None:
        if (analysis.response is None) != (self.response.data is None):
            self.restore()
            self.response.setVisible(analysis.response is not None)
        self.analysis = analysis
        self.waveform.plot(analysis.waveform, keep_zoom=keep_zoom)
        self.spectrogram.plot(analysis.spectrogram, keep_zoom=keep_zoom)
        self.spectrum.plot(analysis.spectrum, keep_zoom=keep_zoom)
        self.response.plot(analysis.response, keep_zoom=keep_zoom)
        self._stack.setCurrentWidget(self._plots)

    def say(self, why_empty: str) -> None:
        """Show a sentence instead of the plots."""
        self.analysis = None
        self.empty.say("", why_empty)
        self._stack.setCurrentWidget(self.empty)


class TakeSound(SoundPanel):
    """The sound panel of a stored take, which is read and analysed in the background."""

    def __init__(self, session: Session, rows: int = 1) -> None:
        super().__init__(session, rows)
        self._take: Take | None = None
        self._reader = LatestJob(session.jobs, "Reading the take", self._show)
        self.channel_chosen.connect(self._read)
        session.opened.connect(self._forget)
        self._forget()

    def show_take(self, take: Take | None) -> None:
        if take is None:
            self._forget()
        elif take != self._take:
            self._take = take
            self.offer_channels(take.channels)
            self._read()

    def _forget(self) -> None:
        self._take = None
        self._reader.drop()
        self.offer_channels(0)
        self.say("Select one take to see its waveform, spectrogram and spectrum.")

    def _read(self) -> None:
        calibration, take, channel = self.session.open_calibration, self._take, self.channel
        assert take

        def analyse(job: Job) -> SoundAnalysis | SolomicError:
            try:
                return analyse_sound(calibration.audio(take), take, channel)
            except SolomicError as error:  # It has no audio, or its audio is damaged.
                return error

        self._reader.drop()
        self._reader.request(analyse)

    def _show(self, result: SoundAnalysis | SolomicError) -> None:
        self.say(str(result)) if isinstance(result, SolomicError) else self.show_analysis(result)


class TakeDialog(QDialog):
    """A window with one take's sound panel, for a page that has no room for it."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.sound = TakeSound(session, rows=2)
        layout = column(self, spacing=8)
        layout.setContentsMargins(GAP, GAP, GAP, GAP)
        layout.addLayout(row(self.sound.channels, None))
        layout.addWidget(self.sound, 1)
        self.resize(900, 560)
        session.opened.connect(self.reject)

    def show_take(self, take: Take) -> None:
        self.setWindowTitle(f"The sound of take {take.id}")
        self.sound.show_take(take)
        self.open()
