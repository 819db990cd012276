"""The virtual room and the papers' examples."""
