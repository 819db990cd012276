"""The command and the wizard: thin layers over the solomic package."""
