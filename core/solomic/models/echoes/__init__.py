"""Single echoes: their tracks over the positions, and the walls that those imply."""
