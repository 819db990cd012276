"""Projects as released versions wrote them. They stand for what users have stored, and are never regenerated."""

import lzma
from pathlib import Path


def released(name, folder):
    packed = Path(__file__).parents[1] / "core" / "project" / "released" / f"{name}.h5.xz"
    (path := folder / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
    return path
