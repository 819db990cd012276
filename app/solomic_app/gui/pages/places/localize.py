"""Step 5 for named places: the name in large type, the tiles, and who spoke where."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from solomic import Calibration, PlaceModel
from solomic.region import Region
from solomic.simulation.living_room import GUEST, SPOTS, TEACHER, LivingRoom
from solomic.simulation.virtual_rig import VirtualRig
from solomic.simulation.voice import Voice
from solomic_app.gui.pages.localize.display import Display
from solomic_app.gui.pages.localize.file_table import PLACE_COLUMNS, FileTable
from solomic_app.gui.pages.localize.page import LocalizePage
from solomic_app.gui.pages.places.tiles import Tiles
from solomic_app.gui.pages.plot_board import side_by_side
from solomic_app.gui.plots.answers import Sight
from solomic_app.gui.plots.places import PlaceTrackPlot
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import ComboBox, label, row

_VOICES = (("A guest's voice", GUEST), ("The voice that taught it", TEACHER), ("A high voice", Voice.from_seed(4)))


class PlaceDisplay(Display):
    def __init__(self, session: Session) -> None:
        self.tiles = Tiles()
        super().__init__(session, FileTable(PLACE_COLUMNS), PlaceTrackPlot())
        self.lay_out(side_by_side({self.readout: 40, self.tiles: 60}, least_height=220), 1)

    @staticmethod
    def load(calibration: Calibration) -> tuple[PlaceModel, None]:
        model = calibration.model
        assert isinstance(model, PlaceModel)
        return model, None

    def prepare(self, model: PlaceModel | None, _: None) -> None:
        self.restore()
        self.tiles.names = model.places if model else ()
        self.track.mark(None)
        self.track.plot(model.places if model else None)

    def show_sight(self, sight: Sight) -> None:
        self.tiles.light(sight.answer.place if sight.answer else None)

    def show_likelihood(self, likelihood: Mapping[str, float] | None) -> None:
        self.tiles.mark(likelihood)


class Talker(QFrame):
    """In the virtual living room: who talks, and where. It stands where positions have their hidden source."""

    moved = Signal()
    truth = None

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("notice", True)
        self._room: LivingRoom | None = None
        self.spot, self.voice = ComboBox([*((spot, spot) for spot in SPOTS), ("nowhere", None)]), ComboBox(_VOICES)
        for box, name in ((self.spot, "Where the simulated talker is"), (self.voice, "The simulated talker's voice")):
            box.setAccessibleName(name)
            box.setCurrentIndex(0)
            box.currentIndexChanged.connect(self._apply)
        layout = row(label("Simulated talker", "heading"), self.spot, self.voice, None)
        layout.setContentsMargins(12, 4, 6, 4)
        self.setLayout(layout)

    def attach(self, rig: VirtualRig | None, region: Region | None) -> None:
        self.setVisible(isinstance(rig, LivingRoom))
        if rig is not self._room:
            self.release()
            self._room = rig if isinstance(rig, LivingRoom) else None
            self._apply()

    def release(self) -> None:
        if self._room:
            self._room.sit(None)
        self._room = None

    def follow(self) -> None:
        """The talker stays where they are put."""

    def _apply(self) -> None:
        if self._room:
            self._room.voice = self.voice.value()
            self._room.sit(self.spot.value())


class PlaceLocalizePage(LocalizePage):
    def make_parts(self) -> tuple[Display, Talker]:
        return PlaceDisplay(self.session), Talker()
