"""The dashboard: what its pages share, and the sections of each. Nothing here computes."""
