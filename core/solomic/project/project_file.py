"""What a project file holds, and where. docs/project-file.md describes the layout."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from solomic.data.batches import Import, batched_by_day
from solomic.data.geometry import Geometry
from solomic.data.plan import Plan
from solomic.data.space import Kind, Space
from solomic.data.take import VIRTUAL_ROOM, Recording, Take
from solomic.errors import InputError, ProjectError
from solomic.features.spectra import PAUSE_SHARE, Spectra, analyse
from solomic.models.settings import Settings
from solomic.project import codec, journal, take_table
from solomic.project.container import FORMAT_VERSION, Container, MemoryContainer
from solomic.project.records import CheckRecord, ListeningOptions
from solomic.project.runs import RunEmbedding, TrainingRun
from solomic.results.model import METHOD_VERSION, AnyModel

_TAKES_PER_READ = 64
_BINS_PER_CHUNK = 1700
_FORMAT_1_MICROPHONE = "Virtual microphone"
_FORMAT_1_EXAMPLES = {
    "Turntable": "turntable",
    "Two poles": "two-poles",
    "Four poles, two free": "four-poles",
    "Two wall coefficients": "walls",
    "Azimuth and elevation": "sector",
    "Floor grid": "floor",
    "One sweep of the arm": "arm-sweep",
}


@dataclass(frozen=True)
class Contents:
    """All of a project but its audio, its spectra and the model itself.

    Each field after `model_method` is a document: JSON under its own name, or its default where the file has none.
    """

    space: Space
    takes: tuple[Take, ...]
    model_digest: str | None  # of what the stored model was trained on
    has_audio: bool
    model_method: int  # the `METHOD_VERSION` that made it
    plan: Plan | None = None
    settings: Settings = field(default_factory=Settings)
    setup: Mapping[str, str] = field(default_factory=dict)  # how it was recorded, in words
    simulation: str = ""  # what simulated the takes; "" if they are real
    geometry: Geometry = field(default_factory=Geometry)
    imports: tuple[Import, ...] = ()
    checks: tuple[CheckRecord, ...] = ()
    runs: tuple[TrainingRun, ...] = ()
    ignored_places: tuple[str, ...] = ()
    listening: ListeningOptions = field(default_factory=ListeningOptions)
    attachments: Mapping[str, str] = field(default_factory=dict)  # by name, a mark that changes with each

    @property
    def documents(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in _DOCUMENTS}


_DOCUMENTS = dict(list(codec.field_hints(Contents).items())[5:])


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
        """One array for each take: its power, the real and imaginary cross-spectra, then its slices if several."""
        slices = spectra.slices[: 0 if len(spectra.slices) == 1 else None].reshape(-1, spectra.power.shape[1])
        rows = np.concatenate([spectra.power, spectra.cross.real, spectra.cross.imag, slices], dtype=np.float32)
        if len(slices) and len(spectra.cross) and spectra.slice_cross is not None:
            parts = np.array([spectra.slice_cross.real, spectra.slice_cross.imag], np.float32)
            chunks: tuple[int, ...] = (*parts.shape[:-1], min(_BINS_PER_CHUNK, rows.shape[1]))
            codec.write_array(self._file.require_group("segment_cross"), _name(take), parts, chunks)
        chunks = (len(rows), min(_BINS_PER_CHUNK, rows.shape[1]))
        codec.write_array(self._file["spectra"], _name(take), rows, chunks)
        if not spectra.steady:
            self._file["spectra"][_name(take)].attrs["unsteady"] = 1
        if pauses := spectra.pauses:
            rows = np.concatenate([pauses.power, pauses.cross.real, pauses.cross.imag], dtype=np.float32)
            codec.write_array(self._file.require_group("pauses"), _name(take), rows)
            self._file["pauses"][_name(take)].attrs["under_db"] = pauses.under_db

    def model_image(self, image: bytes) -> None:
        with h5py.File(io.BytesIO(image)) as source:
            for name in source:
                source.copy(name, self._file)

    def documents(self, documents: Mapping[str, object]) -> None:
        for name, value in documents.items():
            text = np.array(np.bytes_(codec.to_json(value, _DOCUMENTS[name])))
            if not _overwritten(self._file, {name: text}):
                self._file.pop(name, None)
                self._file[name] = text

    def model(self, model: AnyModel | None, digest: str | None) -> None:
        self._file.pop("model", None)
        if model:
            group = self._file.create_group("model")
            codec.write_tree(group, model, AnyModel)
            group.attrs.update(digest=digest, method=METHOD_VERSION)

    def attachment(self, name: str, value: object) -> None:
        """A dataclass of arrays that is too large to be read with the contents. None removes it."""
        if value is not None and name in self._file and _overwritten(self._file[name], vars(value)):
            return
        self._file.pop(name, None)
        if value is not None:
            codec.write_tree(self._file.create_group(name), value)

    def runs(self, runs: tuple[TrainingRun, ...], embedding: RunEmbedding) -> None:
        """The embedding is the last run's. Those of runs that are no longer among them go."""
        group = self._file.require_group("run_embeddings")
        for digest in set(group) - {run.digest for run in runs[:-1]}:
            del group[digest]
        codec.write_tree(group.create_group(runs[-1].digest), embedding)
        self.documents({"runs": runs})


