"""Data in memory: rows as sets of items, and a file with the choices that it was read by."""
