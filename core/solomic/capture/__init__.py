"""Recording takes: rigs, checks and runs."""
