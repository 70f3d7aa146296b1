"""Studies: the work on one file as a value, the actions on it, and where it is kept."""
