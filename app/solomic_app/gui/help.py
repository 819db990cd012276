"""The window that shows the manual, from the same Markdown pages as docs/."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QKeySequence,
    QShortcut,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
    QTextTableFormat,
)
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QTextEdit, QWidget

from solomic_app.gui import theme
from solomic_app.gui.manual import anchor_of, blocks_of, manual_groups, search
from solomic_app.gui.steps import POSITION_STEPS, Step
from solomic_app.gui.widgets import GAP, Dialog, column, fit_on_screen, row
from solomic_resources import manual_folder

_FIRST_PAGE = "first-calibration.md"
_STEP_PAGES = {
    Step.START: _FIRST_PAGE,
    Step.DISCOVER: "discover.md#in-the-window",
    Step.TEACH: "places.md#teach",
    Step.LISTEN: "places.md#listen",
}
_LINK = Qt.ItemDataRole.UserRole
_IMAGE_WIDTH = 660


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image, ratio = QImage(str(manual_folder() / QUrl(name).path())), self.devicePixelRatioF()
        if image.width() > _IMAGE_WIDTH:
            image = image.scaledToWidth(round(_IMAGE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

    def read(self, page: Path) -> None:
        """Show a page of the manual, with more air around headings, paragraphs and tables than Qt gives them."""
        colours = theme.current()
        self.setMarkdown(page.read_text(encoding="utf-8"))
        self.document().setDocumentMargin(20)
        for block in blocks_of(self.document()):
            cursor, style = QTextCursor(block), block.blockFormat()
            if style.hasProperty(QTextFormat.Property.BlockCodeLanguage):
                style.setBackground(self.palette().alternateBase())
            elif not cursor.currentTable():
                style.setTopMargin(20 if style.headingLevel() > 1 else 3 if block.textList() else 8)
                style.setBottomMargin(3 if block.textList() else 8)
            cursor.setBlockFormat(style)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                frame = table.format()
                frame.setCellPadding(5)
                frame.setBorder(1)
                frame.setBorderCollapse(True)
                frame.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
                frame.setTopMargin(6)
                frame.setBorderBrush(QColor(colours.border))
                table.setFormat(frame)

    def highlight(self, words: Iterable[str]) -> None:
        colours, marks = theme.current(), []
        for word in words:
            found = QTextCursor(self.document())
            while not (found := self.document().find(word, found)).isNull():
                marks.append(mark := QTextEdit.ExtraSelection())
                mark.cursor = found
                mark.format.setBackground(QColor(colours.tint(colours.warning, 0.3)))
        self.setExtraSelections(marks)

    def scroll_to_heading(self, anchor: str) -> None:
        for block in blocks_of(self.document()):
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == anchor:
                self.setTextCursor(QTextCursor(block))
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(int(top) - GAP)
                return


class HelpWindow(Dialog):
    """The manual in a window of its own, with its contents and a search."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Solomic manual")
        fit_on_screen(self, 1000, 680)
        self._groups, self.page = manual_groups(), ""
        self._titles = {name: title for pages in self._groups.values() for name, title in pages.items()}
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.contents, self.reader = QListWidget(), _Reader()
        self.contents.setAccessibleName("Contents")
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.reader.setOpenLinks(False)
        side = column(spacing=8)
        for part in (self.search, self.contents):
            part.setFixedWidth(250)
            side.addWidget(part)
        self.setLayout(row(side, self.reader, spacing=GAP))
        self.search.textChanged.connect(self._list)
        self.contents.currentItemChanged.connect(lambda item, _: self.follow(QUrl(item.data(_LINK))) if item else None)
        self.reader.anchorClicked.connect(self.follow)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)
        self._list()

    def _list(self) -> None:
        """List the pages, or the sections that the search finds."""
        query, entries = self.search.text().strip(), list[tuple[str, str]]()
        if query:
            for one in search(self._titles, query):
                text = " › ".join(dict.fromkeys([self._titles[one.page], one.heading]))
                entries.append((text, f"{one.page}#{anchor_of(one.heading)}"))
        else:
            for group, pages in self._groups.items():
                entries += [(group, ""), *((title, name) for name, title in pages.items())]
        bold = self.font()
        bold.setBold(True)
        with QSignalBlocker(self.contents):
            self.contents.clear()
            for text, address in entries or [("Nothing was found.", "")]:
                item = QListWidgetItem(text, self.contents)
                item.setData(_LINK, address)
                if not address:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
                    item.setFont(bold)
                    item.setForeground(QColor(theme.current().muted))
        if query and entries:
            self.contents.setCurrentRow(0)
        else:
            self.reader.highlight(())

    def show_step(self, step: Step) -> None:
        self.show()
        self.raise_()
        self.search.clear()
        number = POSITION_STEPS.index(step) + 1 if step in POSITION_STEPS else 0
        self.follow(QUrl(_STEP_PAGES.get(step, f"{_FIRST_PAGE}#{anchor_of(f'{number} {step.value}')}")))

    def follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
            return
        if link.fileName() in self._titles and link.fileName() != self.page:
            self.page = link.fileName()
            self.reader.read(manual_folder() / self.page)
        for item in map(self.contents.item, range(self.contents.count())):
            if item.data(_LINK) == self.page:
                with QSignalBlocker(self.contents):
                    self.contents.setCurrentItem(item)
        self.reader.highlight(self.search.text().split())
        self.reader.scroll_to_heading(link.fragment())
