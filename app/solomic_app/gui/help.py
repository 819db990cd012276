"""The manual, shown from the same Markdown pages as docs/."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
    QTextTableFormat,
)
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from solomic_app.gui import theme
from solomic_app.gui.steps import Step
from solomic_app.gui.widgets import GAP, fit_on_screen, row
from solomic_resources import manual_folder

FIRST_PAGE = "first-calibration.md"
_IMAGE_WIDTH = 660


def _anchor(heading: str) -> str:
    """As links in Markdown name a heading."""
    return "".join(letter for letter in heading.lower() if letter.isalnum() or letter in " -_").replace(" ", "-")


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image, ratio = QImage(str(manual_folder() / QUrl(name).path())), self.devicePixelRatioF()
        if image.width() > _IMAGE_WIDTH:
            image = image.scaledToWidth(round(_IMAGE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

    def blocks(self) -> list[QTextBlock]:
        return [self.document().findBlockByNumber(number) for number in range(self.document().blockCount())]

    def read(self, page: Path) -> None:
        """Qt sets Markdown very tight, so headings, paragraphs and tables are given some air."""
        colours = theme.current()
        self.setMarkdown(page.read_text(encoding="utf-8"))
        self.document().setDocumentMargin(20)
        for block in self.blocks():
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

    def scroll_to_heading(self, anchor: str) -> None:
        for block in self.blocks():
            if block.blockFormat().headingLevel() and _anchor(block.text()) == anchor:
                self.setTextCursor(QTextCursor(block))
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(int(top) - GAP)
                return


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Solomic manual")
        fit_on_screen(self, 980, 660)
        self.pages = sorted(manual_folder().glob("*.md"), key=lambda page: (page.name != FIRST_PAGE, page.name))
        self.contents, self.reader = QListWidget(), _Reader()
        self.contents.setFixedWidth(220)
        self.contents.setWordWrap(True)
        self.contents.addItems([page.read_text("utf-8").partition("\n")[0].lstrip("# ") for page in self.pages])
        self.contents.currentRowChanged.connect(lambda index: self.reader.read(self.pages[index]))
        self.reader.setOpenLinks(False)
        self.reader.anchorClicked.connect(self.follow)
        self.setLayout(row(self.contents, self.reader, spacing=GAP))

    def show_step(self, step: Step, places: bool = False) -> None:
        self.show()
        self.raise_()
        self.follow(QUrl("places.md" if places else f"{FIRST_PAGE}#{_anchor(f'{step + 1} {step.title}')}"))

    def follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
            return
        names = [page.name for page in self.pages]
        if link.fileName() in names:
            self.contents.setCurrentRow(names.index(link.fileName()))
        self.reader.scroll_to_heading(link.fragment())
