"""Tests a model on held-out sound, audits its labels, and gives the verdict."""
