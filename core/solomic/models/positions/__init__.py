"""Finds a position on one to three axes, by Gaussian processes over the calibrated positions."""
