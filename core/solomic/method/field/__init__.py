"""The field: a Gaussian process from position to the spectrum expected there, and the search that inverts it."""
