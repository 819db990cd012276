"""The network on PyTorch, its losses, and the loop that lowers them."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from solomic.network import architecture, frames
from solomic.network_training import scenes
from solomic.network_training.corpus import SEATS, Corpus
from solomic.network_training.scenes import Scene

_BATCH = 4
_LEARNING_RATE, _WARM_UP_STEPS = 3e-3, 100
# Bins up to here count most: a seat keeps them when its talker shifts.
_CORNER_HZ = 1_300


class TorchLayers:
    """`architecture.Layers` whose weights can be trained. A layer gets random weights when it is first used."""

    xp: Any = torch

    def __init__(self, weights: dict[str, np.ndarray] | None = None) -> None:
        self.weights = {
            name: torch.tensor(w, dtype=torch.float32).requires_grad_() for name, w in (weights or {}).items()
        }

    def convolve(self, name: str, x: torch.Tensor, width: int, taps: int = 1, dilation: int = 1) -> torch.Tensor:
        """See `architecture.Layers`."""
        if name not in self.weights:
            scale = (1.0 if name.endswith(".in") else 0.4) / (taps * x.shape[-1]) ** 0.5
            self.weights[name] = (scale * torch.randn(taps, x.shape[-1], width)).requires_grad_()
            self.weights[f"{name}.bias"] = torch.zeros(width, requires_grad=True)
        kernel, bias = self.weights[name], self.weights[f"{name}.bias"]
        if taps == 1:
            return functional.linear(x, kernel[0].T, bias)
        return _Convolution.apply(x.reshape(-1, *x.shape[-2:]), kernel, bias, dilation).reshape(*x.shape[:-1], width)

    def relu(self, x: torch.Tensor) -> torch.Tensor:
        """See `architecture.Layers`."""
        return torch.relu(x)

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights as `inference` reads them."""
        return {name: weight.detach().numpy().copy() for name, weight in self.weights.items()}


class _Convolution(torch.autograd.Function):
    """One matrix product for each tap. On a processor, the gradient of PyTorch's own takes three times as long."""

    @staticmethod
    def forward(context: Any, x: torch.Tensor, kernel: torch.Tensor, bias: torch.Tensor, dilation: int) -> torch.Tensor:
        context.save_for_backward(x, kernel)
        context.shifts = architecture.shifts(len(kernel), dilation, x.shape[1])
        out = torch.addmm(bias, x.flatten(0, 1), kernel[len(kernel) // 2]).unflatten(0, x.shape[:2])
        for tap, source, target in context.shifts:
            out[:, target].baddbmm_(x[:, source], kernel[tap].expand(len(x), -1, -1))
        return out

    @staticmethod
    def backward(context: Any, by_out: torch.Tensor) -> tuple[torch.Tensor | None, torch.Tensor, torch.Tensor, None]:
        (x, kernel), by_out = context.saved_tensors, by_out.contiguous()
        middle, by_kernel = len(kernel) // 2, torch.zeros_like(kernel)
        by_x = by_out @ kernel[middle].T if context.needs_input_grad[0] else None
        by_kernel[middle] = x.flatten(0, 1).T @ by_out.flatten(0, 1)
        for tap, source, target in context.shifts:
            by_kernel[tap].addbmm_(x[:, source].mT, by_out[:, target])
            if by_x is not None:
                by_x[:, source].baddbmm_(by_out[:, target], kernel[tap].T.expand(len(x), -1, -1))
        return by_x, by_kernel, by_out.sum((0, 1)), None


def losses(layers: TorchLayers, scene: Scene) -> dict[str, torch.Tensor]:
    """What is minimised for one scene, under "total", and some figures to watch."""
    inputs, windows, spectra, ripples, activity, speech = map(torch.from_numpy, scene)
    hidden = architecture.trunk(layers, inputs)
    sums = torch.tensordot(windows, architecture.spectrum_sums(layers, hidden, inputs), 1)
    mean, log_variance = architecture.spectrum(layers, sums)
    found, truth = (x @ torch.from_numpy(frames.lifter()) for x in (mean, spectra))
    hertz = torch.arange(frames.BINS.start, frames.BINS.stop) / frames.FRAME_SECONDS
    counted = (windows.sum(1, keepdim=True) > 0) * (hertz > 75) / (1 + (hertz / _CORNER_HZ) ** 2)
    errors = (found - truth).square()
    ripple = (errors * counted).mean() / (truth.square().mean() + 0.2)
    variance = ((errors.detach() * torch.exp(-log_variance) + log_variance) * counted).mean()

    room, kind = architecture.activity_cues(layers, hidden, inputs)
    described, speech_logits = architecture.scene(layers, kind)
    logits = architecture.activity(layers, architecture.matches(layers, room, ripples), described)
    places = functional.binary_cross_entropy_with_logits(logits, activity)
    anyone = functional.binary_cross_entropy_with_logits(speech_logits, speech)
    total = 3 * ripple + 0.1 * variance + places + 0.4 * anyone
    return {"total": total, "ripple": ripple, "places": places, "speech": anyone}


def train(
    layers: TorchLayers, corpus: Corpus, steps: int, rng: np.random.Generator, report: Callable[[str], None]
) -> Iterator[int]:
    """Train in place, and yield the number of steps done now and then, so that the weights can be saved."""
    losses(layers, scenes.draw(rng, corpus, SEATS))  # which creates the weights
    kernels = [
        weight for weight in layers.weights.values() if weight.ndim == 3 and weight.shape[0] > 1 and weight.shape[1] > 1
    ]
    rest = [weight for weight in layers.weights.values() if all(weight is not kernel for kernel in kernels)]
    optimisers = [_Muon(kernels), torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True)]
    seen: list[dict[str, float]] = []
    for step in range(1, steps + 1):
        for _ in range(_BATCH):
            found = losses(layers, scenes.draw(rng, corpus, int(rng.integers(1, SEATS + 1))))
            (found["total"] / _BATCH).backward()
            seen.append({name: value.item() for name, value in found.items()})
        torch.nn.utils.clip_grad_norm_(list(layers.weights.values()), 1.0)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = _LEARNING_RATE * min(step / _WARM_UP_STEPS, 1, 0.02 + 1.6 * (1 - step / steps))
            optimiser.step()
            optimiser.zero_grad()
        if step % 100 == 0 or step == steps:
            means = ", ".join(f"{name} {np.mean([one[name] for one in seen]):.3f}" for name in seen[0])
            report(f"Step {step} of {steps}, after {time.process_time() / 60:.1f} CPU minutes: {means}")
            seen.clear()
            yield step


class _Muon(torch.optim.Optimizer):
    """Momentum whose matrices are made orthogonal (Jordan et al. 2024), for kernels of (taps, inputs, outputs)."""

    def __init__(self, kernels: list[torch.Tensor]) -> None:
        super().__init__(kernels, {"lr": _LEARNING_RATE})

    @torch.no_grad()
    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for kernel in self.param_groups[0]["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel)).lerp_(kernel.grad, 0.07)
            direction = kernel.grad.lerp(momentum, 0.93).flatten(0, 1)
            values, vectors = torch.linalg.eigh(direction.T @ direction)
            orthogonal = direction @ (vectors * (values.clamp(0) + 1e-4 * values[-1] + 1e-30).rsqrt()) @ vectors.T
            kernel.mul_(1 - 0.03 * rate).sub_(orthogonal.view_as(kernel), alpha=0.25 * rate * len(direction) ** 0.5)
