"""The icon, the style sheet and the manual."""

from pathlib import Path

FOLDER = Path(__file__).parent


def manual_folder() -> Path:
    """A wheel or bundle carries a copy of docs/; a checkout has the original."""
    packaged = FOLDER / "manual"
    return packaged if packaged.is_dir() else FOLDER.parents[1] / "docs"
