"""The network's layers, written once: `inference` runs them on numpy, and training on PyTorch.

    inputs ─ trunk ─┬─ spectrum_sums ─ summed over any frames ─ spectrum     the room's ripple, and its variance
                    └─ activity_cues ─ with the places' ripples ─ activity   who sounds in each step

The trunk sees one frame at a time, so a frame is computed once, however many windows and places ask about it.
Every layer is a convolution along the last axis but one. Leading axes are a batch.
"""

from typing import Any, Protocol

Array = Any  # numpy's or PyTorch's

_TRUNK_WIDTH, _TRUNK_DILATIONS = 32, (2, 5, 13, 1, 29, 7, 3)
_POOLS = 12
_SPECTRUM_WIDTH, _SPECTRUM_DILATIONS = 48, (1, 3, 9, 22, 2)
_CUES, _BANDS = 8, 8
_ACTIVITY_WIDTH, _ACTIVITY_DILATIONS = 48, (1, 2, 4, 8)
# The steps before and after one that can change its activity.
CONTEXT_STEPS = 2 * sum(_ACTIVITY_DILATIONS)


class Layers(Protocol):
    """What runs the network: an array library, and the weights by their layer's name."""

    xp: Any

    def convolve(self, name: str, x: Array, width: int, taps: int = 1, dilation: int = 1) -> Array:
        """Convolve (..., length, any) into (..., length, width), with zeros beyond the ends."""

    def relu(self, x: Array) -> Array:
        """The values with the negative ones set to zero."""


def shifts(taps: int, dilation: int, length: int) -> list[tuple[int, slice, slice]]:
    """For each tap of a convolution but the middle one: its index, the inputs that it reads, and their outputs."""
    offsets = {tap: (tap - taps // 2) * dilation for tap in range(taps)}
    return [
        (tap, slice(max(offset, 0), length + min(offset, 0)), slice(max(-offset, 0), length - max(offset, 0)))
        for tap, offset in offsets.items()
        if 0 < abs(offset) < length
    ]


def trunk(layers: Layers, inputs: Array) -> Array:
    """Describe each bin by its surroundings, which span several harmonics: (..., frames, bins, channels)."""
    hidden = layers.relu(layers.convolve("trunk.in", inputs, _TRUNK_WIDTH, taps=3))
    return _residual(layers, "trunk", hidden, _TRUNK_DILATIONS)


def spectrum_sums(layers: Layers, hidden: Array, inputs: Array) -> Array:
    """Each frame's terms of some weighted means of the log spectrum: (..., frames, bins, 2 · pools).

    The weights come first, then the weighted values. A bin's weight says how plainly the room shows in it.
    """
    xp, own = layers.xp, inputs[..., :1]
    weights = xp.exp(xp.clip(layers.convolve("pool.weights", hidden, _POOLS) + 0.7 * own - 1, -15, 6))
    return xp.concatenate([weights, weights * (layers.convolve("pool.values", hidden, _POOLS) + own)], axis=-1)


def spectrum(layers: Layers, sums: Array) -> tuple[Array, Array]:
    """The room's log spectrum and the log of its variance, each (..., bins), from `spectrum_sums` added over frames."""
    xp, weights = layers.xp, 1 + sums[..., :_POOLS]
    means = sums[..., _POOLS:] / weights
    pooled = xp.concatenate([means, xp.log(weights) / 2 - 1], axis=-1)
    hidden = layers.relu(layers.convolve("spectrum.in", pooled, _SPECTRUM_WIDTH, taps=5))
    out = layers.convolve("spectrum.out", _residual(layers, "spectrum", hidden, _SPECTRUM_DILATIONS), 2)
    return means.mean(-1) + out[..., 0], out[..., 1]


def activity_cues(layers: Layers, hidden: Array, inputs: Array) -> tuple[Array, Array]:
    """What a frame says of its room, (..., frames, bins, cues), and of its kind of sound, (..., frames, features)."""
    xp = layers.xp
    gates = xp.tanh(layers.convolve("cues.gates", hidden, _CUES)) + 1
    room = gates * (layers.convolve("cues.room", hidden, _CUES) + inputs[..., :1])
    kind = layers.relu(layers.convolve("cues.kind", hidden, 2 * _CUES))
    kind = kind.reshape(*kind.shape[:-2], _BANDS, -1, 2 * _CUES).mean(-2)
    return room, kind.reshape(*kind.shape[:-2], -1)


def scene(layers: Layers, kind: Array) -> tuple[Array, Array]:
    """A description of each step, and the logits (..., frames, 2) that anyone speaks, and that several do."""
    hidden = layers.relu(layers.convolve("scene.in", kind, _ACTIVITY_WIDTH))
    hidden = _residual(layers, "scene", hidden, _ACTIVITY_DILATIONS)
    return hidden, layers.convolve("scene.out", hidden, 2)


def matches(layers: Layers, room: Array, ripples: Array) -> Array:
    """How well each frame's `room` cues fit (..., places, bins) unit ripples: (..., places, frames, bands · cues)."""
    xp = layers.xp
    places = layers.convolve("places.in", ripples[..., None], _CUES, taps=7) + ripples[..., None]
    # As (..., bands, cues, rows, bins of the band), a matrix product compares all places with all frames.
    places, room = (
        xp.moveaxis(x.reshape(*x.shape[:-2], _BANDS, -1, _CUES), (-4, -2), (-2, -1)) for x in (places, room)
    )
    products = xp.moveaxis(places @ room.swapaxes(-1, -2), (-4, -3), (-2, -1)) / 16
    return xp.arcsinh(products.reshape(*products.shape[:-2], -1))


def activity(layers: Layers, matched: Array, described: Array) -> Array:
    """The logits (..., places, frames, 2) that a place makes any sound, and that it speaks.

    This is target-speaker voice activity detection (Medennikov et al. 2020), with a place for the target.
    """
    hidden = layers.convolve("activity.in", matched, _ACTIVITY_WIDTH)
    hidden = layers.relu(hidden + layers.convolve("activity.scene", described, _ACTIVITY_WIDTH)[..., None, :, :])
    for stage in ("activity.early", "activity.late"):
        hidden = hidden + layers.convolve(f"{stage}.rivals", _strongest_rival(layers, hidden), _ACTIVITY_WIDTH)
        hidden = _residual(layers, stage, layers.relu(hidden), _ACTIVITY_DILATIONS)
    return layers.convolve("activity.out", hidden, 2)


def _strongest_rival(layers: Layers, hidden: Array) -> Array:
    """For each place, the largest of the other places' values, which are not negative; zero without others."""
    xp = layers.xp
    best = xp.amax(hidden, axis=-3, keepdims=True)
    second = xp.amax(hidden * (hidden < best), axis=-3, keepdims=True)
    return xp.where(hidden < best, best, second)


def _residual(layers: Layers, name: str, hidden: Array, dilations: tuple[int, ...]) -> Array:
    for index, dilation in enumerate(dilations):
        hidden = hidden + layers.relu(layers.convolve(f"{name}.{index}", hidden, hidden.shape[-1], 3, dilation))
    return hidden
