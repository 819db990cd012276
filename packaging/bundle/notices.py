"""Gathers the licences of everything that went into the bundle."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

_PREFACE = """Solomic's bundle contains the following works of others, unchanged. Their licences follow.

Qt and PySide6 are used under the GNU LGPL, version 3, and libsndfile under the GNU LGPL, version 2.1. They are
separate shared libraries in the folder _internal, and may be replaced. Their sources are at
https://download.qt.io/official_releases/ and https://github.com/libsndfile/libsndfile. On Linux, the sources of the
system libraries are those of the Debian packages named below.

FFmpeg comes with PyAV, in the folder _internal/av.libs. It is linked to x264 and x265, which Solomic does not call.
That build is therefore under the GNU GPL, version 3, and whoever passes this bundle on must meet its terms.
The sources of FFmpeg are at https://ffmpeg.org/releases/. The recipe that built it, with the version
and source of every library in that folder, is at https://github.com/PyAV-Org/pyav-ffmpeg.

The voice detector holds the Silero VAD model by the Silero Team, and the library ggml by the ggml authors (both MIT).
The colour maps viridis and magma are by Stefan van der Walt, Nathaniel Smith and Eric Firing (CC0).
The colour map CET-C6 is by Peter Kovesi (CC BY 4.0, https://colorcet.com).
"""
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_COMMON_LICENCES = Path("/usr/share/common-licenses")
_LICENCES_THAT_WHEELS_LACK = Path(__file__).with_name("licences")


def notices(bundled: Iterable[str]) -> str:
    """`bundled` are the paths that the bundle's modules, libraries and data were copied from."""
    paths = {os.path.realpath(path) for path in bundled}
    works = {
        f"Python {sys.version.split()[0]}": _python_licence(),
        **_python_packages(paths),
        **_debian_packages(paths),
    }
    # Debian's notices refer to one shared copy of each licence.
    shared = [_COMMON_LICENCES / name for name in re.findall(r"common-licenses/([\w.-]*\w)", "".join(works.values()))]
    for licence in sorted({*shared, *_LICENCES_THAT_WHEELS_LACK.iterdir()}):
        if licence.is_file():
            works[f"The licence {licence.name}"] = _text(licence)
    sections = [f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text.strip()}\n" for title, text in works.items()]
    return "\n".join([_PREFACE, *(f"- {title}" for title in works), "", *sections])


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _python_licence() -> str:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    return _text(next(path for place in places for path in sorted(place.glob("LICENSE*.txt"))))


def _python_packages(paths: set[str]) -> dict[str, str]:
    works = {}
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        files = [Path(os.path.realpath(file.locate())) for file in package.files or ()]
        if package.name != "solomic" and not paths.isdisjoint(map(str, files)):
            texts = [
                _text(file)
                for file in files
                if (_LICENCE_FILE.search(file.name) or "licenses" in file.parts) and file.suffix not in (".py", ".pyc")
            ]
            named = package.metadata.get("License-Expression") or package.metadata.get("License") or ""
            works[f"{package.name} {package.version}"] = "\n\n".join(dict.fromkeys([named, *texts]))
    return works


def _debian_packages(paths: set[str]) -> dict[str, str]:
    libraries = [path for path in paths if path.startswith(("/usr/lib/", "/lib/")) and ".so" in path]
    if not libraries or not shutil.which("dpkg-query"):
        return {}
    # dpkg may know a library by its place in /lib or in /usr/lib.
    patterns = ["*" + path.removeprefix("/usr") for path in libraries]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    names = sorted({line.partition(":")[0] for line in owners.splitlines()})
    files = {name: Path("/usr/share/doc", name, "copyright") for name in names}
    return {f"Debian package {name}": _text(file) for name, file in files.items() if file.is_file()}
