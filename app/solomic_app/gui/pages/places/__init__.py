"""The steps of a project of named places."""
