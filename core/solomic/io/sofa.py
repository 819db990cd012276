"""Reads impulse responses from a SOFA file (AES69), which is HDF5 underneath."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from solomic import limits
from solomic.data.space import ROOM_AXES, Axis, Space
from solomic.data.take import Incoming, Labels, Recording
from solomic.errors import InputError, raise_if_memory_is_short
from solomic.io.audio import channel_columns, check_readable
from solomic.io.cutting import file_time
from solomic.io.dataset import Dataset
from solomic.io.options import ImportOptions
from solomic.io.sofa_geometry import read_coordinates, text_attribute, varies

_BATCH_SAMPLES = 2**23
_MAX_DELAY_SECONDS = 1.0


@dataclass(frozen=True)
class _Layout:
    """The shape of Data.IR. Each emitter of each measurement is a row, and becomes a take."""

    measurements: int
    receivers: int
    emitters: int
    taps: int
    emitters_last: bool

    @classmethod
    def of(cls, file: h5py.File) -> "_Layout":
        measurements, receivers, *rest = file["Data.IR"].shape
        if len(rest) == 1:
            return cls(measurements, receivers, 1, rest[0], False)
        # The data type FIRE has the emitters before the samples and FIR-E after them, but writers mix the names up.
        listed = len(np.atleast_2d(file["EmitterPosition"])) if "EmitterPosition" in file else 1
        if listed not in rest:
            raise InputError("It holds several loudspeakers, and not an EmitterPosition for each. Add them.")
        last = rest[0] != listed or (rest[1] == listed and text_attribute(file.attrs, "DataType") == "fir-e")
        emitters, taps = rest[::-1] if last else rest
        return cls(measurements, receivers, emitters, taps, last)

    def name(self, row: int) -> str:
        measurement, emitter = divmod(row, self.emitters)
        return f"#{measurement + 1}" + (f", emitter {emitter + 1}" if self.emitters > 1 else "")

    def by_emitter(self, responses: np.ndarray) -> np.ndarray:
        """Some measurements of Data.IR as (measurements, receivers, emitters, taps)."""
        if self.emitters_last:
            return responses.swapaxes(2, 3)
        return responses.reshape(*responses.shape[:2], self.emitters, self.taps)


def _delays(file: h5py.File, layout: _Layout) -> np.ndarray:
    """Return Data.Delay in samples, as (rows, receivers)."""
    given = np.asarray(file["Data.Delay"], float) if "Data.Delay" in file else np.zeros(layout.receivers)
    given = given if given.ndim == 3 else given.reshape(-1, layout.receivers, 1)
    delays = np.broadcast_to(given, (layout.measurements, layout.receivers, layout.emitters))
    return delays.swapaxes(1, 2).reshape(-1, layout.receivers)


def read_sofa(path: Path, options: ImportOptions, project: Space | None) -> Dataset:
    """Read a take from each emitter of each measurement, with its position."""
    with _opened(path) as file:
        if "Data.IR" not in file:
            raise InputError("It holds no impulse responses (Data.IR). Save it with the data type FIR.")
        layout = _Layout.of(file)
        count = layout.measurements * layout.emitters
        if not count:
            raise InputError("It holds no measurements. Choose another file.")
        limits.check_size(count, 0)
        columns = channel_columns(options.channels, layout.receivers)
        rates = np.broadcast_to(np.ravel(file["Data.SamplingRate"]), layout.measurements).repeat(layout.emitters)
        for rate in set(rates.tolist()):
            limits.check_audio(layout.taps, rate, len(columns))
        delays = _delays(file, layout)[:, columns]
        # A delay that all channels share changes no spectrum.
        delays = delays - delays.min(1, keepdims=True)
        if not (delays <= _MAX_DELAY_SECONDS * rates[:, None]).all():
            raise InputError("Its Data.Delay sets the channels over a second apart. Correct it.")
        coordinates, preferred = read_coordinates(file, layout.measurements, layout.emitters, columns)
        space = _space(coordinates, preferred, options, project)
    responses, time = _Responses(path, layout, columns), file_time(path)
    items = [
        Incoming(
            Labels(
                position=space.position([coordinates[name][row] for name in space.names]),
                time=time,
                source=f"{path.name} {layout.name(row)}",
                is_response=True,
            ),
            partial(responses.load, row, rates[row], delays[row]),
        )
        for row in range(count)
    ]
    dropped = [
        f"{Axis(name).title} {Axis(name).format(coordinates[name][0])}"
        for name in preferred
        if name not in space.names and not varies(name, coordinates[name])
    ]
    return Dataset(space, tuple(items), (f"Dropped, as it never varies: {', '.join(dropped)}.",) if dropped else ())


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    check_readable(path)
    try:
        with path.open("rb") as raw, h5py.File(raw, "r") as file:
            yield file
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, KeyError, ValueError, TypeError, IndexError, AttributeError, RuntimeError) as error:
        raise_if_memory_is_short(error)
        raise InputError(f"{path} is damaged, or is not a SOFA file. Download or save it again.") from None


class _Responses:
    """Reads many rows at a time: a file's compressed chunks span hundreds of measurements."""

    def __init__(self, path: Path, layout: _Layout, columns: list[int]) -> None:
        self._path, self._layout, self._columns = path, layout, columns
        self._batch = max(1, _BATCH_SAMPLES // max(1, layout.taps * layout.receivers * layout.emitters))
        self._held: tuple[int, np.ndarray] = (-1, np.empty(0))

    def load(self, row: int, rate: float, delays: np.ndarray) -> Recording:
        measurement, emitter = divmod(row, self._layout.emitters)
        first, batch = self._held
        if first != measurement - measurement % self._batch:
            first = measurement - measurement % self._batch
            with _opened(self._path) as file:
                batch = file["Data.IR"].astype("f4")[first : first + self._batch][:, self._columns]
            self._held = first, batch
        channels = self._layout.by_emitter(batch)[measurement - first, :, emitter]
        if delays.any():
            length = 2 * (channels.shape[1] + int(delays.max()) + 1)
            shift = np.exp(-2j * np.pi * np.fft.rfftfreq(length) * delays[:, None])
            channels = np.fft.irfft(np.fft.rfft(channels, length) * shift)[:, : length // 2]
        try:
            return Recording(channels.T, rate)
        except InputError as error:
            raise InputError(f"{self._path} {self._layout.name(row)}: {error}") from None


def _space(
    coordinates: dict[str, np.ndarray], preferred: tuple[str, ...], options: ImportOptions, project: Space | None
) -> Space:
    """Choose the axes: those asked for, the project's, or those that vary."""
    if options.axes:
        if not set(options.axes) <= set(ROOM_AXES):
            raise InputError(f"The axes of a SOFA file are among: {', '.join(ROOM_AXES)}. Choose from those.")
        return Space.of(options.axes)
    varying = [name for name in preferred if varies(name, coordinates[name])]
    if project and set(varying) <= set(project.names) <= set(preferred):
        return project
    if not varying:
        raise InputError("All its measurements are of one position. To import it anyway, name the axes with --axes.")
    return Space.of(varying)
