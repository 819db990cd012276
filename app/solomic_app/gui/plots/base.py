"""What every plot has: a card, a heading, axes in the theme's colours, and its numbers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import pyqtgraph as pg
import PySide6.QtWidgets  # noqa: F401  (pyqtgraph takes the binding that is imported already)
import shiboken6
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGraphicsItem, QGraphicsScene, QSizePolicy, QToolButton

from solomic_app.gui import theme
from solomic_app.gui.plots.axes import Axis
from solomic_app.gui.plots.colouring import ColourBar, Colouring
from solomic_app.gui.plots.dots import Dots, Shape
from solomic_app.gui.plots.heading import Heading, font
from solomic_app.gui.widgets import column, link

Data = TypeVar("Data")
Item = TypeVar("Item", bound=QGraphicsItem)
Numbers = tuple[Sequence[str], Iterable[Sequence[Any]]]


def faded(colour: str, opacity: float) -> str:
    """Give a colour an opacity between 0 and 1."""
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made.name(QColor.NameFormat.HexArgb)


class _Box(pg.ViewBox):
    """A view box in which the wheel zooms, and a drag pans unless the plot has a use for it."""

    def __init__(self, dragged: Callable[[Any], bool]) -> None:
        super().__init__(enableMenu=False)
        self._dragged = dragged
        self.disableAutoRange()

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if axis is None and event.button() == Qt.MouseButton.LeftButton and self._dragged(event):
            event.accept()
        else:
            super().mouseDragEvent(event, axis)


class Plot(QFrame, Generic[Data]):
    """A picture of `data`, drawn anew when that changes, with `marks` on it that may change many times a second.

    A plot that is out of sight draws nothing until it is shown.
    """

    title: ClassVar[str]
    zooms_upwards: ClassVar[bool] = True
    save_requested = Signal(QPoint)
    enlarge_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.data: Data | None = None
        self.marks: Any = None
        self.colours = theme.current()
        self._waiting_text = ""
        self.paper_density: float | None = None  # set in a copy for export
        self._drawn = self._zoomed = False
        self._items: list[QGraphicsItem] = []
        self._home: tuple[Sequence[float], Sequence[float]] = ((0, 1), (0, 1))
        self.setProperty("card", True)
        self.setAccessibleName(self.title)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(200, 130)

        self.view = pg.GraphicsLayoutWidget()
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setAntialiasing(True)
        # Items' bounds follow the view, which an index does not survive.
        self.view.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.view.ci.setContentsMargins(9, 6, 12, 4)
        self.view.ci.setSpacing(0)
        self.heading, self.bar = Heading(self.colours), ColourBar(self.colours)
        self.box = _Box(self.dragged)
        self.across, self.up = Axis("bottom"), Axis("left")
        self.across.linkToView(self.box)
        self.up.linkToView(self.box)
        self.view.ci.addItem(self.heading, 0, 0, colspan=3)
        for item, place in ((self.up, (1, 0)), (self.box, (1, 1)), (self.across, (2, 1))):
            self.view.ci.addItem(item, *place)
        self.view.ci.addItem(self.bar, 1, 2, rowspan=2)
        self.body = column(self, spacing=0)
        self.body.setContentsMargins(3, 3, 3, 3)
        self.body.addWidget(self.view, 1)

        self.save_button = self._corner_button("⋯", "Save this figure or its numbers")
        self.enlarge_button = self._corner_button("⤢", "Enlarge, or put back")
        self.save_button.clicked.connect(self._request_save)
        self.enlarge_button.clicked.connect(self.enlarge_requested)
        self.box.sigRangeChangedManually.connect(self._note_zoom)
        self.view.scene().sigMouseClicked.connect(self._on_click)
        self.view.scene().sigMouseMoved.connect(self.hovered)
        theme.notifier.changed.connect(self._follow_theme)

    def draw(self, data: Data) -> None:
        raise NotImplementedError

    def draw_marks(self, data: Data, marks: Any) -> None:
        """Move the items that `draw` made for the marks."""

    def numbers(self, data: Data) -> Numbers:
        """The header and the rows of what is drawn."""
        raise NotImplementedError

    def clicked(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> None:
        """Handle a click inside the axes, in the data's units."""

    def right_clicked(self, scene_point: QPointF, on_screen: QPoint) -> None:
        """Offer to save the figure."""
        self.save_requested.emit(on_screen)

    def hovered(self, scene_point: QPointF) -> None:
        """Handle a move of the pointer, which may have left the axes."""

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered(QPointF(-1, -1))

    def dragged(self, event: Any) -> bool:
        """Handle a drag with the left button, and say whether it was used."""
        return False

    def plot(self, data: Data | None, waiting_text: str = "", keep_zoom: bool = False) -> None:
        """Show other data, or with None a sentence that says why there is none."""
        if data is not self.data or waiting_text != self._waiting_text:
            self.data, self._waiting_text, self._zoomed = data, waiting_text, self._zoomed and keep_zoom
            self._invalidate()

    def mark(self, marks: Any) -> None:
        self.marks = marks
        if not self.isVisible():
            self._drawn = False
        elif self._drawn and self.data is not None:
            self.draw_marks(self.data, marks)

    def on_paper(self, size: QSize, density: float = 1, title: str | None = None) -> Self:
        """A copy in the light colours that never appears on screen. `density` is its device's pixel ratio."""
        copy = type(self)()
        copy.colours, copy.paper_density = theme.LIGHT, density
        copy.data, copy.marks, copy._waiting_text = self.data, self.marks, self._waiting_text
        copy.heading.put_on_paper(title)
        copy.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        copy.view.setFixedSize(size)
        copy.show()
        for _ in range(2):  # the heading's height follows from its width
            copy.view.ci.layout.invalidate()
            copy.view.ci.layout.activate()
        if self._zoomed:
            copy.box.setRange(self.box.viewRect(), padding=0)
        else:
            copy.frame(*copy._home, margin=0)
        return copy

    def paint_on(self, painter: QPainter, area: QRectF) -> None:
        """Paint a copy made by `on_paper` into an area of its own size."""
        self.view.scene().prepareForPaint()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.view.scene().render(painter, area, QRectF(QPointF(), area.size()))
        painter.restore()

    def discard(self) -> None:
        """Free a plot that is in no window, now: a command runs no event loop that would do it later."""
        self._clear()
        self.view.close()
        shiboken6.delete(self)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._drawn:
            self._redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.save_button.move(self.width() - 30, 5)
        self.enlarge_button.move(self.width() - 54, 5)

    def _invalidate(self) -> None:
        self._drawn = False
        if self.isVisible():
            self._redraw()

    def _redraw(self) -> None:
        self._drawn = True
        self._clear()
        self.view.setBackground(self.colours.surface)
        self.heading.colours = self.bar.colours = self.colours
        self.heading.say(self.title)
        self.bar.explain(None)
        self.box.setAspectLocked(False)
        self.save_button.setEnabled(self.data is not None)
        self.show_axes(self.data is not None)
        if self.data is None:
            self.frame((0, 1), (0, 1))
            self.text(0.5, 0.55, self._waiting_text, pixels=12)
        else:
            self.draw(self.data)
            self.draw_marks(self.data, self.marks)
        self.box.setMouseEnabled(self.across.isVisible(), self.across.isVisible() and self.zooms_upwards)
        self.view.ci.layout.activate()  # now, or a paint may come first and find the colour bar in its old place

    def _clear(self) -> None:
        """Remove the drawn items. The view box's own `clear` leaves those that ignore its bounds in the scene."""
        while self._items:
            self.box.removeItem(self._items.pop())

    def _follow_theme(self) -> None:
        self.colours = theme.current()
        self._invalidate()

    def _corner_button(self, text: str, tip: str) -> QToolButton:
        made = link(text, tip=tip)
        made.setParent(self)
        made.setFixedSize(24, 22)
        return made

    def _request_save(self) -> None:
        self.save_requested.emit(self.save_button.mapToGlobal(self.save_button.rect().bottomLeft()))

    def _note_zoom(self) -> None:
        self._zoomed = True

    def _on_click(self, event: Any) -> None:
        if self.data is None:
            return
        if event.button() == Qt.MouseButton.RightButton:
            self.right_clicked(event.scenePos(), event.screenPos().toPoint())
        elif event.double():
            self._zoomed = False
            self.frame(*self._home, margin=0)
        elif self.box.sceneBoundingRect().contains(event.scenePos()):
            point = self.box.mapSceneToView(event.scenePos())
            self.clicked(point.x(), point.y(), event.modifiers())

    # What subclasses draw with.

    def show_axes(self, shown: bool) -> None:
        for axis in (self.across, self.up):
            axis.setVisible(shown)
            axis.restyle(self.pen(self.colours.disabled), self.colours.muted)
        self.bar.foot = max(self.across.maximumHeight(), 6)

    def frame(self, x: ArrayLike, y: ArrayLike, margin: float = 0.06) -> None:
        """Fit the view around these values, unless the user has zoomed."""
        self._home = (_limits(x, margin), _limits(y, margin))
        if not self._zoomed:
            self.box.setRange(xRange=self._home[0], yRange=self._home[1], padding=0)

    def add(self, item: Item) -> Item:
        self.box.addItem(item, ignoreBounds=True)
        self._items.append(item)
        return item

    def pen(self, colour: str, width: float = 1, dashed: bool = False) -> QPen:
        """Make a pen whose width is in screen pixels at any zoom and density."""
        made = QPen(QColor(colour), width * (self.paper_density or self.devicePixelRatioF()))
        made.setCosmetic(True)
        made.setCapStyle(Qt.PenCapStyle.FlatCap)
        if dashed:
            made.setDashPattern([4, 3])
        return made

    def curve(
        self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 1.6, dashed: bool = False, connect: str = "finite"
    ) -> pg.PlotCurveItem:
        pen = self.pen(colour, width, dashed)
        item = pg.PlotCurveItem(np.asarray(x, float), np.asarray(y, float), pen=pen, connect=connect, antialias=True)
        # Qt takes seconds to stroke a long, jagged, wide path as a whole.
        item.setSegmentedLineMode("off" if dashed or self.paper_density else "on")
        return self.add(item)

    def path(self, points: np.ndarray, colour: str, width: float, connect: str = "finite") -> pg.PlotCurveItem:
        return self.curve(points[:, 0], points[:, 1], colour, width, connect=connect)

    def rule(self, colour: str, at: float = 0, upright: bool = True, dashed: bool = True) -> pg.InfiniteLine:
        return self.add(pg.InfiniteLine(at, 90 if upright else 0, self.pen(colour, 1.2, dashed)))

    def dots(
        self, points: ArrayLike = (), colours: str | np.ndarray = "", shape: Shape = "dot", size: float = 7
    ) -> Dots:
        item = self.add(Dots(shape, size))
        item.place(points, colours)
        return item

    def text(
        self, x: float, y: float, text: str, anchor: tuple[float, float] = (0.5, 0.5), pixels: int = 11
    ) -> pg.TextItem:
        item = self.add(pg.TextItem(text, self.colours.muted, anchor=anchor))
        item.setFont(font(pixels))
        item.setPos(x, y)
        return item

    def image(self, values: np.ndarray, colouring: Colouring, area: QRectF) -> pg.ImageItem:
        """Draw an array, indexed by x and then y, as an image with a colour bar."""
        item = self.add(pg.ImageItem(colouring.pixels(values), levels=None, axisOrder="col-major"))
        item.setRect(area)
        self.bar.explain(colouring)
        return item


def _limits(values: ArrayLike, margin: float) -> tuple[float, float]:
    finite = np.asarray(values, float)[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    spare = margin * (high - low) if high > low else 0.5
    return low - spare, high + spare
