"""One page for each step of the wizard, with the parts that it alone uses."""
