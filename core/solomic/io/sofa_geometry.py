"""Turns the positions of a SOFA file's loudspeakers and microphones into the axes of a calibration."""

from collections.abc import Mapping

import h5py
import numpy as np

from solomic.data.space import CARTESIAN_AXES, POLAR_AXES, ROOM_AXES, Axis, Space
from solomic.errors import InputError

# Less variation than this is rounding, or a tracker's jitter.
_CONSTANT = {"°": 0.01, "m": 0.002}


def read_coordinates(
    file: h5py.File, measurements: int, emitters: int, receivers: list[int]
) -> tuple[dict[str, np.ndarray], tuple[str, ...]]:
    """Return every axis of the room for each emitter of each measurement, and the three axes that suit this file.

    Angles are those of the emitter as the listener sees it, so a turned listener equals a source moved the other way.
    """
    offsets = _parts(file, "EmitterPosition", measurements)
    if offsets.shape[1] != emitters:  # They sounded together, as the drivers of one loudspeaker do.
        offsets = offsets.mean(1, keepdims=True)
    source = _vectors(file, "SourcePosition", measurements)[:, None]
    if offsets.any():
        source = source + offsets @ _frame(file, "Source", measurements)
    source = np.broadcast_to(source, (measurements, emitters, 3)).reshape(-1, 3)
    listener, frame = (values.repeat(emitters, 0) for values in _listener(file, measurements, receivers))

    x, y, z = np.einsum("nij,nj->in", frame, source - listener)
    level = np.hypot(x, y)
    azimuth = np.where(level > 1e-7, np.degrees(np.arctan2(y, x)), 0).round(4) % 360
    # Keep an arc in one piece: 270° to 90° becomes -90° to 90°.
    known = np.unique(azimuth)
    gaps = np.diff(known, append=known[0] + 360)
    if gaps.max() > gaps[-1] + 10:
        azimuth = np.where(azimuth > known[gaps.argmax()], azimuth - 360, azimuth)
    polar = [azimuth, np.degrees(np.arctan2(z, level)), np.hypot(level, z)]

    source_moves, listener_moves, listener_turns = map(_moves, (source, listener, frame[:, :2]))
    if listener_moves and source_moves:
        raise InputError("Both the source and the listener move in it. Save the measurements of one listener alone.")
    places = listener if listener_moves else source
    coordinates = {name: values.round(4) + 0.0 for name, values in zip(ROOM_AXES, [*polar, *places.T], strict=True)}
    polar_count, cartesian_count = (
        sum(varies(name, coordinates[name]) for name in names) for names in (POLAR_AXES, CARTESIAN_AXES)
    )
    if listener_turns and listener_moves and polar_count >= cartesian_count > 0:
        raise InputError("The listener both moves and turns in it. Save the measurements of one place alone.")
    moved = "EmitterPosition" if _moves(offsets.reshape(-1, 3)) else "SourcePosition"
    is_cartesian = listener_moves or not _is_spherical(file, moved)
    fewer = cartesian_count < polar_count + is_cartesian
    return coordinates, CARTESIAN_AXES if fewer and not listener_turns else POLAR_AXES


def varies(name: str, values: np.ndarray) -> bool:
    """Whether the values along an axis differ by more than rounding or a tracker's jitter."""
    return bool(np.abs(Space.of(name).difference(values, values[0])).max() > _CONSTANT[Axis(name).unit])


def text_attribute(attributes: Mapping[str, object], key: str) -> str:
    """Return an HDF5 attribute as lower-case text, whatever its encoding."""
    value = attributes.get(key, "")
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).lower()


def _listener(file: h5py.File, count: int, receivers: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the listener's positions and frames. Receivers that move together are a listener that moves or turns."""
    place, frame = _vectors(file, "ListenerPosition", count, (0, 0, 0)), _frame(file, "Listener", count)
    offsets = _parts(file, "ReceiverPosition", count)
    offsets = offsets[:, receivers] if offsets.shape[1] > max(receivers) else offsets
    if not _moves(offsets):
        return place, frame
    centre = offsets.mean(1, keepdims=True)
    shape = offsets - centre
    if _moves(shape):
        # The turn about the listener's upright axis that takes the first measurement's array to each other's.
        level = shape[..., 0] + 1j * shape[..., 1]
        turn = np.exp(1j * np.angle(level @ level[0].conj()))
        if _moves(np.abs(level - turn[:, None] * level[0])) or _moves(shape[..., 2]):
            raise InputError(
                "Its receivers move against each other, so no one position describes them. Choose one with --channels."
            )
        cos, sin, zero = turn.real, turn.imag, np.zeros(count)
        turned = np.array([[cos, sin, zero], [-sin, cos, zero], [zero, zero, zero + 1]]).transpose(2, 0, 1) @ frame
    else:
        turned = frame
    return place + (centre @ frame)[:, 0], turned


def _moves(values: np.ndarray) -> bool:
    return bool(np.ptp(values, axis=0).max() > _CONSTANT["m"])


def _frame(file: h5py.File, owner: str, count: int) -> np.ndarray:
    """Return the directions ahead, to the left and up, as (count, 3, 3)."""
    ahead = _vectors(file, f"{owner}View", count, (1, 0, 0))
    left = np.cross(_vectors(file, f"{owner}Up", count, (0, 0, 1)), ahead)
    frame = np.stack([ahead, left, np.cross(ahead, left)], 1)
    lengths = np.linalg.norm(frame, axis=2, keepdims=True)
    if lengths.min() < 1e-9:
        raise InputError(f"Its {owner}View and {owner}Up give no direction. Correct them.")
    return frame / lengths


def _vectors(file: h5py.File, name: str, count: int, default: tuple[int, int, int] | None = None) -> np.ndarray:
    """Return a variable as Cartesian vectors, (count, 3)."""
    if name not in file and default:
        return np.broadcast_to(np.array(default, float), (count, 3))
    return np.broadcast_to(_cartesian(file, name, np.asarray(file[name], float).reshape(-1, 3)), (count, 3))


def _parts(file: h5py.File, name: str, count: int) -> np.ndarray:
    """Return the emitters in the source's frame, or the receivers in the listener's, as (count, parts, 3)."""
    if name not in file:
        return np.zeros((count, 1, 3))
    values = np.asarray(file[name], float)
    values = values.transpose(2, 0, 1) if values.ndim == 3 else values.reshape(1, -1, 3)
    points = _cartesian(file, name, values.reshape(-1, 3)).reshape(values.shape)
    return np.broadcast_to(points, (count, *values.shape[1:]))


def _cartesian(file: h5py.File, name: str, values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        if name == "ReceiverPosition":  # Where they are matters only if they move.
            return np.zeros_like(values)
        raise InputError(f"Its {name} holds values that are not numbers. Correct them.")
    if not _is_spherical(file, name) or (name.endswith("Up") and (values == (0, 0, 1)).all()):
        return values
    angles = np.degrees(values[:, :2]) if "rad" in _attribute(file, name, "Units") else values[:, :2]
    return Space(POLAR_AXES).points(np.column_stack([angles, values[:, 2]]))


def _attribute(file: h5py.File, name: str, key: str) -> str:
    # An Up has no type and units of its own: it shares those of its View.
    owners = (owner for owner in (name, name.replace("Up", "View")) if owner in file and key in file[owner].attrs)
    return next((text_attribute(file[owner].attrs, key) for owner in owners), "")


def _is_spherical(file: h5py.File, name: str) -> bool:
    return "spherical" in _attribute(file, name, "Type")
