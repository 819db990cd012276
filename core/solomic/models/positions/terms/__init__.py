"""The likelihood terms, one to a file. Training chooses among them, and the score is their sum."""
