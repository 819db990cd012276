import re
from pathlib import Path

import pytest
import soundfile

from support.virtual_room import heard_at

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, angle in [*((f"take-{angle}", angle) for angle in range(20, 28)), ("unknown", 23.4)]:
        recording = heard_at(angle, seconds=2, seed=int(10 * angle))
        soundfile.write(f"{name}.wav", recording.samples, recording.rate)
    Path("takes.csv").write_text(
        "file,azimuth_deg\n" + "".join(f"take-{angle}.wav,{angle}\n" for angle in range(20, 28))
    )
    names = {}
    for page in ("api.md", "project-file.md"):
        for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL):
            exec(example, names)
    assert names["estimate"].position["azimuth_deg"] == pytest.approx(23.4, abs=0.2)
    assert names["heard"].place == "hall"
    assert names["takes"]["position"][0] == 20


def test_the_estimators_examples_run():
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "estimators.md").read_text(), re.DOTALL):
        exec(example, names)
    assert names["found"][0] == pytest.approx([-0.4, 0.6], abs=0.07)
    assert names["search"].best_score_ > 0.8


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