class ProjectFile:
    def __init__(self, container: Container | MemoryContainer) -> None:
        self.container = container

    @classmethod
    def create(cls, path: Path | None, space: Space, with_audio: bool = True) -> "ProjectFile":
        def fill(file: h5py.File) -> None:
            file.attrs["axes"] = list(space.names)
            file.attrs["axis_kinds"] = [kind.value for kind in space.kinds]
            take_table.create(file, len(space))
            for group in ("spectra", "audio") if with_audio else ("spectra",):
                file.create_group(group)
            Writer(file).documents(Contents(space, (), None, with_audio, METHOD_VERSION).documents)

        if path is None:
            return cls(MemoryContainer(fill))
        Container.create(path, fill)
        try:
            return cls(Container(path, read_only=False))
        except BaseException:
            with suppress(OSError):
                path.unlink()
            raise

    def contents(self) -> Contents:
        return self.container.read(_contents)

    def model(self, digest: str | None) -> AnyModel | None:
        """The stored model, unless another process has replaced it since `digest` was read."""

        def read(file: h5py.File) -> AnyModel | None:
            return codec.read_tree(file["model"], AnyModel) if digest and _model_digest(file) == digest else None

        return self.container.read(read)

    def run_embedding(self, run: TrainingRun) -> RunEmbedding | None:
        """None if another process has dropped it since the run was read."""
        name = f"run_embeddings/{run.digest}"
        return self.container.read(lambda file: codec.read_tree(file[name], RunEmbedding) if name in file else None)

    def attachment(self, name: str, kind: type) -> Any:
        return self.container.read(lambda file: codec.read_tree(file[name], kind) if name in file else None)

    def model_image(self, digest: str | None) -> bytes:
        """All that was computed, as a small HDF5 file, so that a copy keeps even what it cannot build."""

        def read(file: h5py.File) -> bytes:
            image = io.BytesIO()
            with h5py.File(image, "w") as target:
                if digest and _model_digest(file) == digest:
                    file.copy("model", target)
                attachments = _document(file, "attachments") if "attachments" in file else ()
                for name in {"run_embeddings", *attachments} & set(file):
                    file.copy(name, target)
            return image.getvalue()

        return self.container.read(read)

    def audio(self, take: Take) -> Recording:
        samples = self.container.read(lambda file: _holding(file, take)[f"audio/{_name(take)}"][()])
        if (recording := Recording.accepted(samples, take.rate)).digest() == take.digest:
            return recording
        raise ProjectError(f"The audio of take {take.id} is damaged. Restore {self.container.path} from a backup.")

    def spectra(self, takes: Iterable[Take], bins: int | None = None) -> Iterator[Spectra]:
        remaining = iter(takes)
        while batch := list(islice(remaining, _TAKES_PER_READ)):
            yield from self.container.read(partial(_spectra, takes=batch, bins=bins))

    @contextmanager
    def changing(self) -> Iterator[Writer]:
        with self.container.changing() as (file, check_disk):
            _migrate(file)
            yield Writer(file, check_disk)


def _overwritten(group: h5py.Group, arrays: Mapping[str, Any]) -> bool:
    """In place, if all are stored with their shape and type. HDF5 loses a few kB whenever a dataset is replaced."""
    stored = {name: group.get(name) for name in arrays}
    fits = all(
        isinstance(new, np.ndarray)
        and isinstance(old, h5py.Dataset)
        and (new.shape, new.dtype) == (old.shape, old.dtype)
        for new, old in zip(arrays.values(), stored.values(), strict=True)
    )
    for name, array in arrays.items() if fits else ():
        stored[name][...] = array
    return fits


