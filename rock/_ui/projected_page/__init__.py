"""The sections of the Projected page."""
