"""Named places: a sound is given the name of the place whose ripple it shares, or none."""
