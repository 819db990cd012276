"""Reads impulse responses from a SOFA file (AES69), which is HDF5 underneath."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock

import h5py
import numpy as np

from solomic import limits
from solomic.errors import InputError
from solomic.exchange.audio import channel_columns, check_readable
from solomic.exchange.recordings import file_time
from solomic.exchange.source import ImportOptions, Source
from solomic.space import CARTESIAN_AXES, POLAR_AXES, ROOM_AXES, Axis, Space
from solomic.take import Incoming, Labels, Recording

# Less variation than this is rounding, or a tracker's jitter.
_CONSTANT = {"°": 0.01, "m": 0.002}
_BATCH_SAMPLES = 2**23
_MAX_DELAY_SECONDS = 1.0


def read_sofa(path: Path, options: ImportOptions, project: Space | None) -> Source:
    with _opened(path) as file:
        if "Data.IR" not in file:
            raise InputError("It holds no impulse responses (Data.IR). Save it with the data type FIR.")
        shape = file["Data.IR"].shape
        if len(shape) < 3 or sum(size > 1 for size in shape[2:]) > 1:
            raise InputError("It holds several loudspeakers for each measurement. Save one source to each file.")
        count, taps = shape[0], int(np.prod(shape[2:]))
        if not count:
            raise InputError("It holds no measurements. Choose another file.")
        limits.check_size(count, 0)
        columns = channel_columns(options.channels, shape[1])
        rates = np.broadcast_to(np.ravel(file["Data.SamplingRate"]), count)
        for rate in set(rates.tolist()):
            limits.check_audio(taps, rate, len(columns))
        delays = np.reshape(file["Data.Delay"], (-1, shape[1])) if "Data.Delay" in file else 0
        delays = np.broadcast_to(delays, shape[:2])[:, columns]
        # A delay that all channels share changes no spectrum.
        delays = delays - delays.min(1, keepdims=True)
        if not (delays <= _MAX_DELAY_SECONDS * rates[:, None]).all():
            raise InputError("Its Data.Delay sets the channels over a second apart. Correct it.")
        coordinates, preferred = _coordinates(file, count)
        space = _space(coordinates, preferred, options, project)
    responses, time = _Responses(path, columns, max(1, _BATCH_SAMPLES // max(1, taps * shape[1]))), file_time(path)
    items = [
        Incoming(
            Labels(
                position=space.position([coordinates[name][row] for name in space.names]),
                time=time,
                source=f"{path.name} #{row + 1}",
                is_response=True,
            ),
            partial(responses.load, row, rates[row], delays[row]),
        )
        for row in range(count)
    ]
    dropped = [
        f"{Axis(name).title} {Axis(name).format(coordinates[name][0])}"
        for name in preferred
        if name not in space.names and not _varies(name, coordinates[name])
    ]
    return Source(space, tuple(items), (f"Dropped, as it never varies: {', '.join(dropped)}.",) if dropped else ())


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    check_readable(path)
    try:
        with path.open("rb") as raw, h5py.File(raw, "r") as file:
            yield file
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, KeyError, ValueError, TypeError, IndexError, AttributeError, RuntimeError):
        raise InputError(f"{path} is damaged, or is no SOFA file. Download or save it again.") from None


class _Responses:
    """Reads many rows at a time: a file's compressed chunks span hundreds of measurements."""

    def __init__(self, path: Path, columns: list[int], batch: int) -> None:
        self._path, self._columns, self._batch = path, columns, batch
        self._held: dict[int, np.ndarray] = {}
        self._lock = Lock()

    def load(self, row: int, rate: float, delays: np.ndarray) -> Recording:
        first = row - row % self._batch
        with self._lock:
            if first not in self._held:
                with _opened(self._path) as file:
                    self._held = {first: file["Data.IR"].astype("f4")[first : first + self._batch][:, self._columns]}
            channels = self._held[first][row - first].reshape(len(self._columns), -1)
        if delays.any():
            length = 2 * (channels.shape[1] + int(delays.max()) + 1)
            shift = np.exp(-2j * np.pi * np.fft.rfftfreq(length) * delays[:, None])
            channels = np.fft.irfft(np.fft.rfft(channels, length) * shift)[:, : length // 2]
        try:
            return Recording(channels.T, rate)
        except InputError as error:
            raise InputError(f"{self._path} #{row + 1}: {error}") from None


def _coordinates(file: h5py.File, count: int) -> tuple[dict[str, np.ndarray], tuple[str, ...]]:
    """Every axis of the room, and the three that suit this file.

    Angles are those of the source as the listener sees it, so a turned listener equals a source moved the other way.
    """
    source = _vectors(file, "SourcePosition", count)
    listener = _vectors(file, "ListenerPosition", count, (0, 0, 0))
    ahead = _unit(_vectors(file, "ListenerView", count, (1, 0, 0)))
    left = _unit(np.cross(_vectors(file, "ListenerUp", count, (0, 0, 1)), ahead))
    x, y, z = (((source - listener) * axis).sum(1) for axis in (ahead, left, np.cross(ahead, left)))
    level = np.hypot(x, y)
    azimuth = np.where(level > 1e-7, np.degrees(np.arctan2(y, x)), 0).round(4) % 360
    # Keep an arc in one piece: 270° to 90° becomes -90° to 90°.
    known = np.unique(azimuth)
    gaps = np.diff(known, append=known[0] + 360)
    if gaps.max() > gaps[-1] + 10:
        azimuth = np.where(azimuth > known[gaps.argmax()], azimuth - 360, azimuth)
    polar = [azimuth, np.degrees(np.arctan2(z, level)), np.hypot(level, z)]

    source_moves, listener_moves, listener_turns = (
        np.ptp(vectors, axis=0).max() > _CONSTANT["m"] for vectors in (source, listener, np.hstack([ahead, left]))
    )
    if listener_moves and source_moves:
        raise InputError("Both the source and the listener move in it. Save the measurements of one listener alone.")
    places = listener if listener_moves else source
    coordinates = {name: values.round(4) + 0.0 for name, values in zip(ROOM_AXES, [*polar, *places.T], strict=True)}
    polar_count, cartesian_count = (
        sum(_varies(name, coordinates[name]) for name in names) for names in (POLAR_AXES, CARTESIAN_AXES)
    )
    if listener_turns and listener_moves and polar_count >= cartesian_count > 0:
        raise InputError("The listener both moves and turns in it. Save the measurements of one place alone.")
    is_cartesian = listener_moves or not _is_spherical(file, "SourcePosition")
    fewer = cartesian_count < polar_count + is_cartesian
    return coordinates, CARTESIAN_AXES if fewer and not listener_turns else POLAR_AXES


def _space(
    coordinates: dict[str, np.ndarray], preferred: tuple[str, ...], options: ImportOptions, project: Space | None
) -> Space:
    if options.axes:
        if not set(options.axes) <= set(ROOM_AXES):
            raise InputError(f"The axes of a SOFA file are among: {', '.join(ROOM_AXES)}. Choose from those.")
        return Space.of(options.axes)
    varying = [name for name in preferred if _varies(name, coordinates[name])]
    if project and set(varying) <= set(project.names) <= set(preferred):
        return project
    if not varying:
        raise InputError("All its measurements are of one position. To import it anyway, name the axes with --axes.")
    return Space.of(varying)


def _varies(name: str, values: np.ndarray) -> bool:
    return bool(np.abs(Space.of(name).difference(values, values[0])).max() > _CONSTANT[Axis(name).unit])


def _attribute(file: h5py.File, name: str, key: str) -> str:
    # ListenerUp has no type and units of its own: it shares those of ListenerView.
    for owner in (name, name.replace("Up", "View")):
        if owner in file and key in file[owner].attrs:
            value = file[owner].attrs[key]
            return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).lower()
    return ""


def _is_spherical(file: h5py.File, name: str) -> bool:
    return "spherical" in _attribute(file, name, "Type")


def _vectors(file: h5py.File, name: str, count: int, default: tuple[int, int, int] | None = None) -> np.ndarray:
    """Cartesian, (count, 3)."""
    if name not in file and default:
        return np.broadcast_to(np.array(default, float), (count, 3))
    values = np.broadcast_to(np.asarray(file[name], float).reshape(-1, 3), (count, 3))
    if not np.isfinite(values).all():
        raise InputError(f"Its {name} holds values that are not numbers. Correct them.")
    if not _is_spherical(file, name) or (name == "ListenerUp" and (values == (0, 0, 1)).all()):
        return values
    angles = np.degrees(values[:, :2]) if "rad" in _attribute(file, name, "Units") else values[:, :2]
    return Space(POLAR_AXES).points(np.column_stack([angles, values[:, 2]]))


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if lengths.min() < 1e-9:
        raise InputError("Its ListenerView and ListenerUp give no direction. Correct them.")
    return vectors / lengths
