"""Plain values that every other part passes around: axes, takes, places, plans and turns."""
