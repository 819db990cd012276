"""Localizing on one to three axes: likelihood terms that add up, one search, and checks. See docs/method.md."""
