"""The map of positions by passes, coloured by state."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from math import ceil

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from solomic.data import Space, Stop
from solomic.project import Status
from solomic_app.gui import theme
from solomic_app.gui.jobs import Job, Jobs, LatestJob
from solomic_app.gui.pages.record.take_cells import Block, Cell, Cells, State, blocks_of, cells_of
from solomic_app.gui.widgets import tooltip

_LARGEST_CELL = (56, 30)
_MOST_SMOOTH_CELLS = 1500
_LINE = 18
_GUTTER = 20
_Align = Qt.AlignmentFlag


def _inks() -> dict[State, str]:
    colours = theme.current()
    return {
        "recorded": colours.accent,
        "to record": colours.tint(colours.border, 0.75),
        "excluded": colours.bad,
        "doubtful label": colours.warning,
        "skipped": colours.muted,
    }


class TakeMap(QWidget):
    """Draws a cell for each position and pass, which shows what is recorded and what is next."""

    clicked = Signal(object)  # a Cell
    double_clicked = Signal(object)
    filled = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._sorting = LatestJob(jobs, "Drawing the map", self._show)
        self.setAccessibleName("Map of positions by passes")
        self.setMinimumHeight(76)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.cells: Cells = {}
        self._space = Space.of("azimuth_deg")
        self._key = cache(self._space.key)
        self._blocks: list[Block] = []
        self._corners: list[QPointF] = []
        self._cell, self._has_labels = (1.0, 1.0), True
        self._current: Stop | None = None
        self._selected: Collection[int] = ()

    def show_status(self, status: Status, doubtful: Collection[int] = ()) -> None:
        """Show a project's takes. The cells are arranged in the background, which can take a third of a second."""
        space = status.contents.space
        if space != self._space:
            self._space, self._key = space, cache(space.key)
        key = self._key

        def arrange(job: Job) -> tuple[Cells, list[Block]]:
            cells = cells_of(status, doubtful, key)
            return cells, blocks_of(cells, space)

        self._sorting.request(arrange)

    def clear(self) -> None:
        self._sorting.drop()
        self._current = None
        self._show(({}, []))

    def _show(self, sorted_out: tuple[Cells, list[Block]]) -> None:
        self.cells, self._blocks = sorted_out
        self._arrange()
        self.filled.emit()

    @property
    def useful_height(self) -> int:
        """The height at which the cells reach their largest size."""
        rows = sum(len(block.rows) for block in self._blocks)
        return max(self.minimumHeight(), rows * _LARGEST_CELL[1] + (2 * len(self._blocks) + 1) * _LINE)

    def point_at(self, stop: Stop | None) -> None:
        if stop != self._current:
            self._current = stop
            self.update()

    def show_selection(self, take_ids: Collection[int]) -> None:
        self._selected = set(take_ids)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Put as many blocks side by side as gives the largest cells."""
        self.update()
        if not self._blocks:
            self._corners = []
            return
        first, count = self._blocks[0], len(self._blocks)
        left = max(map(self.fontMetrics().horizontalAdvance, first.rows)) + 8
        height = self.height() - _LINE - 6

        def cell(across: int, left: int, text: int) -> tuple[float, float]:
            wide = ((self.width() + _GUTTER) / across - left - _GUTTER) / len(first.columns)
            high = (height / ceil(count / across) - text - 4) / len(first.rows)
            return min(wide, _LARGEST_CELL[0], 3 * high), min(high, _LARGEST_CELL[1], 4 * wide)

        top = _LINE * bool(first.title)
        for margins in ((left, top + _LINE), (0, 0)):  # the labels go if the cells have no room
            across = max(range(1, count + 1), key=lambda across: min(cell(across, *margins)))
            self._cell, self._has_labels = cell(across, *margins), bool(margins[0])
            if min(self._cell) >= 3:
                break
        pitch_x = margins[0] + self._cell[0] * len(first.columns) + _GUTTER
        pitch_y = margins[1] + self._cell[1] * len(first.rows) + 4
        self._corners = [
            QPointF(margins[0] + index % across * pitch_x, 2 + top * self._has_labels + index // across * pitch_y)
            for index in range(count)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, (width, height) = theme.current(), self._cell
        gap = min(2.0, 0.15 * min(width, height))
        current = self._current and self.cells.get((self._key(self._current.position), self._current.pass_number))
        areas: dict[State, list[QRectF]] = defaultdict(list)
        selected, pointed = [], []
        for block, corner in zip(self._blocks, self._corners, strict=True):
            x, y = corner.x(), corner.y()
            for (column, row), cell in block.cells.items():
                areas[cell.state].append(
                    area := QRectF(x + column * width, y + row * height, width - gap, height - gap)
                )
                if cell is current:
                    pointed.append(area)
                if self._selected and any(take.id in self._selected for take in cell.takes):
                    selected.append(area.center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(self.cells) < _MOST_SMOOTH_CELLS)
            painter.setPen(Qt.PenStyle.NoPen)
            for state, rectangles in areas.items():
                painter.setBrush(QColor(_inks()[state]))
                painter.drawRects(rectangles)
            painter.setBrush(QColor(colours.surface))
            radius = min(3.5, 0.25 * min(width, height))
            for centre in selected:
                painter.drawEllipse(centre, radius, radius)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(colours.text), 2))
            painter.drawRects(pointed)
            font = painter.font()
            font.setPointSizeF(0.9 * font.pointSizeF())
            painter.setFont(font)
            painter.setPen(QColor(colours.muted))
            for block, corner in zip(self._blocks, self._corners, strict=True):
                if self._has_labels:
                    self._draw_labels(painter, block, corner)
            self._draw_legend(painter, {state: len(areas[state]) for state in _inks() if state in areas})

    def _draw_labels(self, painter: QPainter, block: Block, corner: QPointF) -> None:
        (width, height), x, y = self._cell, corner.x(), corner.y()
        painter.drawText(QPointF(x, y - 5), block.title)
        for index in range(0, len(block.rows), ceil((_LINE - 4) / height)):
            place = QRectF(x - 208, y + (index + 0.5) * height - _LINE / 2 - 1, 200, _LINE)
            painter.drawText(place, _Align.AlignRight | _Align.AlignVCenter, block.rows[index])
        widest = max(map(painter.fontMetrics().horizontalAdvance, block.columns)) + 12
        every = next((n for n in (1, 5, 10, 20, 50) if n * width >= widest), len(block.columns))
        for index in range(0, len(block.columns), every):
            middle = min(x + (index + 0.5) * width, self.width() - widest / 2 + 6)
            place = QRectF(middle - 100, y + height * len(block.rows), 200, _LINE)
            painter.drawText(place, _Align.AlignCenter, block.columns[index])

    def _draw_legend(self, painter: QPainter, counts: dict[State, int]) -> None:
        x, y = 0, self.height() - _LINE
        for state, number in counts.items():
            text = f"{number:,} {state}"
            painter.fillRect(QRectF(x, y + 4, 10, 10), QColor(_inks()[state]))
            painter.drawText(QRectF(x + 16, y, 300, _LINE), _Align.AlignVCenter, text)
            x += painter.fontMetrics().horizontalAdvance(text) + 36

    def cell_at(self, point: QPointF) -> Cell | None:
        for block, corner in zip(self._blocks, self._corners, strict=True):
            offset = point - corner
            if cell := block.cells.get((int(offset.x() // self._cell[0]), int(offset.y() // self._cell[1]))):
                return cell
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self.cell_at(event.position()):
            self.clicked.emit(cell)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if cell := self.cell_at(event.position()):
            self.double_clicked.emit(cell)

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().event(event)
        lines = []
        if cell := self.cell_at(QPointF(event.pos())):
            lines = [f"{self._space.format(cell.stop.position)}, pass {cell.stop.pass_number}: {cell.state}"]
            lines += [f"Take {take.id}: {take.reason or f'{take.level_db:.0f} dBFS'}" for take in cell.takes[-5:]]
        QToolTip.showText(event.globalPos(), tooltip("\n".join(lines)), self)
        return True
