"""The Set-up step: choose the equipment, see the level, and test both."""
