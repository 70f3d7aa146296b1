"""The stored formats as declared types, each with one migration for each earlier version."""
