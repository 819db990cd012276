"""One page for each step of the wizard, and their parts."""
