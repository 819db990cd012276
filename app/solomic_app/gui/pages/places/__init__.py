"""The steps of a project of named places, where they differ from those of positions."""
