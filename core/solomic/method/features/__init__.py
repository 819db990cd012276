"""Sound in, arrays out."""
