"""Fits the localizers, and measures them on sound that they were not given."""
