"""What a project file holds, and where. docs/project-file.md describes the layout."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import h5py
import numpy as np

from solomic.errors import ProjectError
from solomic.method.model import Model
from solomic.method.settings import Settings
from solomic.method.spectra import Spectra
from solomic.plan import Plan
from solomic.space import Space
from solomic.store import codec, take_table
from solomic.store.container import Container
from solomic.take import Recording, Take

_TAKES_PER_READ = 64
_BINS_PER_CHUNK = 1700


@dataclass(frozen=True)
class Contents:
    """All of a project but its audio, its spectra and the model itself."""

    space: Space
    takes: tuple[Take, ...]
    plan: Plan | None
    settings: Settings
    setup: Mapping[str, str]  # how it was recorded, in words
    model_digest: str | None  # of what the stored model was trained on
    has_audio: bool


class Writer:
    """The things one change can write."""

    def __init__(self, file: h5py.File, check_disk: Callable[[], None] = lambda: None) -> None:
        self._file, self._check_disk = file, check_disk

    def takes(self, takes: Sequence[Take]) -> None:
        take_table.write(self._file, takes)

    def audio(self, take: Take, recording: Recording) -> None:
        self._file.create_dataset(f"audio/{_name(take)}", data=recording.samples).attrs["rate"] = recording.rate
        self._check_disk()

    def spectra(self, take: Take, spectra: Spectra) -> None:
        """One array for each take: its power, the real and imaginary cross-spectra, then its segments if several."""
        segments = spectra.segments[: 0 if len(spectra.segments) == 1 else None].reshape(-1, spectra.power.shape[1])
        rows = np.concatenate([spectra.power, spectra.cross.real, spectra.cross.imag, segments], dtype=np.float32)
        chunks = (len(rows), min(_BINS_PER_CHUNK, rows.shape[1]))
        codec.write_array(self._file["spectra"], _name(take), rows, chunks)

    def plan(self, plan: Plan | None) -> None:
        self._document("plan", plan)

    def settings(self, settings: Settings) -> None:
        self._document("settings", settings)

    def setup(self, setup: Mapping[str, str]) -> None:
        self._document("setup", dict(setup))

    def model(self, model: Model | None, digest: str | None) -> None:
        self._file.pop("model", None)
        if model:
            group = self._file.create_group("model")
            codec.write_tree(group, model)
            group.attrs["digest"] = digest

    def _document(self, name: str, value: object) -> None:
        self._file.pop(name, None)
        self._file[name] = np.bytes_(codec.to_json(value))


class ProjectFile:
    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.container = Container(path, read_only)

    @classmethod
    def create(cls, path: Path, space: Space, with_audio: bool = True) -> "ProjectFile":
        def fill(file: h5py.File) -> None:
            file.attrs["axes"] = list(space.names)
            take_table.create(file, len(space))
            for group in ("spectra", "audio") if with_audio else ("spectra",):
                file.create_group(group)
            writer = Writer(file)
            writer.plan(None)
            writer.settings(Settings())
            writer.setup({})

        Container.create(path, fill)
        return cls(path)

    def contents(self) -> Contents:
        return self.container.read(_contents)

    def model(self, digest: str | None) -> Model | None:
        """The stored model, unless another process has replaced it since `digest` was read."""

        def read(file: h5py.File) -> Model | None:
            return codec.read_tree(file["model"], Model) if digest and _model_digest(file) == digest else None

        return self.container.read(read)

    def audio(self, take: Take) -> Recording:
        samples = self.container.read(lambda file: file[f"audio/{_name(take)}"][()])
        if np.isfinite(samples).all() and (recording := Recording(samples, take.rate)).digest() == take.digest:
            return recording
        raise ProjectError(f"The audio of take {take.id} is damaged. Restore {self.container.path} from a backup.")

    def spectra(self, takes: Iterable[Take], bins: int | None = None) -> Iterator[Spectra]:
        remaining = iter(takes)
        while batch := list(islice(remaining, _TAKES_PER_READ)):
            yield from self.container.read(partial(_spectra, takes=batch, bins=bins))

    @contextmanager
    def changing(self) -> Iterator[Writer]:
        with self.container.changing() as (file, check_disk):
            yield Writer(file, check_disk)


def _name(take: Take) -> str:
    return f"{take.id:06}"


def _model_digest(file: h5py.File) -> str | None:
    return str(file["model"].attrs["digest"]) if "model" in file else None


def _contents(file: h5py.File) -> Contents:
    return Contents(
        space=Space.of(file.attrs["axes"].tolist()),
        takes=take_table.read(file),
        plan=codec.from_json(file["plan"][()], Plan),
        settings=codec.from_json(file["settings"][()], Settings),
        setup=json.loads(file["setup"][()]),
        model_digest=_model_digest(file),
        has_audio="audio" in file,
    )


def _spectra(file: h5py.File, takes: list[Take], bins: int | None) -> list[Spectra]:
    group, found = file["spectra"], []
    for take in takes:
        count = take.channels
        power, real, imaginary, segments = np.split(group[_name(take)][:, :bins], [count, 2 * count - 1, 3 * count - 2])
        seconds = np.inf if take.is_response else take.steady_seconds
        cloud = segments.reshape(-1, *power.shape) if len(segments) else power[None]
        found.append(Spectra(power, real + 1j * imaginary, cloud, seconds))
    return found
