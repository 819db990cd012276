"""What a project file holds, and where. docs/project-file.md describes the layout."""

import io
import json
import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from solomic.data.space import Kind, Space
from solomic.data.take import Recording, Take
from solomic.errors import InputError, ProjectBusy, ProjectError
from solomic.features.spectra import PAUSE_SHARE, Spectra, analyse
from solomic.messages.projects import upgrade_notice
from solomic.progress import Progress
from solomic.project import codec, journal, migrations, take_table
from solomic.project.container import FORMAT_VERSION, Container, MemoryContainer, read_image
from solomic.project.contents import DOCUMENTS, Contents
from solomic.project.intake import why_unusable
from solomic.project.runs import RunEmbedding, TrainingRun
from solomic.project.system import holding_signals
from solomic.results.model import METHOD_VERSION, AnyModel

T = TypeVar("T")

_LOG = logging.getLogger(__name__)
_TAKES_PER_READ = 64
_BINS_PER_CHUNK = 1700


@dataclass(frozen=True)
class Copy:
    """What a new file is to hold. Of the original's large parts it gets only those that `contents` refer to."""

    contents: Contents
    model: AnyModel | None = None  # in place of the original's
    attachments: Mapping[str, Any] = field(default_factory=dict)  # likewise
    with_slices: bool = True  # otherwise each take has one spectrum


class Writer:
    """The things one change can write."""

    def __init__(self, file: h5py.File, check_disk: Callable[[], None] = lambda: None) -> None:
        self._file, self._check_disk = file, check_disk

    def takes(self, takes: Sequence[Take]) -> None:
        """Replace or append rows of the table of takes."""
        take_table.write(self._file, takes)

    def audio(self, take: Take, recording: Recording) -> None:
        """Store a take's samples."""
        self._file.create_dataset(f"audio/{_name(take)}", data=recording.samples).attrs["rate"] = recording.rate
        self._check_disk()

    def spectra(self, take: Take, spectra: Spectra) -> None:
        """Store a take's spectra as one array: the power, the real and imaginary cross-spectra, then any slices."""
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
        if spectra.speech_seconds is not None:
            self._file["spectra"][_name(take)].attrs["speech_seconds"] = spectra.speech_seconds
        if pauses := spectra.pauses:
            rows = np.concatenate([pauses.power, pauses.cross.real, pauses.cross.imag], dtype=np.float32)
            codec.write_array(self._file.require_group("pauses"), _name(take), rows)
            self._file["pauses"][_name(take)].attrs["under_db"] = pauses.under_db

    def other_spectra(self, take: Take, spectra: Spectra) -> None:
        """Store a take's spectra in place of those that it has."""
        for group in ("spectra", "segment_cross", "pauses"):
            self._file.pop(f"{group}/{_name(take)}", None)
        self.spectra(take, spectra)

    def computed_image(self, image: bytes) -> None:
        """Write all that an image of the computed parts holds."""
        with h5py.File(io.BytesIO(image)) as source:
            for name in source:
                source.copy(name, self._file)

    def documents(self, documents: Mapping[str, object]) -> None:
        """Store fields of `Contents` as JSON."""
        for name, value in documents.items():
            text = np.array(np.bytes_(codec.to_json(value, DOCUMENTS[name])))
            if not _overwritten(self._file, {name: text}):
                self._file.pop(name, None)
                self._file[name] = text

    def model(self, model: AnyModel | None, digest: str | None) -> None:
        """Replace the model, or with None remove it."""
        self._file.pop("model", None)
        if model:
            group = self._file.create_group("model")
            codec.write_tree(group, model, AnyModel)
            group.attrs.update(digest=digest, method=METHOD_VERSION)

    def attachment(self, name: str, value: object) -> None:
        """Store a dataclass of arrays that is too large to be read with the contents, or with None remove it."""
        if value is not None and name in self._file and _overwritten(self._file[name], vars(value)):
            return
        self._file.pop(name, None)
        if value is not None:
            codec.write_tree(self._file.create_group(name), value)

    def runs(self, runs: tuple[TrainingRun, ...], embedding: RunEmbedding) -> None:
        """Store the runs with the last one's embedding, and drop the embeddings of those that are no longer kept."""
        group = self._file.require_group("run_embeddings")
        for digest in set(group) - {run.digest for run in runs[:-1]}:
            del group[digest]
        codec.write_tree(group.create_group(runs[-1].digest), embedding)
        self.documents({"runs": runs})


