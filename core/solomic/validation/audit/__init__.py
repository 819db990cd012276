"""Finds takes whose sound contradicts their label, and sets of takes that are coloured differently."""
