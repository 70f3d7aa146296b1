"""The sections of the Clusters page."""
