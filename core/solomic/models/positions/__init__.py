"""Finds a position on one to three axes, by Gaussian processes over the calibrated positions.

Start at `localizer`. Its `search` maximises a sum of likelihood `terms`, `interval` widens the peak to a 90% interval,
and `checks` decides whether it is an answer.
"""