class ProjectFile:
    """Reads and writes the parts of one project. It keeps no contents: `ProjectState` does."""

    def __init__(self, container: Container | MemoryContainer) -> None:
        self.container = container
        self.version = FORMAT_VERSION  # of the file, once its contents were read
        self.was_changed = False
        self._pinned: bytes | None = None  # an image of the computed parts, which is read in place of the file's

    @classmethod
    def create(cls, path: Path | None, space: Space, with_audio: bool = True) -> "ProjectFile":
        """Make an empty project, at `path` or with None in memory."""
        fill = partial(_lay_out, space=space, with_audio=with_audio)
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
        """Read the contents, and where needed pin the model, the runs' embeddings and the attachments with them.

        A reader pins them because a writer may replace them at any moment. In an older file they are upgraded so.
        """

        def read(file: h5py.File, may_pin: bool) -> tuple[Contents, int, bytes | None]:
            contents, version = _contents(file), int(file.attrs["format_version"])
            pins = may_pin and (self.container.read_only or version < FORMAT_VERSION)
            return contents, version, _computed_image(file, contents) if pins else None

        try:
            contents, self.version, self._pinned = self.container.read(partial(read, may_pin=True))
        except ProjectBusy:
            raise
        except ProjectError:  # A damaged model must not keep the takes from being used.
            contents, self.version, self._pinned = self.container.read(partial(read, may_pin=False))
        return contents

    def _read_computed(self, reader: Callable[[h5py.File], T]) -> T:
        pinned = self._pinned
        return self.container.read(reader) if pinned is None else read_image(pinned, self.container.path, reader)

    def model(self, digest: str | None) -> AnyModel | None:
        """Read the stored model, if it is the one with this digest."""

        def read(file: h5py.File) -> AnyModel | None:
            return codec.read_tree(file["model"], AnyModel) if digest and _model_digest(file) == digest else None

        return self._read_computed(read)

    def run_embedding(self, run: TrainingRun) -> RunEmbedding | None:
        """Read a run's embedding. None if a later training has dropped it."""
        name = f"run_embeddings/{run.digest}"
        return self._read_computed(lambda file: codec.read_tree(file[name], RunEmbedding) if name in file else None)

    def attachment(self, name: str, kind: type) -> Any:
        """Read an attachment, or None if there is none of that name."""
        return self._read_computed(lambda file: codec.read_tree(file[name], kind) if name in file else None)

    def audio(self, take: Take) -> Recording:
        """Read a take's samples, and check them against its digest."""
        samples = self.container.read(lambda file: _holding(file, take, with_audio=True)[f"audio/{_name(take)}"][()])
        if (recording := Recording.accepted(samples, take.rate)).digest() == take.digest:
            return recording
        raise ProjectError(f"The audio of take {take.id} is damaged. Restore {self.container.path} from a backup.")

    def spectra(self, takes: Iterable[Take], bins: int | None = None) -> Iterator[Spectra]:
        """Read the takes' spectra, in order, up to so many bins."""
        remaining = iter(takes)
        while batch := list(islice(remaining, _TAKES_PER_READ)):
            yield from self.container.read(partial(_spectra, takes=batch, bins=bins))

    def analysed_without_network(self, takes: Sequence[Take]) -> list[Take]:
        """Those of the takes whose sound is speech or the like, and whose spectra are an earlier release's."""

        def candidates(file: h5py.File) -> list[Take]:
            group = _holding(file, max(takes, key=lambda take: take.id))["spectra"]
            marks = ((take, group[_name(take)].attrs) for take in takes)
            return [take for take, own in marks if (take.place or "unsteady" in own) and "speech_seconds" not in own]

        # A sweep or a clap has one slice.
        found = self.container.read(candidates) if takes else []
        return [
            take
            for take, own in zip(found, self.spectra(found, 1), strict=True)
            if not own.steady and len(own.slices) > 1
        ]

    @contextmanager
    def changing(self) -> Iterator[Writer]:
        """Make one atomic change, which first brings an older file up to date."""
        with self.container.changing() as (file, check_disk):
            _migrate(file)
            yield Writer(file, check_disk)
        self._note_change()

    def _note_change(self) -> None:
        if self.version < FORMAT_VERSION:
            _LOG.warning(upgrade_notice(self.container.path.name, self.version, FORMAT_VERSION))
        self.version, self._pinned, self.was_changed = FORMAT_VERSION, None, True

    def save_copy(self, path: Path, copy: Copy, progress: Progress) -> None:
        """Write a new project file, or nothing."""
        target = ProjectFile.create(path, copy.contents.space, copy.contents.has_audio)
        try:
            with closing(target.container):
                self._fill(target, copy, progress)
        except BaseException:
            path.unlink()
            raise

    def rewrite(self, copy: Copy, progress: Progress) -> None:
        """Replace the file by such a copy, atomically. Unlike a change in place, this leaves no old bytes behind."""
        with self.container.replacing(
            partial(_lay_out, space=copy.contents.space, with_audio=copy.contents.has_audio)
        ) as draft:
            self._fill(ProjectFile(draft), copy, progress)
        self._note_change()

    def _fill(self, target: "ProjectFile", copy: Copy, progress: Progress) -> None:
        contents = copy.contents
        with holding_signals() as heed_signals:
            image = self._read_computed(partial(_computed_image, contents=contents, without=copy.attachments))
            spectra = self.spectra(take for take in contents.takes if not why_unusable(take))
            with target.changing() as write:
                write.takes(contents.takes)
                write.documents(contents.documents)
                write.computed_image(image)
                for name, value in copy.attachments.items():
                    write.attachment(name, value)
                if copy.model:
                    write.model(copy.model, contents.model_digest)
                    if contents.runs and contents.runs[-1].digest == contents.model_digest:
                        write.runs(contents.runs, RunEmbedding.of(copy.model))
                for take in contents.takes:
                    heed_signals()
                    progress("Copying", take.id / len(contents.takes))
                    if contents.has_audio and take.has_audio:
                        write.audio(take, self.audio(take))
                    if not why_unusable(take):
                        cached = next(spectra)
                        write.spectra(take, cached if copy.with_slices else replace(cached, slices=cached.power[None]))


