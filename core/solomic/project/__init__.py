"""The project file and its journal."""
