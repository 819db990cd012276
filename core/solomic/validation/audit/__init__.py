"""Finds takes whose sound contradicts their label, and batches that contradict each other."""