def _lay_out(file: h5py.File, space: Space, with_audio: bool) -> None:
    file.attrs["axes"] = list(space.names)
    file.attrs["axis_kinds"] = [kind.value for kind in space.kinds]
    take_table.create(file, len(space))
    for group in ("spectra", "audio") if with_audio else ("spectra",):
        file.create_group(group)
    Writer(file).documents(Contents(space, (), None, with_audio, METHOD_VERSION).documents)


def _computed_image(file: h5py.File, contents: Contents, without: Collection[str] = ()) -> bytes:
    """Copy the model, embeddings and attachments that `contents` name into a small HDF5 file, without decoding them."""
    names = [*(f"run_embeddings/{run.digest}" for run in contents.runs), *contents.attachments.keys() - set(without)]
    if contents.model_digest and _model_digest(file) == contents.model_digest:
        names.append("model")
    image = io.BytesIO()
    with h5py.File(image, "w") as target:
        for name in names:
            if name in file:
                file.copy(name, target, name)
        migrations.upgrade_attachments(target, contents.takes)
    return image.getvalue()


def _overwritten(group: h5py.Group, arrays: Mapping[str, Any]) -> bool:
    """Write arrays in place, if all are stored with their shape and type. HDF5 loses a few kB with each new dataset."""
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
    if missing := [name for name in DOCUMENTS if name not in file]:
        documents = _contents(file).documents
        Writer(file).documents({name: documents[name] for name in missing})
    if take_table.lacks_columns(file):
        take_table.rebuild(file, takes := _contents(file).takes)
        migrations.upgrade_attachments(file, takes)
    if file.attrs["format_version"] < FORMAT_VERSION:
        file.attrs.modify("format_version", FORMAT_VERSION)


def _name(take: Take) -> str:
    return f"{take.id:06}"


def _holding(file: h5py.File, take: Take, with_audio: bool = False) -> h5py.File:
    """Return the file if it still has this take. Otherwise it was replaced, by a backup or by erasing."""
    row = table[take.id - 1] if take.id <= len(table := file["takes"]) else None
    if row is None or row["digest"].decode() != take.digest:
        raise journal.Replaced
    if with_audio and "has_audio" in row.dtype.names and not row["has_audio"]:
        raise journal.Replaced
    return file


def _model_digest(file: h5py.File) -> str | None:
    return str(file["model"].attrs["digest"]) if "model" in file else None


def _space(file: h5py.File) -> Space:
    """Read the axes. Format 1 has no kinds, and its axes' names tell them."""
    kinds = codec.from_json(json.dumps(list(file.attrs.get("axis_kinds", ()))), tuple[Kind, ...])
    return Space(tuple(file.attrs["axes"].tolist()), kinds)


def _contents(file: h5py.File) -> Contents:
    takes = migrations.takes_of(take_table.read(file))
    contents = Contents(
        space=_space(file),
        takes=takes,
        model_digest=_model_digest(file),
        has_audio="audio" in file,
        model_method=int(file["model"].attrs.get("method", 1)) if "model" in file else METHOD_VERSION,
        **{name: _document(file, name) for name in DOCUMENTS if name in file},
    )
    if "places_made" not in file:
        contents = replace(contents, places_made=max((take.place_id for take in takes), default=0))
    if "simulation" in file:
        return contents
    return replace(contents, simulation=migrations.simulation_of_format_1(contents.setup, contents.takes))


def _document(file: h5py.File, name: str) -> Any:
    try:
        return codec.from_json(file[name][()], DOCUMENTS[name])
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
        spectra = Spectra(power, real + 1j * imaginary, cloud, seconds, slice_cross, steady, pauses)
        found.append(replace(spectra, speech_seconds=stored.attrs.get("speech_seconds")))
    return found


def _pauses(file: h5py.File, take: Take, bins: int | None) -> Spectra | None:
    if (rows := file.get(f"pauses/{_name(take)}")) is not None:
        power, real, imaginary = np.split(rows[:, :bins], [take.channels, 2 * take.channels - 1])
        seconds, under_db = PAUSE_SHARE * take.steady_seconds, float(rows.attrs["under_db"])
        return Spectra(power, real + 1j * imaginary, power[None], seconds, under_db=under_db)
    # Format 2 kept none.
    if take.is_response or (audio := file.get(f"audio/{_name(take)}")) is None:
        return None
    pauses = analyse(Recording.accepted(audio[slice(*take.steady or (None,))], take.rate), ripples=None).pauses
    return pauses and pauses.cut(bins or pauses.power.shape[1])