def _migrate(file: h5py.File) -> None:
    """Bring an older file up to date, as part of the first change to it."""
    if missing := [name for name in _DOCUMENTS if name not in file]:
        documents = _contents(file).documents
        Writer(file).documents({name: documents[name] for name in missing})
    if take_table.lacks_columns(file):
        take_table.rebuild(file, _contents(file).takes)
    if file.attrs["format_version"] < FORMAT_VERSION:
        file.attrs.modify("format_version", FORMAT_VERSION)


def _name(take: Take) -> str:
    return f"{take.id:06}"


def _holding(file: h5py.File, take: Take) -> h5py.File:
    """Takes are never deleted, so a file without this one is no longer the project that was opened."""
    if take.id > len(table := file["takes"]) or table[take.id - 1]["digest"].decode() != take.digest:
        raise journal.Replaced
    return file


def _model_digest(file: h5py.File) -> str | None:
    return str(file["model"].attrs["digest"]) if "model" in file else None


def _space(file: h5py.File) -> Space:
    """Format 1 has no kinds, and its axes' names tell them."""
    kinds = codec.from_json(json.dumps(list(file.attrs.get("axis_kinds", ()))), tuple[Kind, ...])
    return Space(tuple(file.attrs["axes"].tolist()), kinds)


def _contents(file: h5py.File) -> Contents:
    takes = take_table.read(file)
    contents = Contents(
        space=_space(file),
        takes=takes if "batch" in file["takes"].dtype.names else batched_by_day(takes),
        model_digest=_model_digest(file),
        has_audio="audio" in file,
        model_method=int(file["model"].attrs.get("method", 1)) if "model" in file else METHOD_VERSION,
        **{name: _document(file, name) for name in _DOCUMENTS if name in file},
    )
    if "simulation" in file:
        return contents
    return replace(contents, simulation=_simulation_of_format_1(contents.setup, contents.takes))


def _document(file: h5py.File, name: str) -> Any:
    try:
        return codec.from_json(file[name][()], _DOCUMENTS[name])
    except InputError:  # It was valid when it was stored.
        raise codec.Unknown(f"a value in {name}") from None


def _spectra(file: h5py.File, takes: list[Take], bins: int | None) -> list[Spectra]:
    group, found = _holding(file, max(takes, key=lambda take: take.id))["spectra"], []
    for take in takes:
        count = take.channels
        power, real, imaginary, slices = np.split(
            (stored := group[_name(take)])[:, :bins], [count, 2 * count - 1, 3 * count - 2]
        )
        seconds = np.inf if take.is_response else take.steady_seconds
        cloud = slices.reshape(-1, *power.shape) if len(slices) else power[None]
        parts = file.get(f"segment_cross/{_name(take)}") if count > 1 else None
        slice_cross = None if parts is None else parts[0, ..., :bins] + 1j * parts[1, ..., :bins]
        pauses = _pauses(file, take, bins) if take.place or "unsteady" in stored.attrs else None
        steady = not pauses and "unsteady" not in stored.attrs
        found.append(Spectra(power, real + 1j * imaginary, cloud, seconds, slice_cross, steady, pauses))
    return found


def _pauses(file: h5py.File, take: Take, bins: int | None) -> Spectra | None:
    if (rows := file.get(f"pauses/{_name(take)}")) is not None:
        power, real, imaginary = np.split(rows[:, :bins], [take.channels, 2 * take.channels - 1])
        seconds, under_db = PAUSE_SHARE * take.steady_seconds, float(rows.attrs["under_db"])
        return Spectra(power, real + 1j * imaginary, power[None], seconds, under_db=under_db)
    # Format 2 kept none.
    if take.is_response or (audio := file.get(f"audio/{_name(take)}")) is None:
        return None
    pauses = analyse(Recording.accepted(audio[slice(*take.steady or (None,))], take.rate)).pauses
    return pauses and pauses.cut(bins or pauses.power.shape[1])


def _simulation_of_format_1(setup: Mapping[str, str], takes: Sequence[Take]) -> str:
    """It says so only in words. It also let the virtual room add to real takes, and such a project counts as real."""
    if example := _FORMAT_1_EXAMPLES.get(setup.get("Example", "").partition(", simulated from seed")[0]):
        return example
    is_virtual = setup.get("Microphone") == _FORMAT_1_MICROPHONE and all(
        take.source.startswith(_FORMAT_1_MICROPHONE) for take in takes
    )
    return VIRTUAL_ROOM if is_virtual else ""
