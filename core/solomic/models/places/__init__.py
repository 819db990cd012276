"""Recognises named places by the similarity of a sound to their segments."""
