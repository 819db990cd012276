"""The Localize step: say where a sound comes from, live or from files."""
