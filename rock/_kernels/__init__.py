"""Compiled loops over flat arrays. They check nothing: their callers keep the contracts."""
