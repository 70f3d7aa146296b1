"""The sections of the Sweep page."""
