import subprocess
from shutil import which

import pytest

from solomic_app.gui.report.sheet import Sheet

pytestmark = pytest.mark.skipif(not which("pdftotext"), reason="pdftotext is not installed")


def pages(sheet, folder):
    sheet.save(folder / "sheet.pdf", "Title")
    return subprocess.check_output(["pdftotext", folder / "sheet.pdf", "-"], text=True).split("\f")[:-1]


def test_no_text_is_cut_or_read_as_markup(qapp, tmp_path):
    words = [f"w{number}" for number in range(3000)]
    sheet = Sheet()
    sheet.heading("<i>Notes</i>")
    sheet.table([("<img src='x'>", " ".join(words)), ("unbroken", "q" * 900)])
    text = " ".join(pages(sheet, tmp_path))
    assert set(words) <= set(text.split()) and text.count("q") == 900
    assert "<i>Notes</i>" in text and "<img src='x'>" in text


@pytest.mark.parametrize("filler", range(36, 47, 2))
def test_a_short_table_stays_with_its_heading(qapp, tmp_path, filler):
    sheet = Sheet()
    sheet.table([("filler", "text")] * filler)
    sheet.heading("Nothing")
    sheet.table([])
    sheet.heading("Heading")
    sheet.table([("row", "text")] * 8)
    found = pages(sheet, tmp_path)
    assert [page.count("row") for page in found if "Heading" in page] == [8] and "Nothing" not in "".join(found)
