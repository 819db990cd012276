"""The manual's pages: their order, their headings, and the search through them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtGui import (
    QTextBlock,
    QTextDocument,
)

from solomic_resources import manual_folder


def anchor_of(heading: str) -> str:
    """Turn a heading into the fragment by which a Markdown link names it."""
    return "".join(letter for letter in heading.lower() if letter.isalnum() or letter in " -_").replace(" ", "-")


def blocks_of(document: QTextDocument) -> list[QTextBlock]:
    """List a document's paragraphs, headings and table cells."""
    return [document.findBlockByNumber(number) for number in range(document.blockCount())]


@dataclass(frozen=True)
class Section:
    """A heading of the manual, with the text under it."""

    page: str
    heading: str
    text: str


def manual_groups() -> dict[str, dict[str, str]]:
    """Read the manual's contents from the README's tables: each group's page titles, by file name."""
    readme = next(
        path for folder in (manual_folder(), manual_folder().parent) if (path := folder / "README.md").exists()
    )
    parts = re.split(r"^### (.*)", readme.read_text("utf-8").partition("## Manual")[2], flags=re.MULTILINE)[1:]
    return {
        group: {name: title for title, name in re.findall(r"^\| \[(.*?)\]\(docs/([\w-]+\.md)\)", table, re.MULTILINE)}
        for group, table in zip(parts[::2], parts[1::2], strict=True)
    }


def search(pages: Iterable[str], query: str) -> list[Section]:
    """Find the sections that have every word. Matches in the heading come first, then the most mentions."""
    words, found = query.casefold().split(), []
    for page in pages:
        document = QTextDocument()
        document.setMarkdown((manual_folder() / page).read_text("utf-8"))
        sections: list[list[str]] = []
        for block in blocks_of(document):
            if block.blockFormat().headingLevel() or not sections:
                sections.append([])
            sections[-1].append(block.text())
        found += [Section(page, lines[0], " ".join(lines).casefold()) for lines in sections]

    def rank(section: Section) -> tuple[int, int]:
        return sum(word in section.heading.casefold() for word in words), sum(map(section.text.count, words))

    return sorted((one for one in found if all(word in one.text for word in words)), key=rank, reverse=True)
