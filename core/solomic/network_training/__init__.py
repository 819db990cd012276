"""Trains the network of `solomic.network` on simulated rooms. Only this package needs PyTorch."""
